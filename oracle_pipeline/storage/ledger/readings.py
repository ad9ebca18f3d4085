"""What each conversation shows of a merged fix, kept so that it is read only once. It holds no speech."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

from oracle_pipeline.storage.ledger.base import table_of
from oracle_pipeline.storage.ledger.database import Ledger


@dataclass(frozen=True, slots=True)
class Reading:
    claim_key: str
    conversation_id: str
    digest: str  # of the conversation, and of what was looked for in it
    chances: list[int]  # turns, by number
    faults: list[int]  # those with the behaviour
    other_faults: list[int]  # those on which its check fires only for something else
    has_change: bool | None  # in its system prompt
    agent_version: str | None  # a digest


readings = table_of(Reading, "oracle_readings", ["claim_key", "conversation_id"])


def readings_of(ledger: Ledger, claim_key: str) -> dict[str, Reading]:
    """By conversation."""
    rows = ledger.rows(readings.select().where(readings.c.claim_key == claim_key))
    return {row["conversation_id"]: Reading(**row) for row in rows}


def put_readings(ledger: Ledger, new: Collection[Reading]) -> None:
    ledger.upsert(readings, list(map(asdict, new)))


def keep_only_readings_of(ledger: Ledger, claim_keys: Collection[str]) -> None:
    ledger.write(readings.delete().where(readings.c.claim_key.not_in(claim_keys)))
