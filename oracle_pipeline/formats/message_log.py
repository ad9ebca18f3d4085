"""A list of messages, of any shape, with optional fields around it."""

from typing import Any

from oracle_pipeline.formats.anchors import anchor_of
from oracle_pipeline.formats.assembly import assemble
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.messages import PLAIN_TITLES, add_message, is_message, is_message_list
from oracle_pipeline.formats.timeline import Timeline, each_message
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.tools import tools_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    check_depth,
    first_of,
    flag_of,
    fold_fields,
    id_of,
    object_at,
    objects_in,
    text_of,
)
from oracle_pipeline.model.conversation import Conversation

__all__ = ["conversation_around", "is_log", "is_message", "read_log"]

_LISTS = ("messages", "traj")
_OTHER_LISTS = ("items", "input", "output", "data", "transcript", "conversation", "history")


def is_log(fields: Fields) -> bool:
    return any(name in fields for name in _LISTS) or any(is_message_list(fields.get(n)) for n in _OTHER_LISTS)


def read_log(fields: Fields, defaults: Defaults) -> Conversation:
    """The fields' names are already folded."""
    timeline = Timeline(defaults.catalog)
    timeline.say("system", text_of(first_of(fields, "system", "instructions", "systemprompt"), "system"), {})
    try:
        each_message(_message_list(fields), lambda message: add_message(message, timeline, defaults.format))
    except Invalid as error:
        raise error if timeline.format in (None, *PLAIN_TITLES) else error.read_as(timeline.format) from None
    return conversation_around(timeline, fields, defaults)


def conversation_around(timeline: Timeline, fields: Fields, defaults: Defaults) -> Conversation:
    """Reads the native format's fields, with their names folded, from around any list of messages."""
    fields = fold_fields(object_at(fields, "metadata")) | dict(fields)
    started_at = time_of(first_of(fields, "startedat", "starttime", "createdat"), "startedAt")
    property_id = id_of(fields.get("propertyid"), "propertyId")
    agent_id = id_of(fields.get("agentid"), "agentId")
    briefing, people = _briefing(fields.get("briefing")), _people(fields.get("people"))
    trial = [fields.get(name) for name in ("taskid", "trial", "seed")]
    recorded = first_of(fields, "toolsrecorded")
    return assemble(
        timeline,
        defaults,
        own_id=id_of(first_of(fields, "conversationid", "id", "sessionid"), "id"),
        id_context=[timeline.prompt(), started_at, property_id, agent_id, briefing, people, *trial],
        started_at=started_at,
        agent_id=agent_id,
        property_id=property_id,
        channel=id_of(fields.get("channel"), "channel"),
        briefing=briefing,
        people=people,
        tools=tools_of(first_of(fields, "tools", "functions")),
        tools_recorded=None if recorded is None else flag_of(recorded, "toolsRecorded"),
        anchor=anchor_of(fields),
        test=flag_of(fields.get("test"), "test"),
    )


def _message_list(fields: Fields) -> Any:
    if any(name in fields for name in _LISTS):
        return first_of(fields, *_LISTS)
    if isinstance(output := fields.get("output"), list):  # a Responses request together with its answer
        given = fields.get("input")
        return (given if isinstance(given, list) else [{"role": "user", "content": given}]) + output
    return next((fields[name] for name in _OTHER_LISTS if is_message_list(fields.get(name))), None)


def _briefing(value: Any) -> Fields | None:
    if value is None or value == "":
        return None
    check_depth(value, "briefing")
    if isinstance(value, str | list):
        return {"facts": value} if value else {}
    if not isinstance(value, dict):
        raise Invalid("briefing must be an object, or null where it was not recorded")
    return value


def _people(value: Any) -> tuple[Fields, ...]:
    if not value:
        return ()
    check_depth(value, "people")
    listed = value if isinstance(value, list) else [value]
    return tuple(objects_in([{"name": p} if isinstance(p, str) else p for p in listed], "people"))
