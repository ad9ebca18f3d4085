"""Input that is not JSON: labelled text, and CSV with a message, a conversation or a span in a row."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from oracle_pipeline.adapters.files.csv_entries import MAX_TITLE_ROWS, id_cell
from oracle_pipeline.adapters.files.json_entries import Entry
from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.adapters.files.streams import MAX_VALUE_BYTES, MEGABYTE, Stream
from oracle_pipeline.formats.message_log import UNCLEAR_START
from oracle_pipeline.formats.messages import is_message_list
from oracle_pipeline.formats.records import logs_of
from oracle_pipeline.formats.speaker_labels import is_labelled_text
from oracle_pipeline.formats.speech import SPEAKER_NAMES, WHOLE_NAMES, WORDS_NAMES
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import Invalid, first_of, fold_name
from oracle_pipeline.text.literals import data_in

_DELIMITERS = ",;\t|"
_LOOKED_AT = 16_384  # bytes
_CONVERSATION_IDS = ("conversationid", "callid", "sessionid", "chatid", "dialogueid", "threadid", "convid")
_ASKED = re.compile(r"(?:user|caller|customer|human)(?:message|input|query|question|text|utterance)")
_ANSWERED = re.compile(r"(?:agent|assistant|bot|chatbot|ai)(?:message|response|reply|answer|output|text)")
_GRADE_COLUMNS = ("turnkey", "gradedat")
# A table with all of one line's columns holds a platform's own records, with the nested parts as text.
_RECORD_COLUMNS = (
    {"transcriptwithtoolcalls"},  # Retell
    {"messagewithtoolcalls"},
    {"orgid", "artifact"},  # Vapi
    {"orgid", "messages"},
    {"traceid", "type", "starttime", "input"},  # Langfuse
    {"id", "timestamp", "bookmarked", "input"},
    {"runtype", "inputs"},  # LangSmith
    {fold_name("context.span_id"), fold_name("context.trace_id")},  # Phoenix
)
_MESSAGE_COLUMNS = ({"role", "toolcalls"}, {"role", "parts"}, {"sessionid", "messagedata"})
_STARTS = ("starttime", "timestamp", "createdat", "datetime", "date")
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d|\d[- ][A-Za-z]{3}|[A-Za-z]{3}\.? \d")

Rows = Iterator[tuple[str, dict[str, str]]]  # each row's place, and its cells by their columns' folded names


def speech_entries(stream: Stream, ending: str) -> Iterator[Entry] | None:
    """None, with nothing read, for a file that does not open like a transcript."""
    start = stream.peek(_LOOKED_AT)[:_LOOKED_AT].decode(errors="replace").replace("\0", "")
    heads = {
        delimiter: list(islice(_reader(start, delimiter), MAX_TITLE_ROWS + 2)) for delimiter in _DELIMITERS
    }
    for delimiter, head in heads.items():
        for cells in head:
            names = set(map(fold_name, cells))
            if not names.isdisjoint(_GRADE_COLUMNS):
                return None
            if any(map(names.issuperset, _RECORD_COLUMNS)):
                return _record_rows(_rows(stream, delimiter, cells), cells)
            if any(map(names.issuperset, _MESSAGE_COLUMNS)) or names == {"id", "sessionid", "message"}:
                return _logs(list(_record_rows(_rows(stream, delimiter, cells), cells)))
            if "transcript" in names and _whole_column(head) == (cells, "transcript"):
                return _conversation_rows(
                    _rows(stream, delimiter, cells), "transcript"
                )  # whatever is beside it
            if not names.isdisjoint(SPEAKER_NAMES) and not names.isdisjoint(WORDS_NAMES):
                return _message_rows(_rows(stream, delimiter, cells))
            if any(map(_ASKED.fullmatch, names)) and any(map(_ANSWERED.fullmatch, names)):
                return _exchange_rows(_rows(stream, delimiter, cells))
    if ending not in (".csv", ".tsv"):
        return _whole_text(stream) if is_labelled_text(start) else None
    found = [(*column, delimiter) for delimiter, head in heads.items() if (column := _whole_column(head))]
    if not found:
        return None
    header, name, delimiter = max(found, key=lambda one: len(one[0]))
    return _conversation_rows(_rows(stream, delimiter, header), name)


def _reader(text: str, delimiter: str, strict: bool = False) -> Any:
    return csv.reader(
        io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict
    )


def _whole_column(head: list[list[str]]) -> tuple[list[str], str] | None:
    """The header and the column that holds a conversation. The header is the fullest row above that cell."""
    for at, cells in enumerate(head):
        header = max(head[:at], key=lambda row: sum(map(bool, row)), default=[])
        for name, cell in zip(map(fold_name, header), cells, strict=False):
            if is_labelled_text(cell) or (name in (*WHOLE_NAMES, "messages") and cell.startswith("[{")):
                return header, name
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


def _rows(stream: Stream, delimiter: str, header: list[str]) -> Rows:
    rows = _reader(_text(stream), delimiter, strict=True)
    names = list(map(fold_name, header))
    place, is_below_header = "line 1", False
    try:
        for cells in rows:
            if cells == header:
                is_below_header = True
            elif is_below_header and any(cells[len(header) :]):
                raise Unreadable("has more cells than columns: quote cells that hold the delimiter", place)
            elif is_below_header and "".join(cells).strip():
                yield place, {name: cell.strip() for name, cell in zip(names, cells, strict=False)}
            place = f"line {rows.line_num + 1}"
    except csv.Error as error:
        raise Unreadable(
            f"is not valid CSV: {error}", place, incomplete="end of data" in str(error)
        ) from None


def _record_rows(rows: Rows, header: list[str]) -> Iterator[Entry]:
    """A dashboard writes `call_id` as `Call ID`."""
    keys = {fold_name(name): name.strip() for name in header}
    keys |= {name: key.lower().replace(" ", "_") for name, key in keys.items() if key[:1].isupper()}
    for place, row in rows:
        nested = {name: data_in(cell) for name, cell in row.items() if cell.startswith(("[", "{"))}
        nested.pop("content", None)  # a message's words, whatever they look like
        yield place, {keys[name]: cell or None for name, cell in (row | nested).items()}


def _logs(rows: list[Entry]) -> Iterator[Entry]:
    for first, log in logs_of((number, record) for number, (_, record) in enumerate(rows)):
        yield f"the conversation from {rows[first][0]}", log


def _conversation_rows(rows: Rows, column: str) -> Iterator[Entry]:
    for place, row in rows:
        cell = row.get(column, "")
        listed = data_in(cell) if cell.startswith("[{") else None
        if is_message_list(listed):
            yield place, _about(row, place, "id") | {"messages": listed}
        else:
            yield place, _about(row, place, "id") | {"transcript": listed or cell}


def _exchange_rows(rows: Rows) -> Iterator[Entry]:
    """The caller's words and the answer side by side. Where no column joins the rows, each stands alone."""
    halves = [list(_halves(place, row)) for place, row in rows]
    is_joined = any(first_of(row, *_CONVERSATION_IDS) for pair in halves for _, row in pair)
    for conversations in [chain.from_iterable(halves)] if is_joined else map(iter, halves):
        yield from _message_rows(conversations)


