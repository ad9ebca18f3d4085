"""Times before which something must not be asked of Slack, shared by every process."""

from datetime import datetime

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.base import UtcDateTime, metadata
from oracle_pipeline.storage.ledger.database import Ledger

holds = sa.Table(
    "oracle_holds",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("until", UtcDateTime, nullable=False),
)


def held_until(ledger: Ledger, name: str, now: datetime) -> datetime | None:
    return ledger.scalar(sa.select(holds.c.until).where(holds.c.name == name, holds.c.until > now))


def hold(ledger: Ledger, name: str, until: datetime) -> None:
    """A hold is never shortened."""
    _set(ledger, name, until, holds.c.until < until)


def hold_if_free(ledger: Ledger, name: str, now: datetime, until: datetime) -> bool:
    """Of several processes that try at once, one gets True."""
    return _set(ledger, name, until, holds.c.until <= now)


def _set(ledger: Ledger, name: str, until: datetime, condition: sa.ColumnElement[bool]) -> bool:
    insert = ledger.insert(holds).values(name=name, until=until)
    upsert = insert.on_conflict_do_update(index_elements=["name"], set_={"until": until}, where=condition)
    return ledger.write(upsert) == 1
