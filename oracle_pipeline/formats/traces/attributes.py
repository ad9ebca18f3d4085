"""What a span's attributes and events say, under the conventions of GenAI, OpenInference and their kin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.details import people_in
from oracle_pipeline.formats.livekit_items import ended_by
from oracle_pipeline.formats.scores import score_of
from oracle_pipeline.formats.traces.payloads import Payloads, decoded, tool_call
from oracle_pipeline.formats.values import (
    Fields,
    check_depth,
    first_of,
    id_of,
    object_at,
    objects_among,
    payload_of,
)
from oracle_pipeline.model.conversation import Speech
from oracle_pipeline.model.score import Score
from oracle_pipeline.model.span import Span, SpanKind

PROMPT_VARIABLES = "prompt variables"
TRACER = "otel.scope.name"

_HIDDEN = "__REDACTED__"  # what OpenInference writes for content that it was told to hide
_KIND_KEYS = (
    *("openinference.span.kind", "langfuse.observation.type", "gen_ai.operation.name", "traceloop.span.kind"),
    *("llm.request.type", "langsmith.span.kind"),
)
_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("llm", "generation", "chat", "text_completion", "generate_content"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("agent", "invoke_agent"), "agent"),
    **dict.fromkeys(("retriever", "retrieval"), "retrieval"),
}
_NO_CONVERSATION = ("embedding", "embeddings", "reranker", "guardrail", "evaluator", "stt", "tts", "prompt")
_AROUND_MODELS = ("chain", "workflow", "task", "invoke_workflow")  # may have messages, and are no model call
_HANDOFF_SPAN = "handoff to "  # the Agents SDK's, which only repeats the model's call of a transfer tool
_SESSIONS = (
    *("gen_ai.conversation.id", "session.id", "langfuse.session.id", "conversation.id"),
    *("gcp.vertex.agent.session_id", "ai.telemetry.metadata.sessionId", "langsmith.metadata.thread_id"),
    *("traceloop.association.properties.session_id", "traceloop.association.properties.thread_id"),
)
_INPUTS = (
    *("gen_ai.input.messages", "ai.prompt.messages", "gcp.vertex.agent.llm_request", "input.value"),
    *("langfuse.observation.input", "traceloop.entity.input", "gen_ai.prompt", "ai.prompt", "input"),
)
_OUTPUTS = (
    *("gen_ai.output.messages", "gcp.vertex.agent.llm_response", "output.value"),
    *("langfuse.observation.output", "traceloop.entity.output", "gen_ai.completion", "output"),
)
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "lk.function_tool.name", "ai.toolCall.name")
_TOOL_INPUTS = (
    *("lk.function_tool.arguments", "gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args"),
    *("ai.toolCall.args", "ai.toolCall.input", "tool_arguments"),
)
_TOOL_OUTPUTS = (
    *("lk.function_tool.output", "gen_ai.tool.call.result", "gcp.vertex.agent.tool_response"),
    *("ai.toolCall.result", "ai.toolCall.output", "tool_response"),
)
_EVENT_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_FRAMEWORK_METADATA = (
    *("ls_", "lc_", "langgraph_", "checkpoint_", "langfuse", "LANGSMITH", "LANGCHAIN", "__", "attributes"),
    *("resourceAttributes", "scope", "thread_id", "session_id", "conversation_id", "revision_id", "tags"),
    *("tools", "usage_metadata", "run_id", "graph_id", "assistant_id", "is_langchain_root"),
)
_HISTORY = re.compile("history|messages|scratchpad|transcript")  # as a fact, it would back any figure


class Event(NamedTuple):
    name: Any
    fields: Fields


def described(
    span: Span, name: Any, stated: Fields, events: Sequence[Event], error: str | None, catalog: Catalog | None
) -> Span:
    """Adds to a span that has only its place in the trace. `error` is set where its status is one."""
    attributes = {key.replace("lk.pii.", "lk."): value for key, value in stated.items() if value != _HIDDEN}
    for event in events:
        if event.name == "gen_ai.client.inference.operation.details":
            attributes |= event.fields
    metadata = object_at(decoded(attributes.get("metadata")))
    label = next((str(attributes[key]).lower() for key in _KIND_KEYS if attributes.get(key)), "")
    kind = _kind(name, label, attributes)
    variables = {key: value for key, value in metadata.items() if not key.startswith(_FRAMEWORK_METADATA)}
    filled = object_at(decoded(attributes.get("llm.prompt_template.variables")))
    if filled := {key: value for key, value in filled.items() if not _HISTORY.search(key)}:
        variables[PROMPT_VARIABLES] = filled
    check_depth(variables, "the metadata")
    session = first_of(attributes, *_SESSIONS) or first_of(
        metadata, "session_id", "thread_id", "conversation_id"
    )
    agent = first_of(attributes, "gen_ai.agent.name", "agent.name", "lk.agent_label")
    if kind == "agent":
        agent = agent or first_of(attributes, "graph.node.id", "gen_ai.agent.id") or name
    version = first_of(attributes, "gen_ai.agent.version", "langfuse.version", "service.version")
    span = replace(
        span,
        kind=kind,
        tracer=payload_of(attributes.get(TRACER)) or None,
        session_id=id_of(session, "the session's id"),
        agent=id_of(agent or decoded(metadata.get("lc_agent_name")), "the agent's name"),
        agent_version=id_of(version or metadata.get("revision_id"), "the version"),
        variables=variables or None,
        people=people_in(_personal(attributes, variables | filled)),
        scores=(*span.scores, *filter(None, map(_score, (attributes, *(e.fields for e in events))))),
        ended_by=ended_by(attributes.get("lk.close_reason")),
    )
    if kind == "tool":
        return _with_call(span, name, attributes, events, error, catalog)
    if kind == "turn":
        return _with_speech(span, attributes)
    if kind == "retrieval" or label in _NO_CONVERSATION or str(name).startswith(_HANDOFF_SPAN):
        return span
    return _with_messages(span, attributes, events, catalog)


def _kind(name: Any, label: str, attributes: Fields) -> SpanKind | None:
    if name in ("agent_turn", "user_turn") and any(key.startswith("lk.") for key in attributes):
        return "turn"
    if "lk.chat_ctx" in attributes and name == "llm_node":
        return "draft"
    if "lk.function_tool.name" in attributes or "ai.toolCall.name" in attributes:
        return "tool"
    if label in _AROUND_MODELS or str(name).startswith(_HANDOFF_SPAN):
        return None
    if label in _KINDS:
        return _KINDS[label]
    if not label and "gen_ai.tool.name" in attributes and "gen_ai.tool.call.id" in attributes:
        return "tool"
    marks = (
        "ai.prompt.messages",
        "gen_ai.prompt.0.role",
        "gen_ai.input.messages",
        "llm.input_messages.0.message.role",
    )
    is_model = any(key in attributes for key in marks) or name == "call_llm"
    return "model" if is_model and label not in _NO_CONVERSATION else None


def _personal(attributes: Fields, variables: Fields) -> Iterator[tuple[str, Any]]:
    yield from variables.items()
    yield "phone", attributes.get("lk.sip.phoneNumber")
    yield from ((key, attributes.get(key)) for key in ("user.email", "user.full_name", "user.name"))
    if "@" in str(attributes.get("user.id")):
        yield "email", attributes["user.id"]


def _score(fields: Fields) -> Score | None:
    value = first_of(fields, "gen_ai.evaluation.score.value", "gen_ai.evaluation.score.label")
    return score_of(fields.get("gen_ai.evaluation.name"), value)


def _with_call(
    span: Span,
    name: Any,
    attributes: Fields,
    events: Sequence[Event],
    error: str | None,
    catalog: Catalog | None,
) -> Span:
    name = first_of(attributes, *_TOOL_NAMES, "traceloop.entity.name") or name
    if name == "(merged tools)":  # ADK's span around parallel calls, which have their own
        return replace(span, kind=None)
    said = {event.name: event.fields for event in events if isinstance(event.name, str)}
    given = first_of(attributes, *_TOOL_INPUTS, *_INPUTS) or said.get("gen_ai.tool.message", {}).get(
        "content"
    )
    output = next(
        (attributes[key] for key in (*_TOOL_OUTPUTS, *_OUTPUTS) if attributes.get(key) is not None), None
    )
    output = said.get("gen_ai.choice", {}).get("message") if output is None else output
    flagged = attributes.get("lk.function_tool.is_error") in (True, "true") or attributes.get("error.type")
    if error is not None or flagged or attributes.get("gen_ai.tool.status") == "error":
        error = error or payload_of(said.get("exception", {}).get("exception.message") or output)
    name = name.removeprefix("execute_tool ") if isinstance(name, str) else None
    return replace(span, produced=(tool_call(name, given, output, error, catalog),))


def _with_speech(span: Span, attributes: Fields) -> Span:
    heard = payload_of(first_of(attributes, "lk.user_transcript", "lk.user_input"))
    said = payload_of(attributes.get("lk.response.text"))
    interrupted = attributes.get("lk.interrupted") in (True, "true")
    return replace(
        span,
        given=(Speech("caller", heard),) if heard.strip() else (),
        produced=(Speech("agent", said, interrupted=interrupted),) if said.strip() else (),
    )


def _with_messages(span: Span, attributes: Fields, events: Sequence[Event], catalog: Catalog | None) -> Span:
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
        span = _with_speech(span, attributes)
    else:
        listed = _flattened(attributes, "llm.input_messages", "gen_ai.prompt")
        # A chain lists only the first of its messages, and no listing says that a result was an error.
        is_listed = span.kind == "model" and not _has_failure(attributes.get("input.value"))
        given = (
            (listed if is_listed else None)
            or first_of(attributes, *_INPUTS)
            or listed
            or [_message_in(e.fields, _EVENT_ROLES[e.name]) for e in events if str(e.name) in _EVENT_ROLES]
        )
        produced = (
            _flattened(attributes, "llm.output_messages")
            or _flattened(attributes, "gen_ai.completion")[:1]
            or first_of(attributes, *_OUTPUTS)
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
