"""Damaged and deleted files, and a full disk."""

import errno
import sqlite3
from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path

import pytest
import sqlalchemy as sa

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.objects import LocalObjects
from oracle_pipeline.storage.query import read_whole, run_query
from oracle_pipeline.storage.registry import TABLES
from oracle_pipeline.storage.schemas import GRADE_ROWS, TURN_GRADES
from oracle_pipeline.workflows.fixes.followup.causes import publish_causes
from oracle_pipeline.workflows.health.failures import name_failure
from oracle_pipeline.workflows.health.setup import disk_works
from oracle_pipeline.workflows.health.tables import repair_tables, tables_whole
from oracle_pipeline.workflows.reports.marking import mark_turn
from oracle_pipeline.workflows.reports.tallies import read_tallies
from tests.support.fleet import checks_row, flagged_call
from tests.support.store import nightly_of

DAY = date(2026, 9, 7)


def files(fleet, name):
    return sorted((fleet.settings.home / "tables" / name).rglob("*.parquet"))


def scribble(path):
    """The footer stays whole, so the file still opens."""
    data = path.read_bytes()
    body = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    path.write_bytes(data[:4] + b"\xff" * (body - 4) + data[body:])


def reading(fleet):
    return tables_whole(fleet.runtime.store, fleet.runtime.clock)


def repair(fleet):
    runtime = fleet.runtime
    nightly = partial(nightly_of, runtime, backfill=True)
    return repair_tables(runtime.store, runtime.clock, runtime.pinned.catalog, nightly)


def test_each_way_of_reading_names_the_damaged_file(fleet):
    fleet.ingest(flagged_call())
    [path] = files(fleet, "turn_grades")
    scribble(path)
    tables = fleet.runtime.store.tables

    def query():
        with run_query(tables, "SELECT avg(grade) FROM turn_grades") as batches:
            batches.read_all()

    for read in (
        query,
        lambda: read_whole(tables, "turn_grades"),
        lambda: read_tallies(tables, DAY, DAY, unmeasured_since=DAY),
        lambda: fleet.ingest(flagged_call(id="next")),
    ):
        with pytest.raises(
            OracleError, match=f"{path}: not a readable Parquet file; run `oracle doctor --repair`"
        ):
            read()


@pytest.mark.parametrize("harm", [scribble, Path.unlink, lambda path: path.write_bytes(b"")])
def test_every_derived_table_is_found_wanting_and_rebuilt_as_it_was(fleet, harm):
    fleet.ingest(flagged_call())
    fleet.explain()
    fleet.wait(days=1)
    nightly_of(fleet.runtime, DAY)
    mark_turn(fleet.runtime.store, fleet.now, "conv_flagged", "2", right=True)
    publish_causes(fleet.runtime.store)
    assert reading(fleet).level == "ok"
    before = {name: fleet.rows(schema) for name, schema in TABLES.items()}
    for name in ("turn_grades", "coverage", "outcomes", "decisions", "decision_history", "nightly", "marks"):
        [path] = files(fleet, name)
        harm(path)
        [item] = reading(fleet).items
        assert item.startswith(str(path.parent))
        assert repair(fleet) == [f"{item}: rebuilt"]
    assert {name: fleet.rows(schema) for name, schema in TABLES.items()} == before
    assert len(fleet.replies()) == 1


def test_a_loss_shows_though_the_day_was_written_again_and_the_nightly_mends_it(fleet):
    fleet.ingest(flagged_call())
    files(fleet, "turn_grades")[0].unlink()
    fleet.ingest(flagged_call(id="next"))
    assert reading(fleet).items[0].endswith("lacks rows of 1 conversation")
    assert sum(nightly_of(fleet.runtime, DAY).table["turns"].to_pylist()) == 8
    assert reading(fleet).level == "ok"


@pytest.mark.parametrize("harm", [scribble, Path.unlink])
def test_lost_rows_are_graded_again_and_outside_ones_are_asked_for(fleet, harm):
    fleet.ingest(flagged_call(), checks_row(conversation="theirs"))
    fleet.explain()
    fleet.wait(days=1)
    for path in files(fleet, "grade_rows"):
        harm(path)
    [line] = repair(fleet)
    assert "1 of 2 conversations have rows again. Outside graders' rows cannot" in line
    assert len(fleet.runtime.store.tables.read(GRADE_ROWS, DAY)) == 4
    assert len(fleet.runtime.store.tables.read(TURN_GRADES, DAY)) == 5
    assert reading(fleet).level == "ok"
    assert fleet.ingest(checks_row(conversation="theirs")).rows == 1


def test_a_regrade_on_a_later_day_is_no_loss(fleet):
    fleet.ingest(checks_row())
    fleet.wait(days=1)
    fleet.ingest(checks_row(grade=10, graded_at=fleet.now.isoformat()))
    assert reading(fleet).level == "ok"


def test_a_damaged_dagster_database_is_named(fleet):
    path = fleet.settings.dagster_home / "history" / "runs.db"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(sa.exc.DatabaseError) as raised:
        sa.inspect(sa.create_engine(f"sqlite:///{path}")).get_table_names()
    assert name_failure(raised.value, fleet.settings).startswith(f"{path}: damaged: stop `oracle ui`")
    assert disk_works(fleet.settings).items[0].startswith(f"{path}: damaged")


def test_a_full_disk_is_named(fleet, tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "small.db")) as small, pytest.raises(sqlite3.Error) as raised:
        small.executescript("PRAGMA max_page_count = 1; CREATE TABLE one (value)")
    assert name_failure(raised.value, fleet.settings).startswith(
        f"the disk that holds {fleet.settings.home} is"
    )

    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(OSError, match="No space") as raised:
        LocalObjects(tmp_path).put("a/b", b"x")
    assert name_failure(raised.value, fleet.settings).startswith(
        f"the disk that holds {tmp_path}/a/b is full"
    )
