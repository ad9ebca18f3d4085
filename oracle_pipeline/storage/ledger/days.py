"""What the ledger knows of whole days."""

from datetime import date

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.conversations import conversations, row_days
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.inputs import read_cursor, write_cursor
from oracle_pipeline.storage.ledger.nightly import nightly_posts
from oracle_pipeline.storage.ledger.turns import REFUSED_AS_OLD, count_turns, turns

_FIRST_DAY = "first day"


def first_day_in_use(ledger: Ledger, today: date) -> date:
    """The earliest day with anything stored, or on which this was asked. It is kept, so never moves later."""
    kept = read_cursor(ledger, _FIRST_DAY)
    columns = (conversations.c.stored_day, row_days.c.day, nightly_posts.c.day)
    earliest = [ledger.scalar(sa.select(sa.func.min(column))) for column in columns]
    first = min(filter(None, [date.fromisoformat(kept) if kept else today, *earliest]))
    if first.isoformat() != kept:
        write_cursor(ledger, _FIRST_DAY, first.isoformat())
    return first


def count_stored(ledger: Ledger, day: date) -> int:
    kept = (conversations.c.stored_day == day) & ~conversations.c.forgotten
    return ledger.scalar(sa.select(sa.func.count()).select_from(conversations).where(kept)) or 0


def count_too_old_on(ledger: Ledger, day: date) -> int:
    return count_turns(ledger, REFUSED_AS_OLD, turns.c.day == day)
