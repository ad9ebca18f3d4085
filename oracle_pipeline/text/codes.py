"""The codes in a message, written or read out: "K7Q-204" and "K as in kilo, seven, Q, dash, two oh four"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from oracle_pipeline.text.numbers import spoken_groups
from oracle_pipeline.text.spelled import DIGITS_OF, PHONETIC_ALPHABET, NumberRun
from oracle_pipeline.text.words import words_of

_AS_IN = r"(?:,? (?:as in|for|like) (?=(?P=letter))[a-z]+)?"
_WORDS = sorted({*DIGITS_OF, "hundred", "thousand", "double", "triple", *PHONETIC_ALPHABET})
# By first letter: where case is ignored, a flat list is tried word by word.
_ANY_WORD = "|".join(
    f"{first}(?:{'|'.join(word[1:] for word in words)})" for first, words in groupby(_WORDS, itemgetter(0))
)
_PIECE = re.compile(
    rf"(?<![\w'’$€£])(?=\w)(?:(?P<word>(?i:{_ANY_WORD}))"
    rf"|(?P<written>\w*\d\w*|[A-Z]{{2,12}})|(?i:(?P<letter>[a-z]){_AS_IN}))(?![\w'’])"
)
_JOINT = re.compile(r"[ ,*…–‑-]{1,4}(?:(?:dash|hyphen|underscore)[ ,]{1,2})?|\.{3} ?")
_LONGEST = 40  # pieces


class Code(NamedTuple):
    start: int
    end: int
    text: str  # its letters and digits, in lower case


def compact(text: str) -> str:
    return "".join(words_of(text.lower()))


def alike(code: str) -> str:
    """In speech, the letter O and zero are one."""
    return code.replace("o", "0")


def codes_in(text: str) -> Iterator[Code]:
    """Every run of letters and numbers, however short. Most are no code, which the reader must tell."""
    run: list[re.Match[str]] = []
    for piece in _PIECE.finditer(text):
        if run and (len(run) == _LONGEST or not _continues(text, run[-1], piece)):
            yield _code(run)
            run = []
        run.append(piece)
    if run:
        yield _code(run)


def may_start_a_code(text: str, at: int) -> bool:
    return _PIECE.match(text, at) is not None


@lru_cache(maxsize=64)  # a caller's message is searched for every later code
def spelled_out(text: str) -> str:
    """The text with what it dictates written together, for a compact code to be looked for in."""
    return " ".join([compact(text), *(code.text for code in codes_in(text))])


def _continues(text: str, last: re.Match[str], piece: re.Match[str]) -> bool:
    joint = text[last.end() : piece.start()]
    if joint == " and ":
        return last[0].lower() in ("hundred", "thousand")
    if last[0] in ("ID", "PIN") or (len(piece["written"] or "") > 4 and last[0].isalpha() and "*" in joint):
        return False
    if not _JOINT.fullmatch(joint):
        return False
    is_whole = len(last["written"] or "") > 4 or len(piece["written"] or "") > 4
    is_a_word = (
        piece["letter"] in ("a", "I")
        and re.match(r" [a-z]{2}", text[piece.end() : piece.end() + 3])
        and "," in joint
    )
    return not is_a_word and not (is_whole and "," in joint)


def _code(run: list[re.Match[str]]) -> Code:
    if len(run) == 1 and run[0]["written"]:
        return Code(*run[0].span(), compact(run[0][0]))
    text, numbers = "", list[str]()
    is_a_number = all(piece[0].isdigit() or piece[0].lower() in (*DIGITS_OF, "hundred") for piece in run)
    for piece in run:
        word = (piece["word"] or "").lower()
        if word and word not in PHONETIC_ALPHABET and (word != "o" or is_a_number):
            numbers.append(word)
            continue
        characters = word[:1] or compact(piece["letter"] or piece["written"])
        repeats = {"double": 2, "triple": 3}.get(numbers[-1], 1) if numbers else 1
        text, numbers = text + _digits(numbers) + characters * repeats, []
    return Code(run[0].start(), run[-1].end(), text + _digits(numbers))


def _digits(words: list[str]) -> str:
    if {"hundred", "thousand"}.isdisjoint(words) or DIGITS_OF.keys().isdisjoint(words):
        return NumberRun(0, 0, tuple(words)).digits
    return "".join(str(round(group)) for group in spoken_groups(words))
