"""Streams a large JSON array of records, which the parser could otherwise only take whole.

ijson would not do: it refuses NaN and very long numbers, and garbles half a surrogate pair.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from oracle_pipeline.adapters.files.json_text import parse_values
from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.adapters.files.streams import MAX_VALUE_BYTES, MEGABYTE, TOO_LARGE, Stream
from oracle_pipeline.formats.records import holds_records, records_in

_OPENING = re.compile(rb"\s*\[\s*\{")
_COMMA = re.compile(r"\s*(,)\s*", re.ASCII)
_DECODER = json.JSONDecoder(strict=False, parse_int=str)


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


def _leading_items(data: bytes) -> tuple[list[Any], int]:
    """The whole items that the array opens with, and where the comma after them is."""
    text = data.decode("latin-1")  # a character for each byte, so that places in it are places in the data
    comma, start = 0, len(text) - len(text.lstrip().removeprefix("[").lstrip())
    with suppress(json.JSONDecodeError, RecursionError):
        while gap := _COMMA.match(text, _DECODER.raw_decode(text, start)[1]):
            comma, start = gap.start(1), gap.end()
    with suppress(Unreadable):  # it is met again, and refused in its place, with the rest of the array
        return _items(parse_values(data[:comma] + b"]")), comma
    return [], 0


def _items(values: list[Any]) -> list[Any]:
    """Other values may follow the array, as when two files were joined."""
    first, *others = values
    return [*first, *(record for value in others for _, record in records_in(value))]
