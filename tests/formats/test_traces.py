"""Spans of any tool, and LangChain's messages."""

import json
from itertools import permutations

import pytest

from oracle_pipeline.model.conversation import Speech
from oracle_pipeline.model.tool_outcomes import outcome_of
from tests.formats import one_call
from tests.support.reading import calls_in, jsonl, outline, read, read_one, refusal_of
from tests.support.spans import START, agent, answers, asks, model, otlp, span, three_exchanges, tool, user

THREE = ["A table.", "At seven?", "Yes.", "At seven?", "Yes.", "Fine."]


def words(spans):
    return [text for _, text in outline(read_one(spans))]


def root(given, got, **attributes):
    return span(-1, {"input.value": given, "output.value": got, **attributes}, lasts=99)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_repeated_history_is_read_once_in_any_order(order):
    traces = three_exchanges()
    assert words(jsonl(*(otlp(traces[n]) for n in (*order, 0)))) == THREE


@pytest.mark.parametrize("window", [1, 2, 3])
def test_a_model_that_is_shown_only_the_end_of_the_history(window):
    log = [(agent if n % 2 else user)(text) for n, text in enumerate(THREE)]
    assert words([model(n, log[:n][-window:], log[n], trace=f"t{n}") for n in (1, 3, 5)]) == THREE


def test_a_trace_that_is_missing_is_read_from_the_history():
    first, _, last = three_exchanges()
    assert words(first + last) == THREE


def test_a_reply_that_the_history_has_cut_short_was_interrupted():
    history = [user("Hours?"), agent("We open at"), user("Sunday?")]
    spans = [
        model(0, history[:1], agent("We open at nine.")),
        model(1, history, agent("Closed."), trace="t2"),
    ]
    _, cut, _, _ = read_one(spans).messages
    assert (cut.text, cut.interrupted) == ("We open at", True)


@pytest.mark.parametrize("parent", [1, None], ids=["inside the tool", "beside it"])
def test_a_sub_agents_answer_is_not_speech_but_its_calls_were_made(parent):
    inner = {"prompt": "You search.", "by": "searcher", "parent": parent}
    conversation = read_one(
        [
            model(0, [user("Free?")], asks("ask_diary"), by="front"),
            tool(1, "ask_diary", "Seven is.", by="front", lasts=4),
            model(2, [user("Look.")], asks("find"), **inner),
            tool(3, "find", "7pm", by="searcher", parent=parent),
            model(4, [user("Look."), asks("find"), answers("find", "7pm")], agent("Seven is."), **inner),
            model(
                6,
                [user("Free?"), asks("ask_diary"), answers("ask_diary", "Seven is.")],
                agent("Yes."),
                by="front",
            ),
        ]
    )
    assert outline(conversation) == [
        ("caller", "Free?"),
        ("ask_diary", "Seven is."),
        ("find", "7pm"),
        ("agent", "Yes."),
    ]
    assert (conversation.system_prompt, conversation.agent_id) == ("You book tables.", "front")


def test_guards_and_titlers_are_not_speech_and_a_template_is_not_the_caller():
    asked = user("Context: open till nine.\nQuestion: Open?")
    conversation = read_one(
        [
            root("Open?", "Till nine."),
            model(0, [user("Is this safe: Open?")], agent("SAFE"), prompt="Guard.", parent=-1),
            model(1, [asked], agent("Till nine."), parent=-1),
            model(
                2, [asked, agent("Till nine."), user("A title?")], agent("Hours"), prompt="Title.", parent=-1
            ),
        ]
    )
    assert outline(conversation) == [("caller", "Open?"), ("agent", "Till nine.")]
    assert conversation.messages[1].used_knowledge_base and not conversation.origin.skipped


def test_a_model_call_that_is_left_out_on_a_guess_is_named():
    routed = model(0, [user("Open?")], agent('{"route": "hours"}'), prompt="Route.")
    conversation = read_one([routed, model(1, [user("Open?")], agent("Till nine."))])
    assert outline(conversation) == [("caller", "Open?"), ("agent", "Till nine.")]
    assert [count for _, count in conversation.origin.skipped] == [1]


