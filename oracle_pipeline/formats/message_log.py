"""A list of messages, of any shape, with optional fields around it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from oracle_pipeline.formats.anchors import anchor_of
from oracle_pipeline.formats.assembly import assemble
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.derived_id import derived_id
from oracle_pipeline.formats.details import split_secrets
from oracle_pipeline.formats.exchanges import (
    EXCHANGE_KEYS,
    continues_another,
    reply_in,
    response_ids,
    with_reply,
    with_request,
)
from oracle_pipeline.formats.grade_rows import is_grade_row
from oracle_pipeline.formats.messages import (
    PLAIN_TITLES,
    add_message,
    is_message_list,
    note_unread_calls,
)
from oracle_pipeline.formats.nested_history import earlier_items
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
    label_of,
    object_at,
    objects_among,
    objects_in,
    text_of,
    with_columns_parsed,
)
from oracle_pipeline.formats.vercel import has_tool_messages
from oracle_pipeline.model.conversation import Conversation

UNCLEAR_START = "unclearstart"  # set on a table's row whose date gives no start

_LISTS = ("messages", "traj")
_OTHER_LISTS = ("items", "input", "output", "data", "transcript", "conversation", "history", "contents")
_MARKS = frozenset((*_OTHER_LISTS, *EXCHANGE_KEYS))  # a log has one of these at least
_PROMPTS = ("system", "instructions", "systemprompt", "systeminstruction")
_ENDERS: dict[str, Literal["agent", "caller"]] = {
    **dict.fromkeys(("agent", "assistant"), "agent"),
    **dict.fromkeys(("caller", "user", "customer"), "caller"),
}


def is_log(fields: Fields) -> bool:
    if any(name in fields for name in _LISTS):
        return True
    if _MARKS.isdisjoint(fields):
        return False
    if is_grade_row(fields):  # a grader may keep the request and the response that it judged
        return any(is_message_list(fields.get(name)) for name in _OTHER_LISTS)
    fields = with_request(fields)
    return any(is_message_list(fields.get(name)) for name in (*_LISTS, *_OTHER_LISTS)) or bool(
        reply_in(fields)
    )


def read_log(fields: Fields, defaults: Defaults) -> Conversation:
    """The fields' names are already folded."""
    whole = with_request(fields)
    conversation = _conversation(whole, defaults)
    if whole is fields:
        return conversation
    reply_id, follows = response_ids(whole)
    key = derived_id(conversation.messages, [conversation.id, reply_id])
    origin = replace(
        conversation.origin, snapshot_of=key, is_repeated=True, reply_id=reply_id, follows=follows
    )
    return replace(conversation, origin=origin)


def _conversation(fields: Fields, defaults: Defaults) -> Conversation:
    if "contents" in fields:  # the Gemini SDK takes the prompt and the tools in `config`
        fields = fold_fields(object_at(fields, "config")) | dict(fields)
    timeline = Timeline(defaults.catalog)
    _add_prompt(first_of(fields, *_PROMPTS), timeline)
    note_unread_calls(fields, timeline)
    if fields.get("mcpservers"):
        timeline.add_tools(())
    messages = _in_order(_sent(fields))
    timeline.history_cut = continues_another(fields)
    if isinstance(messages, list):
        messages = with_reply(messages, fields, timeline)
    try:
        for listed in (earlier_items(messages) if isinstance(messages, list) else [], messages):
            each_message(listed, lambda message: add_message(message, timeline, defaults.format))
    except Invalid as error:
        raise error if timeline.format in (None, *PLAIN_TITLES) else error.read_as(timeline.format) from None
    if timeline.format in PLAIN_TITLES and not defaults.format:
        timeline.format = _vendor_of(fields) or timeline.format
    conversation = conversation_around(timeline, fields, defaults)
    if conversation.origin.is_id_derived and has_tool_messages(messages):
        with suppress(Invalid):
            return replace(conversation, id=_id_as_chat(messages, fields, defaults))
    return conversation


