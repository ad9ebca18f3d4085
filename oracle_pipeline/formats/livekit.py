"""LiveKit Agents: chat histories, session reports and session events, from Python or JavaScript."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from oracle_pipeline.formats import livekit_items
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.livekit_items import Items, ended_by
from oracle_pipeline.formats.message_log import conversation_around
from oracle_pipeline.formats.speakers import first_agent, with_handoffs
from oracle_pipeline.formats.timeline import Timeline, each_message
from oracle_pipeline.formats.values import Fields, Invalid, first_of, fold_fields, object_at, objects_in
from oracle_pipeline.model.conversation import Conversation

_HISTORIES = ("chat_history", "chatHistory", "chat_ctx", "history")
_LOOKED_AT = 8  # items; a history opens with a message or a hand-off, and either has a mark


def recognises(record: Fields) -> bool:
    if "job_id" in record and "room_id" in record:
        return True
    return any(
        isinstance(entry, dict) and "type" in entry and livekit_items.claims(entry)
        for entries in (_history(record), record.get("events"))
        if isinstance(entries, list)
        for entry in entries[:_LOOKED_AT]
    )


def _history(record: Fields) -> Any:
    history = first_of(record, *_HISTORIES) or record
    return history.get("items") or history.get("messages") if isinstance(history, dict) else history


def read(record: Fields, defaults: Defaults) -> Iterator[Conversation]:
    entries, events = _history(record), objects_in(record.get("events"), "events")
    if entries is None and not events and not any(name in record for name in _HISTORIES):
        raise Invalid("the LiveKit report has neither chat_history nor events")
    if isinstance(entries, list) and any(livekit_items.is_event(object_at(entry)) for entry in entries):
        entries, events = None, objects_in(entries, "events")
    entries = entries or _items_in(events)
    timeline = Timeline(defaults.catalog)
    items = Items(timeline)
    each_message(entries, items.add)
    fields = fold_fields(record)
    # A bare history keeps the id that its messages alone give it, under which it may be stored.
    is_bare = entries is record.get("items") or entries is record.get("messages")
    bare_id = conversation_around(timeline, fields, defaults).id if is_bare else None
    timeline.prompts = list(dict.fromkeys(filter(None, [*timeline.prompts, *items.instructions])))
    first = first_agent(timeline.messages())
    timeline.revise(with_handoffs(timeline.messages(), is_stated=True))

    times = (first_of(entry, "created_at", "createdAt", "createdat") for entry in entries)
    stated = {
        "sessionid": fields.get("jobid"),
        "createdat": next(filter(None, times), None),
        "agentid": first,
        "tools": items.tools and list(items.tools),
    }
    around = {name: value for name, value in stated.items() if value} | fields
    conversation = conversation_around(timeline, around, defaults)
    reasons = [fields.get("closereason"), *(e.get("reason") for e in events if e.get("type") == "close")]
    ender = next(filter(None, map(ended_by, reasons)), conversation.ended_by)
    yield replace(conversation, id=bare_id or conversation.id, ended_by=ender)


def _items_in(events: list[dict[str, Any]]) -> list[Any]:
    """Events come as things end, so a tool that ran while the agent spoke is put back by its own time."""
    items: list[dict[str, Any]] = []
    for event in map(fold_fields, events):
        if event.get("type") == "conversation_item_added":
            items.append(object_at(event, "item"))
        elif event.get("type") == "function_tools_executed":
            for name in ("functioncalls", "functioncalloutputs"):
                items += objects_in(list(filter(None, event.get(name) or ())), "a tool event")
        elif event.get("type") in ("message", "agent_handoff"):  # an app may keep the item without its event
            items.append(event)
    times = [first_of(item, "created_at", "createdAt", "createdat") for item in items]
    if all(isinstance(time, int | float) for time in times):
        return [item for _, item in sorted(zip(times, items, strict=True), key=lambda pair: pair[0])]
    return items
