"""Messages as OpenTelemetry's GenAI conventions write them: a role and typed parts."""

from typing import Any

from oracle_pipeline.formats.timeline import Call, Timeline, role_of
from oracle_pipeline.formats.values import (
    Fields,
    first_of,
    join_parts,
    object_at,
    objects_in,
    payload_of,
    result_of,
    tool_name_of,
)

_CALLS = ("tool_call", "server_tool_call")
_RESULTS = ("tool_call_response", "server_tool_call_response")
_WORDLESS = ("reasoning", "thinking", "blob", "file", "uri")


def claims(message: Fields) -> bool:
    parts = message.get("parts")
    return "role" in message and isinstance(parts, list) and any(map(_is_own_part, parts))


def _is_own_part(part: Any) -> bool:
    kind = object_at(part).get("type")
    return kind in _CALLS or kind in _RESULTS or (kind is not None and "content" in part)


def add_message(message: Fields, timeline: Timeline) -> None:
    role = role_of(message)
    words: list[str] = []
    for part in [*objects_in(message.get("parts"), "parts"), None]:
        if part is not None and part.get("type") in ("text", "refusal"):
            words.append(timeline.words(first_of(part, "content", "text")))
            continue
        if part is not None and part.get("type") in _WORDLESS:
            continue
        if role == "tool" and words:
            timeline.answer(message.get("tool_call_id"), message.get("name"), join_parts(words))
        elif words:
            timeline.say(role, join_parts(words), {})
        words = []
        if part is not None:
            _add_tool_part(part, timeline)


def _add_tool_part(part: Fields, timeline: Timeline) -> None:
    kind = part.get("type")
    if kind in _CALLS:
        given = payload_of(first_of(part, "arguments", "server_tool_call"))
        timeline.ask(part.get("id"), Call(tool_name_of(part.get("name")), given))
    elif kind in _RESULTS:
        result = result_of(first_of(part, "response", "result", "server_tool_call_response"))
        timeline.answer(part.get("id"), part.get("name"), result)
    else:
        timeline.skip("a part", kind)
