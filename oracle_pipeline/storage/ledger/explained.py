"""The explained turns, read from the ledger without their bundles, which are large."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from oracle_pipeline.model.grade_row import BEST_GRADE
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.decisions import decisions
from oracle_pipeline.storage.ledger.turns import turns


class ExplainedTurn(NamedTuple):
    decision_id: int
    cause_sig: str
    conversation_id: str
    turn_key: str
    turn: int | None
    property_id: str | None
    started_at: datetime
    grade: int | None
    bucket: str

    @property
    def points_lost(self) -> int:
        return BEST_GRADE - (self.grade or BEST_GRADE)


_JOINED = decisions.join(turns, turns.c.turn_id == decisions.c.turn_id)


def explained_turns(
    ledger: Ledger, causes: Collection[str] | None = None, decided_since: datetime | None = None
) -> list[ExplainedTurn]:
    """Newest conversation first."""
    named = decisions.c["cause_sig", "conversation_id", "turn_key", "property_id", "started_at", "grade"]
    query = sa.select(decisions.c.id.label("decision_id"), *named, decisions.c.bucket, turns.c.turn)
    query = query.select_from(_JOINED).where(decisions.c.current)
    if causes is not None:
        query = query.where(decisions.c.cause_sig.in_(causes))
    if decided_since is not None:
        query = query.where(decisions.c.decided_at >= decided_since)
    found = ledger.rows(query.order_by(decisions.c.started_at.desc(), decisions.c.id))
    return [ExplainedTurn(**row) for row in found]


def buckets_by_conversation(ledger: Ledger, ids: Collection[str]) -> dict[str, set[str]]:
    query = sa.select(turns.c.conversation_id, decisions.c.bucket).select_from(_JOINED)
    buckets: dict[str, set[str]] = {}
    for row in ledger.rows(query.where(decisions.c.current, turns.c.conversation_id.in_(ids))):
        buckets.setdefault(row["conversation_id"], set()).add(row["bucket"])
    return buckets


def explanations(ledger: Ledger, decision_ids: Collection[int]) -> dict[int, str]:
    """Each turn's text as last written, by the id of its decision."""
    query = sa.select(decisions.c.id, turns.c.text).select_from(_JOINED)
    found = ledger.rows(query.where(decisions.c.current, decisions.c.id.in_(decision_ids)))
    return {row["id"]: row["text"] for row in found if row["text"]}
