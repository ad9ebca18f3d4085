"""A short lease on a claim, which a live worker renews and a dead one loses."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from oracle_pipeline.storage.ledger.database import Ledger, LedgerError
from oracle_pipeline.storage.ledger.fixes import Fix, leased_fixes, take_lease, update_if_held

LEASE = timedelta(seconds=45)
RENEWALS_PER_LEASE = 4

logger = logging.getLogger(__name__)


class Leases:
    def __init__(self, ledger: Ledger, now: Callable[[], datetime], home: Path) -> None:
        self._ledger, self._now, self._home = ledger, now, home

    def is_leased(self, fix: Fix) -> bool:
        """A holder keeps a file locked, so on this machine its death is seen before its lease runs out."""
        if fix.holder is None or fix.lease_until is None or fix.lease_until <= self._now():
            return False
        path = self._lock_file(fix.holder)
        if not path.exists():
            return True
        try:
            with FileLock(path, blocking=False):
                pass
        except Timeout:
            return True
        path.touch()  # releasing a lock may remove its file, which the next reader needs too
        return False

    def causes_in_work(self) -> set[str]:
        return {fix.cause_sig for fix in leased_fixes(self._ledger) if self.is_leased(fix)}

    @contextmanager
    def take(self, fix: Fix) -> Iterator[Fix | None]:
        """The fix as it is under this worker's lease, or None if another worker has it."""
        holder = uuid.uuid4().hex
        path = self._lock_file(holder)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(path):
                mine = (
                    None
                    if self.is_leased(fix)
                    else take_lease(self._ledger, fix, holder, self._now() + LEASE)
                )
                if mine and fix.holder:
                    self._lock_file(fix.holder).unlink(missing_ok=True)
                with self._renewing(mine) if mine else nullcontext():
                    yield mine
        finally:
            path.unlink(missing_ok=True)

    @contextmanager
    def _renewing(self, fix: Fix) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(LEASE.total_seconds() / RENEWALS_PER_LEASE):
                try:
                    update_if_held(self._ledger, fix, lease_until=self._now() + LEASE)
                except LedgerError as error:
                    logger.warning("the lease on %s was not renewed: %s", fix.claim_key, type(error).__name__)

        thread = threading.Thread(target=renew, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            update_if_held(self._ledger, fix, holder=None, lease_until=None)

    def _lock_file(self, holder: str) -> Path:
        return self._home / "locks" / f"fix-{holder}"
