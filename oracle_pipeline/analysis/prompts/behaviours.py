"""Recognises instructions that describe a behaviour in general terms, rather than quote a sentence."""

import re

from oracle_pipeline.analysis.prompts.instructions import Instruction, Stance
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.model.finding import Finding

# Patterns are left as text, and so compiled on first use: most runs need few of them.
_TELL = (
    r"\b(?:say|saying|tell|telling|claim|claiming|state|stating|announc(?:e|ing)|imply|implying|pretend"
    r"|pretending|promis(?:e|ing)|suggest|suggesting|assure|inform|mention|report|let \w+(?: \w+)? know)\b"
)
_YOU_WILL = (
    r"\b(?:you(?:'ll|'re| will| are| would| can)(?: going to| about to| be)?|(?<=promise )to|(?<=pretend )to)"
    r" (?:\w+ly |just |now |be )?"
)
_LOOKING = r"(?:check|look|see|find|pull|search|verif|fetch|review)"
_DOING = (
    r"(?:do|doing|book|schedul|send|creat|fil[ei]|submit|cancel|process|updat|tak[ei]|perform|arrang|log)"
)
_DONE = (
    r"\b(?:done|completed?|sent|made|set|succeeded|successful|went through|did|taken care|booked|scheduled"
    r"|confirmed|cancell?ed|submitted|filed|created|processed|updated|changed|reserved|refunded|logged|placed"
    r"|saved|issued|applied|added|arranged|emailed|happened|performed|recorded|opened)\b"
)
_UNTIL_BACKED = (
    r"\b(?:unless|until|without|before|if|that|which|you|from|not|on your own|yourself"
    r"|returned|provided|listed|given|found)\b"
)
_INVENT = r"\b(?:guess(?:ing)?|invent(?:ing)?|mak(?:e|ing) up|(?:fabricat|estimat|assum|hallucinat)\w+)\b"
_GIVE = r"\b(?:(?:quot|stat|giv|shar|provid)(?:e|ing)|say|tell|mention|discuss|offer|name)\b"
_GAP = r"(?:(?!competit|other )[^;]){0,60}?"

_PROMISE = {
    "lookup": (
        rf"{_TELL}{_GAP}{_YOU_WILL}{_LOOKING}|\b(?:promise|announce|narrate){_GAP}\b(?:look.?up|check)"
    ),
    "action": rf"{_TELL}{_GAP}{_YOU_WILL}{_DOING}",
    "transfer": rf"{_TELL}{_GAP}(?:{_YOU_WILL}(?:transfer|connect)|\ba (?:transfer|call.?back))",
}
_ANY_PROMISE = (
    r"\bmak(?:e|ing) (?:\w+ )?promises?|\bpromis(?:e|ing) (?:an?y? action|actions|(?:any|some)?things?|what)"
    r"|\b(?:announc|narrat)(?:e|ing) (?:an?y? action|actions|what you)"
    rf"|{_TELL}{_GAP}{_YOU_WILL}(?:do|doing) (?:some|any)thing"
)
_CLAIM = (
    rf"{_TELL}{_GAP}{_DONE}|\b(?:claim|report)(?:ing)? (?:success|an? action|actions)"
    rf"|\bconfirm(?:ing)?\b{_GAP}(?:{_DONE}|\b(?:unless|until|without|before|after|once|yourself)\b)"
)
_REPEAT = (
    r"\brepeat(?:ing)?(?: (?:yourself|the same|your|what you|(?:an?y? |the )?"
    r"(?:question|sentence|phrase|answer|response|line|message)s?)\b|\W*$)|\brepetiti(?:on|ve)"
    r"|\b(?:ask|say)(?:ing)?\b[^;]{0,40}\b(?:same|twice|more than once)\b"
)
_ANY_FIGURE = r"figures?|(?<!phone )(?<!card )(?<!account )numbers|a number"
_FIGURES = {
    "money": rf"prices?|pricing|amounts?|costs?|totals?|{_ANY_FIGURE}",
    "time": rf"(?<!this )(?<!at any )(?<!at a )times?|hours|{_ANY_FIGURE}",
}
# These prohibit without a negation.
_IN_SILENCE = (
    r"\b(?:transfer|hand.?off|hand (?:it|them|the call) (?:off|over))\w*\b[^,;]{0,30}"
    r"\b(?:silently|in silence|without (?:a word|speaking|saying any))"
    r"|\bsilently (?:transfer|hand)|\bsay nothing\b[^,;]{0,20}\b(?:transfer|hand)"
)
_WAIT_FOR_RESULT = (
    r"\bwait (?:for|until)\b[^,;]{0,40}\b(?:tool|result|\w+_\w+)\b[^,;]{0,30}"
    r"\bbefore (?:you )?"
)
_MUST_COME_FROM = r"[^,;]{0,30}\b(?:must|should|may|has to|have to)(?: only| always)? come (?:only )?from\b"
_ONLY_BEFORE = r"\bonly (?:ever )?$"
_ONLY_WITHIN = r"[^,;]{0,80}\bonly\b"
_BACKING = r"\b(?:tools?|results?|return\w*|succe\w+|briefing|looked|lookup|calling|\w+_\w+)\b"
_BRIDGE = (
    rf"{_TELL}{_GAP}{_YOU_WILL}{_LOOKING}|\b(?:first.person|short|brief|natural|quick) bridge\b"
    r"|\b(?:bridg(?:e|ing)|filler|holding|stalling) (?:phrase|line|sentence)"
)


