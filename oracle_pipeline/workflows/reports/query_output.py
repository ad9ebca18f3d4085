"""Prints a query's result for a program, a spreadsheet or a terminal."""

import csv
import json
import math
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any, TextIO

import pyarrow as pa

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.reports.text_table import aligned
from oracle_pipeline.writing.plain import counted, printable

# What makes a spreadsheet run a cell. The full-width signs do so in some locales.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_json(result: pa.RecordBatchReader, out: TextIO) -> None:
    names = _distinct(result.schema.names)
    for row in _rows(result):
        out.write(json.dumps(dict(zip(names, row, strict=True))) + "\n")


def write_csv(result: pa.RecordBatchReader, out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_inert, result.schema.names))
    writer.writerows(map(_inert, row) for row in _rows(result))


def write_table(result: pa.RecordBatchReader, out: TextIO) -> None:
    rows = [[_text(value, null="NULL") for value in row] for row in _rows(result)]
    numeric = [
        field.name
        for field in result.schema
        if pa.types.is_integer(field.type)
        or pa.types.is_floating(field.type)
        or pa.types.is_decimal(field.type)
    ]
    out.writelines(f"{line}\n" for line in aligned(result.schema.names, rows, right=numeric))
    out.write(f"({counted(len(rows), 'row')})\n")


def _rows(result: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    for batch in result:
        try:
            columns = [[_plain(value) for value in column.to_pylist()] for column in batch.columns]
        except (OverflowError, ValueError):
            raise OracleError("sql: a value is out of range for printing; cast it to VARCHAR") from None
        yield from zip(*columns, strict=True)


def _plain(value: Any) -> Any:
    """Only what JSON can hold."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value.as_tuple().exponent == 0 else float(value)
        case date() | time():
            return value.isoformat()
        case pa.MonthDayNano():
            return f"P{value.months}M{value.days}DT{Decimal(value.nanoseconds) / 10**9:f}S"
        case list() | tuple():
            return [_plain(item) for item in value]
        case dict():
            return {name: _plain(item) for name, item in value.items()}
        case bytes():
            return value.hex()
    return str(value)


def _text(value: Any, null: str) -> str:
    if value is None:
        return null
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _inert(value: Any) -> str:
    """Numbers stay numbers. Text that a spreadsheet would run gets the apostrophe that marks it as text."""
    if not isinstance(value, str):
        return _text(value, null="")
    text = "\n".join(map(printable, value.split("\n")))
    return f"'{text}" if value.lstrip().startswith(_FORMULA_STARTS) else text


def _distinct(names: list[str]) -> list[str]:
    """A join can repeat a column's name, and a JSON object would then lose a value."""
    taken: list[str] = []
    for name in names:
        candidates = (name, *(f"{name}_{number}" for number in range(1, len(names) + 1)))
        taken.append(next(candidate for candidate in candidates if candidate not in taken))
    return taken
