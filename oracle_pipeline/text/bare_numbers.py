"""A number with no unit, which only the words around it can explain."""

import re

from oracle_pipeline.text.clock_times import clock_minutes, is_told_as_time, opens_time_range
from oracle_pipeline.text.money import cents_of, step_of
from oracle_pipeline.text.units import Figure, stands_alone
from oracle_pipeline.text.vocabulary import MONEY_NOUNS, word_set
from oracle_pipeline.text.words import words_of

_IDENTIFIERS = word_set("number code id pin zip reference ending")
_NUMBERED = word_set("flight unit room suite apartment gate seat extension policy account")
_LABELS = (_IDENTIFIERS | _NUMBERED) | word_set(
    "no. apt apt. order ticket line route confirmation invoice version terminal option step size "
    "jan feb mar apr jun jul aug sep sept oct nov dec "
    "january february march april may june july august september october november december"
)
_SPAN = re.compile(r"(?<![\w,-])([1-9][0-9,]{0,6}[05])-([0-9][0-9,]{0,6}[05])(?![\w-])")  # 1200-1400
_MORE_OF_A_CODE = re.compile(
    r"[-/][0-9]{1,2}[-/][0-9]|/[0-9]|\)?[- ][0-9]{3}[- ][0-9]{4}|-[0-9]{4}\b"
    r"| \w+ (?:street|avenue|road|boulevard|lane|st|ave|rd|blvd)\b"
)
_MONEY_WORDS = (
    MONEY_NOUNS | {noun + "s" for noun in MONEY_NOUNS} | word_set("owe pay priced charged goes comes")
)
_MONEY_LEAD = re.compile(
    rf"\b(?:(?:{'|'.join(sorted(MONEY_NOUNS))})s?(?: (?:for|on|of)(?: \w+){{1,4}})?"
    r"(?:[:* |]{2,6}| (?:is|are|was|of|at|will be|would be|comes? to|starts? at|for) )"
    r"|(?:costs?|owe|pay|paid|priced at|charged?(?: you)?|rents for|goes for|comes to) )"
    r"(?:(?:about|around|only|just|roughly|approximately) )?$"
)
_SHORTEST_ID = 7  # digits; an amount so large is written with separators, or is round
_DIGITAL_CLOCK = re.compile(r"([0-9]{1,2})\.?([0-5][05])")  # 730, 14.30


def bare_number(
    text: str, before: str, start: int, groups: list[float], unit: re.Match[str]
) -> Figure | None:
    end = max(unit.start(), unit.end("scale"))
    if _is_code(text, before, start, end) or not (cents := cents_of(groups, unit["scale"])):
        return None
    said = text[start:end]
    minutes = clock_minutes(groups) if not unit["scale"] else ()
    if minutes and opens_time_range(text, before, end):
        return Figure("time", start, end, minutes=minutes)
    if not stands_alone(text, end):
        return Figure("count", start, end, cents)
    if cents[0] >= 1000 and (_follows_money_word(text, before, end) or said.endswith("grand")):
        return Figure("money", start, end, cents, minutes, step_of(said, cents))
    if minutes and is_told_as_time(before, groups):
        return Figure("time", start, end, cents if len(groups) == 2 else (), minutes)
    if digits := _DIGITAL_CLOCK.fullmatch(said):
        minutes = clock_minutes([int(digits[1]), int(digits[2])])
        if minutes and "." in said and before.endswith((" at ", " until ", " um ")):
            return Figure("time", start, end, cents, minutes)
    return Figure("number", start, end, cents, minutes, step_of(said, cents))


def _follows_money_word(text: str, before: str, end: int) -> bool:
    if _MONEY_WORDS.isdisjoint(words_of(before)) or not _MONEY_LEAD.search(before):
        return False
    return not (
        before.endswith(" for ") and text.startswith((" is ", " was ", " will "), end)
    )  # rent for 204 is


def _is_code(text: str, before: str, start: int, end: int) -> bool:
    """Part of a date, a phone number, an address or an identifier, or the number of an item in a list."""
    after = text[end : end + 4]
    if end - start >= _SHORTEST_ID and text[start:end].isdigit() and not text.endswith("000", 0, end):
        return True
    if before[-1:] == "-" and re.search(r"[$€£][0-9,.]+k?-$", before):
        return False
    if "-" in (before[-1:], after[:1]) and (span := _SPAN.search(text[max(0, start - 10) : end + 10])):
        return not (len(span[1]) == len(span[2]) and span[1] < span[2]) and "," not in span[0]
    if (after[:1].isalpha() and after[0].isascii()) or _MORE_OF_A_CODE.match(text, end):
        return True
    if before[-1:] in ("-", "/") and before[-2:-1].isalnum():
        return True
    if after[:1] in (".", ")") and end - start < 3 and not before.rpartition("\n")[2].strip(" *#"):
        return after[1:2] == " " and (start > 0 or "\n" in text[:400])
    return _is_labelled(["", "", "", *before.replace(":", " is").replace("=", " is ").rsplit(None, 3)])


def _is_labelled(words: list[str]) -> bool:
    owner, name, last = words[-3:]
    if last in _LABELS or last.endswith("#"):
        return True
    return last in ("is", "in", "with") and (
        name.strip("*") in _IDENTIFIERS or (owner == "your" and name in _NUMBERED)
    )
