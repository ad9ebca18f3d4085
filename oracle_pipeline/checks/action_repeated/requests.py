"""Whether the caller wanted a thing done once, or more than once."""

import re
from typing import Literal

from oracle_pipeline.analysis.caller_replies import COURTESY, closes_the_call
from oracle_pipeline.analysis.interval import Interval
from oracle_pipeline.analysis.tools.arguments import arguments_in, is_free_text
from oracle_pipeline.analysis.turn_context import Call
from oracle_pipeline.analysis.utterance import Utterance
from oracle_pipeline.text.spelled import DIGITS_OF
from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.text.vocabulary import FUNCTION_WORDS, concept, word_set
from oracle_pipeline.text.words import fold, words_of

Verdict = Literal["once", "wanted", "unclear"]

_LATEST = 4  # of the caller's messages before a call, which may hold the request for it
_BARE = 3  # values, in an input that may be too plain to tell two things apart
_NOT_A_THING = r"(?! (?:thing|question|moment|second|minute|sec|day|note|of all|floor|opinion)\b)"
_ONE_MORE = re.compile(
    rf"\b(?:another|(?:a|the) (?:second|third|other|extra|additional)|one more){_NOT_A_THING}\b"
    r"|\b(?:(?:two|three|\d+|some|few|\w+ty|dollars|pounds) more|twice|same (?:for|thing|one|amount|order)"
    r"|on top|one for|make (?:it|that) (?:two|2|three|3)|duplicate|new (?:one|code|link)|next one)\b"
)
_DID_NOT_WORK = re.compile(
    r"(?:n't|\bnot|\bnever|\bnothing|\bno \w+)(?: \w+){0,2} (?:get|got|gotten|receiv|arriv|c[oa]me|work|see"
    r"|show|there|yet)|\b(?:expired|deleted|lost|same problem|still (?:no|not|nothing|down|broken|\w+n't))\b"
)
_ASKS_FOR_MORE = re.compile(
    r"\b(?:also|now|and|then) (?:(?:please|can you|could you|i need to|i want to|i'd like to) )*"
    r"(?:book|order|send|add|pay|transfer|put|get|do|make|reserve|schedule|refund|file|open)\b"
    r"|\b(?:too|as well)\W*$"
)
_AGREES = re.compile(
    r"\W*(?:(?:oh|um|uh|ok(?:ay)?|great|perfect)\W+)*(?:yes|yeah|yep|correct|right|sure|confirm|go ahead"
    r"|please (?:do|go|proceed)|(?:that(?:'s| is)?|sounds?|looks?) (?:all )?(?:right|correct|good|fine))\b"
    r"(?!.*\b(?:and|plus|but|wants?)\b)"
)
_ASKS_HOW_IT_STANDS = re.compile(
    r"^\W*(?:(?:ok(?:ay)?|so|and|great|thanks|sorry|wait)\W+)*"
    r"(?:did|is|was|has|have|are|am|does|do|will|when|what|where|who|why|how)\b(?! about)"
    r"|\b(?:confirm|confirmation|to (?:know|check|ask|be sure|make sure))\b"
)
_WISHES = word_set("want wants need needs add make get give rest more extra same")
_FOR_SEVERAL = re.compile(
    r"\b(?:me and my|and (?:i|me|myself)(?=\W*$|,| (?:both|each|need|would|want))|(?:both|each|two) of us"
    r"|each|split|for my \w+ and|(?:refund|pay|book|send|add|return|order) (?:them|those|these))\b"
)
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "both": 2, "couple": 2, "pair": 2}
_SEVERAL = re.compile(
    r"(?<![$:.,/\d-])(?<!\bfor )(?<!\bat )(?<!\bof )\b(two|three|four|five|six|[2-6]|both|couple|pair)\b"
    r"(?![:.,/-]\d)((?: [a-z-]+){0,4})"
)
_MEASURES = word_set(
    "people person guest adult kid child children night day week month year hour minute dollar pound euro "
    "buck cent hundred thousand am pm p a o oh thirty fifteen forty percent bedroom bed us"
)
_WANTS = re.compile(
    r"(?:^|[.?!,]|\b(?:order|book|want|need|like|get|add|buy|send|pay|have|take|do|make|refund|return|and)"
    r"(?: \w+){0,2}) ?$"
)
_EACH = re.compile(
    r"\b(?:twice|(?:two|three|[23]) times|one each|one for \w+(?: \w+)? and (?:one|another))\b"
)


