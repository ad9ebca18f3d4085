"""Records as apps, databases and log services keep them."""

import json

import pytest

from oracle_pipeline.model.grade_row import GradeRow
from tests.formats import one_call
from tests.support.reading import ROW, calls_in, jsonl, outline, read, read_one, refusal_of

ASKED, ANSWERED = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}
SAID = [("caller", "Hi"), ("agent", "Hello")]
ENVELOPES = {
    "relay": lambda record: {"headers": {"host": "example.com"}, "body": record},
    "nested": lambda record: [{"json": {"payload": record}}],
    "listed": lambda record: {"total": 1, "calls": [record]},
    "CloudWatch": lambda record: {"events": [{"timestamp": 1, "message": json.dumps(record)}]},
    "Insights": lambda record: [{"@message": record}],
}


@pytest.mark.parametrize("wrap", ENVELOPES.values(), ids=ENVELOPES)
@pytest.mark.parametrize("write", [one_call.vapi, one_call.retell, one_call.livekit])
def test_an_envelope_changes_nothing(write, wrap):
    assert read_one(wrap(write())) == read_one(write())
    assert read_one(wrap(write()), format=write.__name__) == read_one(write())


@pytest.mark.parametrize(
    "record",
    [
        {"session_id": "a", "chat_history": [ASKED, ANSWERED]},
        {"id": "a", "conversation": {"messages": [ASKED, ANSWERED]}},
        {"id": "a", "messages": json.dumps([ASKED, ANSWERED])},
        {"id": "a", "turns": [{"role": "user", "message": "Hi"}, {"role": "bot", "message": "Hello"}]},
        {"id": "a", "messages": [ASKED, {"role": "assistant", "message": "Hello", "tool_calls": []}]},
        {"id": "a", "inputs": {"messages": [ASKED]}, "outputs": {"messages": [ANSWERED]}},
    ],
)
def test_a_history_under_an_apps_own_names(record):
    conversation = read_one(record)
    assert (conversation.id, outline(conversation)) == ("a", SAID)


def test_one_message_in_an_envelope_is_no_conversation():
    refusal_of({"type": "assistant", "message": ANSWERED | {"stop_reason": "end_turn"}})


@pytest.mark.parametrize("column", ["conversation_id", "chatId", "thread_id"])
@pytest.mark.parametrize("save", [list, lambda rows: jsonl(*rows)])
def test_a_table_of_messages_is_parted_by_conversation(column, save):
    rows = [{column: name} | message for message in (ASKED, ANSWERED) for name in "ab"]
    assert [(one.id, outline(one)) for one in read(save(rows))] == [("a", SAID), ("b", SAID)]


def test_a_list_that_names_one_conversation_keeps_its_derived_id():
    assert read_one([{"session_id": "a"} | m for m in (ASKED, ANSWERED)]).id == read_one([ASKED, ANSWERED]).id


@pytest.mark.parametrize(
    "extra",
    [
        {"source": "judge", "message": "Wrong."},
        {"request": {"messages": [ASKED]}, "response": ANSWERED},
        {"chat_history": [ASKED, ANSWERED]},
    ],
)
def test_a_grade_row_stays_one_whatever_it_keeps(extra):
    rows = [ROW | extra, ROW | extra | {"conversationId": "b", "turnKey": "b#t1"}]
    assert [type(row) for row in read(rows) + read(jsonl(*rows))] == [GradeRow] * 4


def test_a_thread_listed_newest_first_is_turned_round():
    thread = [m | {"object": "thread.message", "created_at": at} for at, m in enumerate((ASKED, ANSWERED))]
    assert outline(read_one({"data": thread[::-1]})) == outline(read_one({"data": thread})) == SAID


def converse(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": [{"text": t}]} for n, t in enumerate(texts)]


def logged(*texts, **fields):
    *sent, reply = converse(*texts)
    return fields | {
        "schemaType": "ModelInvocationLog",
        "input": {"inputBodyJson": {"messages": sent}},
        "output": {"outputBodyJson": {"output": {"message": reply}}},
    }


@pytest.mark.parametrize("step", [1, -1])
def test_a_log_of_every_request_gives_each_dialogue_once(step):
    dialogue = ["Hi", "Hello", "Open?", "Yes", "Thanks", "Bye"]
    log = [logged(*dialogue[:n]) for n in (2, 4, 6)]
    log += [logged("Hi", "Hello", timestamp=f"2026-09-07T18:0{n}:00Z") for n in (1, 2)]
    log += [logged("Hi", "Hello", "Price?", "$4")]
    found = sorted([text for _, text in outline(one)] for one in read(jsonl(*log[::step])))
    assert found == [["Hi", "Hello"], dialogue, ["Hi", "Hello", "Price?", "$4"]]


def test_requests_with_different_ids_are_all_kept():
    log = [logged("Hi", "Hello", id="a"), logged("Hi", "Hello", "Open?", "Yes", id="b")]
    assert [one.id for one in read(log)] == ["a", "b"]


def test_a_bedrock_batch_result():
    sent, reply = converse("Hi", "Hello")
    record = {"modelInput": {"messages": [sent]}, "modelOutput": {"output": {"message": reply}}}
    assert outline(read_one(record)) == SAID


def test_a_strands_session_has_what_a_guardrail_left():
    stored = [{"message": m, "message_id": 0, "redact_message": None} for m in converse("Hi", "Rude")]
    stored[1]["redact_message"] = converse("Hi", "Hello")[1]
    assert outline(read_one(stored)) == SAID
    assert "Strands" in refusal_of(json.dumps(stored[0], indent=2).encode()).reason


def test_the_calls_that_geminis_sdk_ran_by_itself():
    history = [
        {"role": "user", "parts": [{"text": "Hi"}]},
        {"role": "model", "parts": [{"function_call": {"name": "look", "args": {}}}]},
        {"role": "user", "parts": [{"function_response": {"name": "look", "response": {"result": "ok"}}}]},
    ]
    reply = {"content": {"role": "model", "parts": [{"text": "Hello"}]}}
    conversation = read_one({"candidates": [reply], "automatic_function_calling_history": history})
    assert outline(conversation) == [SAID[0], ("look", "ok"), SAID[1]]


def test_livekit_items_kept_beside_its_tool_events():
    events = one_call.livekit_events()["events"]
    kept = [event.get("item", event) for event in events]
    assert calls_in(read_one(kept))
    assert read_one(kept).messages == read_one(events).messages


def test_a_simulations_bare_entries_need_no_times():
    asked = {"request_id": "a", "tool_name": "look", "params_as_json": "{}"}
    entries = [{"role": "user", "message": "Hi"}, {"role": "agent", "message": None, "tool_calls": [asked]}]
    assert outline(read_one(entries)) == [SAID[0], ("look", None)]


def test_vapis_updates_that_name_no_call_are_read_once():
    entries = one_call.vapi()["artifact"]["messages"]
    entries = [entry | {"time": 1788804000123 + n} for n, entry in enumerate(entries)]
    updates = [{"type": "conversation-update", "messages": entries[:n]} for n in range(1, len(entries) + 1)]
    assert outline(read_one(updates)) == outline(read_one(one_call.vapi()))


def test_langfuses_ingestion_is_named():
    assert "Langfuse" in refusal_of({"batch": [{"type": "trace-create", "body": {}}]}).reason
