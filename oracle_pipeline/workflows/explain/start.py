"""Starts turns: the low ones as they are graded, and any one that a person or a grader's push names."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.rubric import is_flagged
from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.model.payload import turn_id
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.turn_updates import (
    Fields,
    add_turn,
    save_turns,
    update_if_waiting,
    update_too_old,
    update_turn,
)
from oracle_pipeline.storage.ledger.turns import (
    REMOVED,
    TOO_OLD,
    UNDELIVERED,
    WITHDRAWN,
    StartedTurn,
    turns_of_conversations,
)
from oracle_pipeline.workflows.ingest.graded_conversations import (
    GradedConversation,
    GradedTurn,
    is_test_property,
)

BACKFILL_FLOOR = timedelta(hours=72)
# How long a turn waits for a conversation, or rows, that should be on their way.
GRACE = timedelta(minutes=3)
BY_PERSON = "manual"  # as a source; the others are "sensor" and "push"

_READABLE_KEY = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9_.:#-]{0,150}")


@dataclass(frozen=True)
class Start:
    """A turn, and what its starter knows of it."""

    graded: GradedConversation
    turn: GradedTurn
    source: str
    property_id: str | None
    anchor: Anchor
    started_at: datetime
    grade: int | None

    @classmethod
    def from_store(cls, graded: GradedConversation, turn: GradedTurn, source: str, now: datetime) -> "Start":
        started_at = graded.started_at or now
        return cls(graded, turn, source, graded.property_id, graded.anchor, started_at, turn.grade)


def start_low_turns(
    ledger: Ledger, clock: Clock, catalog: Catalog, conversations: Collection[GradedConversation]
) -> None:
    """Starts the low turns that are new, and sends a started turn round again if its inputs have changed."""
    started: dict[str, list[StartedTurn]] = defaultdict(list)
    for known in turns_of_conversations(ledger, [graded.conversation_id for graded in conversations]):
        started[known.conversation_id].append(known)
    new, changed, stale_replies = [], {}, []
    now = clock.now()  # one time for all, so that the oldest conversation is first in the queue
    for graded in conversations:
        own = started[graded.conversation_id]
        # Writing any one reply again brings the scorecard above it up to date with the other turns' grades.
        stale_replies += [one.turn_id for one in own if one.state == "done" and one.root_ts is None][:1]
        by_key = _by_turn(graded, own)
        call = next(
            (one for one in own if one.turn_id == turn_id(one.conversation_id, graded.call.key)), None
        )
        moved: Fields = {}
        if call and (moved := _move_call(call, graded, by_key, catalog, now)):
            changed[call.turn_id] = moved
        elif call is None and _needs_call_reply(graded):
            new.append(
                _new_turn(Start.from_store(graded, graded.call, "sensor", now), catalog, now, clock.today())
            )
        for turn in (*graded.turns, graded.call):
            start = Start.from_store(graded, turn, "sensor", now)
            if moved and (turn.key == moved.get("turn_key") or by_key.get(turn.key) is call):
                continue
            if turn.key in by_key:
                if fields := _catch_up(by_key[turn.key], start, catalog, now):
                    changed[by_key[turn.key].turn_id] = fields
            elif is_flagged(turn.counted):
                new.append(_new_turn(start, catalog, now, clock.today()))
        for gone in (one for one in own if one.turn in graded.removed_turns and one.outcome != REMOVED):
            changed[gone.turn_id] = _removal(gone, now)
    save_turns(ledger, new, changed, stale_replies)


def start_one(
    ledger: Ledger, clock: Clock, catalog: Catalog, start: Start, again: bool = False
) -> tuple[str, str]:
    """The turn's id, and `started`, `already_started` or `refused:<reason>`."""
    # The lock keeps out a refresh of the grades, which could start the same turn under its other key.
    with ledger.lock("turn_grades"):
        now = clock.now()
        own = turns_of_conversations(ledger, [start.graded.conversation_id])
        known = _by_turn(start.graded, own).get(start.turn.key)
        if known is None and start.turn == start.graded.call:  # a turn may have taken its reply over
            known = next(
                (one for one in own if one.turn_id == turn_id(one.conversation_id, start.turn.key)), None
            )
        if known is None:
            new = _new_turn(start, catalog, now, clock.today())
            add_turn(ledger, new)
            return new["turn_id"], new["outcome"] or "started"
        if known.state == "refused" and (refusal := _refusal(start, catalog, now)):
            return known.turn_id, refusal
        if known.state == "refused" or (start.source == BY_PERSON and (again or known.state == "failed")):
            update_turn(ledger, known.turn_id, asked_again=again, source=start.source, **_due(now))
            return known.turn_id, "started"
        if start.anchor.root_ts and not known.root_ts:
            update_turn(ledger, known.turn_id, channel=start.anchor.channel, root_ts=start.anchor.root_ts)
        if start.source == BY_PERSON and known.state == "waiting":
            update_if_waiting(ledger, {known.turn_id: {"due_at": now}})
        return known.turn_id, "already_started"


def started_id(ledger: Ledger, graded: GradedConversation, turn: GradedTurn) -> str:
    """The id that the turn has in the queue, or would be given."""
    known = _by_turn(graded, turns_of_conversations(ledger, [graded.conversation_id])).get(turn.key)
    return known.turn_id if known else turn_id(graded.conversation_id, turn.key)


def start_old_turns(ledger: Ledger, now: datetime) -> int:
    """A person asks for all the turns that were refused for their age."""
    return update_too_old(ledger, source=BY_PERSON, **_due(now))


