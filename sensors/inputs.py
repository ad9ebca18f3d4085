"""Notices new input."""

from datetime import timedelta

import dagster as dg

from oracle_pipeline.orchestration.ingest_runs import INGEST_JOB, ingest_request
from oracle_pipeline.orchestration.runs import every, ran_lately, runs_under_way
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.ingest.inputs import anything_to_ingest, polled_sources

POLL_EVERY = timedelta(minutes=1)


@dg.sensor(
    job_name=INGEST_JOB, minimum_interval_seconds=every(10), default_status=dg.DefaultSensorStatus.RUNNING
)
def new_input(
    context: dg.SensorEvaluationContext, oracle: dg.ResourceParam[Runtime]
) -> dg.RunRequest | dg.SkipReason:
    """Asks for a run when the watched folder has changed or a source is due. Waits while one is going."""
    if runs_under_way(context.instance, INGEST_JOB):
        return dg.SkipReason("An ingest is under way.")
    poll = polled_sources(oracle.settings) and not ran_lately(context.instance, INGEST_JOB, POLL_EVERY)
    if poll or anything_to_ingest(
        oracle.ledger, oracle.settings.watched, oracle.clock.now(), s3=oracle.store.s3
    ):
        return ingest_request(oracle.clock.today())
    return dg.SkipReason(f"Nothing new in {oracle.settings.watched}.")
