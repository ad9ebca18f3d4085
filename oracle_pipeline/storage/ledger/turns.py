"""The turns that were started, and how far each has got. This, not a Dagster run key, is the queue."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.base import chunks, metadata, table_of
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.sends import sends

# waiting: due now or later. sending: written, but not yet confirmed as posted. failed: needs a person.
TurnState = Literal["waiting", "sending", "done", "refused", "failed"]
UNDELIVERED = "failed:post"  # the outcome while Slack refuses the reply
TOO_OLD = "refused:backfill_floor"
REMOVED = "refused:turn_removed"  # a correction of its conversation took it out
WITHDRAWN = "refused:withdrawn"  # the reply for a whole call, which no failed score calls for any more


@dataclass(frozen=True, slots=True)
class StartedTurn:
    turn_id: str
    partition_key: str
    conversation_id: str
    turn_key: str
    turn: int | None
    property_id: str | None
    channel: str | None
    root_ts: str | None
    source: str
    started_at: datetime  # when the conversation began, or the earliest time known of it
    queued_at: datetime
    day: date  # the day it was queued, under which its decisions and outcome are published
    started_grade: int | None
    grade: int | None  # the latest
    inputs: str  # a digest of the rows and conversation; a change sends the turn round again
    attempted_inputs: str | None
    state: TurnState
    attempts: int
    due_at: datetime | None
    asked_again: bool
    bundle_json: str | None  # the latest bundle, which need not be the current decision's
    text: str | None  # the explanation as last written
    guard_failures: str | None
    outcome: str | None
    detail: str | None
    finished_at: datetime | None
    # The next two count changes, so that one made while the last is being handled is not lost.
    reply_stale: int
    unpublished: int


_INDEXED = ("partition_key", "conversation_id", "day", "state", "due_at", "reply_stale", "unpublished")
_DEFAULTS = {"attempts": 0, "asked_again": False, "reply_stale": 0, "unpublished": 1}
turns = table_of(StartedTurn, "oracle_turns", key=["turn_id"], indexed=_INDEXED, **_DEFAULTS)

WAITING = turns.c.state == "waiting"
REFUSED_AS_OLD = (turns.c.state == "refused") & (turns.c.outcome == TOO_OLD)


def find_turns(
    ledger: Ledger, *conditions: sa.ColumnElement[bool], limit: int | None = None
) -> list[StartedTurn]:
    """In the order queued. Conditions are over the `turns` table."""
    order = (turns.c.queued_at, turns.c.started_at, turns.c.conversation_id, turns.c.turn)
    query = turns.select().where(*conditions).order_by(*order).limit(limit)
    return [StartedTurn(**row) for row in ledger.rows(query)]


def turns_in_partitions(ledger: Ledger, keys: Collection[str]) -> list[StartedTurn]:
    return [turn for chunk in chunks(keys) for turn in find_turns(ledger, turns.c.partition_key.in_(chunk))]


def turns_by_id(ledger: Ledger, ids: Collection[str]) -> list[StartedTurn]:
    return [turn for chunk in chunks(ids) for turn in find_turns(ledger, turns.c.turn_id.in_(chunk))]


def turns_of_conversations(ledger: Ledger, ids: Collection[str]) -> list[StartedTurn]:
    return [turn for chunk in chunks(ids) for turn in find_turns(ledger, turns.c.conversation_id.in_(chunk))]


def due_turns(
    ledger: Ledger, now: datetime, limit: int | None = None, patient: bool = True
) -> list[StartedTurn]:
    """Unless `patient`, a turn that has failed is due without its back-off."""
    due = turns.c.due_at <= now
    return find_turns(ledger, WAITING, due if patient else due | (turns.c.attempts > 0), limit=limit)


def held_up_turns(ledger: Ledger, due_before: datetime) -> dict[str, list[StartedTurn]]:
    return {
        "failed": find_turns(ledger, turns.c.state == "failed"),
        "to be tried again": find_turns(ledger, WAITING, turns.c.outcome.is_not(None)),
        "overdue": find_turns(ledger, WAITING, turns.c.outcome.is_(None), turns.c.due_at < due_before),
    }


def unpublished_turns(ledger: Ledger, limit: int) -> list[StartedTurn]:
    return find_turns(ledger, turns.c.unpublished > 0, limit=limit)


def outdated_replies(ledger: Ledger, limit: int | None = None) -> list[StartedTurn]:
    """Turns whose fix has moved on, or whose message has been confirmed or refused since the run ended."""
    sent = sa.exists().where(sends.c.key == turns.c.turn_id)
    kinds = (
        # A turn that was given up on before it had a reply has none to keep true.
        (turns.c.reply_stale > 0, ~WAITING, (turns.c.state != "failed") | sent),
        (turns.c.state == "sending", sent.where(sends.c.state.in_(("posted", "failed")))),
        (turns.c.state == "failed", turns.c.outcome == UNDELIVERED, sent.where(sends.c.state != "failed")),
    )
    found = (turn for kind in kinds for turn in find_turns(ledger, *kind, limit=limit))
    return list({turn.turn_id: turn for turn in found}.values())


def anything_to_update(ledger: Ledger) -> bool:
    return bool(outdated_replies(ledger, 1) or find_turns(ledger, turns.c.unpublished > 0, ~WAITING, limit=1))


def count_untried(ledger: Ledger) -> int:
    return count_turns(ledger, WAITING, turns.c.attempts == 0)


def count_too_old(ledger: Ledger) -> int:
    return count_turns(ledger, REFUSED_AS_OLD)


def mark_replies_stale(ledger: Ledger, cause_sig: str) -> None:
    """Has the replies of a cause written again, since what is true of its fix has changed."""
    decisions = metadata.tables["oracle_decisions"]
    of_cause = sa.select(decisions.c.turn_id).where(decisions.c.cause_sig == cause_sig, decisions.c.current)
    ledger.write(
        turns.update().where(turns.c.turn_id.in_(of_cause)).values(reply_stale=turns.c.reply_stale + 1)
    )


def count_turns(ledger: Ledger, *conditions: sa.ColumnElement[bool]) -> int:
    return ledger.scalar(sa.select(sa.func.count()).select_from(turns).where(*conditions)) or 0
