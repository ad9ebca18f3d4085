"""The stored conversations, by day, with the input that was refused or is still waiting."""

from collections.abc import Iterator
from datetime import date

import dagster as dg

from oracle_pipeline.orchestration.checks import Events
from oracle_pipeline.orchestration.day_reports import days_of, report_days
from oracle_pipeline.orchestration.partitions import DAYS_SO_FAR
from oracle_pipeline.orchestration.reporting import DAY_ROW_COUNT, Metadata, listing, warning
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.days import count_stored
from oracle_pipeline.storage.schemas import REFUSED
from oracle_pipeline.workflows.ingest.inputs import IngestRequest, ingest, waiting_inputs
from oracle_pipeline.writing.plain import counted

ALL_READ = dg.AssetCheckSpec(
    "all_read", asset="conversations", description="No input was refused today, and no file is stuck."
)


@dg.asset(
    partitions_def=DAYS_SO_FAR,
    backfill_policy=dg.BackfillPolicy.single_run(),
    check_specs=[ALL_READ],
    group_name="grades",
    kinds={"json"},
)
def conversations(
    context: dg.AssetExecutionContext,
    oracle: dg.ResourceParam[Runtime],
    ingest_request: dg.ResourceParam[IngestRequest],
) -> Events:
    """One private object per conversation, by the day it was stored. Nothing else holds a caller's words.

    Materializing the open day takes in what is new. An earlier day is closed, so it is only counted.
    """
    store, clock, settings = oracle.store, oracle.clock, oracle.settings
    # A command's files are read even if the day has turned since it began.
    takes_input = clock.today() in days_of(context) or ingest_request.patient
    of_run: Metadata = {}
    if takes_input:
        taken = ingest(store, clock, settings, oracle.pinned.catalog, oracle.progress, ingest_request)
        ingest_request.tell(taken)
        of_run = {
            "new or changed in this run": taken.conversations,
            "unchanged in this run": taken.unchanged + taken.stale,
            "outside grade rows in this run": taken.rows,
            "scores in this run": taken.scores,
        }
    today = clock.today()
    waiting = waiting_inputs(store, settings.watched, clock.now())
    still_waiting = listing("still waiting", [{"file": one.file, "reason": one.reason} for one in waiting])

    def figures(day: date) -> Metadata:
        refused = _refused(oracle, day)
        own = {DAY_ROW_COUNT: count_stored(store.ledger, day), "refused": len(refused)}
        return own | listing("refusals", refused) | (of_run | still_waiting if day == today else {})

    yield from report_days(context, oracle, figures, [today] if takes_input else [], takes_input)
    refused = _refused(oracle, today)
    problem = "; ".join(_problems(len(refused), sum(one.is_stuck for one in waiting))) or None
    check = warning(ALL_READ.name, problem, listing("refusals", refused) | still_waiting)
    yield dg.MaterializeResult(check_results=[check])


def _refused(oracle: Runtime, day: date) -> list[dict[str, str]]:
    """Newest first, and from the table, where a file that is named after a caller has its pseudonym."""
    table = oracle.store.tables.read(REFUSED, day).sort_by([("refusedAt", "descending")])
    return list(table.select(REFUSED.key).to_pylist())


def _problems(refused: int, stuck: int) -> Iterator[str]:
    if refused:
        yield f"{counted(refused, 'refusal')} today"
    if stuck:
        yield f"{counted(stuck, 'file')} not yet read to the end"