def test_one_call_traced_by_two_layers_is_read_once():
    layers = [model(0, [user("Hi")], agent("Hello.")), model(0.1, [user("Hi")], agent("Hello."), parent=0)]
    assert words(layers) == ["Hi", "Hello."]


@pytest.mark.parametrize("repeats_calls", [True, False])
def test_results_find_their_calls_without_a_shared_id(repeats_calls):
    def history(*steps):
        return [m for name, result in steps for m in (asks(name), answers("other", result))][
            not repeats_calls :
        ]

    first, second = ("find", "7pm"), ("book", "done")
    spans = [
        model(0, [user("Book.")], asks("find")),
        model(1, history(first), asks("book"), trace="t2"),
        model(2, history(first, second) if repeats_calls else history(second), agent("Booked."), trace="t2"),
    ]
    assert outline(read_one(spans)) == [("caller", "Book."), first, second, ("agent", "Booked.")]


def test_messages_as_events_and_as_log_records():
    pairs = [
        ("gen_ai.user.message", {"content": "Hi"}),
        ("gen_ai.choice", {"message": '{"content": "Hello."}'}),
    ]
    bare = span(0, {"gen_ai.operation.name": "chat"})
    events = [{"name": name, "attributes": fields} for name, fields in pairs]
    records = [
        {
            "traceId": "t1",
            "spanId": "t1-0",
            "eventName": name,
            "body": {
                "kvlistValue": {
                    "values": [{"key": k, "value": {"stringValue": v}} for k, v in fields.items()]
                }
            },
        }
        for name, fields in pairs
    ]
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
    assert words([bare | {"events": events}]) == words(jsonl(otlp([bare]), logs)) == ["Hi", "Hello."]


def test_jaeger_and_base64_ids():
    tags = [
        {"key": k, "value": v}
        for k, v in model(0, [user("Hi")], agent("Hello."), session=None)["attributes"].items()
    ]
    one = {
        "traceID": "AAAAAAAAAAAAAAAAAAAAqw==",
        "spanID": "1",
        "operationName": "chat",
        "startTime": START * 10**6,
    }
    conversation = read_one({"data": [{"traceID": "x", "spans": [one | {"duration": 5, "tags": tags}]}]})
    assert (conversation.id, len(conversation.messages)) == ("0" * 30 + "ab", 2)


def test_livekits_spans_give_what_was_said_and_not_what_was_drafted():
    def draft(at, text, parent):
        return span(
            at,
            {"lk.pii.chat_ctx": '{"items": []}', "lk.pii.response.text": text},
            name="llm_node",
            parent=parent,
        )

    spans = [
        span(0, {"lk.pii.user_transcript": "Book."}, name="user_turn"),
        span(1, {"lk.pii.user_input": "Book.", "lk.interrupted": True}, name="agent_turn"),
        draft(2, "Never spoken.", 1),
        span(3, {"lk.pii.response.text": "It is", "lk.interrupted": True}, name="agent_turn"),
        draft(4, "One moment.", 3),
        span(5, {"lk.function_tool.name": "book", "lk.pii.function_tool.output": "ok"}, parent=3),
        draft(6, "It is booked.", 3),
        span(7, {"lk.close_reason": "participant_disconnected"}),
    ]
    conversation = read_one(spans)
    assert words(spans) == ["Book.", "One moment.", "ok", "It is"]
    assert conversation.messages[-1].interrupted and conversation.ended_by == "caller"


def test_spans_without_content_or_without_an_agent_are_refused_with_the_cause():
    assert "turn on the capture" in refusal_of([span(0, {"gen_ai.operation.name": "chat"})]).reason
    assert "no span is a model call" in refusal_of([span(0, {"http.method": "GET"}, session=None)]).reason


