"""Notices what people have done with a proposed fix."""

import logging
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from oracle_pipeline.adapters.github import PullRequest, RateLimited, Unavailable
from oracle_pipeline.model.errors import describe
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.fixes import RELEASED, Fix, find_fixes, fixes, rate_limited, update_fix
from oracle_pipeline.workflows.fixes.claims.requests import pinned_source
from oracle_pipeline.workflows.fixes.pull_request import local_branch
from oracle_pipeline.workflows.fixes.pull_request.holding import LABEL, Hold, hold, standing
from oracle_pipeline.workflows.fixes.pull_request.opening import connect

# A declined pull request can be reopened, and a deleted branch may have been merged but not yet pushed.
DECLINED_FOLLOWED_FOR = timedelta(days=30)
HOLD_ATTEMPTS = 12

logger = logging.getLogger(__name__)


def followed(runtime: Runtime) -> list[Fix]:
    lately_declined = (fixes.c.state == "declined") & (
        fixes.c.closed_at > runtime.clock.now() - DECLINED_FOLLOWED_FOR
    )
    return find_fixes(runtime.ledger, fixes.c.state.in_(("proposed", "not_held")) | lately_declined)


def track(runtime: Runtime, proposed: Iterable[Fix]) -> None:
    """One that cannot be read stays as it was until the next time."""
    reachable = True
    for fix in proposed:
        if fix.repository and (not reachable or rate_limited(runtime.ledger, runtime.clock.now())):
            continue
        try:
            values = _on_github(runtime, fix, fix.repository) if fix.repository else _locally(runtime, fix)
        except RateLimited as limit:
            values = {"limited_until": runtime.clock.now() + timedelta(seconds=limit.seconds)}
        except Exception as error:
            logger.warning("the fix for cause %s was not checked: %s", fix.cause_sig, describe(error))
            reachable = reachable and not isinstance(error, Unavailable)
            continue
        if any(getattr(fix, name) != value for name, value in values.items()):
            update_fix(runtime.ledger, fix, fixes.c.state == fix.state, **values)


def _on_github(runtime: Runtime, fix: Fix, repository: str) -> dict[str, Any]:
    with connect(runtime, repository) as github:
        pull = github.read_pull(fix.number, fix.branch) if fix.number else None
        if pull is None:
            return {}
        if _released(fix, pull):
            return {"state": "proposed", "closed_at": None, "detail": RELEASED}
        if not _needs_holding(fix, pull):
            return standing(Hold(pull), runtime.clock.now())
        return standing(hold(github, pull, fix.branch), runtime.clock.now()) | {"attempts": fix.attempts + 1}


def _released(fix: Fix, pull: PullRequest) -> bool:
    """Taking the label off is how a person says that the review is over."""
    return pull.open and fix.labelled and LABEL not in pull.labels


def _needs_holding(fix: Fix, pull: PullRequest) -> bool:
    return pull.open and not Hold(pull).confirmed and (pull.auto_merge or fix.attempts < HOLD_ATTEMPTS)


def _locally(runtime: Runtime, fix: Fix) -> dict[str, Any]:
    source = pinned_source(runtime)
    if source is None:
        return {}
    repo, commit = source
    if merged := local_branch.merged_at(repo, runtime.pinned.ref, commit, fix, runtime.clock.now()):
        return {"state": "merged", "closed_at": merged, "detail": None}
    if local_branch.is_shared(repo, fix.branch):
        return {"state": "proposed", "closed_at": None, "detail": None}
    # The detail says that it was never pushed, and then its absence proves nothing.
    return {} if fix.detail else {"state": "declined", "closed_at": fix.closed_at or runtime.clock.now()}
