"""The nightly lines, by day."""

from datetime import date
from textwrap import indent

import dagster as dg

from oracle_pipeline.orchestration.checks import Materialized, check_result, check_specs, table_results
from oracle_pipeline.orchestration.partitions import DAYS_SO_FAR
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.report_schemas import NIGHTLY
from oracle_pipeline.workflows.reports.nightly import run_nightly

NAME = "nightly_summary"
ACCEPTED = dg.AssetCheckSpec("not_refused", asset=NAME, description="Slack has not refused the post.")


@dg.asset(
    name=NAME,
    partitions_def=DAYS_SO_FAR,
    backfill_policy=dg.BackfillPolicy.single_run(),
    deps=["turn_grades"],
    check_specs=[*check_specs(NAME), ACCEPTED],
    group_name="nightly",
    kinds={"duckdb", "slack"},
)
def nightly_summary(context: dg.AssetExecutionContext, oracle: dg.ResourceParam[Runtime]) -> Materialized:
    """One row per line of the nightly post. An open day is not posted; a backfill only corrects a post."""
    days = [date.fromisoformat(key) for key in context.partition_keys]
    backfill = len(days) > 1 or "dagster/backfill" in context.run.tags
    runs = [
        run_nightly(oracle.store, oracle.clock, oracle.catalog, oracle.courier, day, backfill=backfill)
        for day in days
    ]
    receipts = [run.receipt for run in runs if run.receipt]
    refusals = [receipt.detail or "refused" for receipt in receipts if receipt.state == "failed"]
    return dg.MaterializeResult(
        metadata={
            "from": oracle.clock.calendar.start(days[0]).isoformat(),
            "to": oracle.clock.calendar.end(days[-1]).isoformat(),
            "turns": sum(turns for run in runs for turns in run.table["turns"].to_pylist()),
            "low turns": sum(low for run in runs for low in run.table["below8"].to_pylist()),
            "post": ", ".join(sorted({receipt.state for receipt in receipts})) or "not sent",
            # Indented, and so shown as code: a ticker is never read as Markdown.
            "text": dg.MetadataValue.md(indent(runs[0].text if len(runs) == 1 else "(several days)", "    ")),
        },
        check_results=[
            *table_results(NIGHTLY, [run.table for run in runs]),
            check_result(ACCEPTED.name, refusals),
        ],
    )


nightly_job = dg.define_asset_job(
    "nightly_job", [nightly_summary], description="Builds a day's nightly lines and posts them."
)
