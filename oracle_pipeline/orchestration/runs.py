"""What sensors need to know of the runs that are under way."""

from datetime import timedelta

import dagster as dg

from oracle_pipeline.runtime import utc_now

_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]
AFTER_FAILURE = timedelta(seconds=30)
SENSOR_TAG = "dagster/sensor_name"


def every(seconds: int) -> int:
    """A sensor's `minimum_interval_seconds`, for a period that is a multiple of 5.

    The daemon looks every 5 seconds, and would find the period itself a moment short of over.
    """
    return seconds - 2


def runs_under_way(
    instance: dg.DagsterInstance, job_name: str, patience: timedelta = timedelta(minutes=10)
) -> list[dg.DagsterRun]:
    """A killed run can stay "started" for ever, so one that began over `patience` ago is not counted.

    One that has only just failed is, so that a broken system is not sent a run at every tick.
    """
    now = utc_now()
    unfinished = instance.get_run_records(dg.RunsFilter(job_name=job_name, statuses=_UNFINISHED))
    failed = dg.RunsFilter(
        job_name=job_name, statuses=[dg.DagsterRunStatus.FAILURE], updated_after=now - AFTER_FAILURE
    )
    return [
        record.dagster_run
        for record in unfinished
        if record.dagster_run.status == dg.DagsterRunStatus.QUEUED or record.update_timestamp > now - patience
    ] + list(instance.get_runs(failed))


def ran_lately(instance: dg.DagsterInstance, job_name: str, within: timedelta) -> bool:
    return bool(
        instance.get_runs(dg.RunsFilter(job_name=job_name, created_after=utc_now() - within), limit=1)
    )
