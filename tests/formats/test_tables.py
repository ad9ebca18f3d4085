"""Platforms' records as rows of a table, and logs in which each request names the last response."""

import csv
import io
import json

import pytest

from tests.formats import one_call
from tests.support.reading import jsonl, outline, read, read_one

ASKED = [{"role": "user", "content": "When?"}]
SAID = [("caller", "When?"), ("agent", "At seven.")]
AT = "2026-09-07 18:00:00+00:00"


def table(record, write=json.dumps):
    text = io.StringIO()
    cells = [write(value) if isinstance(value, list | dict) else value for value in record.values()]
    csv.writer(text).writerows([record, cells])
    return text.getvalue().encode()


@pytest.mark.parametrize("write", [json.dumps, repr])
@pytest.mark.parametrize("call", [one_call.retell, one_call.vapi])
def test_a_call_in_a_row_keeps_its_tool_calls(call, write):
    record = call().get("call", call()) | {"transcript": "Agent: Hello.\nUser: Hi."}
    assert read_one(table(record, write), "calls.csv") == read_one(record)


@pytest.mark.parametrize(
    "row",
    [
        {"id": "o", "traceId": "t", "type": "GENERATION", "startTime": AT, "endTime": None}
        | {"input": ASKED, "output": "At seven."},
        {"id": "t", "timestamp": AT, "bookmarked": False, "sessionId": None}
        | {"input": "When?", "output": "At seven."},
        {"id": "t", "run_type": "llm", "inputs": {"messages": ASKED}, "outputs": {"output": "At seven."}},
        {"context.span_id": "o", "context.trace_id": "t", "span_kind": "LLM", "start_time": AT}
        | {"attributes.llm.input_messages": [{"message.role": "user", "message.content": "When?"}]}
        | {"attributes.output.value": "At seven."},
        {
            "Call ID": "t",
            "Transcript": "User: When?\nAgent: At seven.",
            "Transcript With Tool Calls": "Prose.",
        },
    ],
    ids=["observations", "traces", "runs", "spans", "a dashboard"],
)
def test_other_exports(row):
    conversation = read_one(table(row), "export.csv")
    assert (conversation.id, outline(conversation)) == ("t", SAID)


def test_retells_list_kept_as_text():
    call = one_call.retell().get("call", one_call.retell())
    row = call | {"transcript_with_tool_calls": json.dumps(call["transcript_with_tool_calls"])}
    assert read_one(row) == read_one(call)


def test_vapis_artifact_kept_as_text():
    call = one_call.vapi()
    assert read_one(call | {"artifact": json.dumps(call["artifact"])}) == read_one(call)


def test_vapis_older_function_calls():
    entries = [
        {"role": "function_call", "name": "find", "args": "{}", "secondsFromStart": 1},
        {"role": "function_result", "name": "find", "result": "7pm"},
    ]
    assert outline(read_one({"messages": json.dumps(entries)})) == [("find", "7pm")]


@pytest.mark.parametrize(
    "cells",
    [
        lambda role, text: {"message": {"type": "human" if role == "user" else "ai", "content": text}},
        lambda role, text: {"message_data": json.dumps({"role": role, "content": text})},
        lambda role, text: {"role": role, "parts": json.dumps([{"type": "text", "text": text}])},
        lambda role, text: {"role": role, "parts": text},
    ],
)
def test_a_databases_rows_of_messages(cells):
    rows = [
        {"id": 1, "session_id": "s"} | cells(*one) for one in (ASKED[0].values(), ("assistant", "At seven."))
    ]
    as_csv = table(rows[0]) + table(rows[1])
    for conversation in (read_one(rows), read_one(jsonl(*rows)), read_one(as_csv, "rows.csv")):
        assert outline(conversation) == SAID


def test_a_column_of_tool_calls():
    row = {"role": "assistant", "content": "[1]", "tool_calls": [{"id": "a", "function": {"name": "find"}}]}
    assert outline(read_one(table(row), "rows.csv")) == [("agent", "[1]"), ("find", None)]


def test_sharegpt():
    turns = [{"from": "human", "value": "When?"}, {"from": "gpt", "value": "At seven."}]
    assert outline(read_one({"conversations": turns})) == SAID


@pytest.mark.parametrize(("cell", "start"), [(AT, AT), ("00:05", "None"), ("12.5", "None")])
def test_a_transcripts_start(cell, start):
    row = {"Timestamp": cell, "Speaker": "Agent", "Text": "Hello."}
    assert str(read_one(table(row), "calls.csv").started_at) == start


def exchange(name, follows, given, item):
    request = {"model": "m", "input": given, "previous_response_id": follows}
    return {"request": request, "response": {"id": name, "object": "response", "output": [item]}}


def reply(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def test_requests_that_name_the_last_response_are_one_conversation():
    asked = {"type": "function_call", "call_id": "c", "name": "find", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "c", "output": "7pm"}
    log = jsonl(
        exchange("b", "a", [result], reply("At seven.")),
        exchange("a", None, "When?", asked),
        exchange("y", "x", "And then?", reply("At nine.")),
    )
    joined, apart = read(log)
    assert (outline(joined), joined.history_cut) == ([SAID[0], ("find", "7pm"), SAID[1]], False)
    assert apart.history_cut


def test_no_request_is_lost_to_a_fork_or_a_ring():
    links = [("a", None), ("b", "a"), ("c", "a"), ("x", "y"), ("y", "x")]
    found = read(jsonl(*(exchange(name, follows, name, reply(name)) for name, follows in links)))
    assert sorted("".join(m.text for m in one.messages) for one in found) == ["aacc", "bb", "xxyy"]


def test_a_log_with_its_last_message_beside_it_is_no_row_of_messages():
    said = {"role": "assistant", "content": "At seven."}
    assert outline(read_one({"session_id": "s", "message": said, "messages": [*ASKED, said]})) == SAID
