"""Starts turns: the low ones as they are graded, and any one that a person or a grader's push names."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.model.payload import turn_id
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.turns import (
    UNDELIVERED,
    StartedTurn,
    find_turns,
    turn_update,
    turns,
    update_turn,
)
from oracle_pipeline.workflows.ingest.graded_conversations import Standing, TurnStanding, is_test_property

BACKFILL_FLOOR = timedelta(hours=72)
# How long a turn waits for a conversation, or rows, that should be on their way.
GRACE = timedelta(minutes=3)
TOO_OLD = "refused:backfill_floor"

_READABLE_KEY = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9_.:#-]{0,150}")


@dataclass(frozen=True)
class Start:
    """A turn, and what its starter knows of it."""

    standing: Standing
    turn: TurnStanding
    source: str
    property_id: str | None
    anchor: Anchor
    started_at: datetime
    grade: int | None
    by_person: bool = False

    @classmethod
    def from_store(cls, standing: Standing, turn: TurnStanding, source: str, now: datetime) -> "Start":
        started_at = standing.started_at or now
        return cls(standing, turn, source, standing.property_id, standing.anchor, started_at, turn.grade)


def start_low_turns(runtime: Runtime, standings: Collection[Standing]) -> None:
    """Starts the low turns that are new, and sends a started turn round again if its inputs have changed."""
    started: dict[str, list[StartedTurn]] = defaultdict(list)
    for chunk in chunks([standing.conversation_id for standing in standings]):
        for known in find_turns(runtime.ledger, turns.c.conversation_id.in_(chunk)):
            started[known.conversation_id].append(known)
    new, changes = [], []
    now = runtime.clock.now()  # one time for all, so that the oldest conversation is first in the queue
    for standing in standings:
        by_key = _by_turn(standing, started[standing.conversation_id])
        changes += _scorecard_update(started[standing.conversation_id])
        for turn in standing.turns:
            start = Start.from_store(standing, turn, "sensor", now)
            if turn.key in by_key:
                changes += _catch_up(runtime, by_key[turn.key], start)
            elif turn.grade is not None and turn.grade < LOW_GRADE:
                new.append(_new_turn(runtime, start) | {"queued_at": now})
    with runtime.ledger.begin() as connection:
        if new:
            connection.execute(runtime.ledger.insert(turns).on_conflict_do_nothing(), new)
        for change in changes:
            connection.execute(change)


def start_one(runtime: Runtime, start: Start, again: bool = False) -> tuple[str, str]:
    """The turn's id, and `started`, `already_started` or `refused:<reason>`."""
    # The lock keeps out a fold that would start the same turn under its other key.
    with runtime.ledger.lock("turn_grades"):
        of_conversation = find_turns(
            runtime.ledger, turns.c.conversation_id == start.standing.conversation_id
        )
        known = _by_turn(start.standing, of_conversation).get(start.turn.key)
        if known is None:
            new = _new_turn(runtime, start)
            with runtime.ledger.begin() as connection:
                connection.execute(turns.insert().values(new))
            return new["turn_id"], new["outcome"] or "started"
        if refusal := _refusal(runtime, start) if known.state == "refused" else None:
            return known.turn_id, refusal
        if known.state == "refused" or (start.by_person and (again or known.state == "failed")):
            fresh = _due(runtime.clock.now()) | {"asked_again": again, "source": start.source}
            update_turn(runtime.ledger, known.turn_id, **fresh)
            return known.turn_id, "started"
        if start.anchor.root_ts and not known.root_ts:
            update_turn(
                runtime.ledger, known.turn_id, channel=start.anchor.channel, root_ts=start.anchor.root_ts
            )
        if start.by_person and known.state == "waiting":
            update_turn(runtime.ledger, known.turn_id, turns.c.state == "waiting", due_at=runtime.clock.now())
        return known.turn_id, "already_started"


def start_old_turns(runtime: Runtime) -> int:
    """A person asks for all the turns that were refused for their age."""
    statement = turns.update().where(turns.c.state == "refused", turns.c.outcome == TOO_OLD)
    values = _due(runtime.clock.now()) | {"source": "manual", "unpublished": turns.c.unpublished + 1}
    with runtime.ledger.begin() as connection:
        return connection.execute(statement.values(values)).rowcount


