"""The days whose nightly post has been handed to the courier."""

from datetime import date, datetime

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.base import UtcDateTime, metadata
from oracle_pipeline.storage.ledger.database import Ledger

nightly_posts = sa.Table(
    "oracle_nightly_posts",
    metadata,
    sa.Column("day", sa.Date, primary_key=True),
    sa.Column("sent_at", UtcDateTime, nullable=False),
)


def record_nightly(ledger: Ledger, day: date, now: datetime) -> None:
    ledger.write(ledger.insert(nightly_posts).values(day=day, sent_at=now).on_conflict_do_nothing())


def sent_nightlies(ledger: Ledger) -> dict[date, datetime]:
    """When each day was first sent."""
    return {row["day"]: row["sent_at"] for row in ledger.rows(nightly_posts.select())}
