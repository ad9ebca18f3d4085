"""Notices claims that want drafting, and fixes that want following."""

from datetime import timedelta

import dagster as dg

from oracle_pipeline.orchestration.fix_runs import CAUSE_TAG, fix_requests
from oracle_pipeline.orchestration.runs import every, runs_under_way
from oracle_pipeline.runtime import Runtime

# Drafts can run for an hour or more, and must leave room in the run queue for explanations.
DRAFTS_AT_ONCE = 2
# How long a run may take to get its lease. From then on the lease says whether it is alive.
STARTING = timedelta(minutes=2)
NOTHING_NEW = "Nothing new to follow."


@dg.sensor(
    job_name="held_fix_job", minimum_interval_seconds=every(30), default_status=dg.DefaultSensorStatus.RUNNING
)
def claimed_causes(context: dg.SensorEvaluationContext, oracle: dg.ResourceParam[Runtime]) -> dg.SensorResult:
    """Waits while the day's cap is reached, GitHub's rate limit holds, or enough drafts are running."""
    requests = fix_requests(oracle, patient=True)
    if not requests:
        return dg.SensorResult(skip_reason="No fix is due.")
    starting = {run.tags.get(CAUSE_TAG) for run in runs_under_way(context.instance, "held_fix_job", STARTING)}
    room = max(0, DRAFTS_AT_ONCE - len(starting | oracle.fix_queue.leases.causes_in_work()))
    return dg.SensorResult(
        [request for request in requests if request.tags[CAUSE_TAG] not in starting][:room]
    )


@dg.sensor(
    job_name="follow_fixes_job",
    minimum_interval_seconds=every(60),
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def fix_progress(context: dg.SensorEvaluationContext, oracle: dg.ResourceParam[Runtime]) -> dg.SensorResult:
    """Waits until a branch or cause has changed, or it is time to ask GitHub or count later turns again."""
    last_signs, _, last_state = (context.cursor or "").partition(" ")
    signs = oracle.fix_follower.signs_of_change()
    if signs == last_signs or runs_under_way(context.instance, "follow_fixes_job"):
        return dg.SensorResult(skip_reason=NOTHING_NEW, cursor=context.cursor)
    state = oracle.fix_follower.state_to_follow()
    if state in (None, last_state):
        return dg.SensorResult(skip_reason=NOTHING_NEW, cursor=f"{signs} {last_state}")
    return dg.SensorResult([dg.RunRequest()], cursor=f"{signs} {state}")
