"""A held pull request for each cause, and the table of causes."""

import dagster as dg

from oracle_pipeline.orchestration.checks import Materialized
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.cause_schema import CAUSES
from oracle_pipeline.workflows.fixes.followup.causes import publish_causes


class HeldFixConfig(dg.Config):
    cause: str | None = None  # a signature; None for every cause that is due


@dg.asset(deps=["bucket_decision"], group_name="fixes", kinds={"git"})
def held_fix(config: HeldFixConfig, oracle: dg.ResourceParam[Runtime]) -> Materialized:
    """One held pull request for a claimed cause, with its eval. Without GitHub, a local branch."""
    worked = [
        oracle.fix_queue.draft(sig) for sig in ([config.cause] if config.cause else oracle.fix_queue.due())
    ]
    publish_causes(oracle.store)
    lines = [f"- `{fix.branch}`: {fix.state} {fix.url or ''}" for fix in worked if fix]
    return dg.MaterializeResult(metadata={"fixes": dg.MetadataValue.md("\n".join(lines) or "None was due.")})


@dg.asset(deps=["bucket_decision", held_fix], group_name="fixes", description=CAUSES.description)
def causes(oracle: dg.ResourceParam[Runtime]) -> Materialized:
    return dg.MaterializeResult(metadata={"dagster/row_count": oracle.fix_follower.follow()})


held_fix_job = dg.define_asset_job(
    "held_fix_job", [held_fix], description="Drafts a fix. It may take long, so no explanation waits for it."
)
follow_fixes_job = dg.define_asset_job(
    "follow_fixes_job", [causes], description="Reads each pull request's state, and judges the merged ones."
)
