"""Signs of a detail that are too weak to fail a whole message on, but enough to withhold one quote."""

import re

from oracle_pipeline.privacy.dates import BIRTH_TALK, Date
from oracle_pipeline.privacy.details import STREET_KINDS
from oracle_pipeline.privacy.naming import Context
from oracle_pipeline.privacy.vocabulary import FUNCTION_WORDS, word_set
from oracle_pipeline.privacy.words import Word
from oracle_pipeline.text.spelled import DIGITS_OF, NumberRun

_SIGNS = {
    "email": re.compile(r"@|\b(?:dot|underscore|at sign|at (?:\w+ ){1,2}(?:com|org|net))\b"),
    "link": re.compile(r"://|www\.|mailto:|smith-fix/|\.(?:com|net|org|edu|gov|io|co)\b"),
    "phone": re.compile(r"\b\d{3},? and \d{3},? and \d{4}\b"),
    "address": re.compile(r"(?<![$\d,.:])\b\d{2,5} (?:north|south|east|west) (?!facing)[a-z]"),
    "birth date": re.compile(r"\b\d\d?,? \d\d?,? (?:19\d|20[01])\d\b"),
    "spelled name": re.compile(r"(?<![\w'])[b-hj-z],? (?:as in|like|for) [a-z]"),
}
_PLAINLY_STREETS = word_set("street avenue ave road boulevard blvd lane crescent terrace parkway")


def suspected_detail(
    text: str, words: list[Word], runs: list[NumberRun], dates: list[Date], context: Context
) -> str | None:
    """The kind of detail that the sentence may hold, named as `details_in` would."""
    lowered = text.lower()
    for kind, sign in _SIGNS.items():
        if sign.search(lowered):
            return kind
    if dates and (BIRTH_TALK.search(text) or any(d.month_and_day in context.known.birthdays for d in dates)):
        return "birth date"
    if any(map(_is_spoken_phone, runs)):
        return "phone"
    return "address" if any(_is_street(word, context) for word in words) else None


def _is_spoken_phone(run: NumberRun) -> bool:
    return run.in_words and len(run.tokens) > 3 and len(run.digits) >= 7 and "thousand" not in run.tokens


def _is_street(word: Word, context: Context) -> bool:
    key = word.key
    if key in FUNCTION_WORDS or word.gap_after == "-":
        return False
    before_kind = word.gap_after == " " and word.after in STREET_KINDS
    numbered = word.before.isdigit() or word.before in DIGITS_OF or word.before in ("hundred", "thousand")
    placed = (before_kind or word.before in ("on", "at", "in")) and key not in context.vouched
    if (numbered or placed) and key in context.known.places:
        return True
    located = word.after in _PLAINLY_STREETS or (word.before in ("on", "at") and word.after != "way")
    return before_kind and located and not {key, word.after} <= context.vouched
