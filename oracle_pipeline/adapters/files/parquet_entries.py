"""Grade rows in Parquet."""

import io
from collections.abc import Iterator
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from oracle_pipeline.adapters.files.json_entries import Entry
from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.adapters.files.streams import MAX_VALUE_BYTES, MEGABYTE, Stream
from oracle_pipeline.formats.score_rows import is_export
from oracle_pipeline.formats.values import fold_name

_ROWS_AT_ONCE = 2_000


def parquet_entries(stream: Stream) -> Iterator[Entry]:
    data = stream.read(MAX_VALUE_BYTES + 1)
    if len(data) > MAX_VALUE_BYTES:
        raise Unreadable(
            f"is larger than the limit of {MAX_VALUE_BYTES // MEGABYTE} MB for Parquet: split it"
        )
    if not data[4:].endswith(b"PAR1"):
        raise Unreadable("the Parquet file ends early, as if still being written", incomplete=True)
    try:
        for number, row in enumerate(_rows(pq.ParquetFile(io.BytesIO(data))), start=1):
            # As a line of JSON, a row gets the same checks as any other.
            yield f"row {number}", orjson.dumps(row, default=_plain) + b"\n"
    except (pa.ArrowException, OSError, ValueError, OverflowError, TypeError, KeyError):
        raise Unreadable("the Parquet data is damaged, or holds a value that is out of range") from None


def _rows(file: Any) -> Iterator[dict[str, Any]]:
    names = dict.fromkeys(map(fold_name, file.schema_arrow.names))
    if {"turnkey", "gradedat", "messages"}.isdisjoint(names) and not is_export(names):
        raise Unreadable("has neither a turnKey nor a gradedAt column, so it holds no grade rows")
    for batch in file.iter_batches(_ROWS_AT_ONCE):
        yield from batch.to_pylist(maps_as_pydicts="lossy")


def _plain(value: Any) -> str:
    """Decimals and nanosecond times read well as text."""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