def test_messages_that_were_cut_short_or_hidden_are_not_speech():
    cut = model(0, [user("Hi")], agent("Hello."))
    cut["attributes"]["gen_ai.input.messages"] = '[{"role": "user", "par'
    conversation = read_one([cut])
    assert outline(conversation) == [("agent", "Hello.")]
    assert conversation.origin.skipped == (("an input or output that was cut short", 1),)
    hidden = {"openinference.span.kind": "LLM", "input.value": "__REDACTED__", "output.value": "__REDACTED__"}
    assert "turn on the capture" in refusal_of([span(0, hidden)]).reason


def test_pipecats_and_the_vercel_sdks_attributes():
    asked = json.dumps([{"role": "user", "content": "Book."}])
    request = json.dumps([{"toolCallId": "1", "toolName": "book", "input": "{}"}])
    spans = [
        span(0, {"ai.prompt.messages": asked, "ai.response.text": "Wait.", "ai.response.toolCalls": request}),
        span(1, {"ai.toolCall.name": "book", "ai.toolCall.args": "{}", "ai.toolCall.result": '"done"'}),
    ]
    assert words(spans) == ["Book.", "Wait.", "done"]
    heard = span(0, {"gen_ai.operation.name": "stt", "transcript": "Book."})
    answered = span(1, {"gen_ai.operation.name": "chat", "input": asked, "output": "When?"})
    assert words([heard, answered]) == ["Book.", "When?"]


def test_adks_attributes():
    request = {
        "config": {"system_instruction": "Book."},
        "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
    }
    reply = {"content": {"role": "model", "parts": [{"text": "Hello."}]}, "finish_reason": "STOP"}
    stated = {
        "gcp.vertex.agent.llm_request": json.dumps(request),
        "gcp.vertex.agent.llm_response": json.dumps(reply),
    }
    conversation = read_one([span(0, stated, name="call_llm")])
    assert (outline(conversation), conversation.system_prompt) == (
        [("caller", "Hi"), ("agent", "Hello.")],
        "Book.",
    )


def test_phoenixs_nested_attributes_and_dataframe_columns():
    given, got = (
        [{"message": {"role": r, "content": c}}] for r, c in (("user", "Hi"), ("assistant", "Hello."))
    )
    nested = {
        "openinference": {"span": {"kind": "LLM"}},
        "llm": {"input_messages": given, "output_messages": got},
    }
    columns = {
        "context.trace_id": "t",
        "context.span_id": "s",
        "span_kind": "LLM",
        "attributes.llm.input_messages": [{"message.role": "user", "message.content": "Hi"}],
        "attributes.llm.output_messages": [{"message.role": "assistant", "message.content": "Hello."}],
    }
    assert words([span(0, nested)]) == words([columns]) == ["Hi", "Hello."]


def test_json_inside_a_string_has_a_files_limits():
    assert words([model(0, [user("H\0i")], agent("Hello."))]) == ["Hi", "Hello."]
    deep = '{"a":' * 300 + "1" + "}" * 300
    assert "levels deep" in refusal_of([span(0, {"metadata": deep})]).reason


def test_parents_that_form_a_ring_end():
    assert words(
        [span(0, {}, parent=1), span(1, {}, parent=0), model(2, [user("Hi")], agent("Yes."), parent=0)]
    )


def test_a_part_that_is_not_understood_is_counted_once_however_often_it_is_repeated():
    odd = {"role": "user", "parts": [{"type": "text", "content": "Hi"}, {"type": "gesture"}]}
    spans = [model(0, [odd], agent("Yes?")), model(1, [odd, agent("Yes?"), user("Bye")], agent("Bye."))]
    assert read_one(spans).origin.skipped == (("a part `gesture`", 1),)


