"""A record that lacks its earlier turns says so, and nothing is held against what they may have backed."""

import pytest

from oracle_pipeline.workflows.input_notes import InputNotes
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.reading import read_one
from tests.support.spans import agent, answers, asks, model, user

ASKED = {"role": "user", "content": "Is it done, and what does it cost?"}
SAID = "I've booked your table. The deposit is $45."
REPLY = {"role": "assistant", "content": SAID}
RESULT = {"role": "tool", "name": "get_weather", "tool_call_id": "a", "content": "Sunny."}
SUMMARY = "They spoke of dinner."
ITEMS = [{"type": "message", "role": m["role"], "content": [m["content"]]} for m in (ASKED, REPLY)]

CUT = {
    "stated": {"messages": [ASKED, REPLY], "historyCut": True},
    "a result without its call": [RESULT, ASKED, REPLY],
    "a lone response": {"choices": [{"message": REPLY}]},
    "Anthropic's lone response": REPLY | {"type": "message", "stop_reason": "end_turn"},
    "a previous response": {"input": [ASKED], "output": [REPLY], "previous_response_id": "resp_1"},
    "a stored conversation": {"model": "m", "input": [ASKED], "output": [REPLY], "conversation": {"id": "c"}},
    "OpenAI's compaction": [{"type": "compaction", "encrypted_content": "x"}, ASKED, REPLY],
    "Anthropic's compaction": [
        {"role": "assistant", "content": [{"type": "compaction", "content": SUMMARY}]},
        *(ASKED, REPLY),
    ],
    "the Agents SDK's summary": [
        {"role": "assistant", "content": "For context, here is the conversation so far:\n1. user: Hi."},
        *(ASKED, REPLY),
    ],
    "LangChain's summary": [
        {"type": "human", "content": SUMMARY, "additional_kwargs": {"lc_source": "summarization"}},
        *(ASKED, REPLY),
    ],
    "LiveKit's summary": {
        "items": [ITEMS[1] | {"content": [SUMMARY], "extra": {"is_summary": True}}, *ITEMS]
    },
    "a trace": [model(0, [answers("get_weather", "Sunny."), user(ASKED["content"])], agent(SAID))],
}


def keys(line, kind):
    return sorted(found["key"] for found in line[kind])


@pytest.mark.parametrize("record", CUT.values(), ids=CUT)
def test_what_the_missing_turns_could_back_is_unverified(record):
    conversation = read_one(record)
    [line] = scan_conversation(conversation, None)
    assert conversation.history_cut and SUMMARY not in str(conversation.messages)
    assert (line["grade"], keys(line, "unverified")) == (10, ["claim_unbacked", "figure_unbacked"])


@pytest.mark.parametrize(
    "record",
    [
        [ASKED, REPLY],
        {"input": [ASKED], "output": [REPLY], "previous_response_id": None},
        [ASKED, REPLY, {"type": "compaction", "encrypted_content": "x"}],
        [
            model(0, [user(ASKED["content"])], asks("get_weather")),
            model(1, [answers("get_weather", "Sunny.")], agent(SAID)),
        ],
    ],
)
def test_a_whole_record_is_held_to_its_words(record):
    [line] = scan_conversation(read_one(record), None)
    assert keys(line, "findings") == ["claim_unbacked", "figure_unbacked"]


def test_a_failure_that_is_on_record_still_counts():
    failed = {"role": "tool", "name": "book_table", "error": "We are full."}
    [line] = scan_conversation(read_one({"messages": [ASKED, failed, REPLY], "historyCut": True}), None)
    assert keys(line, "findings") == ["claim_unbacked"]


def test_the_output_says_so():
    notes = InputNotes()
    notes.count(read_one(CUT["stated"]))
    assert "earlier turns are missing from 1 conversation" in next(notes.warnings())
