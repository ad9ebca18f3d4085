"""Notices new input."""

import time
from datetime import timedelta

import dagster as dg

from oracle_pipeline.orchestration.ingest_runs import INGEST_JOB, ingest_request
from oracle_pipeline.orchestration.runs import every, ran_lately, runs_under_way
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.ingest.inputs import anything_to_ingest, polled_sources

POLL_EVERY = timedelta(minutes=1)
# A look at a small folder costs far less than a tick, so each tick goes on looking until the next is near.
WATCH_SECONDS = 7.5
WATCH_CPU_SECONDS = 0.25  # a large folder is listed only once
PAUSE_SECONDS = 0.5


@dg.sensor(
    job_name=INGEST_JOB, minimum_interval_seconds=every(10), default_status=dg.DefaultSensorStatus.RUNNING
)
def new_input(
    context: dg.SensorEvaluationContext, oracle: dg.ResourceParam[Runtime]
) -> dg.RunRequest | dg.SkipReason:
    """Asks for a run when the watched folder has changed or a source is due. Waits while one is going."""
    # Without threads the other sensors would wait too, and S3 charges for every listing.
    threads = context.instance.get_sensor_settings().get("use_threads")
    seconds = WATCH_SECONDS if threads and "://" not in oracle.settings.watched else 0
    end, cpu_end = time.monotonic() + seconds, time.thread_time() + WATCH_CPU_SECONDS
    while True:
        answer = _look(context.instance, oracle)
        if isinstance(answer, dg.RunRequest) or time.monotonic() > end or time.thread_time() > cpu_end:
            return answer
        time.sleep(PAUSE_SECONDS)


def _look(instance: dg.DagsterInstance, oracle: Runtime) -> dg.RunRequest | dg.SkipReason:
    settings = oracle.settings
    poll = polled_sources(settings) and not ran_lately(instance, INGEST_JOB, POLL_EVERY)
    if not (
        poll or anything_to_ingest(oracle.ledger, settings.watched, oracle.clock.now(), s3=oracle.store.s3)
    ):
        return dg.SkipReason(f"Nothing new in {settings.watched}.")
    if runs_under_way(instance, INGEST_JOB):
        return dg.SkipReason("An ingest is under way.")
    return ingest_request(oracle.clock.today())