def test_langfuse_keeps_variables_version_and_scores_but_no_secret_or_remark():
    record = one_call.langfuse()
    record["trace"] |= {
        "version": "v3",
        "metadata": json.dumps({"property_id": "p1", "api_key": "a table for two", "scope": {"name": "sdk"}}),
        "scores": [
            {"name": "solved", "value": 0, "dataType": "BOOLEAN", "comment": "Alex was told a lie."},
            {"name": "tone", "value": 2, "stringValue": "curt", "dataType": "CATEGORICAL"},
            {"name": "note", "value": "Alex", "dataType": "TEXT"},
        ],
    }
    conversation = read_one(record)
    assert (conversation.briefing, conversation.property_id) == ({"property_id": "p1"}, "p1")
    assert (conversation.agent_version, conversation.messages[0].text) == ("v3", "Please book me [secret].")
    assert [(s.name, s.value, s.turn_key) for s in conversation.scores] == [
        ("solved", False, "trace"),
        ("tone", "curt", "trace"),
    ]
    assert [m.text for m in conversation.messages if isinstance(m, Speech) and m.id == "trace"] == [
        one_call.CLAIMED
    ]


def test_langfuse_traces_without_observations_are_speech_only():
    trace = {"sessionId": "s", "projectId": "p", "observations": ["o1"]}
    rows = [
        trace | {"id": f"t{n}", "timestamp": START + n, "input": "Yes.", "output": f"Reply {n}."}
        for n in (2, 1)
    ]
    conversation = read_one({"data": rows, "meta": {}})
    assert words(rows) == ["Yes.", "Reply 1.", "Yes.", "Reply 2."]
    assert conversation.speech_only


def test_a_langsmith_patch_completes_its_post():
    run = {"id": "r", "trace_id": "r", "dotted_order": "1Zr"}
    post = run | {
        "run_type": "llm",
        "inputs": {"messages": [{"role": "user", "content": "Hi"}]},
        "outputs": {},
    }
    patch = run | {"outputs": {"generations": [[{"text": "Hello."}]]}, "feedback_stats": {"ok": {"avg": 0}}}
    assert words({"post": [post], "patch": [patch]}) == words([post, patch]) == ["Hi", "Hello."]
    assert [(s.name, s.value) for s in read_one([post, patch]).scores] == [("ok", 0)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda m: {"type": m["type"], "data": m},
        lambda m: {
            "lc": 1,
            "type": "constructor",
            "id": ["langchain", m["type"].title() + "Message"],
            "kwargs": m,
        },
    ],
)
def test_each_way_of_saving_langchains_messages_reads_alike(saved):
    messages = one_call.langchain()["messages"]
    assert read_one(list(map(saved, messages))) == read_one(messages)


def test_a_langchain_call_is_read_once_and_an_invalid_one_has_failed():
    message = {
        "type": "ai",
        "content": [
            {"type": "text", "text": "Wait."},
            {"type": "tool_use", "id": "1", "name": "find", "input": {}},
        ],
        "additional_kwargs": {"tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{}"}}]},
        "tool_calls": [{"id": "1", "name": "find", "args": {}}],
        "invalid_tool_calls": [{"id": "2", "name": "book", "args": "{", "error": "not JSON"}],
    }
    assert [(c.name, c.error) for c in calls_in(read_one([message]))] == [
        ("find", None),
        ("book", "not JSON"),
    ]


def test_a_threads_checkpoints_are_one_conversation():
    messages = one_call.langchain()["messages"]
    states = [
        {"values": {"messages": messages[:n]}, "config": {"configurable": {"thread_id": "t"}}}
        for n in (7, 3, 0)
    ]
    assert [(one.id, len(one.messages)) for one in read(states)] == [("t", 6)]


def listed(side, *messages):
    return {
        f"llm.{side}_messages.{n}.message.{field}": value
        for n, message in enumerate(messages)
        for field, value in zip(("role", "content"), message, strict=True)
    }


def test_a_chain_that_lists_a_message_is_no_model_call():
    asked, said = ("user", "A table."), ("assistant", "When?")
    state = json.dumps({"messages": [asked, said]})
    chain = {"openinference.span.kind": "CHAIN", "output.value": state} | listed("input", asked)
    call = {"openinference.span.kind": "LLM"} | listed("input", asked) | listed("output", said)
    spans = [span(0, chain, lasts=9), span(1, call, parent=0), span(2, chain, parent=0)]
    assert words(spans) == ["A table.", "When?"]


