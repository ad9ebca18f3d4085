"""Parquet tables in Hive-style day folders."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.objects import Objects
from oracle_pipeline.storage.schemas import FORMAT_KEY, FORMAT_VERSION, TableSchema

Rows: TypeAlias = pa.Table | Iterable[Mapping[str, Any]]

WHOLE_DAY = "data.parquet"


class DamagedTable(OracleError):
    def __init__(self, objects: Objects, key: str) -> None:
        super().__init__(f"{objects.address(key)}: not a readable Parquet file; run `oracle doctor --repair`")
        self.key = key


class Tables:
    """`replace` needs one writer at a time, which callers get from a ledger lock. `append` needs none."""

    def __init__(self, objects: Objects) -> None:
        self.objects = objects

    def folder(self, schema: TableSchema, day: date | None = None) -> str:
        return f"tables/{schema.name}" + (f"/day={day}" if day else "")

    def files(self, schema: TableSchema, day: date | None = None) -> list[str]:
        """The keys of one day, or of the whole table."""
        return [key for key in self.objects.keys(self.folder(schema, day)) if key.endswith(".parquet")]

    def days(self, schema: TableSchema) -> list[date]:
        folders = {key.split("/")[-2] for key in self.files(schema)}
        return sorted(date.fromisoformat(name[4:]) for name in folders if name.startswith("day="))

    def read(
        self,
        schema: TableSchema,
        day: date | None = None,
        conversations: Collection[str] | None = None,
        but: Collection[str] = (),
    ) -> pa.Table:
        """One day, or the whole table, less the files in `but`. The folder's `day` is not added."""
        while True:
            keys = [key for key in self.files(schema, day) if key not in but]
            parts = [self._read_file(schema, key, conversations) for key in keys]
            # A file that has just gone was compacted into one that a new listing will show.
            if all(part is not None for part in parts):
                return pa.concat_tables([schema.arrow.empty_table(), *parts])

    def replace(self, schema: TableSchema, day: date | None, rows: Rows) -> None:
        self.objects.put(f"{self.folder(schema, day)}/{WHOLE_DAY}", _encode(schema, rows))

    def replace_some(
        self, schema: TableSchema, day: date, column: str, values: Collection[str], rows: Rows
    ) -> pa.Table:
        """Replaces a day's rows that have one of `values` in `column`, and returns the whole day."""
        before = self.read(schema, day)
        kept = before.filter(pc.invert(_among(before, column, values)))
        after = pa.concat_tables([kept, as_table(schema, rows)])
        after = after.sort_by([(name, "ascending") for name in schema.key])
        if len(before) or len(after):
            self.replace(schema, day, after)
        return after

    def append(self, schema: TableSchema, day: date, rows: Rows) -> str:
        data = _encode(schema, rows)
        key = f"{self.folder(schema, day)}/{hashlib.sha256(data).hexdigest()[:24]}.parquet"
        self.objects.put(key, data)
        return key

    def compact(self, schema: TableSchema, day: date) -> None:
        """Merges a day's appended files into one, and drops repeats. Call it under a ledger lock."""
        keys = self.files(schema, day)
        if len(keys) < 2:
            return
        merged = pa.concat_tables([self._read_file(schema, key, None) for key in keys])
        kept = self.append(schema, day, without_repeats(schema, merged))
        for key in set(keys) - {kept}:
            self.objects.delete(key)

    def _read_file(
        self, schema: TableSchema, key: str, conversations: Collection[str] | None
    ) -> pa.Table | None:
        # Whole objects only: ranged reads of a file that is being replaced would mix two versions.
        data = self.objects.get(key)
        if data is None:
            return None
        with damage_in(self.objects, key):
            stored = open_parquet(schema, data, self.objects.address(key)).read()
            # A column that was declared after the file was written is filled with nulls.
            table = pa.concat_tables([schema.arrow.empty_table(), stored], promote_options="default")
        if conversations is None:
            return table
        return table.filter(_among(table, "conversationId", conversations))


@contextmanager
def damage_in(objects: Objects, key: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:  # Arrow's kind of it is an ArrowException too
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise DamagedTable(objects, key) from None


def open_parquet(schema: TableSchema, data: bytes, address: str) -> pq.ParquetFile:
    file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
    stored = file.schema_arrow
    version = int((stored.metadata or {}).get(FORMAT_KEY, FORMAT_VERSION))
    # A column that is not declared here would be lost when the day is next written.
    if version > FORMAT_VERSION or not set(stored.names).issubset(schema.arrow.names):
        raise OracleError(f"{address}: written by a newer release; upgrade the Oracle")
    return file


def without_repeats(schema: TableSchema, table: pa.Table) -> pa.Table:
    """Keeps the first row of each key."""
    numbered = table.select(schema.key).append_column("at", pa.array(range(len(table)), pa.int64()))
    return table.take(numbered.group_by(list(schema.key)).aggregate([("at", "min")])["at_min"].sort())


def _among(table: pa.Table, column: str, values: Collection[str]) -> pa.ChunkedArray:
    return pc.is_in(table[column], pa.array(list(values), pa.string()))


def as_table(schema: TableSchema, rows: Rows) -> pa.Table:
    """Every row must name every column and no other, or a slip would be stored as nulls."""
    if isinstance(rows, pa.Table):
        return rows.cast(schema.arrow)
    listed, declared = list(rows), set(schema.arrow.names)
    for row in listed:
        if row.keys() != declared:
            unknown, missing = sorted(row.keys() - declared), sorted(declared - row.keys())
            raise ValueError(f"a row of {schema.name} has unknown columns {unknown} and lacks {missing}")
    return pa.Table.from_pylist(listed, schema.arrow)


def _encode(schema: TableSchema, rows: Rows) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(as_table(schema, rows), sink, compression="zstd", write_page_checksum=True)
    return bytes(sink.getvalue())
