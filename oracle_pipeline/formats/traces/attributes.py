"""What kind of step a span is, and whose, under the conventions of GenAI, OpenInference and their kin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.details import people_in
from oracle_pipeline.formats.livekit_items import ended_by
from oracle_pipeline.formats.scores import score_of
from oracle_pipeline.formats.traces.payloads import decoded, tool_call
from oracle_pipeline.formats.traces.span_messages import (
    INPUTS,
    OUTPUTS,
    Event,
    with_messages,
    with_speech,
)
from oracle_pipeline.formats.values import (
    Fields,
    check_depth,
    first_of,
    id_of,
    object_at,
    payload_of,
)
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
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "lk.function_tool.name", "ai.toolCall.name")
_TOOL_INPUTS = (
    *("lk.function_tool.arguments", "gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args"),
    *("ai.toolCall.args", "ai.toolCall.input", "tool_arguments"),
)
_TOOL_OUTPUTS = (
    *("lk.function_tool.output", "gen_ai.tool.call.result", "gcp.vertex.agent.tool_response"),
    *("ai.toolCall.result", "ai.toolCall.output", "tool_response"),
)
_FRAMEWORK_METADATA = (
    *("ls_", "lc_", "langgraph_", "checkpoint_", "langfuse", "LANGSMITH", "LANGCHAIN", "__", "attributes"),
    *("resourceAttributes", "scope", "thread_id", "session_id", "conversation_id", "revision_id", "tags"),
    *("tools", "usage_metadata", "run_id", "graph_id", "assistant_id", "is_langchain_root"),
)
_HISTORY = re.compile("history|messages|scratchpad|transcript")  # as a fact, it would back any figure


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
        return with_speech(span, attributes)
    if kind == "retrieval" or label in _NO_CONVERSATION or str(name).startswith(_HANDOFF_SPAN):
        return span
    return with_messages(span, attributes, events, catalog)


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
    given = first_of(attributes, *_TOOL_INPUTS, *INPUTS) or said.get("gen_ai.tool.message", {}).get("content")
    output = next(
        (attributes[key] for key in (*_TOOL_OUTPUTS, *OUTPUTS) if attributes.get(key) is not None), None
    )
    output = said.get("gen_ai.choice", {}).get("message") if output is None else output
    flagged = attributes.get("lk.function_tool.is_error") in (True, "true") or attributes.get("error.type")
    if error is not None or flagged or attributes.get("gen_ai.tool.status") == "error":
        error = error or payload_of(said.get("exception", {}).get("exception.message") or output)
    name = name.removeprefix("execute_tool ") if isinstance(name, str) else None
    return replace(span, produced=(tool_call(name, given, output, error, catalog),))
