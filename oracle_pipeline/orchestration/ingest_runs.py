"""The request for an ingest run, the same from the sensor and from a command."""

from datetime import date

import dagster as dg
from pydantic import Field

INGEST_JOB = "ingest"

# Metadata that a command reads back from its run.
UNGRADED = "not graded"
TURNS_WRITTEN = "turns written by this run"
LOW_WRITTEN = "low turns written by this run"


class Rebuild(dg.Config):
    rebuild: bool = Field(
        default=True, description="Redo the chosen days, as a backfill should. Off, only what is new is done."
    )


def ingest_request(today: date) -> dg.RunRequest:
    only_new = {"config": {"rebuild": False}}
    return dg.RunRequest(
        partition_key=today.isoformat(),
        run_config={"ops": {"grade_rows": only_new, "turn_grades": only_new}},
    )
