"""Claims on causes, and each day's share of new pull requests."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.fixes import Fix, fixes, update_fix


def create_claim(ledger: Ledger, **values: Any) -> bool:
    """True only once the ledger has committed a row that this call made."""
    statement = ledger.insert(fixes).values(**values).on_conflict_do_nothing().returning(fixes.c.claim_key)
    with ledger.begin() as connection:
        created = connection.execute(statement).first()
    return created is not None


def withdraw_claim(ledger: Ledger, fix: Fix) -> None:
    ledger.write(fixes.delete().where(fixes.c.claim_key == fix.claim_key))


def slots_taken(ledger: Ledger, day: date) -> int:
    return ledger.scalar(sa.select(sa.func.count()).where(fixes.c.slot_day == day)) or 0


def take_slot(ledger: Ledger, fix: Fix, day: date, cap: int) -> bool:
    if fix.slot_day == day:
        return True
    with ledger.lock("fix-slots"):
        return slots_taken(ledger, day) < cap and update_fix(ledger, fix, slot_day=day) is not None


def mark_waiting(ledger: Ledger, day: date, cap: int) -> None:
    """Once the day's last slot is gone, no claim without one may say that it is being opened."""
    if slots_taken(ledger, day) >= cap:
        behind = (fixes.c.state == "queued", fixes.c.slot_day.is_distinct_from(day), fixes.c.holder.is_(None))
        ledger.write(fixes.update().where(*behind).values(state="waiting"))
