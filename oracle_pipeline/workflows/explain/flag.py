"""Starts one named turn: a person's flagged call, or a grader's push."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from oracle_pipeline.checks.rubric import gate_of
from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.payload import Payload, check_payload, turn_id
from oracle_pipeline.privacy.ids import public_id, public_turn_key
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.explain.start import Start, start_one
from oracle_pipeline.workflows.ingest.graded_conversations import Standing, TurnStanding, load_standing


class UnknownTurn(OracleError):
    def __init__(self, outcome: str, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


def find_turn(runtime: Runtime, conversation_id: str, name: str) -> tuple[Standing, TurnStanding]:
    """`name` is a turn's number or key."""
    standing = load_standing(runtime, public_id(conversation_id))
    if standing.entry is None and not standing.rows:
        message = (
            f"conversation {standing.conversation_id} is not stored and has no grade rows; ingest it first"
        )
        raise UnknownTurn("refused:unknown_conversation", message)
    turn = standing.turn(public_turn_key(name))
    if turn is None:
        size = f"; it has {len(standing.entry.outline)} turns" if standing.entry else ""
        message = f"conversation {standing.conversation_id} has no turn {public_turn_key(name)}{size}"
        raise UnknownTurn("refused:unknown_turn", message)
    return standing, turn


def flag_turn(runtime: Runtime, conversation_id: str, name: str, again: bool) -> tuple[str, str]:
    """The turn's id, and `started`, `already_started` or `refused:<reason>`."""
    try:
        standing, turn = find_turn(runtime, conversation_id, name)
    except UnknownTurn as unknown:
        return turn_id(public_id(conversation_id), public_turn_key(name)), unknown.outcome
    start = Start.from_store(standing, turn, "manual", runtime.clock.now())
    return start_one(runtime, replace(start, by_person=True), again)


def push_turn(runtime: Runtime, payload_json: str) -> tuple[str, str]:
    """Its rows and conversation may still be on their way, so the payload fills in what the store lacks."""
    try:
        payload: Payload = json.loads(payload_json)
    except ValueError:
        return "", "refused:not_json"
    if reason := check_payload(payload):
        return "", f"refused:{reason}"
    standing = load_standing(runtime, public_id(payload["conversationId"]))
    key = public_turn_key(payload["turnKey"])
    turn = standing.turn(key) or TurnStanding(key, payload.get("turnOrdinal"))
    pushed_anchor = Anchor(payload.get("channel"), payload.get("rootTs"))
    times = [_time(payload.get("startedAt")), standing.started_at, runtime.clock.now()]
    start = Start(
        standing,
        turn,
        source="push",
        property_id=standing.property_id or payload.get("propertyId"),
        anchor=pushed_anchor if pushed_anchor.root_ts or not standing.anchor.channel else standing.anchor,
        started_at=min(filter(None, times)),
        grade=payload.get("grade") or turn.grade,
    )
    return start_one(runtime, start)


def payload_of(standing: Standing, turn: TurnStanding) -> Payload:
    checks = turn.counted.checks
    return {
        "conversationId": standing.conversation_id,
        "propertyId": standing.property_id,
        "turnKey": turn.key,
        "turnOrdinal": turn.number,
        "grade": turn.grade,
        "gate": gate_of(turn.counted),
        "channel": standing.anchor.channel,
        "rootTs": standing.anchor.root_ts,
        "turnLineTs": None,
        "startedAt": _stamp(standing.started_at),
        "gradedAt": _stamp(checks.graded_at if checks else None),
        "rubricVersion": checks.rubric_version if checks else None,
        "postedAt": None,
        "source": "manual",
    }


def _time(text: str | None) -> datetime | None:
    moment = datetime.fromisoformat(text) if text else None
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC)


def _stamp(moment: datetime | None) -> str | None:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
