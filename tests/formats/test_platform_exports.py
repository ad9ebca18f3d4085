"""Public exports of voice platforms and tracers."""

import pytest

from tests.support.project import PUBLIC_DATA
from tests.support.reading import calls_in, outline, read_one

# Turns and tool calls. A sub-agent's answer is no turn, and a greeting that only the history holds is one.
COUNTS = {
    "vapi/vapi4k-end-of-call-report.json": (5, 3),
    "vapi/vapi4k-tool-calls-webhook.json": (3, 3),
    "livekit/agents-js-chat-history.json": (1, 1),
    "livekit/egma-chat-ctx.json": (3, 2),
    "livekit/plivo-session-events.json": (4, 0),
    "pipecat/eva-transcript.jsonl": (10, 0),
    "langchain/langfuse-chatml-messages.json": (1, 1),
    "langchain/langsmith-sdk-run-batch.json": (1, 0),
    "langchain/skills-benchmarks-messages.json": (1, 3),
    "langfuse/agent-prism-trace.json": (2, 0),
    "langfuse/langfuse-langgraph.json": (1, 1),
    "openinference/strands-openai-agents-spans.json": (1, 4),
    "otel-genai/agentevals-tempo-otlp.json": (1, 1),
    "otel-genai/egma-livekit-otlp.json": (4, 2),
    "otel-genai/strands-openai-agents-spans.json": (1, 5),
}


@pytest.mark.public_data
@pytest.mark.parametrize("name", COUNTS)
def test_it_is_read_with_the_right_turns_and_calls(name):
    conversation = read_one((PUBLIC_DATA / "formats" / name).read_bytes())
    turns = [text for role, text in outline(conversation) if role == "agent"]
    assert (len(turns), len(calls_in(conversation))) == COUNTS[name]
    assert not conversation.origin.skipped
