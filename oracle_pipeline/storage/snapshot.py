"""A private, unchanging copy of a table, which a query engine can read piecemeal while writers carry on."""

import os
from collections.abc import Iterable
from datetime import date
from itertools import groupby
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.parquet as pq

from oracle_pipeline.storage.objects import Objects
from oracle_pipeline.storage.schemas import TableSchema
from oracle_pipeline.storage.tables import Tables, damage_in, open_parquet, without_repeats


def snapshot(
    tables: Tables, schema: TableSchema, folder: Path, since: date = date.min, until: date = date.max
) -> list[str]:
    """Puts one file a day below `folder`, in Hive-style folders, each with every declared column."""
    paths = []
    for day, keys in _files_by_day(tables.files(schema)):
        if (day is None) != (schema.day is None) or (day and not since <= day <= until):
            continue
        path = folder / tables.folder(schema, day) / "snapshot.parquet"
        path.parent.mkdir(parents=True)
        if len(keys) > 1 or not _pin(tables.objects, schema, keys[0], path):
            path.unlink(missing_ok=True)  # it may be a link, through which the stored file would change
            # Halfway through a compaction, a row is in both the old file and the new one.
            pq.write_table(without_repeats(schema, tables.read(schema, day)), path)
        paths.append(str(path))
    return paths


def _files_by_day(keys: list[str]) -> Iterable[tuple[date | None, list[str]]]:
    for parent, group in groupby(keys, key=lambda key: PurePosixPath(key).parent.name):
        try:
            day = date.fromisoformat(parent.removeprefix("day="))
        except ValueError:
            day = None
        yield day, list(group)


def _pin(objects: Objects, schema: TableSchema, key: str, path: Path) -> bool:
    """False if the file has just gone, or lacks a column. A link is safe: writers never edit a file."""
    try:
        os.link(objects.address(key), path)
    except OSError:
        data = objects.get(key)
        if data is None:
            return False
        path.write_bytes(data)
    with pa.memory_map(str(path)) as mapped, damage_in(objects, key):
        stored = open_parquet(schema, mapped.read_buffer(), objects.address(key)).schema_arrow
    return bool(stored.names == schema.arrow.names)
