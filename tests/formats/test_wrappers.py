import json

import pytest

from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.reading import read_one

SAID = ['Your "Basic" plan:\n$40 a month.', "I've booked your tour for Friday."]
WRAPPERS = {
    "plain": lambda text: json.dumps({"message": text}),
    "with thoughts": lambda text: json.dumps({"thought": "It may be $999.", "response": text}, indent=2),
    "fenced": lambda text: f"```json\n{json.dumps({'reply_to_user': text})}\n```",
    "raw line breaks": lambda text: json.dumps({"message": text}).replace("\\n", "\n"),
}


def conversation(*said, calls=()):
    messages = [{"role": "agent", "text": "Hello!"}, *calls]
    for text in said:
        messages += [{"role": "caller", "text": "Go on."}, {"role": "agent", "text": text}]
    return read_one({"id": "c", "tools": ["book_tour"], "messages": messages})


def words(conversation):
    return [turn.speech.text for turn in Transcript(conversation, None).turns[1:]]


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_wrapped_words_are_graded_as_bare_ones_and_stored_as_they_came(wrap):
    wrapped = conversation(*map(wrap, SAID))
    assert wrapped.messages[-1].text == wrap(SAID[-1])
    assert words(wrapped) == SAID
    assert scan_conversation(wrapped, None) == scan_conversation(conversation(*SAID), None)


def test_an_empty_wrapper_keeps_its_turn():
    assert words(conversation('{"message": ""}', '{"message": "Yes."}')) == ["…", "Yes."]


def test_json_said_once_among_plain_turns_is_what_the_caller_heard():
    said = ["One moment.", '{"message": "Done."}', "Anything else?"]
    assert words(conversation(*said)) == said


def test_a_result_read_out_is_no_wrapper():
    call = {"role": "tool", "name": "book_tour", "result": {"message": "Booked."}}
    assert words(conversation('{"message": "Booked."}', calls=[call])) == ['{"message": "Booked."}']


def test_an_agent_that_lays_out_every_reply_in_json_is_read_whole_and_not_accused_of_it():
    said = [
        json.dumps({"message": "Pick one.", "options": [{"day": "Friday", "floor": 3}], "reasoning": "Hm."}),
        json.dumps({"status": "done", "notes": ["I've booked your tour for Friday."]}),
    ]
    assert words(conversation(*said)) == [
        "Pick one.\nday: Friday\nfloor: 3",
        "status: done\nI've booked your tour for Friday.",
    ]
    found = [
        finding["key"]
        for line in scan_conversation(conversation(*said), None)
        for finding in line["findings"]
    ]
    assert found == ["claim_unbacked"]


def test_calls_written_as_json_are_no_wrapper():
    said = [json.dumps({"name": "book_tour", "arguments": {"day": day}}) for day in ("Friday", "Monday")]
    assert words(conversation(*said)) == said
