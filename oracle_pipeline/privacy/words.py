"""Splits text into words that know their neighbours."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from oracle_pipeline.text.words import WORD, words_of

_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛′ʼ´", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("‐‑‒–−•·", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
    | {"—": " - ", "―": " - ", "…": "...", "×": "x", "→": " to "}
)
_CONTRACTION = re.compile(r"(?:'(?:s|ll|ve|re|d|m))+$", re.IGNORECASE)


class Word(NamedTuple):
    text: str  # without a closing 's or 'll
    key: str
    start: int
    gap_before: str  # all that lies between it and the word before
    gap_after: str
    before: str  # the key of the word before, or "" at the start
    after: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def fold(text: str) -> str:
    """Typographic punctuation and wide or styled characters, as ASCII. Accents stay."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_PUNCTUATION))


@lru_cache(maxsize=20_000)
def key_of(word: str) -> str:
    """What spellings of one word share: no case, accent, apostrophe or closing 's."""
    bare = _CONTRACTION.sub("", word).replace("'", "").casefold()
    return "".join(c for c in unicodedata.normalize("NFKD", bare) if not unicodedata.combining(c))


def keys_in(text: str) -> list[str]:
    return [key_of(word) for word in WORD.findall(fold(text))]


def identifier_parts(identifier: str) -> list[str]:
    """The words of snake_case, kebab-case or CamelCase, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", identifier)
    return [key_of(part) for part in words_of(re.sub(r"\d", " ", spaced))]


def split_words(text: str) -> list[Word]:
    found = list(WORD.finditer(text))
    gaps = WORD.split(text)
    keys = ["", *(key_of(match[0]) for match in found), ""]
    return [
        Word(_bare(match[0]), keys[n + 1], match.start(), gaps[n], gaps[n + 1], keys[n], keys[n + 2])
        for n, match in enumerate(found)
    ]


def _bare(word: str) -> str:
    return _CONTRACTION.sub("", word) if "'" in word else word
