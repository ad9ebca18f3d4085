"""Vapi, Retell and LiveKit."""

import json
from datetime import UTC, datetime

import pytest

from oracle_pipeline.catalog.parse import parse_catalog
from oracle_pipeline.model.conversation import Speech
from oracle_pipeline.model.tool_outcomes import outcome_of
from tests.formats import one_call
from tests.support.reading import call, calls_in, jsonl, outline, read, read_one, refusal_of

SECRET, LINK = "sk-live-12345678", "https://example.com/recording.wav"


def vapi(*entries, **fields):
    artifact = {"messages": [one | {"secondsFromStart": 1} for one in entries]} | fields.pop("artifact", {})
    return {"id": "c1", "orgId": "org", "createdAt": "2026-09-07T18:00:00Z", "artifact": artifact} | fields


def bot(text, **fields):
    return {"role": "bot", "message": text, **fields}


def ran(name, result, **given):
    request = {"id": "1", "function": {"name": name, "arguments": json.dumps(given)}}
    return (
        {"role": "tool_calls", "toolCalls": [request], "message": ""},
        {"role": "tool_call_result", "toolCallId": "1", "name": name, "result": result},
    )


def retell(*entries, **fields):
    return {"call_id": "c1", "agent_id": "front", "transcript_with_tool_calls": list(entries)} | fields


def said(text, **metadata):
    return {"role": "agent", "content": text, "metadata": metadata}


def invoked(name, result="ok", kind="custom"):
    return (
        {"role": "tool_call_invocation", "tool_call_id": "1", "name": name, "arguments": "{}", "type": kind},
        {"role": "tool_call_result", "tool_call_id": "1", "content": result, "successful": True},
    )