def _by_turn(standing: Standing, started: list[StartedTurn]) -> dict[str, StartedTurn]:
    """By the key that each turn has now, which need not be the one that it was started under."""
    found = ((standing.turn(known.turn_key), known) for known in started)
    return {turn.key if turn else known.turn_key: known for turn, known in found}


def _new_turn(runtime: Runtime, start: Start) -> dict[str, Any]:
    conversation_id, key = start.standing.conversation_id, start.turn.key
    return {
        "turn_id": turn_id(conversation_id, key),
        "partition_key": _partition_key(conversation_id, key),
        "conversation_id": conversation_id,
        "turn_key": key,
        "source": start.source,
        "queued_at": runtime.clock.now(),
        "day": runtime.clock.today(),
        "started_grade": start.grade,
        **_known_facts(start),
        **_admission(runtime, start),
    }


def _catch_up(runtime: Runtime, known: StartedTurn, start: Start) -> list[sa.Update]:
    facts = _known_facts(start)
    if facts["inputs"] == known.inputs:
        return []
    facts = {name: value for name, value in facts.items() if value is not None}
    # A turn keeps its thread, unless Slack has refused the reply there and another is given.
    if known.root_ts and not (known.outcome == UNDELIVERED and start.anchor.root_ts):
        facts |= {"channel": known.channel, "root_ts": known.root_ts}
    if known.state == "refused":
        return [turn_update(known.turn_id, **facts)]
    if known.bundle_json is None and known.source != "manual":
        # Not yet explained, so what has just arrived may still show it to be a test, or too old.
        return [turn_update(known.turn_id, **facts, **_admission(runtime, start))]
    return [turn_update(known.turn_id, **facts, **_due(runtime.clock.now()))]


def _scorecard_update(started: list[StartedTurn]) -> list[sa.Update]:
    """Writing any one reply again brings the scorecard above it up to date with the other turns' grades."""
    answered = [turn for turn in started if turn.state == "done" and turn.root_ts is None]
    return [turn_update(turn.turn_id, reply_stale=turns.c.reply_stale + 1) for turn in answered[:1]]


def _known_facts(start: Start) -> dict[str, Any]:
    entry = start.standing.entry
    inputs = repr((entry and entry.digest, start.turn.counted))
    return {
        "turn": start.turn.number,
        "property_id": start.property_id,
        "channel": start.anchor.channel,
        "root_ts": start.anchor.root_ts,
        "started_at": start.started_at,
        "grade": start.turn.grade,
        "inputs": hashlib.sha256(inputs.encode()).hexdigest()[:32],
    }


def _admission(runtime: Runtime, start: Start) -> dict[str, Any]:
    now = runtime.clock.now()
    if refusal := _refusal(runtime, start):
        return _due(None) | {"state": "refused", "outcome": refusal, "finished_at": now}
    complete = start.standing.entry is not None and start.turn.grade is not None
    return _due(now if complete or start.by_person else now + GRACE)


def _refusal(runtime: Runtime, start: Start) -> str | None:
    if is_test_property(start.property_id, runtime.catalog):
        return "refused:test_property"
    if start.standing.is_test(runtime.catalog):
        return "refused:test_conversation"
    if not start.by_person and start.started_at < runtime.clock.now() - BACKFILL_FLOOR:
        return TOO_OLD
    return None


def _due(when: datetime | None) -> dict[str, Any]:
    cleared = dict.fromkeys(("outcome", "detail", "finished_at"))
    return {"state": "waiting", "due_at": when, "attempts": 0, **cleared}


def _partition_key(conversation_id: str, key: str) -> str:
    """Readable where the ids allow it: Dagster checks neither a key's length nor its characters."""
    readable = key if key.startswith(f"{conversation_id}#") else f"{conversation_id}#{key}"
    return (
        readable if _READABLE_KEY.fullmatch(readable) else hashlib.sha256(readable.encode()).hexdigest()[:24]
    )
