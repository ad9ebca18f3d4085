"""Starts one turn, or a whole call: a person's flagged call, or a grader's push."""

import json
from datetime import UTC, datetime

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.rubric import gate_of
from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.payload import Payload, check_payload
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.explain.start import BY_PERSON, Start, start_one
from oracle_pipeline.workflows.ingest.graded_conversations import GradedConversation, GradedTurn, load_graded


class UnknownTurn(OracleError):
    def __init__(self, outcome: str, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


def find_turn(
    store: Store, conversation_id: str, name: str | None, catalog: Catalog | None = None
) -> tuple[GradedConversation, GradedTurn]:
    """`name` is a turn's number or key. With none it is the worst turn or, if none is low, the whole call."""
    [graded] = load_graded(store, [store.ids.of(conversation_id)], catalog).values()
    if graded.entry is None and not graded.rows:
        message = (
            f"conversation {graded.conversation_id} is not stored and has no grade rows; ingest it first"
        )
        raise UnknownTurn("refused:unknown_conversation", message)
    if name is None:
        return graded, next(iter(graded.flagged), graded.call)
    turn = graded.turn(store.ids.of_turn(name))
    if turn is None:
        size = f"; it has {len(graded.outline)} turns" if graded.entry else ""
        message = f"conversation {graded.conversation_id} has no turn {store.ids.of_turn(name)}{size}"
        raise UnknownTurn("refused:unknown_turn", message)
    return graded, turn


def flag_turn(
    store: Store, clock: Clock, catalog: Catalog, conversation_id: str, name: str | None, again: bool
) -> tuple[str, str]:
    """The turn's id, and `started`, `already_started` or `refused:<reason>`. Raises UnknownTurn."""
    graded, turn = find_turn(store, conversation_id, name, catalog)
    start = Start.from_store(graded, turn, BY_PERSON, clock.now())
    return start_one(store.ledger, clock, catalog, start, again)


def push_turn(store: Store, clock: Clock, catalog: Catalog, payload_json: str) -> tuple[str, str]:
    """Its rows and conversation may still be on their way, so the payload fills in what the store lacks."""
    try:
        payload: Payload = json.loads(payload_json)
    except ValueError:
        return "", "refused:not_json"
    if reason := check_payload(payload):
        return "", f"refused:{reason}"
    [graded] = load_graded(store, [store.ids.of(payload["conversationId"])], catalog).values()
    key = store.ids.of_turn(payload["turnKey"])
    turn = graded.turn(key) or GradedTurn(key, payload.get("turnOrdinal"))
    pushed_anchor = Anchor(payload.get("channel"), payload.get("rootTs"))
    times = [_time(payload.get("startedAt")), graded.started_at, clock.now()]
    start = Start(
        graded,
        turn,
        source="push",
        property_id=graded.property_id or store.ids.of_property(payload.get("propertyId"), catalog),
        anchor=pushed_anchor if pushed_anchor.root_ts or not graded.anchor.channel else graded.anchor,
        started_at=min(filter(None, times)),
        grade=payload.get("grade") or turn.grade,
    )
    return start_one(store.ledger, clock, catalog, start)


def payload_of(graded: GradedConversation, turn: GradedTurn) -> Payload:
    checks = turn.counted.checks
    return {
        "conversationId": graded.conversation_id,
        "propertyId": graded.property_id,
        "turnKey": turn.key,
        "turnOrdinal": turn.number,
        "grade": turn.grade,
        "gate": gate_of(turn.counted),
        "channel": graded.anchor.channel,
        "rootTs": graded.anchor.root_ts,
        "turnLineTs": None,
        "startedAt": _stamp(graded.started_at),
        "gradedAt": _stamp(checks.graded_at if checks else None),
        "rubricVersion": checks.rubric_version if checks else None,
        "postedAt": None,
        "source": BY_PERSON,
    }


def _time(text: str | None) -> datetime | None:
    when = datetime.fromisoformat(text) if text else None
    return when and when.replace(tzinfo=when.tzinfo or UTC)


def _stamp(when: datetime | None) -> str | None:
    return when.strftime("%Y-%m-%dT%H:%M:%SZ") if when else None
