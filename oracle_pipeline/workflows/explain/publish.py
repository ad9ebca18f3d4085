"""Copies decisions and outcomes from the ledger to the tables that analysts read."""

from collections import defaultdict
from datetime import date
from typing import Any

from oracle_pipeline.storage.ledger.decisions import Decision, decisions_of_turns
from oracle_pipeline.storage.ledger.publications import mark_day_unpublished, published_days
from oracle_pipeline.storage.ledger.turn_updates import mark_published
from oracle_pipeline.storage.ledger.turns import StartedTurn, unpublished_turns
from oracle_pipeline.storage.schemas import DECISION_HISTORY, DECISIONS, OUTCOMES
from oracle_pipeline.storage.store import Store

TURNS_PER_BATCH = 10_000


def publish_turns(store: Store) -> None:
    with store.ledger.lock("publish"):
        while True:
            changed = unpublished_turns(store.ledger, TURNS_PER_BATCH)
            by_day: dict[date, dict[str, StartedTurn]] = defaultdict(dict)
            for turn in changed:
                by_day[turn.day][turn.turn_id] = turn
            for day, of_day in by_day.items():
                _publish_day(store, day, of_day)
            mark_published(store.ledger, changed)
            if len(changed) < TURNS_PER_BATCH:
                return


def publish_again(store: Store) -> None:
    for day in published_days(store.ledger):
        mark_day_unpublished(store.ledger, day)
    publish_turns(store)


def _publish_day(store: Store, day: date, changed: dict[str, StartedTurn]) -> None:
    history, current = [], []
    for one in decisions_of_turns(store.ledger, changed):
        turn = changed[one.turn_id]
        row = _decision_row(one, turn)
        history.append(row | {"digest": one.digest, "current": one.current, "bundle": one.bundle_json})
        if one.current:
            current.append(row | {"text": turn.text})
    store.tables.replace_some(OUTCOMES, day, "turnId", changed, map(_outcome_row, changed.values()))
    if history:
        store.tables.replace_some(DECISION_HISTORY, day, "turnId", changed, history)
        store.tables.replace_some(DECISIONS, day, "turnId", changed, current)


def _turn_row(turn: StartedTurn) -> dict[str, Any]:
    return {
        "turnId": turn.turn_id,
        "conversationId": turn.conversation_id,
        "turnKey": turn.turn_key,
        "turn": turn.turn,
        "propertyId": turn.property_id,
    }


def _outcome_row(turn: StartedTurn) -> dict[str, Any]:
    return _turn_row(turn) | {
        "source": turn.source,
        "state": turn.state,
        "outcome": turn.outcome,
        "detail": turn.detail,
        "attempts": turn.attempts,
        "guardFailures": turn.guard_failures,
        "queuedAt": turn.queued_at,
        "finishedAt": turn.finished_at,
    }


def _decision_row(decision: Decision, turn: StartedTurn) -> dict[str, Any]:
    """The columns that `decisions` and `decision_history` share."""
    bundle = decision.bundle
    speaker = bundle["evidence"]["speaker"]
    return _turn_row(turn) | {
        "speaker": speaker["slug"] if speaker else None,
        "startedAt": decision.started_at,
        "decidedAt": decision.decided_at,
        "grade": decision.grade,
        "row": decision.row,
        "bucket": decision.bucket,
        "fixLayer": bundle["fixLayer"],
        "fixTarget": bundle["fixTarget"],
        "pr": decision.pr,
        "undetermined": bundle["undetermined"],
        "causeSig": decision.cause_sig,
        "catalogAsOf": bundle["catalogAsOf"],
    }
