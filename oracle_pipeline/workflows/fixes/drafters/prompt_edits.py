"""Rewords what a prompt scripts, and words the rule that is added to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from oracle_pipeline.analysis.prompts.behaviours import asks_for_bridge
from oracle_pipeline.analysis.prompts.instructions import instructions_in
from oracle_pipeline.analysis.prompts.rules import PromptRule, rule_for
from oracle_pipeline.catalog.model import Catalog, Prompt
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit, replace_words
from oracle_pipeline.workflows.fixes.problem import Problem, in_words, topic_words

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
_CANNOT = "Tell the caller plainly that you cannot help with that here."
_CANNOT_DO = f"as no tool of yours does it. {_CANNOT}"


@dataclass(frozen=True, slots=True)
class Rewording:
    line: int
    old: str
    new: str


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
            done.append(Rewording(rule.line or 1, " ".join(text[start:end].split()), words))
            text = replace_words(text, name, start, end, words)
    return text, done


def rule_against(problem: Problem) -> str:
    check, about = problem.deciding["check"], problem.deciding["about"]
    topics, tools = topic_words(problem.topics, "or"), in_words(problem.own_tools, "or")
    if check == "loop":
        return "Never repeat the same question or sentence. Ask in other words, or offer another way on."
    if check == "tool_failed":
        return f"Never call {in_words([problem.deciding['tool'] or ''])}, which does not exist. {_CANNOT}"
    if check == "figure_unbacked":
        figure = ("a time" if about == "time" else "an amount") + (f" for {topics}" if topics else "")
        if tools:
            return f"Never state {figure} that did not come from {tools} or the briefing. Look it up."
        return f"Never state {figure} that is not in the briefing. Tell the caller that you do not have it."
    if check == "claim_unbacked":
        claim = f"Never say that a request{f' about {topics}' if topics else ''} is done"
        return f"{claim} until {tools} has succeeded." if tools else f"{claim}, {_CANNOT_DO}"
    promise = {
        "transfer": "transfer or connect the caller",
        "action": f"do something about {topics}" if topics else "do something",
    }.get(about or "", f"check or look up {topics or 'something'}")
    if tools:
        return f"Never say that you will {promise} without calling {tools} in the same turn."
    if problem.hands_off:
        return f"Never say that you will {promise} before a hand-off. Acknowledge the request, then hand off."
    return f"Never say that you will {promise}, {_CANNOT_DO}"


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
