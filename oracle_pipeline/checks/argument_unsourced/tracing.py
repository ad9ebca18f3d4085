"""Looks for an identifier in its sources, in every form in which it may have been given."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Literal

from oracle_pipeline.checks.argument_unsourced.identifiers import Identifier, Kind
from oracle_pipeline.checks.argument_unsourced.sources import Sources, Text
from oracle_pipeline.privacy.service_words import is_service_word
from oracle_pipeline.text.codes import spelled_out
from oracle_pipeline.text.dictation import WRONG, distance, squashed
from oracle_pipeline.text.vocabulary import word_set
from oracle_pipeline.text.words import fold, words_of

# near: the caller said nearly that. unclear: it may have been worked out, or be common knowledge.
Trace = Literal["found", "near", "unclear", "absent"]

_RUNS = re.compile(r"\d+|[^\W\d_]+")
_DATE_OR_TIME = re.compile(r"20\d\d-?[01]\d-?[0-3]\d(?:[T_ -]?[0-2]\d:?[0-5]\d(?::?00)?)?|\d\d?:\d\d")
# A description, such as DATA_10GB or q2_nights.
_SLUG = re.compile(r"[a-z]{3,}(?:[-_](?:[a-z]+|\d{1,3}[a-z]{1,4}))+|[a-z]+_?\d\d?(?:_[a-z]{3,})+")
_RANDOM = re.compile(r"\d[A-Z][a-z]{1,2}\d|[a-z][A-Z]\d+[a-zA-Z]|\d[a-z][A-Z]")  # as in `cus_9Lp2Xa`
_LOCAL_NUMBER = 7  # digits
_LATEST_REPLIES = 4
_TITLES = word_set("mr mrs ms miss dr prof jr sr the and of family party")
_SHORT_FORMS = """
    robert:bob,bobby william:bill,billy,liam richard:dick,rick james:jim,jimmy,jamie john:jack edward:ted,ned
    margaret:peggy,meg,maggie elizabeth:liz,beth,betty,lizzie katherine:kate,katie,kathy anthony:tony
    michael:mike thomas:tom,tommy joseph:joe,joey charles:chuck henry:hank,harry andrew:drew rebecca:becky
    nicholas:nick stephen:steve susan:sue patricia:trish theodore:ted,teddy lawrence:larry jacob:jake
    catherine:kate,cathy alexander:sasha victoria:tori,vicky francisco:paco jose:pepe abigail:abby
