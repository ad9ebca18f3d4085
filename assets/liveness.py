"""The ages and backlogs that `oracle doctor` shows, as checks in Dagster."""

import dagster as dg

from oracle_pipeline.orchestration.checks import Materialized
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.health import liveness as checks
from oracle_pipeline.workflows.health.checkup import Reading

ITEMS_SHOWN = 20

_CHECKS = {
    checks.nightly_posted: "A nightly was posted in the last 30 hours.",
    checks.turn_explained: "A turn was explained in the last 14 days.",
    checks.messages_delivered: "No message is unconfirmed, refused or held up.",
    checks.turns_finished: "No turn has failed or is overdue.",
}


@dg.asset(
    group_name="operations",
    description="Whether work is getting done. It stores nothing; its checks are the readings.",
    check_specs=[
        dg.AssetCheckSpec(check.__name__, asset="liveness", description=description)
        for check, description in _CHECKS.items()
    ],
)
def liveness(oracle: dg.ResourceParam[Runtime]) -> Materialized:
    results = [_result(check.__name__, check(oracle.ledger, oracle.clock.now())) for check in _CHECKS]
    return dg.MaterializeResult(check_results=results)


liveness_job = dg.define_asset_job("liveness_job", [liveness], description="Takes the liveness readings.")


def _result(name: str, reading: Reading) -> dg.AssetCheckResult:
    metadata: dict[str, str | float] = {"reading": reading.level}
    if reading.age_hours is not None:
        metadata["age_hours"] = reading.age_hours
    if reading.items:
        metadata["oldest"] = "\n".join(reading.items[:ITEMS_SHOWN])
    return dg.AssetCheckResult(
        check_name=name,
        passed=reading.level == "ok",
        severity=dg.AssetCheckSeverity.ERROR if reading.level == "fail" else dg.AssetCheckSeverity.WARN,
        description=reading.summary,
        metadata=metadata,
    )