def test_vapi_keeps_what_the_checks_use_and_nothing_secret():
    tool = {"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}
    model = {
        "messages": [{"role": "system", "content": "Be brief."}],
        "tools": [tool | {"server": {"url": LINK}}],
    }
    variables = {"rent": 1450, "api_key": SECRET, "recordingUrl": LINK, "transport": {"callToken": "x" * 9}}
    conversation = read_one(
        vapi(
            bot("Hello,"),
            bot("how can I help?"),
            *ran("find", f"used {SECRET}"),
            startedAt="2026-09-07T18:04:00Z",
            endedReason="assistant-said-end-call-phrase",
            assistantVersion="v7",
            assistant={"name": "Ava", "model": model},
            customer={"number": "+12065550111", "name": "Alex Rivera"},
            analysis={"successEvaluation": "false", "summary": "Alex rang."},
            artifact={
                "variableValues": variables,
                "scorecards": {"x": {"name": "QA", "scoreNormalized": 40}},
            },
        )
    )
    assert outline(conversation) == [("agent", "Hello, how can I help?"), ("find", "used [secret]")]
    assert conversation.started_at == datetime(2026, 9, 7, 18, 4, tzinfo=UTC)
    assert (conversation.ended_by, conversation.agent_version) == ("agent", "v7")
    assert (conversation.system_prompt, conversation.briefing) == ("Be brief.", {"rent": 1450})
    assert [(one.name, one.schema) for one in conversation.tools] == [("find", '{"type":"object"}')]
    assert conversation.people == ({"name": "Alex Rivera"}, {"phone": "+12065550111"})
    assert [(s.conversation_id, s.name, s.value) for s in conversation.scores] == [
        ("c1", "successEvaluation", False),
        ("c1", "QA", 40),
    ]
    assert SECRET not in repr(conversation) and LINK not in repr(conversation)


def test_a_judges_remark_is_no_score():
    remark = {"successEvaluation": "The agent told Alex the wrong rent."}
    assert read_one(vapi(bot("Hi."), analysis=remark)).scores == ()


def test_vapis_tools_are_unknown_where_some_are_attached_by_id():
    model = {"tools": [{"type": "endCall"}], "toolIds": ["t"]}
    assert read_one(vapi(bot("Hi."), assistant={"model": model})).tools is None


def test_vapis_transfer_is_a_handoff_only_to_an_assistant():
    prompt = {"role": "system", "message": "You do billing."}
    [inside] = calls_in(read_one(vapi(*ran("transferCall", "ok", destination="billing"), prompt, bot("Hi."))))
    dialled = ran("transferCall", "ok", destination="+12065550112")
    [outside] = calls_in(read_one(vapi(*dialled, artifact={"transfers": [{"status": "no-answer"}]})))
    assert (inside.handoff_to, outside.handoff_to, outside.error) == ("billing", None, "transfer: no-answer")


def test_vapis_word_for_a_silent_server_is_a_failure():
    [failed] = calls_in(read_one(vapi(*ran("book", "No result returned. If this is unexpected, see here."))))
    assert failed.error


def test_a_log_of_server_messages_gives_each_call_once():
    def event(kind, *entries):
        return {"message": {"type": kind, "call": vapi(), "artifact": vapi(*entries)["artifact"]}}

    whole = event("end-of-call-report", bot("Hi."), {"role": "user", "message": "Bye."})
    log = jsonl(event("status-update"), whole, event("conversation-update", bot("Hi.")))
    assert outline(read_one(log)) == [("agent", "Hi."), ("caller", "Bye.")]


def test_a_vapi_chat_has_its_newest_exchange():
    chat = {"id": "c", "orgId": "o", "assistantId": "a", "messages": [], "input": "Open?"}
    conversation = read_one(chat | {"output": [{"role": "assistant", "content": "Yes."}]})
    assert (outline(conversation), conversation.channel) == ([("caller", "Open?"), ("agent", "Yes.")], "text")


def test_a_vapi_call_under_its_python_sdks_names():
    request = {"id": "1", "function": {"name": "find", "arguments": {"unit_id": 4}}}
    messages = [
        {"role": "tool_calls", "tool_calls": [request], "message": "", "seconds_from_start": 1},
        {"role": "tool_call_result", "tool_call_id": "1", "name": "find", "result": "free"},
    ]
    artifact = {"messages": messages, "variable_values": {"property_id": "p1"}}
    conversation = read_one(
        {"id": "c", "org_id": "o", "artifact": artifact, "ended_reason": "customer-ended-call"}
    )
    assert [(c.input, c.result) for c in conversation.messages] == [('{"unit_id":4}', "free")]
    assert (conversation.property_id, conversation.ended_by) == ("p1", "caller")


def test_a_record_that_only_has_an_org_is_not_vapis():
    assert read_one(call(orgId="acme")).origin.format == "native"


def test_retell_keeps_what_the_checks_use_and_nothing_secret():
    record = retell(
        said("Let me", response_id=1),
        *invoked("find", f"used {SECRET}"),
        said("check that.", response_id=1),
        said("Mm-hm.", is_backchannel=True),
        {"role": "dtmf", "digit": "1"},
        {"role": "injected", "content": "Gold member"},
        {"role": "transfer_target", "content": "Desk, hello."},
        {"role": "hologram", "content": "?"},
        agent_version=0,
        direction="outbound",
        from_number="+12065550100",
        to_number="+12065550111",
        start_timestamp=1788804240000,
        disconnection_reason="user_hangup",
        recording_url=LINK,
        retell_llm_dynamic_variables={"rent": "1450", "auth_token": SECRET},
        collected_dynamic_variables={"customer_name": "Alex Rivera"},
        call_analysis={"call_successful": False, "user_sentiment": "Negative", "in_voicemail": False},
    )
    conversation = read_one({"event": "call_analyzed", "call": record})
    assert outline(conversation) == [
        ("find", "used [secret]"),
        ("agent", "Let me check that."),
        ("caller", "1"),
    ]
    assert conversation.started_at == datetime(2026, 9, 7, 18, 4, tzinfo=UTC)
    assert (conversation.ended_by, conversation.agent_version) == ("caller", "0")
    assert conversation.briefing == {"rent": "1450", "injected": ["Gold member"]}
    assert conversation.people == ({"name": "Alex Rivera"}, {"phone": "+12065550111"})
    assert {s.name: s.value for s in conversation.scores} == {
        "call_successful": False,
        "user_sentiment": "Negative",
    }
    assert conversation.origin.skipped == (("an entry with the role `hologram`", 1),)
    assert SECRET not in repr(conversation) and LINK not in repr(conversation)


def test_retells_separate_replies_stay_apart():
    entries = [said("One moment."), *invoked("find"), said("It is open.")]
    assert [kind for kind, _ in outline(read_one(retell(*entries)))] == ["agent", "find", "agent"]


@pytest.mark.parametrize("result", ['{"success": false}', '{"data": {"success": false}, "status": 200}'])
def test_retells_successful_can_wrap_a_failure(result):
    [failed] = calls_in(read_one(retell(*invoked("book", result))))
    assert outcome_of(failed) in ("refused", "faulted")


def test_retells_transfer_to_a_telephone_is_no_handoff_whatever_its_name():
    [transfer] = calls_in(read_one(retell(*invoked("transfer_to_billing", kind="transfer_call"))))
    assert transfer.handoff_to is None


def test_a_node_is_a_handoff_where_the_catalog_gives_it_to_another_agent():
    catalog = parse_catalog(
        "agents:\n  front: {ids: [front]}\n  billing: {ids: [Billing node]}\n", "oracle.yaml", None
    )
    moves = [
        {"role": "node_transition", "new_node_id": "n", "new_node_name": n} for n in ("Ask", "Billing node")
    ]
    conversation = read_one(retell(*moves, said("Billing here.")), catalog=catalog)
    assert [one.handoff_to for one in calls_in(conversation)] == ["Billing node"]


def test_retell_without_its_calls_is_speech_only_and_without_its_words_is_refused():
    listed = {"call_id": "c1", "call_status": "ended"}
    assert read_one(listed | {"transcript_object": [said("Hi.")]}).speech_only
    assert "fetch it whole" in refusal_of({"items": [listed], "has_more": False}).reason
    assert read({"event": "call_started", "call": listed | {"call_status": "ongoing"}}) == []


def test_livekit_from_javascript():
    items = [
        {
            "type": "agent_config_update",
            "instructions": "Be brief.",
            "toolsAdded": ["book"],
            "createdAt": 1788804240000,
        },
        {"type": "function_call", "callId": "1", "name": "book", "args": '{"party":2}'},
        {"type": "function_call_output", "callId": "1", "output": "Closed.", "isError": True},
        {"type": "message", "role": "assistant", "content": ["I am"], "interrupted": True},
    ]
    conversation = read_one({"items": items})
    failed, cut = conversation.messages
    assert (failed.input, outcome_of(failed), cut.interrupted) == ('{"party":2}', "refused", True)
    assert (conversation.system_prompt, [one.name for one in conversation.tools]) == ("Be brief.", ["book"])
    assert conversation.started_at == datetime(2026, 9, 7, 18, 4, tzinfo=UTC)


def test_a_livekit_handoff_does_not_turn_the_tool_before_it_into_a_transfer():
    report = one_call.livekit()
    for item in report["chat_history"]["items"][2:4]:
        item["name"] = "save_details"
    conversation = read_one(report | {"close_reason": "CR_PARTICIPANT_DISCONNECTED"})
    assert [(c.name, c.handoff_to) for c in calls_in(conversation)[:2]] == [
        ("save_details", None),
        ("agent_handoff", "booking"),
    ]
    speakers = [m.agent for m in conversation.messages if isinstance(m, Speech) and m.role == "agent"]
    assert (speakers, conversation.ended_by) == (["greeter", "booking"], "caller")


def test_livekit_events_one_a_line_are_one_conversation():
    events = one_call.livekit_events()["events"]
    assert read_one(jsonl(*events)).messages == read_one(one_call.livekit()).messages


@pytest.mark.parametrize("name", ["messages", "transcript"])
@pytest.mark.parametrize(
    "entries", [one_call.vapi()["artifact"]["messages"], one_call.retell()["transcript_with_tool_calls"]]
)
def test_entries_that_an_app_kept_under_its_own_name_keep_their_calls(name, entries):
    untimed = [{key: value for key, value in e.items() if key != "secondsFromStart"} for e in entries]
    read = read_one({"id": "a", name: untimed})
    assert (read.id, len(calls_in(read)), read.origin.skipped) == ("a", 2, ())
