"""Google ADK sessions, whose events wrap Gemini's contents."""

from collections.abc import Iterator
from typing import Any

from oracle_pipeline.formats import gemini
from oracle_pipeline.formats.assembly import assemble
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.details import people_in, split_secrets
from oracle_pipeline.formats.timeline import Call, Role, Timeline, each_message
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    first_of,
    fold_fields,
    id_of,
    object_at,
    objects_among,
    text_of,
)
from oracle_pipeline.model.conversation import Conversation

_NO_AGENT = ("user", "model")
_INTERNAL_STATE = ("temp:", "_", "adk_")


def recognises(record: Fields) -> bool:
    if "appName" in record or "app_name" in record:
        return "events" in record or ("state" in record and "messages" not in record)
    events = record.get("events") or record.get("messages")
    return isinstance(events, list) and bool(events) and is_event(object_at(events[0]))


def is_event(value: Fields) -> bool:
    return (
        "author" in value
        and "role" not in value
        and ("invocationId" in value or "invocation_id" in value or "parts" in object_at(value, "content"))
    )


def read(record: Fields, defaults: Defaults) -> Iterator[Conversation]:
    given = record.get("events") or record.get("messages")
    if not isinstance(given, list) or not given:
        raise Invalid("the session has no events: a listing leaves them out, so get each session by its id")
    events = [fold_fields(event) if isinstance(event, dict) else event for event in given]
    timeline = Timeline(defaults.catalog)
    each_message(_without_pieces(_without_rewound(events)), lambda event: add_event(event, timeline))
    state, secrets = split_secrets(object_at(record, "state"))
    briefing = _briefing(state, events)
    yield assemble(
        timeline,
        defaults,
        own_id=id_of(first_of(fold_fields(record), "id", "sessionid"), "id"),
        started_at=time_of(object_at(events[0]).get("timestamp"), "timestamp"),
        agent_id=next(filter(None, map(_agent_of, events)), None),
        channel="voice" if any(_transcription(event) for event in events) else None,
        briefing=briefing or None,  # the prompt is not in a session, and may hold facts of its own
        people=people_in((name.removeprefix("user:"), value) for name, value in state.items()),
        secrets=secrets,
    )


def add_event(given: Fields, timeline: Timeline) -> None:
    event = fold_fields(given)
    if not event:
        return
    if not isinstance(event.get("author"), str):
        raise Invalid("author is missing")
    agent = _agent_of(event)
    about = {"id": event.get("id"), "agent": agent, "interrupted": event.get("interrupted")}
    gemini.add_grounding(event, timeline)
    parts = object_at(event, "content").get("parts") or []
    answered = gemini.add_parts(_role(event), parts, about, timeline)
    if not _text(parts):
        timeline.say(_role(event), _transcription(event), about)
        if event.get("interrupted"):
            timeline.interrupt()
    if receiver := id_of(_actions(event).get("transfertoagent"), "transfer_to_agent"):
        transfers = [call for call in answered if call.name == "transfer_to_agent"] or answered
        if transfers:
            transfers[-1].handoff_to = receiver
        else:  # a callback made the transfer
            timeline.add(Call("transfer_to_agent", result="", handoff_to=receiver, agent=agent))


def _role(event: Fields) -> Role:
    is_caller = event.get("author") == "user" or object_at(event, "inputtranscription").get("text")
    return "caller" if is_caller else "agent"


def _agent_of(event: Fields) -> str | None:
    return None if event.get("author") in _NO_AGENT else id_of(event.get("author"), "author")


def _actions(event: Any) -> Fields:
    return fold_fields(object_at(event, "actions"))


def _text(parts: Any) -> str:
    return "".join(
        text_of(part.get("text"), "text") for part in objects_among(parts) if not part.get("thought")
    )


def _transcription(event: Fields) -> str:
    heard = object_at(first_of(event, "inputtranscription", "outputtranscription"))
    return text_of(heard.get("text"), "a transcription")


def _without_rewound(events: list[Any]) -> list[Any]:
    """A rewind undoes an invocation and all after it. An event left out is emptied, to keep the numbering."""
    kept = list(events)
    firsts: dict[str, int] = {}
    for at, event in enumerate(events):
        firsts.setdefault(str(object_at(event).get("invocationid")), at)
    at = len(events) - 1
    while at >= 0:
        if target := _actions(events[at]).get("rewindbeforeinvocationid"):
            start = min(at, firsts.get(str(target), at))
            kept[start : at + 1] = [{}] * (at + 1 - start)
            at = start
        at -= 1
    return kept


def _without_pieces(events: list[Any]) -> list[Any]:
    """Streamed pieces give way to the whole that follows them, or else become one event."""
    kept = list(events)
    pieces: dict[Role, list[int]] = {"agent": [], "caller": []}

    def join(role: Role) -> None:
        if held := pieces[role]:
            text = "".join(_said(events[at]) for at in held)
            kept[held[0]] = events[held[0]] | {"content": {"parts": [{"text": text}]}}
        pieces[role] = []

    for at, event in enumerate(map(object_at, events)):
        if event.get("partial"):
            pieces[_role(event)].append(at)
            kept[at] = {}
        elif _said(event):
            pieces[_role(event)] = []
            if event.get("author") == "user" and not _transcription(event):
                join("agent")
    join("agent")
    join("caller")
    return kept


def _said(event: Fields) -> str:
    return _text(object_at(event, "content").get("parts")) or _transcription(event)


def _briefing(state: Fields, events: list[Fields]) -> Fields:
    """An `output_key` saves the agent's own words in the state, where they would back any figure."""
    spoken = {
        key
        for event in events
        if _role(event) == "agent" and _said(event)
        for key in object_at(_actions(event), "statedelta")
    }
    return {
        key: value
        for key, value in state.items()
        if key not in spoken and not key.startswith(_INTERNAL_STATE)
    }
