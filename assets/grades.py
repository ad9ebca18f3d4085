"""From stored conversations and outside rows to grades, by day."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

import dagster as dg
import pyarrow as pa
import pyarrow.compute as pc

from oracle_pipeline.checks.rubric import OUR_RUBRICS
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.orchestration.checks import Events, check_specs, table_results
from oracle_pipeline.orchestration.day_reports import days_of, report_days
from oracle_pipeline.orchestration.ingest_runs import (
    INGEST_JOB,
    LOW_WRITTEN,
    TURNS_WRITTEN,
    UNGRADED,
    Rebuild,
)
from oracle_pipeline.orchestration.partitions import DAYS_SO_FAR
from oracle_pipeline.orchestration.published import ANY_AGE, outcomes_written, scores_written
from oracle_pipeline.orchestration.reporting import DAY_ROW_COUNT, Metadata, columns_of, warning
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.conversations import find_stale_grades, mark_ungraded
from oracle_pipeline.storage.ledger.days import count_too_old_on
from oracle_pipeline.storage.schemas import GRADE_ROWS, TURN_GRADES
from oracle_pipeline.storage.tables import without_repeats
from oracle_pipeline.workflows.explain.publish import publish_turns
from oracle_pipeline.workflows.ingest.grade import grade_new
from oracle_pipeline.workflows.ingest.scores import refresh_scores
from oracle_pipeline.workflows.ingest.turn_grades import ask_for_refresh, refresh_turn_grades
from oracle_pipeline.writing.plain import counted

from .handover import explain_at_once

ONE_RUN = dg.BackfillPolicy.single_run()
ALL_GRADED = dg.AssetCheckSpec(
    "all_graded", asset="grade_rows", description="Every conversation that was due could be graded."
)
NONE_TOO_OLD = dg.AssetCheckSpec(
    "none_too_old", asset="turn_grades", description="No low turn was left unexplained today for its age."
)


@dg.asset(
    partitions_def=DAYS_SO_FAR,
    backfill_policy=ONE_RUN,
    deps=["conversations"],
    check_specs=[*check_specs("grade_rows"), ALL_GRADED],
    metadata=columns_of(GRADE_ROWS),
    group_name="grades",
    kinds={"parquet"},
)
def grade_rows(
    context: dg.AssetExecutionContext, config: Rebuild, oracle: dg.ResourceParam[Runtime]
) -> Events:
    """One row per grader and turn, by the day graded. A backfill regrades that day's conversations."""
    if config.rebuild:
        mark_ungraded(oracle.ledger, days_of(context), oracle.clock.now())
    graded = grade_new(oracle.store, oracle.clock, oracle.pinned.catalog, oracle.progress)
    added = Counter(oracle.clock.calendar.day_of(row["gradedAt"]) for row in graded.rows)
    # The ledger knows whose rows are new, whichever grader wrote them.
    changed: dict[date, set[str]] = defaultdict(set)
    for behind in find_stale_grades(oracle.ledger, None):
        changed[behind.day].add(behind.conversation_id)

    def stored(day: date, conversations: set[str] | None = None) -> pa.Table:
        return without_repeats(GRADE_ROWS, oracle.store.tables.read(GRADE_ROWS, day, conversations))

    def figures(day: date) -> Metadata:
        rubrics = stored(day)["rubricVersion"].to_pylist()
        outside = sum(rubric not in OUR_RUBRICS for rubric in rubrics)
        return {
            DAY_ROW_COUNT: len(rubrics),
            "from outside graders": outside,
            "graded in this run": added[day],
        }

    def to_check() -> Iterator[pa.Table]:
        whole = days_of(context) if config.rebuild else []
        yield from map(stored, whole)
        yield from (stored(day, ids) for day, ids in changed.items() if day not in whole)

    checks = table_results(GRADE_ROWS, to_check())
    ungraded = {UNGRADED: [[one.file, one.place, one.reason] for one in graded.refusals]}
    problem = f"{counted(len(graded.refusals), 'conversation')} not graded" if graded.refusals else None
    yield from report_days(context, oracle, figures, changed, up_to_date=not config.rebuild)
    yield dg.MaterializeResult(check_results=[*checks, warning(ALL_GRADED.name, problem, ungraded)])


@dg.asset(
    partitions_def=DAYS_SO_FAR,
    backfill_policy=ONE_RUN,
    deps=[grade_rows],
    check_specs=[*check_specs("turn_grades"), NONE_TOO_OLD],
    metadata=columns_of(TURN_GRADES),
    group_name="grades",
    kinds={"parquet"},
)
def turn_grades(
    context: dg.AssetExecutionContext, config: Rebuild, oracle: dg.ResourceParam[Runtime]
) -> Events:
    """One row per measured turn with its latest grade, by the day of its first checks row."""
    if config.rebuild:
        ask_for_refresh(oracle.store, days_of(context))
    if scored := refresh_scores(oracle.store, oracle.clock, oracle.catalog):
        yield scores_written(oracle.ledger)
    written = refresh_turn_grades(oracle.store, oracle.clock, oracle.catalog)
    publish_turns(oracle.store)

    def figures(day: date) -> Metadata:
        whole, parts = oracle.store.tables.read(TURN_GRADES, day), written.get(day, [])
        return {
            DAY_ROW_COUNT: len(whole),
            "low turns": _low(whole),
            TURNS_WRITTEN: sum(map(len, parts)),
            LOW_WRITTEN: sum(map(_low, parts)),
        }

    yield from report_days(context, oracle, figures, written, up_to_date=not config.rebuild)
    too_old = count_too_old_on(oracle.ledger, oracle.clock.today())
    problem = f"Over 72 hours old: {counted(too_old, 'low turn')}, listed in `outcomes`. {ANY_AGE}"
    yield dg.MaterializeResult(
        check_results=[
            *table_results(TURN_GRADES, (part for parts in written.values() for part in parts)),
            warning(NONE_TOO_OLD.name, problem if too_old else None, {"turns": too_old}),
        ]
    )
    if written or scored:
        yield outcomes_written(oracle.ledger)


ingest_job = dg.define_asset_job(
    INGEST_JOB,
    ["conversations", "grade_rows", "turn_grades"],
    description="Stores new input and grades it.",
    hooks={explain_at_once},
    # The queue starts one process at a time, and replies wait for this one.
    run_tags={"dagster/priority": "1"},
)


def _low(turns: pa.Table) -> int:
    return len(turns.filter(pc.less(turns["grade"], LOW_GRADE)))