def _id_as_chat(messages: Any, fields: Fields, defaults: Defaults) -> str:
    """Vercel's model messages were first read as chat messages, and stored turns depend on that id.

    That reading has no calls' inputs, but each result in it holds its call's id and tool.
    """
    timeline = Timeline(defaults.catalog)
    _add_prompt(first_of(fields, *_PROMPTS), timeline)
    each_message(messages, lambda message: add_message(message, timeline, "openai-chat"))
    return conversation_around(timeline, fields, defaults).id


def conversation_around(
    timeline: Timeline, fields: Fields, defaults: Defaults, has_place_for_calls: bool = True
) -> Conversation:
    """Reads the native format's fields, with their names folded, from around any list of messages."""
    fields = fold_fields(object_at(fields, "metadata")) | dict(fields)
    created = fields.get("created") if "choices" in fields and "messages" not in fields else None
    if "schematype" in fields:  # Bedrock's invocation log
        created = fields.get("timestamp")
    timeline.history_cut |= flag_of(fields.get("historycut"), "historyCut")
    started_at = time_of(first_of(fields, "startedat", "starttime", "createdat") or created, "startedAt")
    if started_at is None and fields.get(UNCLEAR_START):
        timeline.skip("a start that is ambiguous or has no time of day; write it as 2026-01-31T18:04:00Z")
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
        agent_version=label_of(
            first_of(fields, "agentversion") or object_at(fields, "prompt").get("version")
        ),
        ended_by=_ENDERS.get(str(fields.get("endedby")).lower()),
        has_place_for_calls=has_place_for_calls,
        briefing=_prompt_variables(fields) if briefing is None else briefing,
        people=people,
        tools=tools_of(
            object_at(fields, "toolconfig").get("tools") or first_of(fields, "tools", "functions")
        ),
        tools_recorded=None if recorded is None else flag_of(recorded, "toolsRecorded"),
        anchor=anchor_of(fields),
        test=flag_of(fields.get("test"), "test"),
    )


def _add_prompt(prompt: Any, timeline: Timeline) -> None:
    """Text or parts, Gemini's content, or the Responses API's list of messages."""
    prompt = object_at(prompt).get("parts") or prompt
    if is_message_list(prompt):
        each_message(prompt, lambda message: add_message(message, timeline))
        return
    if isinstance(prompt, list):  # less Bedrock's marks for caching, and with its guarded text
        parts = (object_at(part, "guardContent", "text") or part for part in prompt)
        prompt = [part for part in parts if "cachePoint" not in object_at(part)]
    timeline.say("system", text_of(prompt, "system"), {})


def _in_order(messages: Any) -> Any:
    """OpenAI lists a thread's messages newest first, unless it is asked not to."""
    if isinstance(messages, list) and messages and object_at(messages[0]).get("object") == "thread.message":
        first, last = (object_at(messages[at]).get("created_at") for at in (0, -1))
        if isinstance(first, int) and isinstance(last, int) and first > last:
            return messages[::-1]
    return messages


def _sent(fields: Fields) -> Any:
    if any(name in fields for name in _LISTS):
        return first_of(with_columns_parsed(fields, _LISTS), *_LISTS)
    if ran := fields.get("automaticfunctioncallinghistory"):  # what was sent, and what Gemini's SDK then ran
        return ran
    for name in _OTHER_LISTS:
        if name != "output" and is_message_list(fields.get(name)):
            return fields[name]
    given = first_of(fields, "input", "contents")
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    return given if isinstance(given, list) else []


def _vendor_of(fields: Fields) -> str | None:
    """Plain messages look alike at every vendor, but the fields around them do not."""
    if "instructions" in fields or fields.get("object") == "response":
        return "OpenAI Responses"
    is_anthropic = any(
        "input_schema" in tool or "mcp_server_name" in tool for tool in objects_among(fields.get("tools"))
    )
    return "Anthropic" if is_anthropic else None


def _prompt_variables(fields: Fields) -> Fields | None:
    """What filled in a prompt that is kept at OpenAI or in Bedrock."""
    given = object_at(fields, "prompt", "variables") or object_at(fields, "promptvariables")
    return (split_secrets(given)[0] or None) if given else None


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