def _halves(place: str, row: dict[str, str]) -> Rows:
    for role, column in (("caller", _ASKED), ("agent", _ANSWERED)):
        if text := first_of(row, *filter(column.fullmatch, row)):
            yield place, row | {"role": role, "text": text}


def _message_rows(rows: Rows) -> Iterator[Entry]:
    """One conversation or, where the rows name theirs, one for each name."""
    found: dict[str | None, tuple[str, dict[str, Any]]] = {}
    name = None
    for place, row in rows:
        name = first_of(row, *_CONVERSATION_IDS) or name  # a spreadsheet may name it on its first row alone
        _, record = found.setdefault(name, (place, _about(row, place) | {"utterances": []}))
        speaker = first_of(row, "role", "speakerrole", *SPEAKER_NAMES)
        record["utterances"].append({"speaker": speaker, "text": first_of(row, *WORDS_NAMES)})
    for place, record in found.values():
        yield f"the conversation from {place}", record


def _about(row: dict[str, str], place: str, *other_ids: str) -> dict[str, Any]:
    kept = {name: row[name] for name in ("propertyid", "agentid", "startedat", "channel") if row.get(name)}
    own_id = id_cell(first_of(row, *_CONVERSATION_IDS, *other_ids) or "", "the id", place)
    return _start(row) | kept | {"id": own_id}


def _start(row: dict[str, str]) -> dict[str, Any]:
    """Such a column may hold an offset into the call, which is no loss, or a date that cannot be used."""
    cells = [row[name] for name in _STARTS if row.get(name)]
    for cell in cells:
        with suppress(Invalid):
            if started := time_of(cell, "the start"):
                return {"startedat": started.isoformat()}
    return {UNCLEAR_START: True} if any(map(_DATE.search, cells)) else {}
