"""Splits JSON and JSON Lines into records. The content decides which it is, not the file's name."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any

from oracle_pipeline.adapters.files.json_arrays import large_array_items
from oracle_pipeline.adapters.files.json_text import parse_values
from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.adapters.files.streams import MAX_VALUE_BYTES, TOO_LARGE, Stream
from oracle_pipeline.formats.records import are_messages, is_record, logs_of, records_in

# A place, and what is there: a parsed record, a line still to be parsed, or the reason why it is neither.
Entry = tuple[str, Any]
Line = tuple[int, bytes]

_LINES_TO_DECIDE = 20
_LINES_TO_GIVE_UP = 1_000


def json_entries(stream: Stream) -> Iterator[Entry]:
    if (items := large_array_items(stream)) is not None:
        return ((f"record {number}", item) for number, item in enumerate(items, start=1))
    return _lines_or_document(stream)


def _lines_or_document(stream: Stream) -> Iterator[Entry]:
    lines = _lines(stream)
    first = next(lines, None)
    if first is None:
        raise Unreadable("the file is empty", incomplete=True)
    if values := _whole_values(first[1]):
        if are_messages(values):
            yield from _message_lines(chain([first], lines))
            return
        entries = list(_records(values, f"line {first[0]}"))
        yield from entries
        if not any(is_record(record) for _, record in entries):
            yield from _until_a_record(lines)
    else:
        head = [first, *islice(lines, _LINES_TO_DECIDE)]
        if not _is_json_lines(head):
            yield from _document(head, stream)
            return
        lines = chain(head, lines)
        yield from _until_a_record(lines)
    for number, line in lines:
        yield f"line {number}", line


def _until_a_record(lines: Iterator[Line]) -> Iterator[Entry]:
    """Gives up on a file of something else, which would otherwise be refused line by line to its end."""
    for count, (number, line) in enumerate(lines):
        if count == _LINES_TO_GIVE_UP:
            reason = (
                f"not read from here on: over {_LINES_TO_GIVE_UP:,} lines held no conversation or grade row"
            )
            raise Unreadable(reason, f"line {number}")
        entries = list(line_entries(f"line {number}", line))
        yield from entries
        if any(is_record(record) for _, record in entries):
            return


def line_entries(place: str, line: bytes) -> Iterator[Entry]:
    """Lines are parsed late, so that worker processes can share that work."""
    try:
        yield from _records(parse_values(line), place)
    except Unreadable as error:
        yield place, Unreadable(error.reason, place, error.incomplete and not line.endswith(b"\n"))


def _lines(stream: Stream) -> Iterator[Line]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_VALUE_BYTES + 1), b""), start=1):
        if len(line) > MAX_VALUE_BYTES:
            raise Unreadable(TOO_LARGE, f"line {number}")
        if not line.isspace():
            yield number, line


def _whole_values(line: bytes) -> list[Any]:
    with suppress(Unreadable):
        return parse_values(line)
    return []


def _is_json_lines(head: list[Line]) -> bool:
    """For a file whose first line is no value: is that line broken, or the start of a document?

    In a document no whole value follows another without a comma, nor stands alone on the last line.
    """
    whole = [line.startswith((b"{", b"[")) and bool(_whole_values(line)) for _, line in head[1:]]
    opens_document = head[0][1].rstrip().endswith((b"[", b"{", b"},", b"],"))
    is_whole_file = len(head) <= _LINES_TO_DECIDE
    return any(map(all, pairwise(whole))) or (is_whole_file and any(whole[-1:]) and not opens_document)


def _document(head: list[Line], stream: Stream) -> Iterator[Entry]:
    pieces, expected = [], 1
    for number, line in head:
        pieces += [b"\n" * (number - expected), line]
        expected = number + 1
    data = b"".join([*pieces, stream.read(MAX_VALUE_BYTES + 1)])
    if len(data) > MAX_VALUE_BYTES:
        raise Unreadable(TOO_LARGE)
    values = parse_values(data)
    del data
    if not values:
        raise Unreadable("the file is empty", incomplete=True)
    yield from _records(values, "")


def _records(values: list[Any], line: str) -> Iterator[Entry]:
    for value in [values] if len(values) > 1 else values:
        for number, record in records_in(value):
            numbered = f"record {number}" if number else ""
            yield ", ".join(filter(None, (line, numbered))) or "record 1", record


def _message_lines(lines: Iterator[Line]) -> Iterator[Entry]:
    """One message a line: one conversation or, where the lines name theirs, one for each name."""
    for number, log in logs_of(_numbered_values(lines)):
        yield f"the conversation from line {number}", log


def _numbered_values(lines: Iterator[Line]) -> Iterator[tuple[int, Any]]:
    size = 0
    for number, line in lines:
        size += len(line)
        if size > MAX_VALUE_BYTES:
            raise Unreadable(TOO_LARGE, f"line {number}")
        yield from ((number, value) for value in parse_values(line, number))
