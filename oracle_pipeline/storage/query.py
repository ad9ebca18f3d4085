"""Reads the analyst tables: as a DataFrame, or through SQL that can reach nothing else."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.engine import open_engine
from oracle_pipeline.storage.registry import TABLES, table_named
from oracle_pipeline.storage.schemas import TableSchema
from oracle_pipeline.storage.snapshot import snapshot
from oracle_pipeline.storage.table_faults import naming_damage
from oracle_pipeline.storage.tables import Tables

DAY = pa.field("day", pa.date32())
ROWS_PER_BATCH = 10_000

_PARQUET = ds.ParquetFileFormat(
    default_fragment_scan_options=ds.ParquetFragmentScanOptions(page_checksum_verification=True)
)
# DESCRIBE, SHOW and SUMMARIZE count as SELECT. A PIVOT is MULTI, since it first makes a type in memory.
_READING = {"SELECT", "EXPLAIN", "MULTI"}


def read_whole(tables: Tables, name: str, since: date = date.min, until: date = date.max) -> pa.Table:
    schema = table_named(name)
    if schema.day is None and (since, until) != (date.min, date.max):
        raise OracleError(f"{name} is not kept by day, so it takes no `since` or `until`")
    with TemporaryDirectory() as folder, naming_damage(tables, [schema]):
        return _dataset(schema, snapshot(tables, schema, Path(folder), since, until)).to_table()


@contextmanager
def run_query(tables: Tables, query: str) -> Iterator[pa.RecordBatchReader]:
    """DuckDB is handed the tables by pyarrow, and may itself open no file and no address."""
    with open_engine() as (engine, folder):
        for schema in TABLES.values():
            paths = snapshot(tables, schema, folder) if _may_read(query, schema) else []
            engine.register(schema.name, _dataset(schema, paths))
        engine.execute(
            "SET python_enable_replacements = false; SET temp_directory = '';"
            "SET enable_external_access = false; SET lock_configuration = true"
        )
        try:
            _require_one_read(engine, query)
            result = engine.sql(query)
            if result is None:
                raise OracleError("sql: the statement returns no rows; give a SELECT")
            with naming_damage(tables, [schema for schema in TABLES.values() if _may_read(query, schema)]):
                yield result.to_arrow_reader(ROWS_PER_BATCH)
        except duckdb.PermissionException:
            raise OracleError(f"sql: a query can read only these tables: {', '.join(TABLES)}") from None
        # A fault in a later batch arrives through Arrow, as an OSError with no error number.
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise OracleError(f"sql: {_one_line(error)}") from None


def _may_read(query: str, schema: TableSchema) -> bool:
    """Spares fetching the tables that are not named. `query` and `query_table` can compute a name."""
    return re.search(rf"\b({schema.name}|query|query_table)\b", query, re.IGNORECASE) is not None


def _dataset(schema: TableSchema, paths: list[str]) -> ds.Dataset:
    if schema.day is None:
        return ds.dataset(paths, schema=schema.arrow, format=_PARQUET)
    by_day = ds.partitioning(pa.schema([DAY]), flavor="hive")
    return ds.dataset(paths, schema=schema.arrow.insert(0, DAY), format=_PARQUET, partitioning=by_day)


def _require_one_read(engine: duckdb.DuckDBPyConnection, query: str) -> None:
    statements = engine.extract_statements(query)
    if len(statements) != 1:
        raise OracleError("sql: give one statement, such as: SELECT * FROM turn_grades LIMIT 10")
    if statements[0].type.name not in _READING:
        raise OracleError("sql: the tables can only be read; give a SELECT")


def _one_line(error: Exception) -> str:
    message = " ".join(str(error).partition("\n\nLINE ")[0].split())
    if missing := re.search(r"Table with name \"?(.+?)\"? does not exist", message):
        return f"there is no table {missing[1]}. The tables are {', '.join(TABLES)}."
    return message
