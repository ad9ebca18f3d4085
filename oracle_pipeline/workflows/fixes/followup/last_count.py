"""Remembers what merged fixes were last counted from, so that the same turns are not counted twice."""

import hashlib
from dataclasses import replace
from datetime import date, datetime

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.causes import decision_ids_since
from oracle_pipeline.storage.ledger.conversations import digests_since
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.fixes import merged_fixes
from oracle_pipeline.storage.ledger.inputs import read_cursor, write_cursor
from oracle_pipeline.storage.schemas import TURN_GRADES
from oracle_pipeline.storage.store import Store

_CURSOR = "the last count of merged fixes"


def days_since(store: Store, clock: Clock, start: datetime) -> list[date]:
    """A turn is graded after it is spoken, so earlier days hold none that began since."""
    return [day for day in store.tables.days(TURN_GRADES) if day >= clock.calendar.day_of(start)]


def sources_of_count(store: Store, clock: Clock, catalog: Catalog | None, start: datetime) -> str:
    """A digest of all that a count reads but the fixes, taken without parsing a table or a bundle.

    The day is part of it, so that an upgrade, or a conversation restored from a backup, is seen by the next.
    """
    files = (key for day in days_since(store, clock, start) for key in store.tables.files(TURN_GRADES, day))
    return _digest(
        [
            clock.today(),
            catalog and (catalog.commit or catalog),
            [hashlib.sha256(store.objects.get(key) or b"").digest() for key in files],
            decision_ids_since(store.ledger, start),
            digests_since(store.ledger, start),
        ]
    )


def is_counted(ledger: Ledger, sources: object) -> bool:
    return read_cursor(ledger, _CURSOR) == _with_fixes(ledger, sources)


def mark_counted(ledger: Ledger, sources: object) -> None:
    write_cursor(ledger, _CURSOR, _with_fixes(ledger, sources))


def _with_fixes(ledger: Ledger, sources: object) -> str:
    """Announcing a verdict follows its count, and changes nothing in it."""
    return _digest([sources, *(replace(fix, announced=None) for fix in merged_fixes(ledger))])


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
