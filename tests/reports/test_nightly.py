import shutil
from datetime import UTC, date, datetime, timedelta

import pytest

from oracle_pipeline.storage.ledger.signals import last_signal
from oracle_pipeline.storage.report_schemas import NIGHTLY
from oracle_pipeline.storage.schemas import GRADE_ROWS
from tests.support.project import EXAMPLE
from tests.support.store import (
    CAM,
    DAY,
    ELM,
    NOON,
    TST,
    checks_row,
    flagged_call,
    nightly_of,
    runtime_at,
    store,
)

SECOND = timedelta(seconds=1)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "fleet")
    catalog = tmp_path / "fleet" / "oracle.yaml"
    catalog.write_text(catalog.read_text().replace("grader: builtin", "grader: external"))
    return catalog.parent


@pytest.fixture
def runtime(folder):
    with runtime_at(folder, datetime(2026, 12, 1, tzinfo=UTC)) as runtime:
        yield runtime


def cam_line(runtime, day=DAY):
    return nightly_of(runtime, day).lines[0]


def outbox(runtime):
    return {path.name: path.read_text() for path in (runtime.settings.home / "outbox").rglob("nightly-*")}


def test_with_no_turns_each_live_property_still_has_a_line(runtime):
    assert nightly_of(runtime, DAY).lines == [
        "oracle nightly · CAM · no turns measured in the last 24h · 7d avg — · unmeasured: 0",
        "oracle nightly · ELM · no turns measured in the last 24h · 7d avg — · unmeasured: 0",
        "Calls with no grade rows are not counted; 0 stored conversations have none.",
    ]


def test_the_baseline_pools_the_turns_of_the_seven_days_before(runtime):
    store(
        runtime,
        checks_row("too_old", 1, 1, NOON - timedelta(8)),
        checks_row("oldest", 1, 2, NOON - timedelta(7)),
        *(checks_row("yesterday", turn, 10, NOON - timedelta(1)) for turn in (1, 2, 3)),
        *(checks_row("today", turn, grade) for turn, grade in enumerate((10, 8, 7, 8), start=1)),
        checks_row("tomorrow", 1, 1, NOON + timedelta(1)),
    )
    assert cam_line(runtime) == (
        "oracle nightly · CAM · avg 8.3 over 4 turns measured in the last 24h · below 8: 1"
        " · 7d avg 8.0 (Δ +0.3) · unmeasured: 0 (rows only)"
    )


@pytest.mark.parametrize(
    ("day", "start", "hours"),
    [
        (date(2026, 3, 7), datetime(2026, 3, 7, 13, tzinfo=UTC), 23),
        (date(2026, 10, 31), datetime(2026, 10, 31, 12, tzinfo=UTC), 25),
    ],
)
def test_a_clock_change_counts_each_turn_once(runtime, day, start, hours):
    end = start + timedelta(hours=hours)
    moments = (start - SECOND, start, end - SECOND, end)
    store(runtime, *(checks_row(f"c{at}", 1, 9, moment) for at, moment in enumerate(moments)))
    assert "over 1 turns measured in the last 24h" in cam_line(runtime, day - timedelta(1))
    assert f"over 2 turns measured in the last {hours}h" in cam_line(runtime, day)
    assert "over 1 turns measured in the last 24h" in cam_line(runtime, day + timedelta(1))


def test_a_regrade_changes_the_grade_but_not_the_day(runtime):
    store(runtime, checks_row("c", 1, 4))
    store(runtime, checks_row("c", 1, 9, NOON + timedelta(1)))
    assert "avg 9.0 over 1 turns measured in the last 24h · below 8: 0" in cam_line(runtime)
    assert "no turns measured in the last 24h · 7d avg 9.0" in cam_line(runtime, DAY + timedelta(1))


def test_a_duplicate_row_counts_once(runtime):
    store(runtime, checks_row("c", 1, 4), checks_row("c", 1, 4), checks_row("c", 2, 10))
    store(runtime, checks_row("c", 1, 4))
    assert "avg 7.0 over 2 turns" in cam_line(runtime)