def test_a_hand_offs_own_span_is_no_second_call():
    asked, transfer = [user("My bill.")], "transfer_to_billing"
    passing = {"openinference.span.kind": "TOOL", "input.value": "Triage", "output.value": "Billing"}
    spans = [
        model(0, asked, asks(transfer), by="Triage"),
        span(1, passing, name="handoff to Billing"),
        model(2, [*asked, asks(transfer), answers(transfer, "ok")], agent("Billing here."), by="Billing"),
    ]
    assert [(call.name, call.handoff_to) for call in calls_in(read_one(spans))] == [(transfer, "Billing")]


def test_what_adk_relays_of_another_agent_is_not_the_caller():
    relayed = user("For context: a transcript follows. [triage] said:\nWhen?")
    spans = [
        model(0, [user("A table.")], agent("When?")),
        model(10, [user("A table."), relayed, user("At six.")], agent("Fine."), trace="t2"),
    ]
    assert words(spans) == ["A table.", "When?", "At six.", "Fine."]


@pytest.mark.parametrize(
    ("status", "shown", "outcome"),
    [
        ("ValueError('We are full.')\n\nTraceback (most recent call last):\n ...", "We are full.", "refused"),
        ("Details are redacted.", "An error occurred while running the tool.", "faulted"),
    ],
)
def test_the_kind_of_a_tools_failure(status, shown, outcome):
    spans = [
        model(0, [user("A table.")], asks("book")),
        tool(1, "book", None, status={"code": 2.0, "message": status}),
        model(2, [user("A table."), asks("book"), answers("book", shown)], agent("Sorry.")),
    ]
    assert [outcome_of(call) for call in calls_in(read_one(spans))] == [outcome]


def test_tools_may_be_listed_on_the_agents_span():
    around = {"gen_ai.operation.name": "invoke_agent", "gen_ai.tool.definitions": '[{"name": "book"}]'}
    read = read_one([span(0, around, lasts=9), model(1, [user("Hi.")], agent("Hello."), parent=0)])
    assert [one.name for one in read.tools] == ["book"]


def test_tools_that_ran_do_not_hide_that_no_message_was_captured():
    spans = [span(0, {"gen_ai.operation.name": "chat"}), tool(1, "book", None)]
    assert "turn on the capture" in refusal_of(spans).reason


def test_traces_with_no_session_join_where_one_repeats_the_whole_of_another():
    opening = [user("Hi."), agent("Hello.")]
    spans = [
        model(0, opening[:1], opening[1], trace="a", session=None),
        model(1, [*opening, user("A table.")], agent("When?"), trace="b", session=None),
        model(2, opening[:1], opening[1], trace="c", session=None),
        model(3, [*opening, user("My bill.")], agent("Which?"), trace="d", session=None),
        model(4, [*opening, user("A taxi.")], agent("Where?"), trace="e", session=None),
    ]
    assert {one.id: [m.text for m in one.messages] for one in read(spans)} == {
        "a": ["Hi.", "Hello.", "A table.", "When?"],
        "c": ["Hi.", "Hello.", "My bill.", "Which?"],
        "e": ["Hi.", "Hello.", "A taxi.", "Where?"],
    }


def test_langfuses_shortened_copy_of_a_message_gives_way_to_the_whole():
    said = "We open at nine. " * 20
    copies = listed("input", ("user", "When?")) | listed("output", ("assistant", said[:200]))
    row = {"id": "o", "traceId": "t", "type": "GENERATION", "input": "When?", "output": said}
    assert words([row | {"metadata": {f"attributes.{key}": text for key, text in copies.items()}}]) == [
        "When?",
        said,
    ]


