"""Grade rows in CSV, as spreadsheets and data frames save it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from oracle_pipeline.adapters.files.json_entries import Entry
from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.adapters.files.streams import MEGABYTE, Stream
from oracle_pipeline.formats.score_rows import is_export
from oracle_pipeline.formats.values import fold_name

MAX_LINE_LENGTH = MEGABYTE
MAX_TITLE_ROWS = 20

_DELIMITERS = ",;\t|"
_NOTHING = frozenset(("", "null", "none", "nan", "nat", "n/a", "#n/a", "na", "<na>", "\\n", "-"))
_IDS = {"conversationid": "conversationId", "propertyid": "propertyId", "turnkey": "turnKey"}
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
_DECORATED_NUMBER = re.compile(r"'?([0-9]+)(?:[.,]0{1,2})?|=\"(.*)\"")
_NESTED_COLUMN = re.compile(r"(levels)[._/](.+)|(findings)[._/\[]([0-9]{1,3})\]?[._/](.+)", re.IGNORECASE)


def csv_entries(stream: Stream) -> Iterator[Entry]:
    lines = _Lines(stream)
    head = list(islice(lines, MAX_TITLE_ROWS + 1))
    titles, delimiter, header = _find_header(head)
    rows = csv.reader(
        chain(head[titles + 1 :], lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    while True:
        place = f"line {titles + rows.line_num + 2}"
        try:
            cells = [cell.strip() for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error as error:
            yield (
                place,
                Unreadable(f"is not valid CSV: {error}", place, incomplete="end of data" in str(error)),
            )
            continue
        if not any(cells) or cells == header:
            continue
        if len(cells) < len(header) and lines.unfinished == titles + rows.line_num + 1:
            yield place, Unreadable("the row ends early, as if cut off", place, incomplete=True)
            continue
        try:
            yield place, _record(header, cells, place)
        except Unreadable as error:
            yield place, error


class _Lines(Iterator[str]):
    def __init__(self, stream: Stream) -> None:
        # A byte that is not UTF-8 is refused where it matters, in an id, and is harmless in a remark.
        self._text = io.TextIOWrapper(stream, encoding="utf-8", errors="replace", newline="")
        self._number = 0
        self.unfinished: int | None = None  # the number of the last line, if no line break ends it

    def __next__(self) -> str:
        line = self._text.readline(MAX_LINE_LENGTH + 1)
        if not line:
            raise StopIteration
        self._number += 1
        if len(line) > MAX_LINE_LENGTH:
            raise Unreadable("is longer than the limit of 1 MB for a line of CSV", f"line {self._number}")
        if not line.endswith(("\n", "\r")):
            self.unfinished = self._number
        return line.replace("\0", "")


def _find_header(head: list[str]) -> tuple[int, str, list[str]]:
    """The header is the first line that names a grade row's columns, under whichever delimiter does so.

    `csv.Sniffer` would not do: decimal commas, or a comma in a column's name, mislead it.
    """
    if not "".join(head).strip():
        raise Unreadable("the file is empty", incomplete=True)
    for index, line in enumerate(head):
        for delimiter in _DELIMITERS:
            start = line[: csv.field_size_limit()]
            cells = [
                cell.strip() for cell in next(csv.reader([start], delimiter=delimiter, skipinitialspace=True))
            ]
            names = [name for name in map(fold_name, cells) if name]
            if len({"conversationid", "turnkey", "gradedat"}.intersection(names)) >= 2 or _is_export(names):
                _check_columns(names, f"line {index + 1}")
                return index, delimiter, cells
    raise Unreadable(
        "is not JSON, nor CSV with a header that names conversationId, turnKey and gradedAt, nor a transcript"
    )


def _is_export(names: list[str]) -> bool:
    return is_export(dict.fromkeys(names))


def _check_columns(names: list[str], place: str) -> None:
    if "gradedat" not in names and not _is_export(names):
        raise Unreadable("the header has no gradedAt column", place)
    if len(set(names)) < len(names):
        raise Unreadable("the header names a column twice", place)


def _record(header: list[str], cells: list[str], place: str) -> dict[str, Any]:
    if any(cells[len(header) :]):
        raise Unreadable(
            f"has {len(cells)} cells under {len(header)} columns: quote cells that hold the delimiter", place
        )
    record: dict[str, Any] = {"turnkey": None}
    findings: dict[int, dict[str, str]] = {}
    for column, cell in zip(header, cells, strict=False):
        if cell.lower() in _NOTHING:
            continue
        name, nested = fold_name(column), _NESTED_COLUMN.fullmatch(column)
        if nested is None:
            record[name] = id_cell(cell, _IDS[name], place) if name in _IDS else cell
        elif nested[1]:
            record.setdefault("nestedlevels", {})[nested[2].lower()] = cell
        else:
            findings.setdefault(int(nested[4]), {})[nested[5]] = cell
    if levels := record.pop("nestedlevels", None):
        record["levels"] = levels
    if findings:
        record["findings"] = [findings[index] for index in sorted(findings)]
    return record


def id_cell(cell: str, field: str, place: str) -> str:
    """Undoes what spreadsheets do to long numbers, where that can be undone."""
    if _ROUNDED.fullmatch(cell):
        raise Unreadable(
            f"{field} was rounded to scientific notation: format the column as text and export again", place
        )
    plain = _DECORATED_NUMBER.fullmatch(cell)
    return (plain[1] or plain[2]) if plain else cell
