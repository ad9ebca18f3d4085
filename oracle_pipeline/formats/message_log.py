"""A list of messages with optional fields around it: the shape that all formats but ElevenLabs share."""

from collections.abc import Callable
from typing import Any

from oracle_pipeline.formats import anthropic, native, openai_chat, openai_responses
from oracle_pipeline.formats.anchors import anchor_of
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.derived_id import derived_id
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
from oracle_pipeline.privacy.ids import public_id
from oracle_pipeline.privacy.labels import with_public_labels

_LISTS = ("messages", "traj")
_OTHER_LISTS = ("items", "input", "output", "data", "transcript", "conversation", "history")


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in value or openai_responses.is_item(value))


def is_message_list(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:3]))


def is_log(fields: Fields) -> bool:
    return any(name in fields for name in _LISTS) or any(is_message_list(fields.get(n)) for n in _OTHER_LISTS)


def read_log(fields: Fields, defaults: Defaults) -> Conversation:
    """The fields' names are already folded."""
    timeline = Timeline(defaults.catalog)
    timeline.say("system", text_of(first_of(fields, "system", "instructions", "systemprompt"), "system"), {})
    each_message(_message_list(fields), lambda message: _reader_for(message)(message, timeline))
    messages = timeline.messages()
    prompt = "\n\n".join(timeline.prompts) or None

    fields = fold_fields(object_at(fields, "metadata")) | dict(fields)
    own_id = id_of(first_of(fields, "conversationid", "id", "sessionid"), "id")
    if own_id is None and not messages:
        raise Invalid("the conversation has no messages")
    started_at = time_of(first_of(fields, "startedat", "starttime", "createdat"), "startedAt")
    property_id = id_of(fields.get("propertyid"), "propertyId")
    agent_id = id_of(fields.get("agentid"), "agentId")
    briefing, people = _briefing(fields.get("briefing")), _people(fields.get("people"))
    trial = [fields.get(name) for name in ("taskid", "trial", "seed")]
    context = [prompt, started_at, property_id, agent_id, briefing, people, *trial]
    tools = tools_of(first_of(fields, "tools", "functions"))
    conversation = Conversation(
        id=public_id(own_id) if own_id else derived_id(messages, context),
        messages=messages,
        property_id=property_id or defaults.property_for(briefing, agent_id),
        channel=id_of(fields.get("channel"), "channel"),
        started_at=started_at,
        agent_id=agent_id,
        people=people,
        briefing=briefing,
        system_prompt=prompt,
        tools=defaults.tools if tools is None else tools,
        anchor=anchor_of(fields),
        test=flag_of(fields.get("test"), "test"),
    )
    return with_public_labels(conversation, defaults.catalog)


def _message_list(fields: Fields) -> Any:
    if any(name in fields for name in _LISTS):
        return first_of(fields, *_LISTS)
    if isinstance(output := fields.get("output"), list):  # a Responses request together with its answer
        given = fields.get("input")
        return (given if isinstance(given, list) else [{"role": "user", "content": given}]) + output
    return next(fields[name] for name in _OTHER_LISTS if is_message_list(fields.get(name)))


def _reader_for(message: Fields) -> Callable[[Fields, Timeline], None]:
    """Decided message by message: the formats overlap, and a log that changed vendors mixes them."""
    if "role" not in message and isinstance(message.get("type"), str):
        return openai_responses.add_item
    content = message.get("content")
    if isinstance(content, list) and any(map(anthropic.is_tool_block, content)):
        return anthropic.add_message
    return native.add_message if openai_chat.KEYS.isdisjoint(message) else openai_chat.add_message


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
