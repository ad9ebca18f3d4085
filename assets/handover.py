"""Has an ingest's own process explain the turns that it found.

That saves a sensor's tick, a wait in the run queue and the start of a process: half of the time to a reply.
"""

import dagster as dg
from dagster._core.storage.tags import REPOSITORY_LABEL_TAG

from oracle_pipeline.orchestration.partitions import TURNS_NAME
from oracle_pipeline.orchestration.runs import SENSOR_TAG, runs_under_way
from oracle_pipeline.orchestration.turn_runs import TURNS_JOB, TURNS_SENSOR, plan_runs, run_requests
from oracle_pipeline.storage.ledger.turns import due_turns

MOST_AT_ONCE = 20  # the next ingest waits for them, so a burst is left to the sensor
_ORIGIN_TAGS = (SENSOR_TAG, REPOSITORY_LABEL_TAG)


@dg.success_hook(required_resource_keys={"oracle"})
def explain_at_once(context: dg.HookContext) -> None:
    """In runs of their own, so that a turn that fails is red and the ingest is not."""
    instance, oracle = context.instance, context.resources.oracle
    run = instance.get_run_by_id(context.run_id)
    if context.op.name != "turn_grades" or run is None or SENSOR_TAG not in run.tags:
        return
    if instance.run_launcher.supports_check_run_worker_health:
        return  # ECS and Kubernetes would take a run that has no container of its own for dead
    if any(one.name == TURNS_SENSOR and not one.is_running for one in instance.all_instigator_state()):
        return  # stopping it is how an operator holds replies back
    # Here, since it loads this module.
    from oracle_pipeline.definitions import defs

    due = due_turns(oracle.ledger, oracle.clock.now(), limit=MOST_AT_ONCE + 1)
    # One that was tried before may be what killed its process.
    untried = [turn for turn in due if not turn.attempts]
    if not untried or len(due) > MOST_AT_ONCE:
        return
    plan = plan_runs(
        untried, instance.get_dynamic_partitions(TURNS_NAME), runs_under_way(instance, TURNS_JOB)
    )
    instance.add_dynamic_partitions(TURNS_NAME, plan.add)
    # The UI lists a job's runs by their code location, which a run in process has none of.
    origin = {tag: value for tag, value in run.tags_for_storage().items() if tag in _ORIGIN_TAGS}
    for request in run_requests(plan.runs):
        defs.resolve_job_def(TURNS_JOB).execute_in_process(
            instance=instance,
            partition_key=request.partition_key,
            tags={**request.tags, **origin},
            resources={"oracle": oracle},
            raise_on_error=False,
        )