def test_tests_are_in_no_line(runtime):
    store(
        runtime,
        checks_row("a", 1, 2, property_id=TST),
        flagged_call("b") | {"test": True},
        checks_row("b", 1, 2),
    )
    lines = nightly_of(runtime, DAY).lines
    assert len(lines) == 3
    assert all("no turns measured" in line for line in lines[:2])


def test_turns_of_no_known_property_make_the_last_line(runtime):
    store(runtime, checks_row("a", 1, 9, property_id=None), checks_row("b", 1, 6, property_id="elsewhere"))
    nightly = nightly_of(runtime, DAY)
    assert nightly.lines[2:-1] == ["unassigned: 2 turns"]
    assert "Turns of no known property: avg 7.5 · below 8: 1" in nightly.morning


def test_unmeasured_is_counted_from_the_conversation_or_else_from_rows(runtime):
    def rows(conversation, property_id):
        judged = checks_row(conversation, 3, None, property_id=property_id)
        verdict = {"kind": "judge", "judge": "tone", "level": "pass"}
        return checks_row(conversation, 1, 10, property_id=property_id), judged | verdict

    store(
        runtime, flagged_call("stored"), *rows("stored", CAM), *rows("absent", ELM), flagged_call("ungraded")
    )
    cam, elm, footer = nightly_of(runtime, DAY).lines
    assert cam.endswith("unmeasured: 3")
    assert elm.endswith("unmeasured: 1 (rows only)")
    assert footer.endswith("1 stored conversation has none.")


def test_with_no_catalog_each_property_seen_has_a_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with runtime_at(tmp_path) as runtime:
        store(runtime, checks_row("a", 1, 9, property_id="shop"), checks_row("b", 1, 9, property_id=None))
        shop, unassigned, _ = nightly_of(runtime, DAY).lines
    assert shop.startswith("oracle nightly · shop · avg 9.0")
    assert unassigned == "unassigned: 1 turns"


def test_a_rerun_edits_the_post_and_replaces_the_table(runtime):
    store(runtime, checks_row("a", 1, 9))
    nightly_of(runtime, DAY)
    first = outbox(runtime)
    store(runtime, checks_row("b", 1, 5))
    assert nightly_of(runtime, DAY).receipt.state == "posted"
    assert len(first) == 3
    assert outbox(runtime).keys() == first.keys()
    assert "avg 7.0 over 2 turns" in "".join(outbox(runtime).values())
    table = runtime.store.tables.read(NIGHTLY).select(["ticker", "turns", "average"])
    assert [tuple(row.values()) for row in table.to_pylist()] == [("CAM", 2, 7.0), ("ELM", 0, None)]


def test_an_open_day_is_built_but_posted_only_once_closed(folder, runtime):
    with runtime_at(folder, NOON) as early:
        store(early, checks_row("a", 1, 9))
        assert "avg 9.0" in cam_line(early)
        assert set(early.store.tables.read(NIGHTLY)["closed"].to_pylist()) == {False}
        assert not outbox(early)
        assert last_signal(early.ledger, "nightly_posted") is None
    nightly_of(runtime, DAY)
    assert len(outbox(runtime)) == 3
    assert last_signal(runtime.ledger, "nightly_posted") is not None


def test_a_backfill_corrects_a_post_but_makes_none(runtime):
    assert nightly_of(runtime, DAY, backfill=True).receipt is None
    assert not outbox(runtime)
    nightly_of(runtime, DAY)
    store(runtime, checks_row("a", 1, 9))
    nightly_of(runtime, DAY, backfill=True)
    assert "avg 9.0" in "".join(outbox(runtime).values())


def test_a_closed_day_is_compacted(folder, runtime):
    with runtime_at(folder, NOON) as early:
        for turn in (1, 2, 3):
            store(early, checks_row("a", turn, 9))
    assert len(runtime.store.tables.files(GRADE_ROWS, DAY)) == 3
    nightly_of(runtime, DAY)
    assert len(runtime.store.tables.files(GRADE_ROWS, DAY)) == 1
    assert len(runtime.store.tables.read(GRADE_ROWS, DAY)) == 3
