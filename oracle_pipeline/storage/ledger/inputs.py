"""Which watched files have been read, and how far each polled source has got."""

from collections.abc import Collection, Mapping
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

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


class Read(NamedTuple):
    fingerprint: str
    recheck_at: datetime | None  # when it is due another look, even if it has not changed


def last_reads(ledger: Ledger, uris: Collection[str]) -> dict[str, Read]:
    by_digest = {_digest(uri): uri for uri in uris}
    return {
        by_digest[row["uri_digest"]]: Read(row["fingerprint"], row["recheck_at"])
        for chunk in chunks(by_digest)
        for row in ledger.rows(inputs.select().where(inputs.c.uri_digest.in_(chunk)))
    }


def mark_read(ledger: Ledger, reads: Mapping[str, Read]) -> None:
    rows = {_digest(uri): read._asdict() for uri, read in reads.items()}
    # Sorted, so that two writers on Postgres take their row locks in the same order.
    ledger.upsert(inputs, [{"uri_digest": digest, **rows[digest]} for digest in sorted(rows)])


def read_cursor(ledger: Ledger, source: str) -> str | None:
    return ledger.scalar(sa.select(cursors.c.position).where(cursors.c.source == source))


def write_cursor(ledger: Ledger, source: str, position: str) -> None:
    ledger.upsert(cursors, [{"source": source, "position": position}])


def _digest(uri: str) -> str:
    return sha256(uri.encode(errors="surrogateescape")).hexdigest()[:32]