def test_last_words_that_got_no_answer_are_kept_where_the_app_reworded_its_reply():
    spans = [
        model(0, [user("A table.")], agent("**Booked.**")),
        model(1, [user("A table."), agent("Booked."), user("For when?")]),
    ]
    assert [m.role for m in read_one(spans).messages] == ["caller", "agent", "caller"]


def traced_twice(tracer, session):
    traces = [one for [one] in three_exchanges()]
    echoes = [
        one
        | {"trace_id": f"echo{n}", "start_time": one["start_time"] + 0.1, "scope": {"name": tracer}}
        | {"attributes": one["attributes"] | {"gen_ai.conversation.id": session}}
        for n, one in enumerate(traces)
    ]
    return [one | {"scope": {"name": "framework"}} for one in traces] + echoes


@pytest.mark.parametrize("session", ["s1", None])
def test_a_model_call_that_two_tracers_recorded_apart_is_read_once(session):
    assert words(traced_twice("client", session)) == THREE


@pytest.mark.parametrize(("tracer", "session"), [("framework", None), ("client", "s2")])
def test_two_callers_who_say_the_same_at_once_are_two(tracer, session):
    assert [len(one.messages) for one in read(traced_twice(tracer, session))] == [6, 6]


def test_a_failure_that_only_the_raw_request_marks():
    use = {"type": "tool_use", "id": "a", "name": "book", "input": {}}
    failed = {"type": "tool_result", "tool_use_id": "a", "content": "Closed.", "is_error": True}
    sent = [{"role": "assistant", "content": [use]}, {"role": "user", "content": [failed]}]
    attributes = {
        "openinference.span.kind": "LLM",
        "input.value": json.dumps({"messages": sent}),
        "llm.input_messages.0.message.tool_call_id": "a",
        "llm.input_messages.0.message.content": "Closed.",
        "output.value": "Booked.",
    }
    assert [(one.name, one.error) for one in calls_in(read_one([span(0, attributes)]))] == [
        ("book", "Closed.")
    ]


def test_an_agent_whose_own_span_holds_all_that_it_said():
    said = {
        "0.message.content.0": "I will look.",
        "1.message.tool_calls.0.tool_call.function.name": "find",
        "2.message.content.0": "At seven.",
    } | {f"{n}.message.role": "assistant" for n in range(3)}
    spans = [
        root("When?", "At seven.", **{f"llm.output_messages.{key}": value for key, value in said.items()}),
        tool(1, "find", "7pm", parent=-1),
    ]
    assert words(spans) == ["When?", "I will look.", "7pm", "At seven."]


def test_calls_that_are_written_as_a_tools_content():
    asked = {"role": "tool", "content": [{"id": "a", "function": {"name": "find", "arguments": {}}}]}
    ran = {"gen_ai.tool.name": "find", "gen_ai.tool.call.id": "a", "output.value": "7pm"}
    spans = [model(0, [user("When?")], asked), span(1, ran)]
    assert outline(read_one(spans)) == [("caller", "When?"), ("find", "7pm")]


def test_a_call_that_is_also_in_the_content_is_understood():
    asked = {"name": "find", "id": "a"}
    reply = {"role": "assistant", "content": [asked | {"type": "function_call"}], "tool_calls": [asked]}
    conversation = read_one([model(0, [user("When?")], reply)])
    assert (len(calls_in(conversation)), conversation.origin.skipped) == (1, ())


def test_an_agents_spans_without_a_word_are_refused():
    spans = [span(-1, {"gen_ai.operation.name": "invoke_agent"}, lasts=9), tool(0, "find", None, parent=-1)]
    assert "capture" in refusal_of(spans).reason


@pytest.mark.parametrize(
    ("record", "name"),
    [
        (span(0, {}, body={"input": {"messages": [user("Hi")]}}), "AgentCore"),
        ({"data": [{"object": "trace", "id": "trace_1"}]}, "Agents SDK"),
        ({"messages": ["content='Hi' additional_kwargs={}"]}, "messages_to_dict"),
    ],
)
def test_what_is_not_read_is_named(record, name):
    assert name in refusal_of(record).reason
