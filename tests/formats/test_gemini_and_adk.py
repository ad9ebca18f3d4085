import json

from tests.support.reading import calls_in, jsonl, outline, read_one, refusal_of


def event(author, *parts, invocation="i1", **fields):
    content = (
        {"content": {"parts": [{"text": p} if isinstance(p, str) else p for p in parts]}} if parts else {}
    )
    return {"author": author, "invocation_id": invocation} | content | fields


def session(*events, **fields):
    return {"id": "s1", "app_name": "shop", "user_id": "u", "events": list(events)} | fields


def test_a_gemini_exchange_with_its_prompt_tools_and_unset_fields():
    schema = {"type": "OBJECT", "nullable": None, "properties": {"n": {"type": "INTEGER"}}}
    tools = [{"function_declarations": [{"name": "price", "parameters": schema}], "google_search": None}]
    parts = [{"text": "Hmm.", "thought": True}, {"text": "It is $4.", "function_call": None}]
    read = read_one(
        {
            "request": {
                "contents": [{"parts": [{"text": "How much?"}]}],
                "config": {"system_instruction": {"parts": [{"text": "Be brief."}]}, "tools": tools},
            },
            "response": {"candidates": [{"content": {"role": "model", "parts": parts}}]},
        }
    )
    assert outline(read) == [("caller", "How much?"), ("agent", "It is $4.")]
    assert read.system_prompt == "Be brief."
    [tool] = read.tools
    assert json.loads(tool.schema) == {"type": "object", "properties": {"n": {"type": "integer"}}}


def test_what_another_agent_did_is_not_the_callers_speech():
    relayed = {"role": "user", "parts": [{"text": "For context:"}, {"text": "[sales] said: It is $4."}]}
    read = read_one({"contents": [relayed, {"role": "model", "parts": [{"text": "Hello."}]}]})
    assert outline(read) == [("agent", "Hello.")]


def test_a_session_keeps_its_speakers_start_and_state_less_secrets_and_the_agents_own_words():
    state = {"tier": "gold", "user:name": "Alex Rivera", "api_token": "abcdefghijk", "last": "It is $4."}
    read = read_one(
        session(
            event("user", "Is it abcdefghijk?", timestamp=1790000000.5),
            event("sales", "It is $4.", actions={"state_delta": {"last": "It is $4."}}),
            state=state,
        )
    )
    assert outline(read)[0] == ("caller", "Is it [secret]?")
    assert (read.agent_id, read.messages[1].agent, read.started_at.year) == ("sales", "sales", 2026)
    assert read.briefing == {"tier": "gold", "user:name": "Alex Rivera"}
    assert read.people == ({"name": "Alex Rivera"},)


def test_streamed_pieces_are_one_turn_with_or_without_their_whole():
    pieces = [event("sales", "Hel", partial=True), event("sales", "lo.", partial=True)]
    for events in (pieces, [*pieces, event("sales", "Hello.")]):
        assert outline(read_one(jsonl(*events), "events.jsonl")) == [("agent", "Hello.")]


def test_what_a_rewind_undid_and_a_compaction_summed_up_is_not_said():
    read = read_one(
        session(
            event("sales", "Hello."),
            event("sales", "Undone.", invocation="i2"),
            event("user", invocation="i3", actions={"rewind_before_invocation_id": "i2"}),
            event("user", actions={"compaction": {"compacted_content": {"parts": [{"text": "So far"}]}}}),
            event("sales", "Bye.", invocation="i4"),
        )
    )
    assert outline(read) == [("agent", "Hello."), ("agent", "Bye.")]


def test_live_audio_is_read_from_its_transcriptions():
    read = read_one(
        session(
            event("user", input_transcription={"text": "Hi."}),
            event("sales", output_transcription={"text": "Hello, we"}),
            event("sales", interrupted=True),
        )
    )
    assert outline(read) == [("caller", "Hi."), ("agent", "Hello, we")]
    assert read.channel == "voice" and read.messages[1].interrupted


def test_a_confirmed_call_is_one_call_with_its_last_result():
    def answer(response, name="refund", call_id="a"):
        return {"function_response": {"id": call_id, "name": name, "response": response}}

    read = read_one(
        session(
            event("sales", {"function_call": {"id": "a", "name": "refund", "args": {}}}),
            event("sales", {"function_call": {"id": "b", "name": "adk_request_confirmation"}}),
            event("sales", answer({"error": "This tool call requires confirmation"})),
            event("user", answer({"confirmed": True}, "adk_request_confirmation", "b")),
            event("sales", answer({"result": "done"})),
        )
    )
    assert [(call.name, call.result, call.error) for call in calls_in(read)] == [("refund", "done", None)]


def test_a_listed_session_says_what_it_lacks():
    assert "has no events" in str(refusal_of(session())) and "Google ADK" in str(refusal_of(session()))
