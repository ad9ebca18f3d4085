"""Lets words be found again in a text without keeping them. Case and punctuation do not count."""

import hashlib
import re
from collections.abc import Sequence

from oracle_pipeline.text.words import fold

MOST_PARTS = 10

_WORD = re.compile(r"[^\W_]+")
_OMISSION = re.compile(r"\.{3}|…")
_DIGITS_KEPT = 8  # enough not to match by chance in one call


def fingerprint(text: str) -> str:
    """`<words>:<digest>` for each part between omissions. Empty for a text with no word."""
    parts = [words for part in _OMISSION.split(fold(text)) if (words := _WORD.findall(part))]
    return " ".join(f"{len(words)}:{_digest(words)}" for words in parts[:MOST_PARTS])


def words_counted(mark: str) -> int:
    return sum(int(part.partition(":")[0]) for part in mark.split())


def find(mark: str, text: str) -> tuple[int, int] | None:
    """From the first word to the last, if the text has all the parts in order."""
    found = list(_WORD.finditer(fold(text)))
    words = [word[0] for word in found]
    starts, after = [], 0
    for part in mark.split():
        count, _, digest = part.partition(":")
        places = range(after, len(words) - int(count) + 1)
        start = next((at for at in places if _digest(words[at : at + int(count)]) == digest), None)
        if start is None:
            return None
        starts.append(start)
        after = start + int(count)
    return (found[starts[0]].start(), found[after - 1].end()) if starts else None


def _digest(words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:_DIGITS_KEPT]
