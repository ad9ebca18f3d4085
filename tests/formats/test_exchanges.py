"""Requests and responses as logs keep them, and what Bedrock's and Vercel's messages hold beside words."""

import pytest

from oracle_pipeline.model.tool_outcomes import outcome_of
from tests.support.reading import calls_in, outline, read_one

ASKED = [{"role": "user", "content": "Hi."}]
REPLY = {"role": "assistant", "content": "Hello."}
RESPONSES = {
    "openai": {"object": "chat.completion", "choices": [{"message": REPLY}, {"message": ASKED[0]}]},
    "responses": {"object": "response", "output": [{"type": "message", **REPLY}]},
    "anthropic": {"type": "message", "role": "assistant", "content": "Hello.", "stop_reason": "end_turn"},
    "bedrock": {"output": {"message": REPLY | {"content": [{"text": "Hello."}]}}, "stopReason": "end_turn"},
    "gemini": {"candidates": [{"content": {"role": "model", "parts": [{"text": "Hello."}]}}]},
}
each_response = pytest.mark.parametrize("response", RESPONSES.values(), ids=RESPONSES)


@each_response
def test_a_response_alone(response):
    for record in (response, {"custom_id": "a", "response": {"status_code": 200, "body": response}}):
        assert outline(read_one(record)) == [("agent", "Hello.")]


@each_response
def test_a_response_with_its_request(response):
    for record in (
        {"messages": ASKED} | response,
        {"request": {"messages": ASKED}, "response": response},
        {"input": {"inputBodyJson": {"messages": ASKED}}, "output": {"outputBodyJson": response}},
        [{"messages": ASKED}, response],
    ):
        assert outline(read_one(record)) == [("caller", "Hi."), ("agent", "Hello.")]


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [*ASKED, REPLY], "response": RESPONSES["openai"]},
        {"input": {"messages": ASKED}, "output": {"messages": [*ASKED, REPLY]}},
        {"input": ASKED, "output": REPLY},
        {"messages": ASKED, "response": "Hello."},
    ],
)
def test_the_reply_is_read_once(record):
    assert outline(read_one(record)) == [("caller", "Hi."), ("agent", "Hello.")]


def test_a_bedrock_request_keeps_its_prompt_tools_variables_and_documents():
    document = {"document": {"name": "rents", "source": {"text": "Studios are $900."}}}
    thought = {"reasoningContent": {"reasoningText": {"text": "Hmm."}}}
    cited = {"citationsContent": {"content": [{"text": "It is $900."}], "citations": []}}
    cache = {"cachePoint": {"type": "default"}}
    read = read_one(
        {
            "system": [{"text": "Be brief."}, cache],
            "toolConfig": {"tools": [{"toolSpec": {"name": "a", "inputSchema": {"json": {"x": 1}}}}, cache]},
            "promptVariables": {"tier": {"text": "gold"}},
            "messages": [
                {"role": "user", "content": [document, {"text": "Rent?"}]},
                {"role": "assistant", "content": [thought, cited]},
            ],
        }
    )
    assert outline(read) == [("caller", "Rent?"), ("agent", "It is $900.")]
    assert (read.system_prompt, [(t.name, t.schema) for t in read.tools]) == ("Be brief.", [("a", '{"x":1}')])
    assert read.briefing == {"tier": {"text": "gold"}, "documents given": ["Studios are $900."]}


@pytest.mark.parametrize(
    ("part", "outcome"),
    [
        ({"type": "dynamic-tool", "toolName": "book", "state": "output-available", "output": 1}, "ok"),
        ({"type": "tool-book", "state": "output-denied"}, "refused"),
        ({"type": "tool-book", "state": "approval-responded", "approval": {"approved": False}}, "refused"),
        ({"type": "tool-book", "state": "input-available"}, "no_result"),
        ({"type": "tool-invocation", "toolInvocation": {"toolName": "book", "result": "done"}}, "ok"),
    ],
)
def test_the_states_of_a_vercel_call(part, outcome):
    [call] = calls_in(read_one([{"role": "assistant", "parts": [part]}, {"role": "user", "parts": []}]))
    assert (call.name, outcome_of(call)) == ("book", outcome)


def test_version_4_of_vercel_has_its_calls_beside_its_words():
    calls = [{"state": "result", "toolCallId": "a", "toolName": "book", "args": {}, "result": "done"}]
    assert outline(read_one([REPLY | {"toolInvocations": calls}])) == [("book", "done"), ("agent", "Hello.")]


def test_a_late_result_in_pipecat_is_a_result_and_no_prompt():
    report = '{"type": "async_tool", "status": "%s", "tool_call_id": "a", "result": "%s"}'
    read = read_one(
        [
            {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "book"}}]},
            {"role": "tool", "tool_call_id": "a", "content": report % ("running", "")},
            REPLY,
            {"role": "developer", "content": report % ("finished", "done")},
        ]
    )
    assert (outline(read), read.system_prompt) == ([("book", "done"), ("agent", "Hello.")], None)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"messages": [REPLY], "agentVersion": 7, "ended_by": "Customer"}, ("7", "caller")),
        ({"messages": [REPLY], "endedBy": "timeout"}, (None, None)),
        *(
            (
                {
                    "transcript": [{"role": "agent", "message": "Bye."}],
                    "metadata": {"termination_reason": why},
                },
                (None, "caller"),
            )
            for why in ("Call ended by remote party", "Client disconnected: 1000")
        ),
        ({"items": [REPLY], "prompt": {"id": "pmpt_1", "version": "3"}}, ("3", None)),
        (
            {
                "transcript": [{"role": "agent", "message": "Bye.", "agent_metadata": {"version_id": "v_2"}}],
                "metadata": {"termination_reason": "end_call tool was called."},
            },
            ("v_2", "agent"),
        ),
    ],
)
def test_the_version_and_who_ended_the_call(fields, expected):
    read = read_one(fields)
    assert (read.agent_version, read.ended_by) == expected


@pytest.mark.parametrize(
    "events",
    [
        [
            {"type": "message_start", "message": {"role": "assistant", "content": []}},
            {"type": "content_block_delta", "index": 0, "delta": {"thinking": "Hmm."}},
            *({"type": "content_block_delta", "index": 1, "delta": {"text": t}} for t in ("Hel", "lo.")),
            {"type": "content_block_start", "index": 2, "content_block": {"id": "a", "name": "book"}},
            *({"index": 2, "delta": {"partial_json": piece}} for piece in ('{"at"', ":7}")),
        ],
        [
            {"messageStart": {"role": "assistant"}},
            *({"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": t}}} for t in ("Hel", "lo.")),
            {"contentBlockStart": {"contentBlockIndex": 1, "start": {"toolUse": {"name": "book"}}}},
            {"contentBlockDelta": {"contentBlockIndex": 1, "delta": {"toolUse": {"input": '{"at":7}'}}}},
        ],
    ],
)
def test_a_bedrock_log_of_a_streamed_reply(events):
    log = {"schemaType": "ModelInvocationLog", "timestamp": "2026-09-07T18:04:00Z"}
    read = read_one(
        log | {"input": {"inputBodyJson": {"messages": ASKED}}, "output": {"outputBodyJson": events}}
    )
    assert outline(read) == [("caller", "Hi."), ("agent", "Hello."), ("book", None)]
    assert (calls_in(read)[0].input, read.started_at.hour) == ('{"at":7}', 18)
