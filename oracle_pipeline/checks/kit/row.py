"""A row of the decision table: its condition, its cause, its words and its fix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.terms import FixTerms, Terms
from oracle_pipeline.model.bundle import Bucket, FixLayer

Case = TypeVar("Case")
Wording = Callable[[Terms], tuple[str, str]]  # why, and where the fix goes
FixKind = Literal["prompt", "detector", "binding", "new tool", "handler", "briefing"]

LAYERS: dict[FixKind, FixLayer] = {
    "prompt": "prompt",
    "detector": "detector",
    "binding": "tool binding",
    "new tool": "tool binding",
    "handler": "tool handler",
    "briefing": "personalization injection",
}


@dataclass(frozen=True, slots=True)
class Answer:
    matched: bool
    fact: str  # a plain sentence, safe to show
    settled_by: str | None = None  # for "could not determine": what would settle it, as a fixed phrase
    judge: str | None = None  # for a policy cause


def yes(fact: str, settled_by: str | None = None) -> Answer:
    return Answer(True, fact, settled_by)


def no(fact: str) -> Answer:
    return Answer(False, fact)


@dataclass(frozen=True, slots=True)
class Fix:
    kind: FixKind
    target: Callable[[FindingCase], str | None]
    outcome: Callable[[FixTerms], str]  # follows the check's `fault` in a pull request
    aim: Callable[[FixTerms], str] | None = None  # in place of the check's own
    tool_needed: Callable[[FixTerms], str] | None = None  # for a new tool
    is_a_choice: bool = False  # between the prompt and the detector


@dataclass(frozen=True)
class Row(Generic[Case]):
    id: str  # a lasting name, not an order
    name: str
    when: str  # for the docs
    condition: Callable[[Case], Answer]
    bucket: Bucket
    wording: Wording | None = None  # None: the answer's fact says it all
    fix: Fix | None = None  # every row with a fix has a pull request
    cites: tuple[Literal["tools", "prompt"], ...] = ("tools", "prompt")  # what bears on its explanation


FindingRow = Row[FindingCase]
