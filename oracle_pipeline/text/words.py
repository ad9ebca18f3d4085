"""Sentences and words."""

import re
import string

# One character for one, so that an offset into folded text is an offset into the original.
_TYPOGRAPHY = (("’", "'"), ("‘", "'"), ("–", "-"), ("‑", "-"), ("\xa0", " "), ("\u202f", " "), ("İ", "i"))
_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_BREAK = re.compile(
    r"""[.?!…。？！\n](?<!\n[0-9]\.)"""
    r"""(?:(?<=\n)\n*+|[.?!]*+["”')*]*+(?:\s+|(?<=[a-z]{2}[.?!])(?=[A-Z][a-z' ])))"""
)
_ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|St|Ave|Apt|vs|approx|e\.g|i\.e|[A-HJ-Z])|^\W*\d{1,2})$")
_MARKUP = " \t\r\n*_#>•-"


def fold(text: str) -> str:
    if not text.isascii():
        for typographic, plain in _TYPOGRAPHY:
            text = text.replace(typographic, plain)
    return text.lower()


def words_of(folded: str) -> list[str]:
    """Runs of letters and digits. Bytes translate several times faster than text does."""
    return folded.encode(errors="replace").translate(_PUNCTUATION).decode().split()


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. A line of a list or a table is a sentence."""
    spans = []
    start = 0
    for stop in _BREAK.finditer(text):
        if "\n" in stop[0] or not _continues(text, start, stop):
            if stop.start() > start:
                spans.append((start, stop.end()))
            start = stop.end()
    if start < len(text):
        spans.append((start, len(text)))
    return spans


def _continues(text: str, start: int, stop: re.Match[str]) -> bool:
    if stop[0][0] != ".":
        return False
    before = text[max(start, stop.start() - 8) : stop.start()]
    if before[-3:].lower() in ("a.m", "p.m"):
        return not text[stop.end() : stop.end() + 1].isupper()
    return _ABBREVIATION.search(before) is not None


def sentence_at(text: str, span: tuple[int, int]) -> str:
    """The sentence as spoken, without its bullet."""
    return text[span[0] : span[1]].lstrip(_MARKUP).rstrip()
