"""The key with which a store hashes personal ids, or else the ids that it held before there were keys."""

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.base import metadata
from oracle_pipeline.storage.ledger.database import Ledger

keys = sa.Table("oracle_id_key", metadata, sa.Column("key", sa.Text, primary_key=True))

earlier_ids = sa.Table(
    "oracle_earlier_ids",
    metadata,
    sa.Column("hashed", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, nullable=False),
)


def id_key(ledger: Ledger) -> str | None:
    return ledger.scalar(sa.select(keys.c.key))


def earlier_id(ledger: Ledger, hashed: str) -> str | None:
    return ledger.scalar(sa.select(earlier_ids.c.id).where(earlier_ids.c.hashed == hashed))
