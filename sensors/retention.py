"""Has old runs deleted."""

import dagster as dg

retention_schedule = dg.ScheduleDefinition(
    name="retention_schedule",
    job_name="retention_job",
    cron_schedule="25 */6 * * *",
    default_status=dg.DefaultScheduleStatus.RUNNING,
    description="Deletes old runs, four times a day.",
)
