"""Recognises instructions that describe a behaviour in general terms, rather than quote a sentence."""

import re

from oracle_pipeline.analysis.prompts.instructions import Instruction, Stance
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.model.finding import Finding

# Patterns are left as text, and so compiled on first use: most runs need few of them.
TELL = (
    r"\b(?:say|saying|tell|telling|claim|claiming|state|stating|announc(?:e|ing)|imply|implying|pretend"
    r"|pretending|promis(?:e|ing)|suggest|suggesting|assure|inform|mention|report|let \w+(?: \w+)? know)\b"
)
YOU_WILL = (
    r"\b(?:you(?:'ll|'re| will| are| would| can)(?: going to| about to| be)?|(?<=promise )to|(?<=pretend )to)"
    r" (?:\w+ly |just |now |be )?"
)
LOOKING = r"(?:check|look|see|find|pull|search|verif|fetch|review)"
GAP = r"(?:(?!competit|other )[^;]){0,60}?"

_ONLY_BEFORE = r"\bonly (?:ever )?$"
_ONLY_WITHIN = r"[^,;]{0,80}\bonly\b"
_BACKING = r"\b(?:tools?|results?|return\w*|succe\w+|briefing|looked|lookup|calling|\w+_\w+)\b"
BRIDGE = (
    rf"{TELL}{GAP}{YOU_WILL}{LOOKING}|\b(?:first.person|short|brief|natural|quick) bridge\b"
    r"|\b(?:bridg(?:e|ing)|filler|holding|stalling) (?:phrase|line|sentence)"
)


def asks_for_bridge(instruction: Instruction) -> bool:
    """Without quoting one: "tell the caller that you are checking"."""
    found = re.search(BRIDGE, instruction.outline)
    return found is not None and stance_on(instruction, found) == "asks"


def on_topic(text: str, finding: Finding, catalog: Catalog) -> bool:
    """A rule that names topics covers only those."""
    named = topics_in(text, catalog)
    return not named or not finding.topics or not set(named).isdisjoint(finding.topics)


def stance_on(instruction: Instruction, behaviour: re.Match[str]) -> Stance:
    outline, start = instruction.outline, behaviour.start()
    # "Only quote a price that a tool returned" prohibits all the others.
    restricts = re.search(_ONLY_BEFORE, outline[:start]) or re.match(_ONLY_WITHIN, outline[start:])
    if restricts and re.search(_BACKING, outline):
        return "prohibits"
    # Past the verb, so that "be brief, and say" and "without saying" are seen whole.
    return instruction.stance_at(start + len(behaviour[0].partition(" ")[0]), behaviour.end())


def search(patterns: list[str], outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
    """The first pattern that is found, unless it is said of another topic."""
    found = next(filter(None, (re.search(pattern, outline) for pattern in patterns)), None)
    return found if found and on_topic(_with_object(found), finding, catalog) else None


def _with_object(behaviour: re.Match[str]) -> str:
    """The behaviour and what it is done to, short of any condition that follows."""
    rest = behaviour.string[behaviour.end() :]
    return behaviour[0] + re.split(r"[;,]|\b(?:unless|until|without|before|if|when)\b", rest)[0]
