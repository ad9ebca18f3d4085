import json
from datetime import UTC, datetime

import pytest

from oracle_pipeline.model.conversation import Anchor, Speech, ToolSpec
from tests.support.project import EXAMPLE
from tests.support.reading import call, calls_in, outline, read_one, refusal_of

PRIVATE = "Dana Whitlock 206 555 0144"


def test_the_example():
    conversation = read_one((EXAMPLE / "calls/flagged.json").read_bytes())
    assert (conversation.id, conversation.property_id) == ("conv_flagged", "1700000000001")
    assert conversation.started_at == datetime(2026, 9, 7, 18, 4, tzinfo=UTC)
    assert conversation.anchor == Anchor("C0CAMELLIA", "1788804300.000100")
    assert conversation.people == ({"name": "Alex Rivera", "phone": "+1 206 555 0100"},)
    assert (conversation.channel, conversation.briefing, conversation.tools) == ("voice", None, None)
    assert len(conversation.messages) == 7
    [transfer] = calls_in(conversation)
    assert (transfer.handoff_to, transfer.error) == ("agent_leasing", None)


def test_an_agent_message_keeps_its_id_speaker_and_interruption():
    said = {
        "role": "Agent",
        "text": "One\xa0moment",
        "id": "trace_9",
        "agent": "leasing",
        "interrupted": "true",
    }
    assert read_one(call(messages=[said])).messages == (
        Speech("agent", "One moment", id="trace_9", agent="leasing", interrupted=True),
    )


@pytest.mark.parametrize(
    ("fields", "result", "error"),
    [
        ({"result": None, "error": "timeout"}, None, "timeout"),
        ({"result": "no such unit", "error": True}, "no such unit", "no such unit"),
        ({"result": "Error: no such unit"}, "Error: no such unit", None),
        ({"result": {"b": 1, "a": []}, "error": ""}, '{"a":[],"b":1}', None),
        ({"result": 0, "error": False}, "0", None),
        ({}, None, None),
    ],
)
def test_only_a_flag_makes_an_error(fields, result, error):
    [tool] = read_one(call(messages=[{"role": "tool", "name": "rent", **fields}])).messages
    assert (tool.result, tool.error) == (result, error)


def test_an_empty_briefing_is_not_a_missing_one():
    assert read_one(call(briefing={})).briefing == {}
    assert read_one(call()).briefing is None


def test_blank_messages_are_not_turns():
    messages = [{"role": "agent", "text": text} for text in (None, "", " \n", "Hello.")]
    assert outline(read_one(call(messages=messages))) == [("agent", "Hello.")]


def test_defaults_only_fill_gaps():
    given = {"tools": (ToolSpec("given"),), "property_id": "elm"}
    bare, full = read_one(call(), **given), read_one(call(tools=["own"], propertyId=1700000000001), **given)
    assert (bare.tools, bare.property_id) == ((ToolSpec("given"),), "elm")
    assert (full.tools, full.property_id) == ((ToolSpec("own"),), "1700000000001")


def test_an_id_that_is_a_phone_number_is_hashed():
    assert "0144" not in read_one(call("+12065550144")).id


def test_a_slack_ts_saved_as_a_number_keeps_its_digits():
    for ts in ("1788804300.000100", "1788804300.999999", "1788804300.000001"):
        data = json.dumps(call(slack={"rootTs": "TS"})).replace('"TS"', ts).encode()
        assert read_one(data).anchor.root_ts == ts


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"messages": PRIVATE}, "line 1: messages must be a list"),
        ({"messages": [{"role": "agent", "text": "Hi"}, PRIVATE]}, "line 1, message 2: must be an object"),
        ({"messages": [{"role": PRIVATE, "text": "Hi"}]}, "message 1: role must be agent"),
        ({"messages": [{"text": PRIVATE}]}, "message 1: role is missing"),
        ({"messages": [{"role": "agent", "words": PRIVATE}]}, "message 1: has neither text nor content"),
        ({"messages": [{"role": "agent", "text": {"a": PRIVATE}}]}, "message 1: text must be text"),
        ({"messages": [{"role": "tool", "result": PRIVATE}]}, "message 1: a tool's name is missing"),
        ({"startedAt": PRIVATE}, "startedAt is not a time"),
        ({"id": [PRIVATE]}, "id must be text or a whole number"),
        ({"id": f"{PRIVATE}\n2"}, "id holds a control character"),
        ({"id": 10**25}, "id is a number that may have lost digits"),
        ({"test": PRIVATE}, "test must be true or false"),
        ({"slack": {"rootTs": PRIVATE}}, "rootTs is not a whole Slack timestamp"),
        ({"tools": [{"description": PRIVATE}]}, "tool 1: a tool's name is missing"),
        ({"id": None, "messages": []}, "the conversation has no messages"),
    ],
)
def test_a_refusal_names_place_and_cause_but_no_value(fields, expected):
    line = str(refusal_of(call(**fields)))
    assert line.startswith("calls.json: ")
    assert expected in line
    assert "Dana" not in line and "0144" not in line