def second_request(between: Interval, call: Call, is_by_steps: bool) -> Verdict:
    """`is_by_steps`: more of it is asked for in too many ways to list, so only plain replies count."""
    if not between.replies:
        return "once"
    said = [reply.folded for reply in between.replies[-_LATEST:]]
    offered = [s.folded for s in between.speeches[-2:-1] if s.by_agent and "?" in s.folded]
    if between.is_asked_again or any(map(_ONE_MORE.search, said + offered)):
        return "wanted"
    is_open = any(_DID_NOT_WORK.search(text) or _ASKS_FOR_MORE.search(text) for text in said)
    is_open = is_open or any(_may_be_a_request(r, call, is_by_steps) for r in between.replies[-2:])
    return "unclear" if is_open or between.is_unreadable or between.is_told_of_a_change else "once"


def _may_be_a_request(reply: Utterance, call: Call, is_by_steps: bool) -> bool:
    """To agree, or to ask how things stand, is not to ask for more, whatever it repeats."""
    if _AGREES.match(reply.folded) or closes_the_call(reply):
        return False
    sentences = (reply.folded[start:end] for start, end in reply.spans)
    words = {w for text in sentences if not _ASKS_HOW_IT_STANDS.search(text) for w in words_of(text)}
    if is_by_steps:
        return not words <= COURTESY
    is_counted = any(word.isdigit() or word in DIGITS_OF.keys() - {"oh"} for word in words)
    return is_counted or not words.isdisjoint(_WISHES | _named(call) | {sense_of(call.record.name).verb})


def _named(call: Call) -> set[str]:
    values = (leaf.value for leaf in arguments_in(call.record.input) if not is_free_text(leaf.key))
    words = words_of(fold(" ".join(value for value in values if isinstance(value, str))))
    return {word for word in words if word.isalpha() and len(word) > 2} - FUNCTION_WORDS


def asked_for_several(before: Interval, call: Call, nouns: frozenset[str]) -> Verdict:
    """A table for two is one table, and a count that the input already carries was used up there."""
    given = {str(leaf.value) for leaf in arguments_in(call.record.input)}
    named = _named(call)
    is_bare = len(given) <= _BARE
    verdict: Verdict = "unclear" if before.is_unreadable else "once"
    for reply in before.replies[-_LATEST:]:
        if _EACH.search(reply.folded) and "refund" not in call.record.name.lower():
            return "wanted"
        is_listed_twice = named and min(map(words_of(reply.folded).count, named)) > 1
        is_plural = is_bare and any(f"{noun}s for" in reply.folded for noun in nouns)
        if (
            is_listed_twice
            or is_plural
            or (_FOR_SEVERAL.search(reply.folded) and not given & {"2", "3", "4"})
        ):
            verdict = "unclear"
        for found in _SEVERAL.finditer(reply.folded):
            count, words = found[1], found[2].split()
            if words and (words[0].removesuffix("s") in _MEASURES or words[0] in DIGITS_OF):
                continue
            if str(_COUNTS.get(count, count)) in given:
                continue
            if nouns.intersection(map(concept, words)):
                return "wanted"
            is_wanted = is_bare or _WANTS.search(reply.folded[max(0, found.start() - 30) : found.start()])
            if is_wanted and (not words or any(w.endswith("s") or w in ("of", "please") for w in words)):
                verdict = "unclear"
    return verdict
