"""Asks for each day's nightly: on the hour, and again if that was missed."""

from datetime import timedelta

import dagster as dg

from oracle_pipeline.orchestration.nightly_runs import NIGHTLY_JOB, nightly_request
from oracle_pipeline.orchestration.partitions import CALENDAR
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.nightly import sent_nightlies
from oracle_pipeline.workflows.reports.schedule import last_closed_day, missed_days

HEAD_START = timedelta(minutes=15)  # that the schedule has on the sensor


@dg.schedule(
    job_name=NIGHTLY_JOB,
    cron_schedule=f"0 {CALENDAR.start_hour} * * *",
    execution_timezone=CALENDAR.timezone,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def nightly_schedule(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Posts the day that has just ended."""
    day = last_closed_day(CALENDAR, context.scheduled_execution_time)
    if day < CALENDAR.first_day:
        return dg.SkipReason("The first day has not ended yet.")
    return nightly_request(day, f"{day} scheduled")


@dg.sensor(job_name=NIGHTLY_JOB, minimum_interval_seconds=300, default_status=dg.DefaultSensorStatus.RUNNING)
def missed_nightlies(oracle: dg.ResourceParam[Runtime]) -> list[dg.RunRequest] | dg.SkipReason:
    """Makes up the last week's missed days, trying each once an hour. Waits for a first post."""
    now = oracle.clock.now()
    days = missed_days(sent_nightlies(oracle.ledger), oracle.clock.calendar, now - HEAD_START)
    return [nightly_request(day, f"{day} {now:%Y-%m-%dT%H}") for day in days] or dg.SkipReason(
        "No day was missed."
    )
