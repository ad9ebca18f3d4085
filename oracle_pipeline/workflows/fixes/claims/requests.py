"""Claims a cause for a turn, and says how its fix stands. Quick, and never uses the network."""

import logging

import sqlalchemy as sa

from oracle_pipeline.adapters.git import Repository
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.claims import create_claim, slots_taken
from oracle_pipeline.storage.ledger.decisions import Decision, current_decisions, decisions
from oracle_pipeline.storage.ledger.fixes import Fix, find_fixes, fixes, rounds_of, update_fix
from oracle_pipeline.storage.ledger.marks import muted_causes
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.workflows.fixes.claims.naming import names_for
from oracle_pipeline.workflows.fixes.followup.symptoms import predates, symptom_of, topics_of
from oracle_pipeline.writing.fix_status import FixStatus

logger = logging.getLogger(__name__)


def request_fix(runtime: Runtime, decision: Decision) -> FixStatus:
    """A ledger error starts no fix and holds up no explanation: following the fixes takes the claim later."""
    try:
        claim_if_needed(runtime, decision)
        return fix_status(runtime, decision)
    except sa.exc.SQLAlchemyError as error:
        logger.warning("cause %s could not be claimed: %s", decision.cause_sig, type(error).__name__)
        return FixStatus("failed" if decision.pr else "none")


def fix_status(runtime: Runtime, decision: Decision) -> FixStatus:
    fix = _fix_for(runtime, decision)
    if fix is None and not decision.pr:
        return FixStatus("none")
    earlier = fix is not None and fix.turn_id != decision.turn_id
    undrafted = fix is None or fix.state in ("queued", "waiting")
    if undrafted and decision.cause_sig in muted_causes(runtime.ledger):
        return FixStatus("muted", None, earlier)
    if fix is None:
        return FixStatus("not_proposed")
    if fix.state == "queued":
        return FixStatus("drafting" if earlier else "opening", None, earlier)
    return FixStatus("released" if fix.released else fix.state, fix.url, earlier)


def ask_again(runtime: Runtime, cause_sig: str) -> None:
    """A declined fix is left as it is, and a new one is drafted. A failed one is tried again."""
    rounds = rounds_of(runtime.ledger, cause_sig)
    if not rounds or rounds[-1].state not in ("declined", "failed"):
        how = f"its fix is {rounds[-1].state.replace('_', ' ')}" if rounds else "it has no fix"
        raise OracleError(f"cause {cause_sig}: only a declined or failed fix can be asked for again; {how}")
    turns = turns_to_fix(runtime, cause_sig)
    if not turns:
        raise OracleError(f"cause {cause_sig}: no explained turn has this cause any more")
    if rounds[-1].state == "failed":
        _requeue(runtime, rounds[-1])
    else:
        _claim(runtime, turns[0], rounds[-1].round + 1)
    mark_replies_stale(runtime.ledger, cause_sig)


def pinned_source(runtime: Runtime) -> tuple[Repository, str] | None:
    """The repository and commit that fixes start from. Outside git there is none, and no fix."""
    repo, commit = runtime.pinned.repo, runtime.catalog.commit
    return (repo, commit) if repo and commit else None


def turns_to_fix(runtime: Runtime, cause_sig: str) -> list[Decision]:
    """The cause's turns that no merged fix has answered, oldest first."""
    merged = find_fixes(runtime.ledger, fixes.c.state == "merged")
    since = [decisions.c.started_at > fix.merged_at for fix in merged if fix.cause_sig == cause_sig]
    turns = current_decisions(runtime.ledger, decisions.c.cause_sig == cause_sig, decisions.c.pr, *since)
    return [turn for turn in turns if not any(predates(turn, fix) for fix in merged)]


def claim_if_needed(runtime: Runtime, decision: Decision) -> bool:
    """True if this call created a claim."""
    if not decision.pr or not pinned_source(runtime) or merged_before_diagnosis(runtime, decision):
        return False
    rounds = rounds_of(runtime.ledger, decision.cause_sig)
    if not rounds:
        return _claim(runtime, decision, 1)
    last = rounds[-1]
    if last.merged_at and decision.started_at > last.merged_at:
        return _claim(runtime, decision, last.round + 1)
    # A draft that failed would fail again at the same commit.
    if last.state == "failed" and last.due_at is None and last.base_commit != runtime.catalog.commit:
        _requeue(runtime, last)
    return False


def merged_before_diagnosis(runtime: Runtime, decision: Decision) -> Fix | None:
    """Another cause's merged fix that already covers this turn."""
    alike = (fixes.c.symptom == symptom_of(decision.bundle), fixes.c.cause_sig != decision.cause_sig)
    merged = find_fixes(runtime.ledger, fixes.c.state == "merged", *alike)
    return next((fix for fix in merged if predates(decision, fix)), None)


def _fix_for(runtime: Runtime, decision: Decision) -> Fix | None:
    """The first fix merged since the conversation began, or else the latest."""
    rounds = rounds_of(runtime.ledger, decision.cause_sig)
    merged = next((fix for fix in rounds if fix.merged_at and decision.started_at <= fix.merged_at), None)
    return merged or merged_before_diagnosis(runtime, decision) or (rounds[-1] if rounds else None)


def _claim(runtime: Runtime, decision: Decision, round_number: int) -> bool:
    names = names_for(decision.bundle, runtime.catalog, round_number)
    return create_claim(
        runtime.ledger,
        cause_sig=decision.cause_sig,
        round=round_number,
        claim_key=names.claim_key,
        branch=names.branch,
        turn_id=decision.turn_id,
        row=decision.row,
        symptom=symptom_of(decision.bundle),
        topics=topics_of(decision.bundle),
        claimed_at=runtime.clock.now(),
        due_at=runtime.clock.now(),
        state=_state_in_line(runtime),
    )


def _requeue(runtime: Runtime, fix: Fix) -> None:
    fresh = {"attempts": 0, "due_at": runtime.clock.now(), "detail": None, "draft_json": None}
    update_fix(runtime.ledger, fix, fixes.c.state == "failed", state=_state_in_line(runtime), **fresh)


def _state_in_line(runtime: Runtime) -> str:
    full = slots_taken(runtime.ledger, runtime.clock.today()) >= runtime.catalog.fixes.max_per_day
    return "waiting" if full else "queued"
