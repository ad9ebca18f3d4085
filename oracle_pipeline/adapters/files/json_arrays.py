"""Streams a large JSON array of records, which the parser could otherwise only take whole.

The array is cut at a likely gap between two records. The guess is safe because it is checked:
what comes before the cut, closed with a bracket, is valid JSON only if the gap is a top-level one.
ijson would not do: it refuses NaN and very long numbers, and garbles half a surrogate pair.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from oracle_pipeline.adapters.files.json_text import parse_values
from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.adapters.files.streams import MAX_VALUE_BYTES, MEGABYTE, TOO_LARGE, Stream
from oracle_pipeline.formats.records import holds_records, records_in

_OPENING = re.compile(rb"\s*\[\s*\{")
_GAP = re.compile(rb'\}\s*(,)\s*\{\s*"')  # JSON inside a string has its quotes escaped, so does not match


def is_large_array(stream: Stream) -> bool:
    start = stream.peek()
    if len(start) < MEGABYTE // 2 or not _OPENING.match(start):
        return False
    return holds_records(_leading_items(start)[0])


def array_items(stream: Stream) -> Iterator[Any]:
    rest, line, column = b"", 1, 1
    wanted = MEGABYTE
    while more := stream.read(wanted):
        rest += more
        if len(rest) > MAX_VALUE_BYTES:
            raise Unreadable(TOO_LARGE, f"line {line}")
        items, comma = _leading_items(rest)
        if not items:
            wanted = len(rest)  # a long record, or damage; doubling keeps the retries linear
            continue
        yield from items
        breaks = rest.count(b"\n", 0, comma)
        line, column = line + breaks, comma - rest.rfind(b"\n", 0, comma) if breaks else column + comma
        rest, wanted = b"[" + rest[comma + 1 :], MEGABYTE
    yield from _items(parse_values(rest, line, column))


def _leading_items(text: bytes) -> tuple[list[Any], int]:
    """The items before some top-level comma, and where that comma is. No items if none was found."""
    for tail in (len(text) // 16, len(text) // 2):
        if comma := _likely_comma(text, len(text) - tail):
            with suppress(Unreadable):
                return _items(parse_values(text[:comma] + b"]")), comma
    return [], 0


def _likely_comma(text: bytes, start: int) -> int | None:
    """Of the gaps after the start, the last that lies least deep, going by braces and ignoring strings."""
    gaps = []
    depth, counted = 0, start
    for gap in _GAP.finditer(text, counted):
        comma = gap.start(1)
        depth += text.count(b"{", counted, comma) - text.count(b"}", counted, comma)
        gaps.append((depth, -comma))
        counted = comma
    return -min(gaps)[1] if gaps else None


def _items(values: list[Any]) -> list[Any]:
    """Other values may follow the array, as when two files were joined."""
    first, *others = values
    return [*first, *(record for value in others for _, record in records_in(value))]
