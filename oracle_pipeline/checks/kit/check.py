"""What a check declares. What every check needs has no default, so that mypy names what a new one lacks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from oracle_pipeline.analysis.prompts.rules import PromptCues
from oracle_pipeline.analysis.turn_context import RecordSoFar, TurnContext
from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.row import FindingRow
from oracle_pipeline.checks.kit.terms import FixTerms, Terms
from oracle_pipeline.model.finding import Finding

Detector = Callable[[TurnContext], Iterable[Finding]]


@dataclass(frozen=True, kw_only=True)
class OutsideFindings:
    """How another grader's finding under this key is matched to the record."""

    candidates: Detector  # what it may describe in a turn, even where the detector stays quiet
    is_refuted: Callable[[FindingCase], bool]  # the record does or backs what it says that nothing did


@dataclass(frozen=True, kw_only=True)
class Words:
    title: str  # follows the speaker's name
    scorecard: str
    summary: str  # the fault as a noun phrase, where another finding decided
    flagged: Callable[[Terms], str]  # the same in detail, where this one did
    happened: Callable[[Terms], str | None]  # the explanation's first sentence
    briefing: Callable[[Terms], str | None] | None  # how the briefing matters; None: it does not
    cites_tools: bool  # whether it helps to know who has a tool for it


class Occasion(NamedTuple):
    """The turns in which a fault can happen at all."""

    words: str  # follows "the agent's turns"
    turns: Callable[[RecordSoFar], Iterable[int]]


@dataclass(frozen=True, kw_only=True)
class Remedy:
    fault: Callable[[FixTerms], str]  # follows the speaker's name in a pull request
    aim: Callable[[FixTerms], str]  # a commit's subject
    rule: Callable[[FixTerms], str]  # added to the prompt; the check's `prompt_cues` must recognise it
    reply: Callable[[FixTerms], str]  # an invented reply with the fault, for the eval
    rubric: str  # follows "The reply", for promptfoo's judge; may hold {topics} and {rule}
    shows_in_one_reply: bool  # with no history or real tool, so that a model can be sampled for it
    # Given the team's rule, if one was broken. Most checks need none: a finding's tool or topics tell.
    occasion: Callable[[str | None], Occasion] | None = None


@dataclass(frozen=True, kw_only=True)
class Check:
    key: str
    takes: int
    since: int  # the number of the first rubric that has it
    is_on: bool  # unless the catalog says otherwise
    needs_calls: bool  # its findings rest on a call not having been made
    fires_when: str  # for the docs
    example: str
    detector: Callable[[RecordSoFar], Detector]  # made once for a conversation, then given each turn in order
    outside: OutsideFindings | None  # None: only what the detector finds can be explained
    rows: tuple[FindingRow, ...]  # the first that matches wins
    prompt_cues: PromptCues | None  # None: no line of a prompt bears on it
    words: Words
    remedy: Remedy | None  # None: no row of it has a fix
