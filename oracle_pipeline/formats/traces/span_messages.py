"""The messages, prompt and tools that a span records, in whichever convention's attributes or events."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.traces.payloads import Payloads, decoded
from oracle_pipeline.formats.values import (
    Fields,
    first_of,
    object_at,
    objects_among,
    payload_of,
)
from oracle_pipeline.model.conversation import Speech
from oracle_pipeline.model.span import Span

INPUTS = (
    *("gen_ai.input.messages", "ai.prompt.messages", "gcp.vertex.agent.llm_request", "input.value"),
    *("langfuse.observation.input", "traceloop.entity.input", "gen_ai.prompt", "ai.prompt", "input"),
)
OUTPUTS = (
    *("gen_ai.output.messages", "gcp.vertex.agent.llm_response", "output.value"),
    *("langfuse.observation.output", "traceloop.entity.output", "gen_ai.completion", "output"),
)
_EVENT_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


class Event(NamedTuple):
    name: Any
    fields: Fields


def with_speech(span: Span, attributes: Fields) -> Span:
    heard = payload_of(first_of(attributes, "lk.user_transcript", "lk.user_input"))
    said = payload_of(attributes.get("lk.response.text"))
    interrupted = attributes.get("lk.interrupted") in (True, "true")
    return replace(
        span,
        given=(Speech("caller", heard),) if heard.strip() else (),
        produced=(Speech("agent", said, interrupted=interrupted),) if said.strip() else (),
    )


def with_messages(span: Span, attributes: Fields, events: Sequence[Event], catalog: Catalog | None) -> Span:
    payloads = Payloads(catalog, is_model=span.kind == "model")
    payloads.instruct(attributes.get("gen_ai.system_instructions"))
    payloads.offer(
        first_of(attributes, "gen_ai.tool.definitions", "ai.prompt.tools", "lk.function_tools", "tools")
    )
    payloads.offer(
        [tool.get("tool", tool).get("json_schema") for tool in _listed(attributes, "llm.tools")] or None
    )
    functions = _listed(attributes, "llm.request.functions")
    payloads.offer([one | {"parameters": decoded(one.get("parameters"))} for one in functions] or None)
    if span.kind == "draft":
        payloads.messages(
            object_at(decoded(attributes["lk.chat_ctx"])).get("items"), "user"
        )  # for its prompt
        span = with_speech(span, attributes)
    else:
        listed = _flattened(attributes, "llm.input_messages", "gen_ai.prompt")
        # A chain lists only the first of its messages, and no listing says that a result was an error.
        is_listed = span.kind == "model" and not _has_failure(attributes.get("input.value"))
        given = (
            (listed if is_listed else None)
            or first_of(attributes, *INPUTS)
            or listed
            or [_message_in(e.fields, _EVENT_ROLES[e.name]) for e in events if str(e.name) in _EVENT_ROLES]
        )
        produced = (
            _flattened(attributes, "llm.output_messages")
            or _flattened(attributes, "gen_ai.completion")[:1]
            or first_of(attributes, *OUTPUTS)
            or _vercel_reply(attributes)
            or [_message_in(e.fields, "assistant") for e in events if e.name == "gen_ai.choice"][:1]
        )
        span = replace(
            span, given=payloads.messages(given, "user"), produced=payloads.messages(produced, "assistant")
        )
    prompt = "\n\n".join(dict.fromkeys(payloads.prompts)) or None
    return replace(
        span,
        prompt=prompt,
        tools=payloads.tools(),
        history_cut=payloads.history_cut,
        skipped=tuple(payloads.skipped.items()) if span.kind == "model" else (),
    )


def _has_failure(request: Any) -> bool:
    """Whether Anthropic's or Bedrock's own request marks a result as one."""
    messages = objects_among(object_at(decoded(request)).get("messages"))
    blocks = (block for message in messages for block in objects_among(message.get("content")))
    return any(b.get("is_error") or object_at(b, "toolResult").get("status") == "error" for b in blocks)


def _vercel_reply(attributes: Fields) -> Fields | None:
    text, calls = attributes.get("ai.response.text"), attributes.get("ai.response.toolCalls")
    return {"role": "assistant", "content": text, "toolCalls": calls} if text or calls else None


def _message_in(event: Fields, role: str) -> Fields:
    """From an event of the older conventions, whose content may be JSON inside a string."""
    message = decoded(first_of(event, "gen_ai.event.content", "message"))
    fields = object_at(message, "message") or object_at(message) or event
    content = fields.get("content", message if fields is event else None)
    parsed, calls = decoded(content), decoded(fields.get("tool_calls"))
    is_parts = isinstance(parsed, list) and all(
        not object_at(part).keys().isdisjoint(("type", "text", "toolUse", "toolResult")) for part in parsed
    )
    if is_parts and any("toolResult" in part for part in parsed):
        role = "user"  # where Bedrock keeps results
    found = {"role": role, "content": parsed if is_parts else content}
    if isinstance(calls, list):
        found["tool_calls"] = list(map(decoded, calls))
    return found | {"tool_call_id": fields.get("id"), "name": fields.get("name")} if role == "tool" else found


def _flattened(attributes: Fields, *prefixes: str) -> list[Fields]:
    """Messages that were flattened into numbered keys, in OpenAI's shape."""
    messages: list[Fields] = []
    for entry in next(filter(None, (_listed(attributes, prefix) for prefix in prefixes)), []):
        fields = object_at(entry, "message") or entry
        parts = [object_at(part, "message_content") for part in _numbered(fields.get("contents"))]
        calls = [object_at(call, "tool_call") or call for call in _numbered(fields.get("tool_calls"))]
        if "function_call_name" in fields:
            calls = [
                {"name": fields["function_call_name"], "args": fields.get("function_call_arguments_json")}
            ]
        content = fields.get("content")
        if isinstance(content, dict) and all(map(str.isdecimal, content)):  # numbered pieces of text
            content = [{"type": "text", "text": content[key]} for key in _in_order(content)]
        message = {
            "role": fields.get("role") or ("assistant" if "finish_reason" in fields else "user"),
            "content": content or [part for part in parts if part.get("type") != "tool_use"] or "",
        }
        if fields.get("tool_call_id"):
            message |= {"role": "tool", "tool_call_id": fields["tool_call_id"]}
        messages.append(message | {"tool_calls": calls, "name": fields.get("name")})
    return messages


def _listed(attributes: Fields, prefix: str) -> list[dict[str, Any]]:
    """`prefix.0.a.b` and its kin, as a list of objects."""
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(f"{prefix}."):
            *path, last = key[len(prefix) + 1 :].split(".")
            branch = tree
            for step in path:
                if not isinstance(branch.get(step), dict):
                    branch[step] = {}
                branch = branch[step]
            branch[last] = value
    return _numbered(tree)


def _numbered(branch: Any) -> list[dict[str, Any]]:
    return [object_at(branch[key]) for key in _in_order(object_at(branch))]


def _in_order(branch: Fields) -> list[str]:
    return sorted(filter(str.isdecimal, branch), key=lambda key: (len(key), key))
