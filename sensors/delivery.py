"""Notices messages that are due, and has the liveness readings taken."""

import dagster as dg

from oracle_pipeline.orchestration.runs import every, runs_under_way
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.delivery.courier import anything_due

DELIVERY_JOB = "delivery_job"


@dg.sensor(
    job_name=DELIVERY_JOB, minimum_interval_seconds=every(30), default_status=dg.DefaultSensorStatus.RUNNING
)
def messages_due(
    context: dg.SensorEvaluationContext, oracle: dg.ResourceParam[Runtime]
) -> dg.RunRequest | dg.SkipReason:
    """Asks for a delivery run when a message is due. It waits while one is under way."""
    if not anything_due(oracle.ledger, oracle.clock):
        return dg.SkipReason("No message is due.")
    if runs_under_way(context.instance, DELIVERY_JOB):
        return dg.SkipReason("A delivery run is under way.")
    return dg.RunRequest()


liveness_schedule = dg.ScheduleDefinition(
    name="liveness_schedule",
    job_name="liveness_job",
    cron_schedule="10,40 * * * *",
    default_status=dg.DefaultScheduleStatus.RUNNING,
    description="Takes the liveness readings every half hour.",
)
