"""LangChain's messages, in each of the ways in which it saves them."""

from typing import Any

from oracle_pipeline.formats.timeline import Call, Role, Timeline, known_role
from oracle_pipeline.formats.values import (
    Fields,
    first_of,
    id_of,
    object_at,
    objects_in,
    payload_of,
    result_of,
    tool_name_of,
)

_ROLES: dict[str, Role | None] = {
    "human": "caller",
    "ai": "agent",
    "system": "system",
    "tool": "tool",
    "function": "tool",
    "chat": None,  # it has a role of its own
    "remove": None,  # an order to a graph's state, with no words
}
CALL_BLOCKS = ("tool_use", "tool_call", "function_call", "tool_call_chunk", "invalid_tool_call")


def claims(message: Fields) -> bool:
    if "lc" in message:
        return _kind_of(message) in _ROLES
    if "additional_kwargs" in message and "role" in message:
        return "content" in message
    return "role" not in message and _kind_of(message) in _ROLES and "content" in fields_of(message)


def _kind_of(message: Fields) -> str:
    """`ai`, from that or from `AIMessageChunk`."""
    path = message.get("id")
    kind = path[-1] if "lc" in message and isinstance(path, list) and path else message.get("type")
    return kind.lower().removesuffix("chunk").removesuffix("message") if isinstance(kind, str) else ""


def fields_of(message: Fields) -> Fields:
    return object_at(first_of(message, "kwargs", "data", "lc_kwargs")) or message


def add_message(message: Fields, timeline: Timeline) -> None:
    kind, fields = _kind_of(message), fields_of(message)
    if kind == "remove":
        return
    role = _ROLES.get(kind) or known_role(fields)
    content = fields.get("content")
    if role is None:
        timeline.skip("a message with the role", fields["role"])
    elif object_at(fields, "additional_kwargs").get("lc_source") == "summarization":
        timeline.add_summary(timeline.words(content))
    elif role == "tool":
        result = result_of(content)  # never `artifact`, which the model is not shown
        error = result if fields.get("status") == "error" else None
        call_id = fields.get("tool_call_id") or object_at(fields, "additional_kwargs").get("tool_call_id")
        timeline.answer(call_id, fields.get("name"), result, error)
    else:
        blocks = content if isinstance(content, list) else []
        requests = [block for block in blocks if object_at(block).get("type") in CALL_BLOCKS]
        words = [block for block in blocks if block not in requests] if requests else content
        speaker = _speaker(fields, timeline) if role == "agent" else None
        timeline.say(role, timeline.words(words), {"id": fields.get("id"), "agent": speaker})
        _add_calls(fields, requests, speaker, timeline)


def _speaker(fields: Fields, timeline: Timeline) -> str | None:
    """LangGraph puts the agent's name here. One that the catalog lacks may be only a persona."""
    name = id_of(fields.get("name"), "name")
    return name if timeline.catalog is None or timeline.catalog.agent_with_id(name) else None


def _add_calls(fields: Fields, blocks: list[Any], speaker: str | None, timeline: Timeline) -> None:
    """The provider's own copy of the calls is read only where LangChain's is absent."""
    raw = object_at(fields, "additional_kwargs")
    invalid = objects_in(fields.get("invalid_tool_calls"), "invalid_tool_calls")
    legacy = [raw["function_call"]] if raw.get("function_call") else None
    stated = fields.get("tool_calls") or (None if invalid else raw.get("tool_calls") or legacy or blocks)
    for request in [*objects_in(stated, "tool_calls"), *invalid]:
        function = object_at(request, "function") or request
        given = payload_of(first_of(function, "args", "arguments", "input"))
        call = Call(tool_name_of(function.get("name") or "unnamed"), given, agent=speaker)
        if request in invalid:
            call.error = payload_of(request.get("error")) or "invalid arguments"
        timeline.ask(first_of(request, "call_id", "id"), call)