"""
_NICKNAMES = {name: short.split(",") for name, short in (each.split(":") for each in _SHORT_FORMS.split())}


class Tracer:
    def __init__(self, sources: Sources, chained: Sequence[Text]) -> None:
        self._sources = sources
        self._texts = [*sources.everything(), *chained]

    def trace(self, identifier: Identifier) -> Trace:
        ways: dict[Kind, Callable[[str], Trace]] = {
            "code": self._code,
            "email": self._email,
            "phone": self._phone,
            "person": self._name,
            "thing": self._name,
            "birth date": self._birth_date,
        }
        is_tail = re.search(r"last|ending|suffix", identifier.key.lower()) and identifier.kind == "code"
        if is_tail and any(squashed(identifier.value) in text.squashed for text in self._texts):
            return "found"
        return ways[identifier.kind](identifier.value)

    def _is_written(self, code: str) -> bool:
        return any(text.holds(code) for text in self._texts)

    def _said(self, code: str) -> Trace:
        if self._is_written(code):
            return "found"
        limit = WRONG * (1 if len(code) < 4 else 2 if len(code) < 9 else 3)
        nearest = limit
        for speech in self._sources.dictations():
            if (nearest := distance(code, speech, nearest)) < WRONG:
                return "found"
        return "near" if nearest < limit else "absent"

    def _was_said(self, code: str) -> bool:
        """Quicker than `_said`, which also follows every near miss."""
        dictations = self._sources.dictations()
        return self._is_written(code) or any(distance(code, each, WRONG) < WRONG for each in dictations)

    def _code(self, value: str) -> Trace:
        code = squashed(value)
        if len(code) < 3:
            return "found"  # an index, more likely than an id
        cores = () if code.isalpha() else _cores(value)
        if any(text.holds(each) for text in self._texts for each in (code, *cores)):
            return "found"
        if (whole := self._said(code)) == "found":
            return whole
        if code.isalpha():
            parts = words_of(fold(value))
            if len(parts) > 1 and self._name(max(parts, key=len)) == "found":
                return "found"
            return whole if value.isupper() and len(parts) == 1 and len(code) > 4 else "unclear"
        if any(map(self._was_said, cores)):
            return "found"
        if _SLUG.fullmatch(fold(value)) or (whole == "absent" and self._came_in_two_pieces(code)):
            return "unclear"
        # Such an id as "lee-2026-03-04-0900" is put together from things that were said.
        numbers = [n.lstrip("0") for n in re.findall(r"\d+", _DATE_OR_TIME.sub(" ", value))]
        is_composed = len(words_of(value)) > 1 and not _RANDOM.search(value)
        is_composed = is_composed and all(len(n) < 2 or self._is_written(n) for n in numbers)
        return "unclear" if is_composed and (not numbers or len(numbers) > 1) else whole

    def _came_in_two_pieces(self, code: str) -> bool:
        """With other numbers said in between."""
        said = [spelled_out(text.raw) for text in islice(self._sources.callers, _LATEST_REPLIES)]
        halves = ((code[:at], code[at:]) for at in range(3, len(code) - 2))
        return any(all(any(half in text for text in said) for half in pair) for pair in halves)

    def _phone(self, value: str) -> Trace:
        """The country and the area may be understood."""
        digits = re.sub(r"\D", "", re.split(r"[a-z]", value.lower())[0])
        return self._said(digits[-_LOCAL_NUMBER:]) if len(digits) > 2 else "unclear"

    def _email(self, value: str) -> Trace:
        local, _, domain = fold(value).partition("@")
        host = squashed(domain.partition(".")[0])
        if not host:
            return "unclear"
        if self._is_written(squashed(local) + host):
            return "found"
        whole = self._said(squashed(local) + host)
        is_host_named = any(
            host in text.squashed and f"@{host}" not in text.folded for text in self._sources.speech
        ) or any(f"@{host}" in text.folded for text in self._sources.given[1:])
        if whole == "found" or not is_host_named:
            return whole
        # "My first name dot my last name, at the usual place."
        parts = [self._name(run) if run.isalpha() else self._said(run) for run in _RUNS.findall(local)]
        return "unclear" if "absent" not in parts or self._said(squashed(local)) != "absent" else whole

    def _name(self, value: str) -> Trace:
        words = [squashed(word) for word in words_of(fold(value))]
        missing = [w for w in words if len(w) > 1 and w not in _TITLES and not self._is_named(w)]
        if not missing or self._is_written("".join(words)):
            return "found"
        if len(missing) < len(words) and all(map(is_service_word, missing)):
            return "unclear"  # a description, such as "electric company"
        is_other_script = any(re.search(r"[^\x00-\u024f\u2000-\u206f]", t.raw) for t in self._sources.callers)
        return "unclear" if is_other_script or not "".join(missing).isascii() else "absent"

    def _is_named(self, word: str) -> bool:
        """Speech is transcribed by ear, so a name counts in any like spelling."""
        forms = (word, *_NICKNAMES.get(word, ()))
        if any(text.has_word(form) for text in self._texts for form in forms):
            return True
        if len(word) > 3 and any(word in text.squashed for text in self._sources.callers):
            return True
        heard = {each for text in self._sources.callers for each in text.words if len(each) > 2}
        names = {n.lower() for t in self._sources.callers for n in re.findall(r"\b[A-Z][a-z]{2,}", t.raw)}
        return (
            any(word.startswith(name) or _sound(name) == _sound(word) for name in names)
            or bool(get_close_matches(word, heard, 1, 0.8))
            or self._said(word) != "absent"
        )

    def _birth_date(self, value: str) -> Trace:
        """By its year alone: days and months have too many forms, and match by chance."""
        year = re.search(r"(?:19|20)\d\d", value)
        if year is None:
            return "unclear"
        if any(year[0] in text.raw for text in self._texts) or self._was_said(year[0]):
            return "found"
        callers = next(self._sources.dictations())
        is_short = any(re.search(rf"{year[0][2:]}\b", text.raw) for text in self._sources.callers)
        return "found" if is_short or distance(year[0][2:], callers, WRONG) < WRONG / 10 else "absent"


def _cores(value: str) -> set[str]:
    """A code without what may have been added to it: a prefix, a year, leading zeros or a suffix."""
    parts = words_of(fold(value))
    code = "".join(parts)
    tails = {"".join(parts[at:]) for at in range(1, len(parts)) if all(map(_is_prefix, parts[:at]))}
    bare = re.sub(r"^[a-z]+(?=\d+$)", "", code)
    cores = {*tails, bare, *(re.sub(r"^[a-z]*0+", "", each) for each in (*tails, code))}
    if len(parts) > 1 and (parts[-1].isalpha() or len(parts[-1]) < 3):
        cores.add("".join(parts[:-1]))
    shortest = 2 if re.fullmatch(r"[a-z]+[-_ #]0*\d\d?[a-z]?", fold(value)) else 3
    return {core for core in cores - {code} if len(core) >= shortest and not core.isalpha()}


def _is_prefix(part: str) -> bool:
    return part.isalpha() or re.fullmatch(r"20\d\d", part) is not None


def _sound(name: str) -> str:
    plain = name.replace("ph", "f").translate(str.maketrans("cqzvy", "kksfi"))
    return re.sub(r"(.)\1+", r"\1", plain[0] + re.sub(r"[aeiouhw]", "", plain[1:]))
