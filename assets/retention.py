"""The job that keeps Dagster's storage from growing without end."""

import dagster as dg

from oracle_pipeline.orchestration.retention import prune_runs
from oracle_pipeline.runtime import Runtime


@dg.op(description="Deletes the runs that are older than ORACLE_KEEP_RUNS_DAYS.")
def delete_old_runs(context: dg.OpExecutionContext, oracle: dg.ResourceParam[Runtime]) -> None:
    # Here, since it loads this module. The context has no repository in a run that is made in process.
    from oracle_pipeline.definitions import defs

    days = oracle.settings.keep_runs_days
    deleted = prune_runs(context.instance, defs.get_repository_def(), days, oracle.clock.now())
    context.add_output_metadata({"deleted": deleted})


@dg.job(description="Deletes old runs, but for those that a partition's status is read from.")
def retention_job() -> None:
    delete_old_runs()
