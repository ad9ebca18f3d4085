"""Notices low turns, and replies that are out of date."""

import dagster as dg

from oracle_pipeline.orchestration.partitions import TURNS, TURNS_NAME
from oracle_pipeline.orchestration.runs import every, runs_under_way
from oracle_pipeline.orchestration.turn_runs import (
    TURNS_JOB,
    TURNS_PER_TICK,
    TURNS_SENSOR,
    plan_runs,
    run_requests,
)
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.turns import anything_to_update, due_turns

RUNNING = dg.DefaultSensorStatus.RUNNING
MOST_RUNS_QUEUED = 6


@dg.sensor(name=TURNS_SENSOR, job_name=TURNS_JOB, minimum_interval_seconds=every(10), default_status=RUNNING)
def low_grades(context: dg.SensorEvaluationContext, oracle: dg.ResourceParam[Runtime]) -> dg.SensorResult:
    """Asks for the turns below 8 that are due: new ones under 72 hours old, regraded ones and retries."""
    under_way = runs_under_way(context.instance, TURNS_JOB)
    due = due_turns(oracle.ledger, oracle.clock.now(), limit=(MOST_RUNS_QUEUED + 1) * TURNS_PER_TICK)
    room = MOST_RUNS_QUEUED - len(under_way)
    if not due or room <= 0:
        return dg.SensorResult(skip_reason="The queue is full." if due else "No turn is due.")
    plan = plan_runs(due, context.instance.get_dynamic_partitions(TURNS_NAME), under_way)
    changes: list[dg.AddDynamicPartitionsRequest | dg.DeleteDynamicPartitionsRequest] = []
    if plan.add:
        changes.append(TURNS.build_add_request(plan.add))
    if plan.prune:
        changes.append(TURNS.build_delete_request(plan.prune))
    return dg.SensorResult(run_requests(plan.runs[:room]), dynamic_partitions_requests=changes)


@dg.sensor(job_name="update_replies", minimum_interval_seconds=every(30), default_status=RUNNING)
def outdated_replies(
    context: dg.SensorEvaluationContext, oracle: dg.ResourceParam[Runtime]
) -> dg.RunRequest | dg.SkipReason:
    """Asks for a run when a fix has moved on or a late message was confirmed. Waits while one is going."""
    if runs_under_way(context.instance, "update_replies") or not anything_to_update(oracle.ledger):
        return dg.SkipReason("No reply needs an edit.")
    return dg.RunRequest()
