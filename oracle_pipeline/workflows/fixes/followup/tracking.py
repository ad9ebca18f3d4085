"""Notices what people have done with a proposed fix."""

import logging
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from oracle_pipeline.adapters.github_faults import RateLimited, Unavailable
from oracle_pipeline.model.errors import describe
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.fixes import Fix, followed_fixes, rate_limited, update_if_same_state
from oracle_pipeline.workflows.fixes.pull_request.hosts import Hosts

# A declined pull request can be reopened, and a deleted branch may have been merged but not yet pushed.
DECLINED_FOLLOWED_FOR = timedelta(days=30)

logger = logging.getLogger(__name__)


def followed(ledger: Ledger, now: datetime) -> list[Fix]:
    return followed_fixes(ledger, now - DECLINED_FOLLOWED_FOR)


def track(ledger: Ledger, now: Callable[[], datetime], hosts: Hosts, proposed: Iterable[Fix]) -> None:
    """One that cannot be read stays as it was until the next time."""
    reachable = True
    for fix in proposed:
        try:
            host = hosts.of(fix.repository)
            if host.remote and (not reachable or rate_limited(ledger, now())):
                continue
            values = host.read_state(fix)
        except RateLimited as limit:
            values = {"limited_until": now() + timedelta(seconds=limit.seconds)}
        except Exception as error:
            logger.warning("the fix for cause %s was not checked: %s", fix.cause_sig, describe(error))
            reachable = reachable and not isinstance(error, Unavailable)
            continue
        if any(getattr(fix, name) != value for name, value in values.items()):
            update_if_same_state(ledger, fix, **values)
