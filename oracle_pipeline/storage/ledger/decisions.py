"""Every decision ever made. None is overwritten; one per turn is current."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.storage.ledger.base import chunks, table_of
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.turns import turns


@dataclass(frozen=True)
class Decision:
    id: int  # rises with time
    turn_id: str
    digest: str
    current: bool
    decided_at: datetime
    conversation_id: str
    turn_key: str
    property_id: str | None
    started_at: datetime  # when the conversation began, or the earliest time known of it
    grade: int | None
    row: str
    bucket: str
    pr: bool
    cause_sig: str
    bundle_json: str

    @cached_property
    def bundle(self) -> Bundle:
        from oracle_pipeline.privacy.bundles import under_todays_rules  # an idle tick does without

        return under_todays_rules(json.loads(self.bundle_json))


decisions = table_of(Decision, "oracle_decisions", ["id"], ["cause_sig"])
decisions.append_constraint(sa.UniqueConstraint("turn_id", "digest", name="oracle_decisions_once"))


def record_decision(ledger: Ledger, turn_id: str, now: datetime) -> Decision:
    """Keeps the turn's latest bundle as a decision, and returns the decision that counts.

    That is the first one, so that a merged fix never renames old causes, unless it was
    "could not determine", it was made with no grade, or a person asked again.
    """
    this_turn = decisions.c.turn_id == turn_id
    with ledger.begin() as connection:
        turn = connection.execute(turns.select().where(turns.c.turn_id == turn_id).with_for_update()).one()
        digest = hashlib.sha256(turn.bundle_json.encode()).hexdigest()
        connection.execute(
            ledger.insert(decisions)
            .values(digest=digest, decided_at=now, **_columns(turn))
            .on_conflict_do_nothing()
        )
        current = _select(connection, this_turn, decisions.c.current)
        is_open = not current or current[0].bundle["undetermined"] or current[0].grade is None
        if is_open or turn.asked_again:
            connection.execute(
                decisions.update().where(this_turn).values(current=decisions.c.digest == digest)
            )
        connection.execute(
            turns.update()
            .where(turns.c.turn_id == turn_id)
            .values(asked_again=False, unpublished=turns.c.unpublished + 1)
        )
        return _select(connection, this_turn, decisions.c.current)[0]


def withdraw_decision(ledger: Ledger, turn_id: str) -> None:
    """It stays in the history, and no longer counts towards its cause."""
    ledger.write(decisions.update().where(decisions.c.turn_id == turn_id).values(current=False))


def current_decision(ledger: Ledger, turn_id: str) -> Decision | None:
    return next(iter(current_decisions(ledger, decisions.c.turn_id == turn_id)), None)


def current_decisions(ledger: Ledger, *conditions: sa.ColumnElement[bool]) -> list[Decision]:
    """Oldest first. Conditions are over the `decisions` table."""
    with ledger.read() as connection:
        return _select(connection, decisions.c.current, *conditions)


def decisions_of_turns(ledger: Ledger, ids: Collection[str]) -> list[Decision]:
    return _among(ledger, decisions.c.turn_id, ids)


def decisions_of_conversation(ledger: Ledger, conversation_id: str) -> list[Decision]:
    return current_decisions(ledger, decisions.c.conversation_id == conversation_id)


def decisions_in_bucket(ledger: Ledger, bucket: str) -> list[Decision]:
    return current_decisions(ledger, decisions.c.bucket == bucket)


def decisions_by_id(ledger: Ledger, ids: Collection[int]) -> list[Decision]:
    return _among(ledger, decisions.c.id, ids)


def latest_decision_id(ledger: Ledger) -> int | None:
    return ledger.scalar(sa.select(sa.func.max(decisions.c.id)))


def _among(ledger: Ledger, column: sa.ColumnElement[Any], values: Collection[Any]) -> list[Decision]:
    """Current or not."""
    with ledger.read() as connection:
        return [one for chunk in chunks(values) for one in _select(connection, column.in_(chunk))]


def _select(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Decision]:
    found = connection.execute(decisions.select().where(*conditions).order_by(decisions.c.id))
    return [Decision(**row._asdict()) for row in found]


def _columns(turn: sa.Row[Any]) -> dict[str, Any]:
    bundle = json.loads(turn.bundle_json)
    return {
        "turn_id": turn.turn_id,
        "current": False,
        "conversation_id": turn.conversation_id,
        "turn_key": turn.turn_key,
        "property_id": bundle["propertyId"] or turn.property_id,
        "started_at": turn.started_at,
        "grade": bundle["grade"],
        "row": bundle["row"],
        "bucket": bundle["bucket"],
        "pr": bool(bundle["pr"]),
        "cause_sig": bundle["causeSig"],
        "bundle_json": turn.bundle_json,
    }
