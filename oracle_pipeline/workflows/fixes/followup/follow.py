"""Follows every fix from its pull request to its verdict."""

import hashlib
from collections.abc import Iterator
from datetime import timedelta

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.causes import tally_causes
from oracle_pipeline.storage.ledger.decisions import Decision, decisions, latest_decision_id
from oracle_pipeline.storage.ledger.fixes import Fix, find_fixes
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.workflows.fixes.claims.requests import pinned_source, turns_to_fix
from oracle_pipeline.workflows.fixes.followup.announcing import announce, unannounced
from oracle_pipeline.workflows.fixes.followup.causes import publish_causes
from oracle_pipeline.workflows.fixes.followup.measuring import last_merged, measure
from oracle_pipeline.workflows.fixes.followup.symptoms import ALREADY_FORBIDDEN
from oracle_pipeline.workflows.fixes.followup.tracking import followed, track
from oracle_pipeline.workflows.fixes.pull_request.local_branch import refs_of

# How often to look when nothing here can tell that something has changed.
OPEN_PULL_INTERVAL = timedelta(minutes=5)
OTHER_INTERVAL = timedelta(minutes=30)


def follow_fixes(runtime: Runtime) -> int:
    """Returns the number of causes."""
    with runtime.ledger.lock("follow-fixes"):
        track(runtime, followed(runtime))
        measure(runtime)
        for decision in _unclaimed(runtime):
            if runtime.claims.claim_if_needed(decision):
                mark_replies_stale(runtime.ledger, decision.cause_sig)
    announce(runtime)
    return publish_causes(runtime.store)


def signs_of_change(runtime: Runtime) -> str:
    """A digest that costs the same however many turns are stored. While it stands, so does the next one."""
    news = [(fix.claim_key, fix.news, fix.announced) for fix in find_fixes(runtime.ledger)]
    return _digest([latest_decision_id(runtime.ledger), news, *_outside(runtime, followed(runtime))])


def state_to_follow(runtime: Runtime) -> str | None:
    """A digest that changes when following could have something to do; None if there is nothing to follow."""
    proposed, merged = followed(runtime), last_merged(runtime)
    state: list[object] = [(fix.claim_key, fix.news) for fix in unannounced(runtime)]
    state += [decision.id for decision in _unclaimed(runtime)]
    if not (state or proposed or merged):
        return None
    if merged:
        alike = decisions.c.cause_sig.in_([fix.cause_sig for fix in merged]) | (
            decisions.c.row == ALREADY_FORBIDDEN
        )
        state += [tally.turns for tally in tally_causes(runtime.ledger, alike).values()]
    return _digest([*state, *_outside(runtime, proposed)])


def _outside(runtime: Runtime, proposed: list[Fix]) -> Iterator[object]:
    """The local branches and, since GitHub and later grades cannot be seen from here, the time."""
    if any(fix.repository is None for fix in proposed) and (source := pinned_source(runtime)):
        repo, commit = source
        yield commit
        yield repo.run("for-each-ref", *(ref for fix in proposed for ref in refs_of(repo, fix.branch)))
    is_open = any(fix.repository and fix.state != "declined" for fix in proposed)
    yield (
        runtime.clock.now().timestamp() // (OPEN_PULL_INTERVAL if is_open else OTHER_INTERVAL).total_seconds()
    )


def _digest(state: list[object]) -> str:
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def _unclaimed(runtime: Runtime) -> list[Decision]:
    """A turn of each cause that lacks its claim: the ledger failed, or a merge was noticed after the turn."""
    latest = {fix.cause_sig: fix for fix in find_fixes(runtime.ledger)}
    lacking = [
        cause_sig
        for cause_sig, tally in tally_causes(runtime.ledger, decisions.c.pr).items()
        if (fix := latest.get(cause_sig)) is None or (fix.merged_at and tally.last_seen > fix.merged_at)
    ]
    if not lacking or pinned_source(runtime) is None:
        return []
    return [turns[0] for cause_sig in lacking if (turns := turns_to_fix(runtime.ledger, cause_sig))]
