"""A person's word on when a merged fix went live."""

from datetime import datetime

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.fixes import Fix, update_fix
from oracle_pipeline.storage.ledger.marks import Mark, record_mark
from oracle_pipeline.workflows.fixes.followup.measuring import MEASURING, last_merged


def not_known_live(ledger: Ledger, at: datetime) -> list[Fix]:
    """Those that a deployment at this time carried. One with a verdict may have gone out long before."""
    return [
        fix
        for fix in last_merged(ledger)
        if fix.merged_at and fix.merged_at <= at and not (fix.verdict or fix.live_at)
    ]


def mark_deployed(ledger: Ledger, fix: Fix, at: datetime, now: datetime) -> None:
    if at > now:
        raise OracleError("--at: that time is still to come")
    if fix.merged_at and at < fix.merged_at:
        raise OracleError(f"--at: the fix was merged later, at {fix.merged_at:%Y-%m-%dT%H:%M:%SZ}")
    with ledger.lock(MEASURING):
        update_fix(ledger, fix, live_by="mark", live_at=at, not_live_in=None)
    record_mark(ledger, Mark("deployed", now, fix.cause_sig))
