"""A table whose declaration has gained a column since its files were written."""

from dataclasses import replace
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from oracle_pipeline import read_table
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.objects import open_objects
from oracle_pipeline.storage.query import run_query
from oracle_pipeline.storage.registry import TABLES
from oracle_pipeline.storage.schemas import TEXT, WHOLE, Column, TableSchema
from oracle_pipeline.storage.snapshot import snapshot
from oracle_pipeline.storage.tables import Tables

OLD_DAY, NEW_DAY = date(2026, 9, 7), date(2026, 9, 8)
ID, ADDED, SIZE = Column("id", TEXT, ""), Column("added", WHOLE, ""), Column("size", WHOLE, "")
BEFORE = TableSchema("things", "", "a day", ("id",), (ID, SIZE))
AFTER = replace(BEFORE, columns=(ID, ADDED, SIZE))
OLD_ROW, NEW_ROW = {"id": "a", "added": None, "size": 1}, {"id": "b", "added": 7, "size": 2}


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.setenv("ORACLE_HOME", str(tmp_path / "home"))
    monkeypatch.setitem(TABLES, AFTER.name, AFTER)
    tables = Tables(open_objects(str(tmp_path / "home")))
    tables.replace(BEFORE, OLD_DAY, [{"id": "a", "size": 1}])
    tables.replace(AFTER, NEW_DAY, [NEW_ROW])
    return tables


def test_it_reads_as_null_from_python_and_sql(tables):
    assert tables.read(AFTER).equals(pa.Table.from_pylist([OLD_ROW, NEW_ROW], AFTER.arrow))
    assert read_table("things")["added"].isna().tolist() == [True, False]
    with run_query(tables, "SELECT id, added, size FROM things ORDER BY id") as result:
        assert result.read_all().to_pylist() == [OLD_ROW, NEW_ROW]


def test_a_snapshot_has_it_and_leaves_the_stored_file_alone(tables, tmp_path):
    (key,) = tables.files(AFTER, OLD_DAY)
    stored = tables.objects.get(key)
    paths = snapshot(tables, AFTER, tmp_path / "copy")
    assert [pq.ParquetFile(path).read().to_pylist() for path in paths] == [[OLD_ROW], [NEW_ROW]]
    assert tables.objects.get(key) == stored


def test_an_older_day_can_be_compacted(tables):
    tables.append(AFTER, OLD_DAY, [NEW_ROW])
    tables.compact(AFTER, OLD_DAY)
    assert len(tables.files(AFTER, OLD_DAY)) == 1
    assert tables.read(AFTER, OLD_DAY).sort_by("id").to_pylist() == [OLD_ROW, NEW_ROW]


def test_an_older_day_takes_new_rows(tables):
    assert tables.replace_some(AFTER, OLD_DAY, "id", ["b"], [NEW_ROW]).to_pylist() == [OLD_ROW, NEW_ROW]


def test_a_release_that_does_not_know_the_column_does_not_drop_it(tables):
    with pytest.raises(OracleError, match="newer release"):
        tables.replace_some(BEFORE, NEW_DAY, "id", ["c"], [])


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ({"id": "c", "aded": 1, "size": 1}, "aded"),
        ({"id": "c", "size": 1}, "added"),
        (NEW_ROW | {"x": 1}, "'x'"),
    ],
)
def test_a_misspelt_or_missing_column_is_an_error(tables, row, named):
    for rows in ([NEW_ROW, row], pa.Table.from_pylist([row])):
        with pytest.raises(ValueError, match=named):
            tables.replace(AFTER, NEW_DAY, rows)
    assert tables.read(AFTER, NEW_DAY).to_pylist() == [NEW_ROW]
