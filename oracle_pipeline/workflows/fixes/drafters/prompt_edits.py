"""Rewords what a prompt scripts, and words the rule that is added to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from oracle_pipeline.analysis.prompts.behaviours import asks_for_bridge
from oracle_pipeline.analysis.prompts.instructions import instructions_in
from oracle_pipeline.analysis.prompts.rules import PromptRule
from oracle_pipeline.catalog.model import Catalog, Prompt
from oracle_pipeline.checks.registry import rule_for
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit, replace_words

# It promises nothing, and does not give a hand-off away to a caller who is to hear one voice.
NEUTRAL_LINE = "Happy to help with that."
MOST_REWORDINGS = 20

_TELLS_OF_CHECKING = re.compile(
    r"\b(?P<verb>(?:say|tell|let|inform|mention|announc|stat|assur|promis|explain)\w*)\b[^;.]{0,80}?"
    r"\b(?:check|look|see|find|pull|search|verif|fetch|review)[^,;.!?]*?"
    r"(?=[,;.!?]|\s+(?:and\s+)?(?:then|before|while)\b|\s+and\s+(?:call|use|transfer|hand|route)|\Z)",
    re.IGNORECASE,
)
_NAMES_A_BRIDGE = re.compile(
    r"\b(?:first.person\s+)?(?:(?:bridg\w+|filler|holding|stalling)\s+(?:phrase|line|sentence)|bridge)\b",
    re.IGNORECASE,
)
_OR = re.compile(rf"{NEUTRAL_LINE.removesuffix('.')}[^\w\n]*(?:\bor\W*)?\Z")


@dataclass(frozen=True, slots=True)
class Rewording:
    line: int
    old: str
    new: str
    span: tuple[int, int]  # in the text as the rewordings before it left it


def is_at_fault(rule: PromptRule) -> bool:
    """A "let me check" elsewhere in the prompt, such as before a real lookup, has done nothing wrong."""
    return rule.kind == "scripts" and (rule.at_handoff or not rule.bridge)


def reword(
    text: str, name: str, findings: Sequence[Finding], catalog: Catalog
) -> tuple[str, list[Rewording]]:
    """The text with every passage that scripts one of the findings reworded."""
    done: list[Rewording] = []
    for finding in findings:
        while is_at_fault(rule := rule_for(Prompt(text, name), finding, catalog)) or _is_alternative(
            rule, text
        ):
            if len(done) == MOST_REWORDINGS:
                raise CannotEdit(f"{name} scripts the line in too many places")
            if rule.span is None or not _balanced(text[slice(*rule.span)]):
                raise CannotEdit(f"the scripted words on line {rule.line} of {name} could not be picked out")
            start, end, words = _replacement(text, *rule.span)
            done.append(Rewording(rule.line or 1, " ".join(text[start:end].split()), words, (start, end)))
            text = replace_words(text, name, start, end, words)
    return text, done


def _is_alternative(rule: PromptRule, text: str) -> bool:
    """Whether it is offered in place of a line that has just been reworded: Say "this" or "that"."""
    return bool(rule.kind == "scripts" and rule.span and _OR.search(text, 0, rule.span[0]))


def _replacement(text: str, start: int, end: int) -> tuple[int, int, str]:
    """A spoken line goes whole. Of "tell them that you are checking, then ...", only that clause does."""
    if not any(map(asks_for_bridge, instructions_in(text[start:end]))):
        closed = text.endswith(tuple(".!?"), start, end)
        return start, end, NEUTRAL_LINE if closed else NEUTRAL_LINE.removesuffix(".")
    if clause := _TELLS_OF_CHECKING.search(text, start, end):
        verb = "acknowledging" if clause["verb"].endswith("ing") else "acknowledge"
        return *clause.span(), f"{verb.capitalize() if clause[0][0].isupper() else verb} the request"
    if noun := _NAMES_A_BRIDGE.search(text, start, end):
        return *noun.span(), "plain acknowledgement"
    raise CannotEdit("the prompt asks for the line in words that the Oracle cannot safely change")


def _balanced(text: str) -> bool:
    return all(text.count(left) == text.count(right) for left, right in ("{}", "[]", "()"))
