"""The Vercel AI SDK: model messages, and UI messages, in which one part holds a call and its result."""

from typing import Any

from oracle_pipeline.formats.timeline import Call, Timeline, role_of
from oracle_pipeline.formats.values import (
    Fields,
    first_of,
    flag_of,
    object_at,
    objects_among,
    objects_in,
    payload_of,
    result_of,
    tool_name_of,
)

_DENIED = "Tool execution was denied."
_WORDLESS = ("step-start", "tool-approval-request", "tool-approval-response", "data-")


def claims(message: Fields) -> bool:
    if "role" not in message or "tool_calls" in message or "text" in message:
        return False
    if isinstance(parts := message.get("parts"), list):
        # Gemini's parts have no type, and OpenTelemetry's keep their words under `content`.
        return all(
            "type" in part and "content" not in part and not str(part["type"]).startswith("tool_")
            for part in objects_among(parts)
        )
    return "toolInvocations" in message or any(map(_is_tool_part, objects_among(message.get("content"))))


def has_tool_messages(messages: Any) -> bool:
    return any(message.get("role") == "tool" and claims(message) for message in objects_among(messages))


def add_message(message: Fields, timeline: Timeline) -> None:
    role = role_of(message)
    words: list[Any] = []
    for part in _parts(message):
        kind = str(object_at(part).get("type"))
        if kind.startswith("source"):
            timeline.consulted_knowledge_base = True  # the part names a page, and has none of its words
        elif kind.startswith(_WORDLESS):
            continue
        elif _is_tool_part(object_at(part)):
            timeline.say(role, timeline.words(words), message)
            words = []
            _add_tool_part(part, timeline)
        else:
            words.append(part)
    timeline.say(role, timeline.words(words), message)


def _parts(message: Fields) -> list[Any]:
    """Version 4 has the words in `content` and the calls beside them, and may repeat both in parts."""
    parts, content = message.get("parts"), message.get("content")
    parts = parts if isinstance(parts, list) else []
    if any(map(_is_tool_part, objects_among(parts))):
        return parts
    calls = objects_in(message.get("toolInvocations"), "toolInvocations")
    said = content if isinstance(content, list) else [content] if content else parts
    return [*({"type": "tool-invocation", "toolInvocation": call} for call in calls), *said]


def _is_tool_part(part: Fields) -> bool:
    return str(part.get("type")).startswith(("tool-", "dynamic-tool"))


def _add_tool_part(part: Fields, timeline: Timeline) -> None:
    kind = part["type"]
    if "toolInvocation" in part:
        timeline.add(_invocation(object_at(part, "toolInvocation")))
    elif "state" in part or kind not in ("tool-call", "tool-result", "tool-error"):
        timeline.add(_ui_call(part))
    elif kind == "tool-call":
        call = Call(tool_name_of(part.get("toolName")), payload_of(first_of(part, "input", "args")))
        timeline.ask(part.get("toolCallId"), call)
    else:
        result, failed = _model_result(part)
        timeline.answer(part.get("toolCallId"), part.get("toolName"), result, result if failed else None)


def _invocation(call: Fields) -> Call:
    result = result_of(call["result"]) if "result" in call else None
    return Call(tool_name_of(call.get("toolName")), payload_of(call.get("args")), result)


def _ui_call(part: Fields) -> Call:
    name = part.get("toolName") if part["type"] == "dynamic-tool" else part["type"].removeprefix("tool-")
    call = Call(tool_name_of(name), payload_of(first_of(part, "input", "rawInput")))
    state, approval = part.get("state"), object_at(part, "approval")
    if state == "output-error":
        call.result = call.error = payload_of(part.get("errorText"))
    elif state == "output-denied" or approval.get("approved") is False:
        call.result = call.error = _denied(approval)
    elif state == "output-available" or "output" in part:
        call.result = result_of(part.get("output"))
    return call


def _model_result(part: Fields) -> tuple[str, bool]:
    """The result, and whether the call failed."""
    output = first_of(part, "output", "result", "error")
    kind = object_at(output).get("type") if "output" in part else None
    if kind == "execution-denied":
        return _denied(output), True
    if kind in ("text", "json", "content", "error-text", "error-json") and "value" in output:
        value = output["value"]
        if kind == "content":
            value = [item for item in objects_among(value) if item.get("type") == "text"] or ""
        return result_of(value), kind.startswith("error")
    return result_of(output), part["type"] == "tool-error" or flag_of(part.get("isError"), "isError")


def _denied(verdict: Fields) -> str:
    return f"{_DENIED} {payload_of(verdict.get('reason'))}".strip()
