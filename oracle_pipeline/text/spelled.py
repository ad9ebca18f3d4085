"""Codes and names as they are spelled out: a run of numbers as it would be dialled, and a run of letters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from oracle_pipeline.text.numbers import SMALL
from oracle_pipeline.text.vocabulary import word_set
from oracle_pipeline.text.words import words_of

DIGITS_OF = {word: str(value) for word, value in SMALL.items()} | dict.fromkeys(("oh", "o", "nought"), "0")
# Each stands for its first letter.
PHONETIC_ALPHABET = word_set("""
    alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa
    quebec romeo sierra tango uniform victor whiskey xray yankee zulu
""")
REPEATS = {"double": 2, "triple": 3, "treble": 3}

_NUMBER_WORDS = frozenset([*DIGITS_OF, "hundred", "thousand"])
NUMBER_WORD = "(?:" + "|".join(sorted(_NUMBER_WORDS)) + ")"
_TOKEN = rf"(?:\d+|{NUMBER_WORD}|double|triple|treble)\b"
_JOIN = r"(?:[\s,.()/-]{1,5}(?:(?:dash|hyphen|and then|then|uh|um)[\s,.]{1,4})?)"
_RUN = re.compile(rf"\b{_TOKEN}(?:{_JOIN}{_TOKEN})*", re.IGNORECASE)
_AMOUNT = r"\d{1,3}(?:,\d{3}){1,3}(?:\.\d\d?)?|\d{1,7}(?:[.,]\d\d?)?"
# Amounts and clock times are what the checks are about, so they are never taken for a caller's number.
_FIGURE = re.compile(
    rf"(?:[$€£]|\b(?:USD|EUR|GBP)) ?(?:{_AMOUNT})(?!\d)"
    rf"|(?<![\d.,-])(?:{_AMOUNT}) ?(?:%|(?:dollars?|euros?|pounds?|USD|EUR|GBP)\b)"
    r"|(?<![\d,])\d{1,3}(?:,\d{3}){1,2}(?:\.\d\d)?(?!,?\d)"
    r"|\b\d\d?(?::\d\d){1,2}(?!\d)|\b\d\d? ?[ap]\.?m\b",
    re.IGNORECASE,
)
_LETTERS = re.compile(r"(?<![\w'])[A-Za-z](?:[-., ]{1,2}[A-Za-z](?![\w'])){2,30}")


@dataclass(frozen=True, slots=True)
class NumberRun:
    start: int
    end: int
    tokens: tuple[str, ...]

    @property
    def digits(self) -> str:
        """'two oh six, double five' gives 20655, and 'eighteen forty-five' gives 1845."""
        digits, repeat, previous = "", 1, ""
        for token in self.tokens:
            if SMALL.get(previous, 0) >= 20 and 0 < SMALL.get(token, 0) < 10:
                digits = digits[:-1]
            if token == "hundred" and "thousand" not in self.tokens:
                digits += "00"
            digits += (token if token.isdigit() else DIGITS_OF.get(token, "")) * repeat
            repeat, previous = REPEATS.get(token, 1), token
        return digits

    @property
    def in_words(self) -> bool:
        return not all(token.isdigit() for token in self.tokens)

    @property
    def digit_by_digit(self) -> bool:
        """Said as codes are, and as amounts and times are not."""
        singles = all(len(DIGITS_OF.get(token, token)) == 1 or token in REPEATS for token in self.tokens)
        return singles and len(self.digits) >= 4


def number_runs(text: str) -> Iterator[NumberRun]:
    """Every run but the amounts and clock times that are written as such."""
    if _NUMBER_WORDS.isdisjoint(words_of(text.lower())) and not re.search(r"\d", text):
        return
    for run in _RUN.finditer(_FIGURE.sub(lambda figure: "~" * len(figure[0]), text)):
        tokens = re.findall(rf"\b{_TOKEN}", run[0].lower())
        yield NumberRun(run.start(), run.end(), tuple(tokens))


def spelled_words(text: str) -> list[str]:
    """ "N-O-O-R" gives NOOR."""
    return ["".join(words_of(letters)) for letters in _LETTERS.findall(text)]