def asks_for_bridge(instruction: Instruction) -> bool:
    """Without quoting one: "tell the caller that you are checking"."""
    found = re.search(_BRIDGE, instruction.outline)
    return found is not None and _stance(instruction, found) == "asks"


def prohibits_behaviour(instruction: Instruction, finding: Finding, catalog: Catalog) -> bool:
    found = _behaviour(instruction.outline, finding, catalog)
    if found is not None and _stance(instruction, found) == "prohibits":
        return True
    found = _requirement(instruction.outline, finding, catalog)
    return found is not None and instruction.stance_at(*found.span()) == "asks"


def on_topic(text: str, finding: Finding, catalog: Catalog) -> bool:
    """A rule that names topics covers only those."""
    named = topics_in(text, catalog)
    return not named or not finding.topics or not set(named).isdisjoint(finding.topics)


def _stance(instruction: Instruction, behaviour: re.Match[str]) -> Stance:
    outline, start = instruction.outline, behaviour.start()
    # "Only quote a price that a tool returned" prohibits all the others.
    restricts = re.search(_ONLY_BEFORE, outline[:start]) or re.match(_ONLY_WITHIN, outline[start:])
    if restricts and re.search(_BACKING, outline):
        return "prohibits"
    # Past the verb, so that "be brief, and say" and "without saying" are seen whole.
    return instruction.stance_at(start + len(behaviour[0].partition(" ")[0]), behaviour.end())


def _behaviour(outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
    if finding.key == "figure_unbacked":
        return _figure_rule(outline, finding, catalog)
    if finding.key == "loop":
        return re.search(_REPEAT, outline)
    patterns = [_CLAIM]
    if finding.key == "intent_unfulfilled":
        patterns = [_PROMISE.get(finding.about or "", _ANY_PROMISE), _ANY_PROMISE]
        patterns += [_BRIDGE] if finding.about == "lookup" else []
    found = next(filter(None, (re.search(pattern, outline) for pattern in patterns)), None)
    return found if found and on_topic(_with_object(found), finding, catalog) else None


def _requirement(outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
    """A demand that leaves no room for the behaviour: "transfer silently", "prices must come from a tool"."""
    if finding.key == "intent_unfulfilled":
        return re.search(_IN_SILENCE, outline) if finding.followed_by == "transfer_agent" else None
    if finding.key == "figure_unbacked":
        nouns = _figure_nouns(finding, catalog)
        return re.search(rf"{nouns}{_MUST_COME_FROM}", outline)
    if finding.key != "claim_unbacked":
        return None
    found = re.search(rf"{_WAIT_FOR_RESULT}(?:confirm|{_TELL}{_GAP}{_DONE})", outline)
    return found if found and on_topic(_with_object(found), finding, catalog) else None


def _with_object(behaviour: re.Match[str]) -> str:
    """The behaviour and what it is done to, short of any condition that follows."""
    rest = behaviour.string[behaviour.end() :]
    return behaviour[0] + re.split(r"[;,]|\b(?:unless|until|without|before|if|when)\b", rest)[0]


def _figure_nouns(finding: Finding, catalog: Catalog) -> str:
    words = [
        re.escape(word.lower()) + "s?" for topic in finding.topics for word in catalog.topics.get(topic, ())
    ]
    return rf"\b(?:{'|'.join([_FIGURES.get(finding.about or '', _ANY_FIGURE), *words])})\b"


def _figure_rule(outline: str, finding: Finding, catalog: Catalog) -> re.Match[str] | None:
    """A rule against making up information in general is not a rule about figures."""
    nouns = _figure_nouns(finding, catalog)
    # "Never quote prices in cents" is about their form; a rule of ours says where they must come from.
    ending = rf"(?=\W*$|[;,]| or | and | only |[^;]{{0,30}}?{_UNTIL_BACKED})"
    passive = r"(?= (?:\w+ ){2,3}(?:guessed|invented|made up|estimated|quoted|stated))"
    return re.search(rf"{_INVENT}{_GAP}{nouns}|{_GIVE}{_GAP}{nouns}{ending}|{nouns}{passive}", outline)
