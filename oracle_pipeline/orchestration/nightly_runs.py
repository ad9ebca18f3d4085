"""The request for a nightly that is to be posted, the same from the schedule, the sensor and a command."""

from datetime import date

import dagster as dg
from pydantic import Field

NIGHTLY_JOB = "nightly_job"


class Posting(dg.Config):
    post: bool = Field(
        default=False, description="Post the chosen days to Slack even if they are old and were never posted."
    )


def nightly_request(day: date, run_key: str | None = None) -> dg.RunRequest:
    config = {"ops": {"nightly_summary": {"config": {"post": True}}}}
    return dg.RunRequest(run_key, config, partition_key=day.isoformat())
