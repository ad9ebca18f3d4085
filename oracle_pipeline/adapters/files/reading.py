"""Reads files into conversations and grade rows. Bad input comes out as refusals, never as exceptions."""

import marshal
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from oracle_pipeline.adapters.files.csv_entries import csv_entries
from oracle_pipeline.adapters.files.joining import FoundSpan, Part, Record, joined
from oracle_pipeline.adapters.files.json_entries import Entry, json_entries, line_entries
from oracle_pipeline.adapters.files.json_text import parse_values
from oracle_pipeline.adapters.files.names import INPUT_ENDINGS, ending_of, walk
from oracle_pipeline.adapters.files.refusal import Refusal, Unreadable, printable_name
from oracle_pipeline.adapters.files.speech_entries import speech_entries
from oracle_pipeline.adapters.files.streams import MAX_VALUE_BYTES, MEGABYTE, Stream, as_utf8, unpacked
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.records import read_record
from oracle_pipeline.formats.tools import tools_of
from oracle_pipeline.formats.values import Invalid
from oracle_pipeline.model.conversation import Conversation, ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.span import Span

__all__ = ["Defaults", "Part", "Record", "Refusal"]  # for those who read, beside the functions here

Opener = Callable[[], IO[bytes]]

_STARTS_AS_JSON = re.compile(rb"\s*(?:\{|\[\s*[\[{\]])")


@dataclass(frozen=True, slots=True)
class Batch:
    """Part of a file, which is cheap to send to another process and can be read there on its own."""

    file: str
    entries: tuple[bytes, ...]


def find_files(paths: Sequence[Path]) -> Iterator[Path | Refusal]:
    """A file that is named is always read. In a folder, only those with an input's ending are."""
    seen: set[str] = set()
    for path in paths:
        for found in _files_in(path) if os.path.isdir(path) else [path]:
            if isinstance(found, Refusal):
                yield found
            elif (real := os.path.realpath(found)) not in seen:
                seen.add(real)
                yield found


def read_file(path: Path, defaults: Defaults) -> Iterator[Record]:
    return joined(read_parts(path, defaults), defaults)


def read_parts(path: Path, defaults: Defaults) -> Iterator[Part]:
    """For reading several files, whose parts are then joined together."""
    return read_stream(str(path), lambda: path.open("rb"), defaults)


def read_parsed(source: str, place: str, record: Any, defaults: Defaults) -> Iterator[Part]:
    return _read_entries(source, [(place, record)], defaults)


def read_stream(name: str, opener: Opener, defaults: Defaults) -> Iterator[Part]:
    return _read_entries(printable_name(name), _entries(name, opener), defaults)


def split_file(path: Path) -> Iterator[Batch | Refusal]:
    """Reading the batches in order gives what `read_parts` gives."""
    name, size = printable_name(path), 0
    held: list[bytes] = []
    for entry in _entries(str(path), lambda: path.open("rb")):
        refused = isinstance(entry[1], Unreadable)
        if not refused:
            held.append(marshal.dumps(entry))
            size += len(held[-1])
        if held and (refused or size >= MEGABYTE):
            yield Batch(name, tuple(held))
            held, size = [], 0
        if refused:
            yield entry[1].refusal(name)
    if held:
        yield Batch(name, tuple(held))


def read_batch(batch: Batch, defaults: Defaults) -> Iterator[Part]:
    return _read_entries(batch.file, map(marshal.loads, batch.entries), defaults)


def read_tools(path: Path) -> tuple[ToolSpec, ...]:
    """A list of tools, one tool a line, or any object with a `tools` list."""
    try:
        with path.open("rb") as file:
            values = parse_values(as_utf8(unpacked(file)).read(MAX_VALUE_BYTES))
        listed = values[0] if len(values) == 1 else values
        if isinstance(listed, dict):
            listed = listed.get("tools", [listed])
        if not values or not isinstance(listed, list | dict):
            raise Invalid("is not a JSON list of tools")
        return tools_of(listed) or ()
    except (Invalid, Unreadable) as error:
        raise OracleError(str(Refusal(printable_name(path), error.place, error.reason))) from None
    except OSError as error:
        raise OracleError(f"{printable_name(path)}: {_cannot_read(error)}") from None


def _files_in(folder: Path) -> list[Path | Refusal]:
    found = [
        Refusal(printable_name(item.filename), "", _cannot_read(item)) if isinstance(item, OSError) else item
        for item in walk(folder)
        if isinstance(item, OSError) or ending_of(item.name) in INPUT_ENDINGS or _is_transcript(item)
    ]
    return found or [
        Refusal(printable_name(folder), "", f"the folder has no {', '.join(INPUT_ENDINGS)} files")
    ]


def _is_transcript(path: Path) -> bool:
    """Most text files are notes or licences, so one is input only if it opens like a transcript."""
    if ending_of(path.name) != ".txt":
        return False
    with suppress(OSError, Unreadable), path.open("rb") as file:
        return speech_entries(as_utf8(unpacked(file)), ".txt") is not None
    return False


def _cannot_read(error: OSError) -> str:
    return f"cannot be read: {(error.strerror or type(error).__name__).lower()}"


def _entries(name: str, opener: Opener) -> Iterator[Entry]:
    found = False
    try:
        with opener() as source:
            for entry in _entries_by_format(unpacked(source), ending_of(name)):
                found = True
                yield entry
        if not found:
            raise Unreadable("has a header and no rows", incomplete=True)
    except Unreadable as error:
        yield error.place, error
    except OSError as error:
        yield "", Unreadable(_cannot_read(error), unfetched=True)


def _entries_by_format(stream: Stream, ending: str) -> Iterator[Entry]:
    start = stream.peek(4)
    if start.startswith(b"PAR1"):
        from oracle_pipeline.adapters.files.parquet_entries import parquet_entries

        return parquet_entries(stream)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Unreadable("is a workbook or a zip archive: save it as CSV, or unpack it")
    if ending == ".parquet" and len(start) >= len(b"PAR1"):
        raise Unreadable("is not a Parquet file")
    stream = as_utf8(stream)
    if ending in (".json", ".jsonl", ".ndjson") or _STARTS_AS_JSON.match(stream.peek(1)):
        return json_entries(stream)
    return speech_entries(stream, ending) or csv_entries(stream)


def _read_entries(name: str, entries: Iterable[Entry], defaults: Defaults) -> Iterator[Part]:
    for place, content in entries:
        if isinstance(content, bytes):
            yield from _read_entries(name, line_entries(place, content), defaults)
        elif isinstance(content, Unreadable):
            yield content.refusal(name)
        else:
            try:
                yield from (_located(one, name, place) for one in read_record(content, defaults))
            except Invalid as error:
                yield Refusal(name, error.within(place).place, error.reason)


def _located(record: Record | Span, file: str, place: str) -> Part:
    if isinstance(record, Span):
        return FoundSpan(file, place, record)
    if isinstance(record, Conversation):
        return replace(record, origin=replace(record.origin, file=file, place=place))
    return record