def _needs_call_reply(graded: GradedConversation) -> bool:
    is_stored = graded.entry is not None and not graded.entry.forgotten
    return bool(graded.failed_scores) and is_stored and not graded.flagged


def _move_call(
    call: StartedTurn, graded: GradedConversation, started: Collection[str], catalog: Catalog, now: datetime
) -> Fields:
    """Keeps the reply for a whole call its only one: a turn that is found low later takes it over."""
    is_about_call = call.turn_key == graded.call.key
    heir = next((turn for turn in graded.flagged if turn.key not in started), None) if is_about_call else None
    if _needs_call_reply(graded) and (call.outcome == WITHDRAWN or not is_about_call):
        heir = graded.call
    if heir:
        start = Start.from_store(graded, heir, call.source, now)
        facts = {"turn_key": heir.key, "started_grade": heir.grade, "asked_again": True}
        thread = {"channel": call.channel, "root_ts": call.root_ts} if call.root_ts else {}
        return (
            _known_facts(start)
            | facts
            | thread
            | (_due(now) if call.text else _admission(start, catalog, now))
        )
    is_wanted = not graded.flagged and (graded.failed_scores or call.source == BY_PERSON)
    if is_about_call and not is_wanted and call.outcome != WITHDRAWN:
        return _removal(call, now) | {"outcome": WITHDRAWN}
    return {}


def _by_turn(graded: GradedConversation, started: list[StartedTurn]) -> dict[str, StartedTurn]:
    """By the key that each turn has now, which need not be the one that it was started under."""
    found = ((graded.turn(known.turn_key), known) for known in started)
    return {turn.key if turn else known.turn_key: known for turn, known in found}


def _new_turn(start: Start, catalog: Catalog, now: datetime, day: date) -> Fields:
    conversation_id, key = start.graded.conversation_id, start.turn.key
    return {
        "turn_id": turn_id(conversation_id, key),
        "partition_key": _partition_key(conversation_id, key),
        "conversation_id": conversation_id,
        "turn_key": key,
        "source": start.source,
        "queued_at": now,
        "day": day,
        "started_grade": start.grade,
        **_known_facts(start),
        **_admission(start, catalog, now),
    }


def _catch_up(known: StartedTurn, start: Start, catalog: Catalog, now: datetime) -> Fields:
    facts = _known_facts(start)
    if facts["inputs"] == known.inputs:
        return {}
    facts = {name: value for name, value in facts.items() if value is not None}
    # A turn keeps its thread, unless Slack has refused the reply there and another is given.
    if known.root_ts and not (known.outcome == UNDELIVERED and start.anchor.root_ts):
        facts |= {"channel": known.channel, "root_ts": known.root_ts}
    if known.outcome == REMOVED and (start.grade or LOW_GRADE) < LOW_GRADE:
        return facts | _admission(start, catalog, now) | {"asked_again": True}  # a new turn has its number
    if known.state == "refused":
        return facts
    if known.bundle_json is None and known.source != BY_PERSON:
        # Not yet explained, so what has just arrived may still show it to be a test, or too old.
        return facts | _admission(start, catalog, now)
    return facts | _due(now)


def _removal(known: StartedTurn, now: datetime) -> Fields:
    """A reply that is out is withdrawn, by an edit."""
    ending = {"state": "refused", "outcome": REMOVED, "finished_at": now, "inputs": "", "grade": None}
    return _due(None) | ending | {"reply_stale": known.reply_stale + (known.bundle_json is not None)}


def _known_facts(start: Start) -> Fields:
    entry = start.graded.entry
    inputs = repr((entry and entry.digest, start.turn.counted, *_other_inputs(start)))
    return {
        "turn": start.turn.number,
        "property_id": start.property_id,
        "channel": start.anchor.channel,
        "root_ts": start.anchor.root_ts,
        "started_at": start.started_at,
        "grade": start.turn.grade,
        "inputs": hashlib.sha256(inputs.encode()).hexdigest()[:32],
    }


def _other_inputs(start: Start) -> list[object]:
    """Empty where there are none, so that a turn from before there were any keeps its digest."""
    counted, graded = start.turn.counted, start.graded
    pointers = [(one.quote, one.rule) for one in counted.findings if one.quote or one.rule]
    return list(filter(None, (counted.beside, pointers, graded.failed_scores and graded.verdicts)))


def _admission(start: Start, catalog: Catalog, now: datetime) -> Fields:
    if refusal := _refusal(start, catalog, now):
        return _due(None) | {"state": "refused", "outcome": refusal, "finished_at": now}
    complete = start.graded.entry is not None and (
        start.turn.grade is not None or start.turn == start.graded.call
    )
    return _due(now if complete or start.source == BY_PERSON else now + GRACE)


def _refusal(start: Start, catalog: Catalog, now: datetime) -> str | None:
    if is_test_property(start.property_id, catalog):
        return "refused:test_property"
    if start.graded.is_test(catalog):
        return "refused:test_conversation"
    if start.source != BY_PERSON and start.started_at < now - BACKFILL_FLOOR:
        return TOO_OLD
    return None


def _due(when: datetime | None) -> Fields:
    cleared = dict.fromkeys(("outcome", "detail", "finished_at"))
    return {"state": "waiting", "due_at": when, "attempts": 0, **cleared}


def _partition_key(conversation_id: str, key: str) -> str:
    """Readable where the ids allow it: Dagster checks neither a key's length nor its characters."""
    readable = key if key.startswith(f"{conversation_id}#") else f"{conversation_id}#{key}"
    return (
        readable if _READABLE_KEY.fullmatch(readable) else hashlib.sha256(readable.encode()).hexdigest()[:24]
    )
