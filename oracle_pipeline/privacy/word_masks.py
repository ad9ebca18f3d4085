"""Decides which words of a clause are shown: those of service, and those that the team vouches for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from oracle_pipeline.privacy.known import Known
from oracle_pipeline.privacy.masks import LEFT_OUT, Mask
from oracle_pipeline.privacy.quotable import (
    DETERMINERS,
    deeds_paid_for,
    is_in_phrase,
    is_quotable,
    purpose_of_occasion,
)
from oracle_pipeline.privacy.service_words import CALENDAR, COURTESIES, GRAMMAR, is_noun, is_service_word
from oracle_pipeline.privacy.vocabulary import GIVEN_NAMES, NAME_WORDS
from oracle_pipeline.privacy.words import Word, identifier_parts
from oracle_pipeline.text.spelled import DIGITS_OF
from oracle_pipeline.text.vocabulary import word_set

_NUMBER = re.compile(
    r"\d+|\d{1,4}(?:st|nd|rd|th|[ap]m|k|[gm]b|g|kg|lbs?|x|br|hrs?|h|m|mins?|mbps|ft)|hundred|thousand|million"
)
_AUXILIARIES = word_set("is are was were has have been be will now all successfully")
_BEFORE_A_PERSON = COURTESIES | word_set("for with under ask tell")
_PREPOSITIONS = word_set("about after at before by for from in of on regarding with without")
_SUBJECTS = word_set("i we you it they that this there which")


@dataclass(frozen=True, slots=True)
class Context:
    known: Known
    vouched: frozenset[str]
    verb: set[str]  # the forms of the one that fired


def word_masks(words: list[Word], covered: list[Mask], context: Context) -> Iterator[Mask]:
    """A known name or a code has edges. An unknown word may govern all that follows, so that goes too."""
    own = context.vouched | context.verb
    revealing = (*purpose_of_occasion(words), *deeds_paid_for(words))
    purpose = {word for word in revealing if word.key not in own and not _is_number(word.key)}
    labels = [
        ""
        if any(m.start <= word.start < m.end for m in covered)
        else _label(word, context) or (LEFT_OUT if word in purpose else "")
        for word in words
    ]
    ends = labels.index(LEFT_OUT) if LEFT_OUT in labels else len(words)
    if ends < len(words) and words[ends].key not in GRAMMAR:
        for n in range(_start_of_phrase(words[:ends], context), ends):
            labels[n] = labels[n] or LEFT_OUT
    for n in range(ends, len(words)):
        labels[n] = "" if n > ends and not labels[n] and _says_what_fired(words[n:], context) else LEFT_OUT
    for order in (range(1, len(words)), range(len(words) - 2, -1, -1)):
        for n in order:
            beside = labels[n - order.step]
            if beside and not labels[n] and _is_part_of_it(words[n], is_before=order.step < 0):
                labels[n] = beside
    return (Mask(word.start, word.end, label) for word, label in zip(words, labels, strict=True) if label)


def _start_of_phrase(before: list[Word], context: Context) -> int:
    """Where the gap for an unknown word opens. What leads up to it tells too: "the morning after"."""
    facts = [n for n, word in enumerate(before) if _is_when_or_what_fired(word.key, context)]
    rest = range(max(facts, default=-1) + 1, len(before))
    opens = next((n for n in rest if _opens_a_phrase(before[n])), None)
    if opens is None:
        opens = max((n for n in rest if before[n].key in DETERMINERS), default=len(before))
    return next((n for n in range(opens + 1, len(before)) if before[n].key not in DETERMINERS), len(before))


def _is_when_or_what_fired(key: str, context: Context) -> bool:
    return _is_number(key) or key in context.verb or key.endswith("day") or key in ("am", "pm", "tomorrow")


def _opens_a_phrase(word: Word) -> bool:
    return word.key in _PREPOSITIONS or (word.key == "to" and is_noun(word.before))


def _label(word: Word, context: Context) -> str:
    """What stands in for the word; empty if it is shown."""
    key, known = word.key, context.known
    if not word.text.isascii() and key not in known.names:
        return LEFT_OUT
    if key in known.secrets or (key in known.places and _is_number(word.before)):
        return LEFT_OUT
    if _is_number(key):
        return ""
    if not key.isalpha():
        is_plain = key in context.vouched or (key.replace("_", "").isalpha() and _is_tool(word, context))
        return "" if is_plain else "code"
    is_allowed = is_quotable(word) or key in context.vouched
    if key in known.names and (is_allowed or word.text.istitle()) and not _is_grammar(word):
        return "name"
    if not is_allowed:
        return "code" if _is_lettered_code(word) else LEFT_OUT
    return "name" if key in NAME_WORDS and key not in context.vouched and _reads_as_name(word) else ""


def _is_number(key: str) -> bool:
    return key in DIGITS_OF or _NUMBER.fullmatch(key) is not None


def _is_lettered_code(word: Word) -> bool:
    """An airport's or a booking's. It has edges, so what follows it can be shown."""
    is_airport = len(word.text) == 3 and (word.before in ("from", "to") or word.after == "to")
    return word.text.isupper() and (is_airport or word.before in ("id", "reservation", "flight"))


def _is_tool(word: Word, context: Context) -> bool:
    parts = identifier_parts(word.text)
    return all(is_service_word(part) and part not in NAME_WORDS | context.known.names for part in parts)


def _is_proper(word: Word) -> bool:
    return word.text.istitle() and word.before != "" and word.text.isalpha()


def _is_grammar(word: Word) -> bool:
    """A caller named Will or An does not turn every "will" and "an" into a name."""
    if word.text.islower() and is_in_phrase(word):
        return True
    if word.key in ("will", "may"):
        return word.text.islower() and (word.before in _SUBJECTS or word.after in ("be", "not", "also"))
    return word.key in GRAMMAR and (word.text.islower() or not word.before or len(word.key) == 1)


def _reads_as_name(word: Word) -> bool:
    """For a word such as "bill" or "price", which the record does not give as anyone's name."""
    if word.key in CALENDAR and (_is_number(word.after) or _is_number(word.before) or word.after in CALENDAR):
        return False
    if word.key in CALENDAR and word.before in ("in", "of", "on", "until", "by", "next", "early", "late"):
        return False
    if word.key not in GIVEN_NAMES:
        return _is_proper(word) and not word.gap_after.startswith(":")
    if not word.before:
        return word.after in ("is", "has", "will", "") or word.gap_after.startswith(",")
    return _is_proper(word) or word.before in _BEFORE_A_PERSON or word.before.endswith("ed")


def _says_what_fired(rest: list[Word], context: Context) -> bool:
    """So that "Your dental visit is booked" is "Your [...] is booked"."""
    return next((word.key for word in rest if word.key not in _AUXILIARIES), "") in context.verb


def _is_part_of_it(word: Word, is_before: bool) -> bool:
    """Beside what is left out: the rest of a proper name, a house number or a dose."""
    if (word.gap_after if is_before else word.gap_before) not in (" ", "-", ". ", ".", "@"):
        return False
    if _is_number(word.key):
        return is_before and not word.gap_before.endswith(("$", ",", ".", ":"))
    return _is_proper(word) and word.key not in CALENDAR and word.text != "I"
