"""A short lease on a claim, which a live worker renews and a dead one loses."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.fixes import Fix, find_fixes, fixes, update_fix

LEASE = timedelta(seconds=45)
RENEWALS_PER_LEASE = 4

logger = logging.getLogger(__name__)


def is_leased(runtime: Runtime, fix: Fix) -> bool:
    """A holder keeps a file locked, so on this machine its death is seen before its lease runs out."""
    if fix.holder is None or fix.lease_until is None or fix.lease_until <= runtime.clock.now():
        return False
    path = _sign_of_life(runtime, fix.holder)
    if not path.exists():
        return True
    try:
        with FileLock(path, blocking=False):
            pass
    except Timeout:
        return True
    path.touch()  # releasing a lock may remove its file, which the next reader needs too
    return False


def causes_in_work(runtime: Runtime) -> set[str]:
    held = find_fixes(runtime.ledger, fixes.c.holder.is_not(None))
    return {fix.cause_sig for fix in held if is_leased(runtime, fix)}


@contextmanager
def leased(runtime: Runtime, fix: Fix) -> Iterator[Fix | None]:
    """The fix as it is under this worker's lease, or None if another worker has it."""
    holder = uuid.uuid4().hex
    path = _sign_of_life(runtime, holder)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path):
            mine = _take(runtime, fix, holder)
            if mine is None:
                yield None
                return
            with _renewing(runtime, mine):
                yield mine
    finally:
        path.unlink(missing_ok=True)


def still_held(fix: Fix) -> sa.ColumnElement[bool]:
    return fixes.c.holder == fix.holder


def _take(runtime: Runtime, fix: Fix, holder: str) -> Fix | None:
    if is_leased(runtime, fix):
        return None
    unchanged = (still_held(fix), fixes.c.state == fix.state, fixes.c.attempts == fix.attempts)
    mine = update_fix(runtime.ledger, fix, *unchanged, holder=holder, lease_until=runtime.clock.now() + LEASE)
    if mine and fix.holder:
        _sign_of_life(runtime, fix.holder).unlink(missing_ok=True)
    return mine


@contextmanager
def _renewing(runtime: Runtime, fix: Fix) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / RENEWALS_PER_LEASE):
            try:
                update_fix(runtime.ledger, fix, still_held(fix), lease_until=runtime.clock.now() + LEASE)
            except sa.exc.SQLAlchemyError as error:
                logger.warning("the lease on %s was not renewed: %s", fix.claim_key, type(error).__name__)

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        update_fix(runtime.ledger, fix, still_held(fix), holder=None, lease_until=None)


def _sign_of_life(runtime: Runtime, holder: str) -> Path:
    return runtime.settings.home / "locks" / f"fix-{holder}"
