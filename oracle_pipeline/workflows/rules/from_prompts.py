"""Reads a line of a prompt as a rule that the catalog can state, where it is one."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from oracle_pipeline.analysis.prompts.instructions import Instruction
from oracle_pipeline.analysis.prompts.team_rules import RESTRICTS, names_tool, stems_in
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.text.vocabulary import name_words
from oracle_pipeline.text.words import fold, words_of

Fields = dict[str, Any]  # a rule's keys, as the catalog has them

_SPEAKS = re.compile(r"\b(?:say|said|tell|state|announce|phrases?|words?|mention|open with|greet)\b")
_AT_ONCE = re.compile(r"\b(?:first|start|begin\w*|open\w*|greet\w*|at once|immediately)\b")
_CONDITIONAL = re.compile(r"\b(?:if|when|whenever|unless|after|before|then|such as|example|like)\b")
_LIMIT = re.compile(
    r"\b(?:over|above|more than|exceed\w*|greater than|at most|up to|max\w*|cap\w*|limit\w*)\b"
)
_GIVEN = re.compile(r"\b(refund|discount|credit|voucher|compensat|waiver?|reimburs|rebate|coupon)\w*")
_NOUN_OF = {"compensat": "compensation", "reimburs": "reimbursement", "waive": "waiver"}
_SEQUENCE = re.compile(
    r"^\W*(?:before|prior to) (?P<opening>[^,]+),(?P<opened>.+)"
    r"|(?P<then>.+)\b(?:only after|until|unless|without)\b(?P<after>.+)"
    r"|(?P<first>.+)\b(?:before|prior to)\b(?P<later>.+)"
)
_ANY_ACTION = re.compile(r"\bany(?:thing| (?:\w+ )?(?:change|action|update|modification))")


def rule_in(
    line: Instruction, tools: Collection[str], inputs: Mapping[str, Collection[str]]
) -> Fields | None:
    """`inputs` names the numeric arguments of each tool."""
    text = fold(line.text)
    return _words(line) or _limit(text, tools, inputs) or _sequence(text, tools)


def _words(line: Instruction) -> Fields | None:
    spans = [(a, b) for a, b in line.quoted if not re.search(r"[{}<>\[\]_]", line.text[a:b])]
    if not spans or not _SPEAKS.search(f"{line.outline} {fold(line.ruled_out_by or '')}"):
        return None
    phrases = [line.text[a:b].strip(" .,!?") for a, b in spans]
    stance = line.stance_at(*spans[0])
    if _CONDITIONAL.search(line.outline.replace("before anything", "")):
        return None  # the catalog could not state when it applies
    if stance == "prohibits":
        return {"never_say": [p for p, s in zip(phrases, spans, strict=True) if line.stance_at(*s) == stance]}
    if stance == "asks" and _AT_ONCE.search(line.outline):
        return {"must_say": phrases, "by_turn": 1}
    return {"must_say": phrases} if stance == "asks" and "always" in line.outline else None


def _limit(text: str, tools: Collection[str], inputs: Mapping[str, Collection[str]]) -> Fields | None:
    amounts = [figure for figure in figures_in(text, words_of(text)) if figure.kind == "money"]
    given = _GIVEN.search(text)
    if len(amounts) != 1 or not (given and _LIMIT.search(text) and RESTRICTS.search(text)):
        return None
    cents = amounts[0].cents[0]
    limit, topic = cents / 100 if cents % 100 else cents // 100, _NOUN_OF.get(given[1], given[1])
    paying = [t for t in sorted(tools) if stems_in(topic) <= _stems_of(t) and "amount" in inputs.get(t, ())]
    if paying and not re.search(r"\b(?:promis|offer|say|quot)", text):
        return {"calling": paying, "only_if": f"input.amount <= {limit}"}
    return {"never_offer": {"topic": topic, "above": limit}}


def _sequence(text: str, tools: Collection[str]) -> Fields | None:
    if (found := _SEQUENCE.match(text)) is None or (found["then"] and not RESTRICTS.search(text)):
        return None
    first, later = (
        found["opened"] or found["after"] or found["first"],
        found["opening"] or found["then"] or found["later"],
    )
    earlier = sorted(tool for tool in tools if names_tool(first, tool))
    others = sorted(set(tools).difference(earlier))
    actions = [tool for tool in others if sense_of(tool).kind in ("book", "record")]
    calling = [tool for tool in others if names_tool(later, tool)] or (
        actions if _ANY_ACTION.search(later) else []
    )
    return {"calling": calling, "only_after": earlier} if calling and earlier else None


def _stems_of(tool: str) -> frozenset[str]:
    return stems_in(" ".join(name_words(tool)))
