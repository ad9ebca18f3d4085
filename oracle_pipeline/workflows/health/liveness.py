"""Whether work is really getting done, read from the ledger alone."""

from datetime import datetime, timedelta

from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.sends import Send, held_up_sends
from oracle_pipeline.storage.ledger.signals import NIGHTLY_POSTED, TURN_EXPLAINED, last_signal
from oracle_pipeline.storage.ledger.turns import StartedTurn, held_up_turns
from oracle_pipeline.workflows.health.checkup import Level, Reading

NIGHTLY_OVERDUE = timedelta(hours=30)
QUIET_TOO_LONG = timedelta(days=14)
QUEUED_TOO_LONG = timedelta(minutes=15)


def nightly_posted(ledger: Ledger, now: datetime) -> Reading:
    return _age(ledger, now, NIGHTLY_POSTED, "a nightly was posted", NIGHTLY_OVERDUE, "fail")


def turn_explained(ledger: Ledger, now: datetime) -> Reading:
    """Only a warning: a good agent has quiet weeks."""
    return _age(ledger, now, TURN_EXPLAINED, "a turn was explained", QUIET_TOO_LONG, "warn")


def messages_delivered(ledger: Ledger, now: datetime) -> Reading:
    """A message that is only waiting its turn is no cause for concern, until it has waited too long."""
    stuck = held_up_sends(ledger, now - QUEUED_TOO_LONG)
    if not stuck:
        return Reading("ok", "none is held up")
    return Reading("warn", f"{len(stuck)} held up", tuple(map(_describe_send, stuck)))


def turns_finished(ledger: Ledger, now: datetime) -> Reading:
    kinds = held_up_turns(ledger, now - QUEUED_TOO_LONG)
    summary = ", ".join(f"{len(found)} {kind}" for kind, found in kinds.items() if found)
    if not summary:
        return Reading("ok", "none has failed or is overdue")
    return Reading("warn", summary, tuple(_describe_turn(turn) for found in kinds.values() for turn in found))


def _age(ledger: Ledger, now: datetime, signal: str, event: str, limit: timedelta, overdue: Level) -> Reading:
    at = last_signal(ledger, signal)
    if at is None:
        return Reading("unknown", f"there is no record that {event}")
    age = max(now - at, timedelta())
    summary, hours = f"{event} {_in_words(age)} ago", round(age / timedelta(hours=1), 1)
    if age > limit:
        return Reading(overdue, f"none for over {_in_words(limit)}: {summary}", age_hours=hours)
    return Reading("ok", summary, age_hours=hours)


def _in_words(span: timedelta) -> str:
    if span >= timedelta(days=3):
        return f"{span.days} days"
    if span >= timedelta(hours=2):
        return f"{span // timedelta(hours=1)} hours"
    return f"{span // timedelta(minutes=1)} min"


def _describe_turn(turn: StartedTurn) -> str:
    if turn.outcome is None:
        return f"{turn.turn_id}: overdue: no run has finished it; run `oracle explain`, or check the daemon"
    return f"{turn.turn_id}: {turn.outcome}: {turn.detail or 'see its run in Dagster'}"


def _describe_send(send: Send) -> str:
    state = {"posted": "edit pending", "astray": "being moved"}.get(send.state, send.state)
    return f"{send.key}: {state}: {send.detail or 'not tried yet'}"
