"""From input to grades, by day."""

from datetime import date

import dagster as dg
import pyarrow.compute as pc

from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.orchestration.checks import Materialized, check_specs, table_results
from oracle_pipeline.orchestration.ingest_runs import INGEST_JOB, Rebuild
from oracle_pipeline.orchestration.partitions import DAYS_SO_FAR
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.conversations import mark_ungraded
from oracle_pipeline.storage.schemas import GRADE_ROWS, TURN_GRADES
from oracle_pipeline.storage.tables import as_table
from oracle_pipeline.workflows.explain.publish import publish_turns
from oracle_pipeline.workflows.ingest.grade import grade_new
from oracle_pipeline.workflows.ingest.inputs import IngestRequest, ingest
from oracle_pipeline.workflows.ingest.turn_grades import ask_for_refresh, refresh_turn_grades

ONE_RUN = dg.BackfillPolicy.single_run()


@dg.asset(partitions_def=DAYS_SO_FAR, backfill_policy=ONE_RUN, group_name="grades", kinds={"json"})
def conversations(
    oracle: dg.ResourceParam[Runtime], ingest_request: dg.ResourceParam[IngestRequest]
) -> Materialized:
    """One private object per conversation, by the day it was stored. Nothing else holds a caller's words."""
    ingest(
        oracle.store, oracle.clock, oracle.settings, oracle.pinned.catalog, oracle.progress, ingest_request
    )
    result = ingest_request.result
    return dg.MaterializeResult(
        metadata={
            "new or changed": result.conversations,
            "unchanged": result.unchanged + result.stale,
            "outside grade rows": result.rows,
            "refused": len(result.refusals),
        }
    )


@dg.asset(
    partitions_def=DAYS_SO_FAR,
    backfill_policy=ONE_RUN,
    deps=[conversations],
    check_specs=check_specs("grade_rows"),
    group_name="grades",
    kinds={"parquet"},
)
def grade_rows(
    context: dg.AssetExecutionContext,
    config: Rebuild,
    oracle: dg.ResourceParam[Runtime],
    ingest_request: dg.ResourceParam[IngestRequest],
) -> Materialized:
    """One row per grader and turn, by the day graded. A backfill regrades that day's conversations."""
    if config.rebuild:
        mark_ungraded(oracle.ledger, _days(context), oracle.clock.now())
    graded = grade_new(oracle.store, oracle.clock, oracle.pinned.catalog, oracle.progress)
    result = ingest_request.result
    result.refusals += graded.refusals
    for day in result.row_days | {oracle.clock.calendar.day_of(row["gradedAt"]) for row in graded.rows}:
        _report_other_day(context, day, {})
    return dg.MaterializeResult(
        metadata={"conversations graded": graded.conversations, "rows added": len(graded.rows) + result.rows},
        check_results=table_results(GRADE_ROWS, [as_table(GRADE_ROWS, graded.rows)]),
    )


@dg.asset(
    partitions_def=DAYS_SO_FAR,
    backfill_policy=ONE_RUN,
    deps=[grade_rows],
    check_specs=check_specs("turn_grades"),
    group_name="grades",
    kinds={"parquet"},
)
def turn_grades(
    context: dg.AssetExecutionContext,
    config: Rebuild,
    oracle: dg.ResourceParam[Runtime],
    ingest_request: dg.ResourceParam[IngestRequest],
) -> Materialized:
    """One row per measured turn with its latest grade, by the day of its first checks row."""
    if config.rebuild:
        ask_for_refresh(oracle.store, _days(context))
    refreshed = refresh_turn_grades(oracle.store, oracle.clock, oracle.catalog)
    publish_turns(oracle.store)
    for day, turns in refreshed.turns_by_day.items():
        _report_other_day(context, day, {"turns that day": turns})
    written = sum(map(len, refreshed.written))
    low = sum(len(table.filter(pc.less(table["grade"], LOW_GRADE))) for table in refreshed.written)
    ingest_request.result.graded_turns, ingest_request.result.low_turns = written, low
    return dg.MaterializeResult(
        metadata={"turns written": written, f"of them below {LOW_GRADE}": low},
        check_results=table_results(TURN_GRADES, refreshed.written),
    )


ingest_job = dg.define_asset_job(
    INGEST_JOB, [conversations, grade_rows, turn_grades], description="Stores new input and grades it."
)


def _days(context: dg.AssetExecutionContext) -> list[date]:
    return [date.fromisoformat(key) for key in context.partition_keys]


def _report_other_day(context: dg.AssetExecutionContext, day: date, metadata: dict[str, int]) -> None:
    """One file can hold rows of many days, and each of them is then up to date."""
    key = day.isoformat()
    if key not in context.partition_keys and DAYS_SO_FAR.has_partition_key(key):
        context.log_event(dg.AssetMaterialization(context.asset_key, partition=key, metadata=metadata))
