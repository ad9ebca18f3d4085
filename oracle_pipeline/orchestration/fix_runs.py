"""The runs that draft fixes: one per cause, so that a slow drafter holds up no other."""

import dagster as dg

from oracle_pipeline.runtime import Runtime

CAUSE_TAG = "oracle/cause"
SECONDS_BESIDES_DRAFTER = 3600


def fix_requests(runtime: Runtime, patient: bool = False) -> list[dg.RunRequest]:
    """They carry no run key, since a failed run would use it up. The claim's lease keeps runs apart."""
    return [fix_request(runtime, sig) for sig in runtime.fix_queue.due(patient)]


def fix_request(runtime: Runtime, sig: str) -> dg.RunRequest:
    seconds = round(runtime.catalog.fixes.drafter_minutes * 60) + SECONDS_BESIDES_DRAFTER
    return dg.RunRequest(
        run_config={"ops": {"held_fix": {"config": {"cause": sig}}}},
        tags={CAUSE_TAG: sig, "dagster/max_runtime": str(seconds)},
    )
