"""The nightly over ten million turns and 200 properties, beside a bare DuckDB aggregate of the same files.

Usage: python -m benchmarks.nightly [TURNS]
"""

import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

import duckdb

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.schemas import COVERAGE, TURN_GRADES
from oracle_pipeline.workflows.reports.nightly import run_nightly

DAY = date(2026, 9, 8)
DAYS = 8
PROPERTIES = 200
TURNS_PER_CALL = 10
REPEATS = 5

_TURNS = f"""
    SELECT md5($day || (range // {TURNS_PER_CALL})) AS conversationId,
        conversationId || '#t' || (range % {TURNS_PER_CALL} + 1) AS turnKey,
        range % {TURNS_PER_CALL} + 1 AS turn,
        'p' || hash(conversationId) % {PROPERTIES} AS propertyId, 'leasing' AS speaker,
        $day::TIMESTAMPTZ + to_milliseconds(range * 60) AS startedAt, startedAt AS firstGradedAt,
        startedAt AS gradedAt, least(10, 3 + hash(turnKey) % 40) AS grade, NULL::TEXT AS gate,
        []::TEXT[] AS findings, 'oracle-1' AS rubricVersion, false AS test
    FROM range($turns)"""
_COVERAGE = """
    SELECT conversationId, propertyId, test, hash(conversationId) % 2 AS unmeasured, false AS rowsOnly
    FROM turns WHERE turn = 1"""
_BARE = """
    SELECT day, propertyId, count(*), avg(grade), count(*) FILTER (grade < 8)
    FROM read_parquet(?, hive_partitioning = true) GROUP BY ALL"""


def fill(home: Path, count: int) -> None:
    tables, engine = Runtime(Settings(home=home)).store.tables, duckdb.connect()
    engine.execute("SET enable_progress_bar = false")
    for day in (DAY - timedelta(back) for back in range(DAYS)):
        turns = engine.sql(_TURNS, params={"day": str(day), "turns": count // DAYS}).to_arrow_table()
        tables.replace(TURN_GRADES, day, turns)
        tables.replace(COVERAGE, day, engine.sql(_COVERAGE).to_arrow_table())


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(count: int = 10_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        catalog = Path(folder, "oracle.yaml")
        listed = "".join(f"  - {{id: p{at}, ticker: P{at}}}\n" for at in range(PROPERTIES))
        catalog.write_text(f"properties:\n{listed}")
        settings = Settings(home=Path(folder), config=catalog)
        # In a process of its own, so that making the data does not count towards peak memory.
        filler = multiprocessing.get_context("spawn").Process(target=fill, args=(settings.home, count))
        filler.start()
        filler.join()

        def nightly() -> None:
            with Runtime(settings) as runtime:
                nightly = run_nightly(runtime.store, runtime.clock, runtime.catalog, runtime.courier, DAY)
                assert sum(nightly.table["turns"].to_pylist()) == count // DAYS

        files = f"{folder}/tables/turn_grades/*/*.parquet"
        ours = median_seconds(nightly)
        bare = median_seconds(lambda: duckdb.connect().execute(_BARE, [files]).fetchall())
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    print(f"nightly, {count:,} turns: {ours:.2f} s, {ours / bare:.1f} times bare DuckDB ({bare:.2f} s)")
    print(f"peak memory: {megabytes:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
