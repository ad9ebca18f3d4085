"""Which watched files have been read, and how far each polled source has got."""

from collections.abc import Collection
from datetime import datetime
from hashlib import sha256

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.base import UtcDateTime, chunks, metadata
from oracle_pipeline.storage.ledger.database import Ledger

inputs = sa.Table(
    "oracle_inputs",
    metadata,
    sa.Column("uri_digest", sa.Text, primary_key=True),  # files are often named after the caller's number
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("recheck_at", UtcDateTime),
)

cursors = sa.Table(
    "oracle_cursors",
    metadata,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("position", sa.Text, nullable=False),
)


def fingerprints_read(ledger: Ledger, uris: Collection[str], now: datetime) -> dict[str, str]:
    """Each file's fingerprint when it was last read, unless it is due another look."""
    by_digest = {_digest(uri): uri for uri in uris}
    settled = inputs.c.recheck_at.is_(None) | (inputs.c.recheck_at > now)
    return {
        by_digest[row["uri_digest"]]: row["fingerprint"]
        for chunk in chunks(by_digest)
        for row in ledger.rows(inputs.select().where(inputs.c.uri_digest.in_(chunk), settled))
    }


def mark_read(ledger: Ledger, uri: str, fingerprint: str, recheck_at: datetime | None) -> None:
    ledger.upsert(
        inputs, [{"uri_digest": _digest(uri), "fingerprint": fingerprint, "recheck_at": recheck_at}]
    )


def read_cursor(ledger: Ledger, source: str) -> str | None:
    return ledger.scalar(sa.select(cursors.c.position).where(cursors.c.source == source))


def write_cursor(ledger: Ledger, source: str, position: str) -> None:
    ledger.upsert(cursors, [{"source": source, "position": position}])


def _digest(uri: str) -> str:
    return sha256(uri.encode(errors="surrogateescape")).hexdigest()[:32]
