"""Transcripts that are not JSON: labelled text, and CSV with a message or a whole conversation in a row."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from oracle_pipeline.adapters.files.json_entries import Entry
from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.adapters.files.streams import MAX_VALUE_BYTES, MEGABYTE, Stream
from oracle_pipeline.formats.messages import is_message_list
from oracle_pipeline.formats.speech import SPEAKER_NAMES, WHOLE_NAMES, WORDS_NAMES, is_labelled_text
from oracle_pipeline.formats.values import first_of, fold_name
from oracle_pipeline.text.literals import data_in

_DELIMITERS = ",;\t|"
_LOOKED_AT = 8192  # bytes
_CONVERSATION_IDS = ("conversationid", "callid", "sessionid", "chatid", "dialogueid", "threadid", "convid")
_GRADE_COLUMNS = ("turnkey", "gradedat")


def speech_entries(stream: Stream, ending: str) -> Iterator[Entry] | None:
    """None, with nothing read, for a file that does not open like a transcript."""
    start = stream.peek(_LOOKED_AT)[:_LOOKED_AT].decode(errors="replace").replace("\0", "")
    first_line = next(iter(start.strip().splitlines()), "")
    for delimiter in _DELIMITERS:
        header = [fold_name(cell) for cell in next(csv.reader([first_line], delimiter=delimiter), [])]
        if not set(header).isdisjoint(_GRADE_COLUMNS):
            return None
        if not set(header).isdisjoint(SPEAKER_NAMES) and not set(header).isdisjoint(WORDS_NAMES):
            return _message_rows(_rows(stream, delimiter))
    if ending not in (".csv", ".tsv"):
        return _whole_text(stream) if is_labelled_text(start) else None
    return _conversation_rows_if_any(stream, start)


def _conversation_rows_if_any(stream: Stream, start: str) -> Iterator[Entry] | None:
    """The column is told by what its first cell holds, under the delimiter that makes the most columns."""
    tables = [
        (list(csv.reader(io.StringIO(start.strip(), newline=None), delimiter=d))[:2], d) for d in _DELIMITERS
    ]
    rows, delimiter = max(tables, key=lambda table: len(table[0][0]) if table[0] else 0)
    for name, cell in zip(*rows, strict=False) if len(rows) == 2 else ():
        if is_labelled_text(cell) or (fold_name(name) in (*WHOLE_NAMES, "messages") and cell.startswith("[")):
            return _conversation_rows(_rows(stream, delimiter), fold_name(name))
    return None


def _whole_text(stream: Stream) -> Iterator[Entry]:
    yield "line 1", {"transcript": _text(stream)}


def _text(stream: Stream) -> str:
    data = stream.read(MAX_VALUE_BYTES + 1)
    if len(data) > MAX_VALUE_BYTES:
        raise Unreadable(
            f"is larger than the limit of {MAX_VALUE_BYTES // MEGABYTE} MB for transcripts: split it"
        )
    try:
        return data.decode().replace("\0", "")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable("is not valid UTF-8 or UTF-16 text: save it as UTF-8", f"line {line}") from None


def _rows(stream: Stream, delimiter: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, and its cells by their columns' folded names."""
    rows = csv.reader(io.StringIO(_text(stream), newline=None), delimiter=delimiter, strict=True)
    header: list[str] = []
    place = "line 1"
    try:
        for cells in rows:
            if not any(header):
                header = cells
            elif any(cells[len(header) :]):
                raise Unreadable("has more cells than columns: quote cells that hold the delimiter", place)
            elif any(cell.strip() for cell in cells) and cells != header:
                yield (
                    place,
                    {
                        fold_name(name): cell.strip()
                        for name, cell in zip(header, cells, strict=False)
                        if cell.strip()
                    },
                )
            place = f"line {rows.line_num + 1}"
    except csv.Error as error:
        raise Unreadable(
            f"is not valid CSV: {error}", place, incomplete="end of data" in str(error)
        ) from None


def _conversation_rows(rows: Iterator[tuple[str, dict[str, str]]], column: str) -> Iterator[Entry]:
    for place, row in rows:
        cell = row.get(column, "")
        listed = data_in(cell) if cell.startswith("[") else None
        if is_message_list(listed):
            yield place, _about(row, "id") | {"messages": listed}
        else:
            yield place, _about(row, "id") | {"transcript": listed or cell}


def _message_rows(rows: Iterator[tuple[str, dict[str, str]]]) -> Iterator[Entry]:
    """One conversation or, where the rows name theirs, one for each name."""
    found: dict[str | None, tuple[str, dict[str, Any]]] = {}
    name = None
    for place, row in rows:
        name = first_of(row, *_CONVERSATION_IDS) or name  # a spreadsheet may name it on its first row alone
        _, record = found.setdefault(name, (place, _about(row) | {"utterances": []}))
        speaker = first_of(row, "role", "speakerrole", *SPEAKER_NAMES)
        record["utterances"].append({"speaker": speaker, "text": first_of(row, *WORDS_NAMES)})
    for place, record in found.values():
        yield f"the conversation from {place}", record


def _about(row: dict[str, str], *other_ids: str) -> dict[str, Any]:
    kept = {name: row[name] for name in ("propertyid", "agentid", "startedat", "channel") if name in row}
    return kept | {"id": first_of(row, *_CONVERSATION_IDS, *other_ids)}
