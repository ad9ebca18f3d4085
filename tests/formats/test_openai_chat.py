import json

import pytest

from oracle_pipeline.adapters.files.reading import Defaults, read_file
from oracle_pipeline.model.conversation import Speech, ToolSpec
from oracle_pipeline.privacy.ids import public_id
from tests.formats.one_call import vercel_model
from tests.support.project import PUBLIC_DATA, needs_public_data
from tests.support.reading import calls_in, jsonl, outline, read, read_one


def asks(*calls, content=None, role="assistant"):
    requests = [{"id": key, "function": {"name": name, "arguments": "{}"}} for key, name in calls]
    return {"role": role, "content": content, "tool_calls": requests}


def answers(key, content, **fields):
    return {"role": "tool", "tool_call_id": key, "content": content, **fields}


CHAT = [
    {"role": "system", "content": "You rent out bikes."},
    {"role": "user", "content": "What does a tandem cost?"},
    asks(("a", "get_price"), content="Let me look."),
    answers("a", "40"),
    {"role": "assistant", "content": "It is $40."},
]


def test_words_come_before_the_calls_of_their_message():
    conversation = read_one(CHAT)
    assert conversation.system_prompt == "You rent out bikes."
    assert outline(conversation) == [
        ("caller", "What does a tandem cost?"),
        ("agent", "Let me look."),
        ("get_price", "40"),
        ("agent", "It is $40."),
    ]


def as_parts(message):
    text = message["content"]
    return message | {"content": [{"type": "text", "text": text[:4]}, {"type": "text", "text": text[4:]}]}


@pytest.mark.parametrize(
    "saved",
    [
        {"messages": CHAT},
        [CHAT],
        {"conversations": [{"messages": CHAT}]},
        jsonl(*CHAT),
        json.dumps(CHAT, indent=4, sort_keys=True).encode(),
        [m | {"content": [{"type": "text", "text": m["content"]}]} for m in CHAT],
        [*CHAT[:1], as_parts(CHAT[1]), *CHAT[2:]],
    ],
)
def test_every_shape_gives_the_same_conversation_and_id(saved):
    assert read_one(saved, "other.jsonl") == read_one(CHAT)


def test_a_derived_id_never_changes():
    assert read_one(CHAT).id == "conv_brrsscmjkhgbkkga"


def test_a_derived_id_ignores_options_and_is_safe_to_show():
    derived = read_one(CHAT, tools=(ToolSpec("x"),), property_id="elm").id
    assert derived == read_one(CHAT).id == public_id(derived)
    assert not any(map(str.isdigit, derived))


def test_trials_with_the_same_words_stay_apart():
    runs = [{"task_id": task, "trial": trial, "traj": CHAT} for task in (0, 1) for trial in (0, 1)]
    assert len({conversation.id for conversation in read(runs)}) == 4


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([asks(("a", "x")), answers("a", "1"), asks(("a", "y")), answers("a", "2")], ["1", "2"]),
        ([asks(("a", "x"), ("b", "y")), answers("b", "2"), answers("a", "1")], ["1", "2"]),
        ([asks(("a", "x"), ("a", "y")), answers("a", "1"), answers("a", "2")], ["1", "2"]),
        ([asks(("a", "x"), ("a", "y")), answers("a", "2", name="y"), answers("a", "1")], ["1", "2"]),
        ([asks(("a", "x")), CHAT[1], asks(("a", "y")), answers("a", "2")], [None, "2"]),
        ([asks(("a", "x")), CHAT[1], asks(("b", "y")), answers("b", "2"), answers("a", "1")], ["1", "2"]),
        ([asks((None, "x"), (None, "y")), answers(None, "1"), answers(None, "2")], ["1", "2"]),
        ([asks((7, "x")), answers("7", "1"), answers("lost", "2", name="y")], ["1", "2"]),
    ],
)
def test_results_join_their_calls(messages, expected):
    assert [(c.name, c.result) for c in calls_in(read_one(messages))] == list(
        zip("xy", expected, strict=True)
    )


def test_the_older_function_calls():
    messages = [
        {"role": "assistant", "content": None, "function_call": {"name": "x", "arguments": "{}"}},
        {"role": "function", "name": "x", "content": "1"},
    ]
    assert outline(read_one(messages)) == [("x", "1")]


def test_lines_of_messages_are_grouped_by_the_conversation_they_name():
    lines = [
        {"conversation_id": name, "role": "assistant", "content": text} for name, text in ("aX", "bY", "aZ")
    ]
    assert {c.id: outline(c) for c in read(jsonl(*lines))} == {
        "a": [("agent", "X"), ("agent", "Z")],
        "b": [("agent", "Y")],
    }


def test_tau2_has_its_policy_flagged_errors_and_the_callers_own_tools():
    messages = [
        {"role": "user", "tool_calls": [{"id": "u", "name": "reboot", "arguments": {}, "requestor": "user"}]},
        {"role": "tool", "id": "u", "content": "done", "requestor": "user", "error": False},
        {"role": "assistant", "tool_calls": [{"id": "a", "name": "find", "arguments": {"line": 2}}]},
        {"role": "tool", "id": "a", "content": "Error: unknown line", "error": True},
        {"role": "user", "content": "###STOP###"},
    ]
    run = {"id": "run-a", "start_time": "2025-08-01T16:16:37", "messages": messages}
    conversation = read_one({"info": {"environment_info": {"policy": "Be brief."}}, "simulations": [run]})
    assert (conversation.id, conversation.system_prompt, conversation.started_at) == (
        "run-a",
        "Be brief.",
        None,
    )
    assert [(c.by_caller, c.input, c.error) for c in conversation.messages] == [
        (True, "{}", None),
        (False, '{"line":2}', "Error: unknown line"),
    ]


@needs_public_data
@pytest.mark.parametrize(
    ("file", "conversations", "turns", "calls"),
    [
        ("tau-bench/gpt-4o-airline.json", 200, 1380, 1164),
        ("tau2-bench/gpt-4.1-retail.json", 40, 290, 299),
        ("tau2-bench/gpt-4.1-telecom.json", 40, 456, 689),
        ("sgd-homes/conversations.jsonl", 268, 2064, 537),
        ("eva/conversations.jsonl", 68, 316, 335),
    ],
)
def test_the_public_data_reads_whole(file, conversations, turns, calls):
    records = list(read_file(PUBLIC_DATA / file, Defaults()))
    messages = [message for record in records for message in record.messages]
    assert len({record.id for record in records}) == conversations
    assert sum(isinstance(m, Speech) and m.role == "agent" for m in messages) == turns
    assert sum(not isinstance(m, Speech) and m.result is not None for m in messages) == calls
    assert all(record.system_prompt for record in records)


def test_vercels_model_messages_keep_the_id_that_the_first_release_gave_them():
    call = read_one({"messages": vercel_model()["messages"]})
    assert call.id == "conv_drgfbehamjdcadpf"
    assert call.origin.format == "Vercel AI SDK"
