"""The nightly lines, by day."""

from datetime import date
from textwrap import indent

import dagster as dg

from oracle_pipeline.model.days import Calendar
from oracle_pipeline.orchestration.checks import Materialized, check_result, check_specs, table_results
from oracle_pipeline.orchestration.day_reports import days_of
from oracle_pipeline.orchestration.nightly_runs import NIGHTLY_JOB, Posting
from oracle_pipeline.orchestration.partitions import DAYS_SO_FAR
from oracle_pipeline.orchestration.reporting import DAY_ROW_COUNT, Metadata, columns_of
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.report_schemas import NIGHTLY
from oracle_pipeline.workflows.reports.nightly import NightlyRun, run_nightly
from oracle_pipeline.workflows.reports.schedule import last_closed_day

NAME = "nightly_summary"
ACCEPTED = dg.AssetCheckSpec("not_refused", asset=NAME, description="Slack has not refused the post.")


@dg.asset(
    name=NAME,
    partitions_def=DAYS_SO_FAR,
    backfill_policy=dg.BackfillPolicy.single_run(),
    deps=["turn_grades"],
    check_specs=[*check_specs(NAME), ACCEPTED],
    metadata=columns_of(NIGHTLY),
    group_name="nightly",
    kinds={"duckdb", "slack"},
)
def nightly_summary(
    context: dg.AssetExecutionContext, config: Posting, oracle: dg.ResourceParam[Runtime]
) -> Materialized:
    """One row per line of the nightly post.

    Materializing the day that has just ended posts it. For an older day, or in a backfill, a post that is
    already out is corrected and none is made, unless `post` is set. The open day is never posted.
    """
    clock, days = oracle.clock, days_of(context)
    is_due = (
        days == [last_closed_day(clock.calendar, clock.now())] and "dagster/backfill" not in context.run.tags
    )
    only_correct = not (config.post or is_due)
    runs = []
    for day in days:
        run = run_nightly(oracle.store, clock, oracle.catalog, oracle.courier, day, backfill=only_correct)
        context.add_asset_metadata(_figures(run, clock.calendar, day), partition_key=day.isoformat())
        runs.append(run)
    receipts = [run.receipt for run in runs if run.receipt]
    refusals = [receipt.detail or "refused" for receipt in receipts if receipt.state == "failed"]
    return dg.MaterializeResult(
        check_results=[
            *table_results(NIGHTLY, [run.table for run in runs]),
            check_result(ACCEPTED.name, refusals),
        ],
    )


nightly_job = dg.define_asset_job(
    NIGHTLY_JOB,
    [nightly_summary],
    description="Builds a day's nightly lines. Posts the day that has just ended.",
)


def _figures(run: NightlyRun, calendar: Calendar, day: date) -> Metadata:
    return {
        DAY_ROW_COUNT: len(run.table),
        "from": calendar.start(day).isoformat(),
        "to": calendar.end(day).isoformat(),
        "turns": sum(run.table["turns"].to_pylist()),
        "low turns": sum(run.table["below8"].to_pylist()),
        "post": run.receipt.state if run.receipt else "not sent",
        # Indented, and so shown as code: a ticker is never read as Markdown.
        "text": dg.MetadataValue.md(indent(run.text, "    ")),
    }
