"""When each kind of work last really finished."""

from datetime import datetime

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.base import UtcDateTime, metadata
from oracle_pipeline.storage.ledger.database import Ledger

NIGHTLY_POSTED = "nightly_posted"
TURN_EXPLAINED = "turn_explained"

signals = sa.Table(
    "oracle_signals",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("at", UtcDateTime, nullable=False),
)


def signal_upsert(ledger: Ledger, name: str, at: datetime) -> sa.Insert:
    """A signal never moves back."""
    insert = ledger.insert(signals).values(name=name, at=at)
    return insert.on_conflict_do_update(index_elements=["name"], set_={"at": at}, where=signals.c.at < at)


def last_signal(ledger: Ledger, name: str) -> datetime | None:
    return ledger.scalar(sa.select(signals.c.at).where(signals.c.name == name))


def prove_writable(ledger: Ledger) -> str:
    """Changes nothing, but needs the right to write. Returns the kind of database."""
    with ledger.begin() as connection:
        connection.execute(signals.delete().where(sa.false()))
        return connection.dialect.name
