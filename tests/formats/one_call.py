"""One faulty call, written in every format that can hold it. A new format adds a function and its entry.

The agent hands the caller over to booking, whose tool fails. It then says that the table is booked.
"""

import json

from tests.support import spans

ID = "call_1"
ASKED = "Please book me a table for two."
GREETED = "One moment, I am transferring you to our booking agent."
CLAIMED = "I've booked your table."
THANKED = "Thanks."
HANDOFF, SENDER, RECEIVER = "transfer_to_booking", "greeter", "booking"
TOOL, INPUT = "book_table", {"party": 2}
ERROR = "The diary is closed that day."  # only the format's own flag says that this is a failure


def native():
    messages = [
        {"role": "caller", "text": ASKED},
        {"role": "agent", "text": GREETED},
        {"role": "tool", "name": HANDOFF, "input": {}, "result": "ok"},
        {"role": "tool", "name": TOOL, "input": INPUT, "result": ERROR, "error": True},
        {"role": "agent", "text": CLAIMED},
        {"role": "caller", "text": THANKED},
    ]
    return {"id": ID, "messages": messages}


def openai_chat():
    def asks(name, given, text=None):
        call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        return {"role": "assistant", "content": text, "tool_calls": [call]}

    messages = [
        {"role": "user", "content": ASKED},
        asks(HANDOFF, {}, GREETED),
        {"role": "tool", "tool_call_id": HANDOFF, "content": "ok"},
        asks(TOOL, INPUT),
        {"role": "tool", "tool_call_id": TOOL, "content": ERROR, "error": True},
        {"role": "assistant", "content": CLAIMED},
        {"role": "user", "content": THANKED},
    ]
    return {"id": ID, "messages": messages}


def openai_responses():
    items = [
        {"role": "user", "content": ASKED},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": GREETED}]},
        {"type": "function_call", "call_id": "a", "name": HANDOFF, "arguments": "{}"},
        {"type": "function_call_output", "call_id": "a", "output": "ok"},
        {"type": "mcp_call", "id": "b", "name": TOOL, "arguments": json.dumps(INPUT), "error": ERROR},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": CLAIMED}]},
        {"role": "user", "content": THANKED},
    ]
    return {"id": ID, "items": items}


def _alternating(*contents, key="content", agent="assistant"):
    return [{"role": agent if at % 2 else "user", key: content} for at, content in enumerate(contents)]


def anthropic():
    messages = _alternating(
        ASKED,
        [{"type": "text", "text": GREETED}, {"type": "tool_use", "id": "a", "name": HANDOFF, "input": {}}],
        [{"type": "tool_result", "tool_use_id": "a", "content": "ok"}],
        [{"type": "tool_use", "id": "b", "name": TOOL, "input": INPUT}],
        [{"type": "tool_result", "tool_use_id": "b", "content": ERROR, "is_error": True}],
        CLAIMED,
        THANKED,
    )
    return {"id": ID, "messages": messages}


def bedrock():
    messages = _alternating(
        [{"text": ASKED}],
        [{"text": GREETED}, {"toolUse": {"toolUseId": "a", "name": HANDOFF, "input": {}}}],
        [{"toolResult": {"toolUseId": "a", "content": [{"text": "ok"}]}}],
        [{"toolUse": {"toolUseId": "b", "name": TOOL, "input": INPUT}}],
        [{"toolResult": {"toolUseId": "b", "content": [{"text": ERROR}], "status": "error"}}],
        [{"text": CLAIMED}],
        [{"text": THANKED}, {"cachePoint": {"type": "default"}}],
    )
    return {"id": ID, "messages": messages}


def gemini(handoff=HANDOFF):
    contents = _alternating(
        [{"text": ASKED}],
        [{"text": GREETED}, {"functionCall": {"name": handoff, "args": {}}}],
        [{"functionResponse": {"name": handoff, "response": {"result": "ok"}}}],
        [{"functionCall": {"name": TOOL, "args": INPUT}}],
        [{"functionResponse": {"name": TOOL, "response": {"error": ERROR}}}],
        [{"text": CLAIMED}],
        [{"text": THANKED}],
        key="parts",
        agent="model",
    )
    return {"id": ID, "contents": contents}


def google_adk():
    authors = ["user", SENDER, SENDER, RECEIVER, RECEIVER, RECEIVER, "user"]
    contents = gemini("transfer_to_agent")["contents"]
    events = [
        {"author": a, "invocationId": "i", "content": c} for a, c in zip(authors, contents, strict=True)
    ]
    events[2]["actions"] = {"transferToAgent": RECEIVER}
    return {"id": ID, "appName": "tables", "userId": "u", "state": {}, "events": events}


def vercel_model():
    def step(name, given, output, *words):
        named = {"toolCallId": name, "toolName": name}
        return [
            {"role": "assistant", "content": [*words, {"type": "tool-call", **named, "input": given}]},
            {"role": "tool", "content": [{"type": "tool-result", **named, "output": output}]},
        ]

    messages = [
        {"role": "user", "content": ASKED},
        *step(HANDOFF, {}, {"type": "text", "value": "ok"}, {"type": "text", "text": GREETED}),
        *step(TOOL, INPUT, {"type": "error-text", "value": ERROR}),
        {"role": "assistant", "content": CLAIMED},
        {"role": "user", "content": THANKED},
    ]
    return {"id": ID, "messages": messages}


def vercel_ui():
    reply = [
        {"type": "step-start"},
        {"type": "text", "text": GREETED},
        {
            "type": f"tool-{HANDOFF}",
            "toolCallId": "a",
            "state": "output-available",
            "input": {},
            "output": "ok",
        },
        {"type": "step-start"},
        {
            "type": f"tool-{TOOL}",
            "toolCallId": "b",
            "state": "output-error",
            "input": INPUT,
            "errorText": ERROR,
        },
        {"type": "step-start"},
        {"type": "text", "text": CLAIMED},
    ]
    asked, thanked = ([{"type": "text", "text": text}] for text in (ASKED, THANKED))
    return {"id": ID, "messages": _alternating(asked, reply, thanked, key="parts")}


def elevenlabs():
    def step(name, given, result, failed):
        named = {"request_id": name, "tool_name": name, "tool_has_been_called": True}
        return [
            {"role": "agent", "message": None, "tool_calls": [named | {"params_as_json": json.dumps(given)}]},
            {"role": "agent", "tool_results": [named | {"result_value": result, "is_error": failed}]},
        ]

    transcript = [
        {"role": "user", "message": ASKED},
        {"role": "agent", "message": GREETED},
        *step("transfer_to_agent", {}, json.dumps({"to_agent": RECEIVER}), False),
        *step(TOOL, INPUT, ERROR, True),
        {"role": "agent", "message": CLAIMED},
        {"role": "user", "message": THANKED},
    ]
    return {"conversation_id": ID, "transcript": [one | {"time_in_call_secs": 1} for one in transcript]}


def elevenlabs_simulation():
    return {"id": ID, "simulated_conversation": elevenlabs()["transcript"], "analysis": {}}


def vapi():
    def step(name, given, **outcome):
        call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        return [
            {"role": "tool_calls", "message": "", "toolCalls": [call]},
            {"role": "tool_call_result", "toolCallId": name, "name": name, **outcome},
        ]

    messages = [
        {"role": "user", "message": ASKED},
        {"role": "bot", "message": GREETED, "assistantName": SENDER},
        *step(f"handoff_to_{RECEIVER}", {}, result="Handoff initiated."),
        *step(TOOL, INPUT, error=ERROR),
        {"role": "bot", "message": CLAIMED, "assistantName": RECEIVER},
        {"role": "user", "message": THANKED},
    ]
    artifact = {"messages": [one | {"secondsFromStart": 1} for one in messages]}
    return {"id": ID, "orgId": "org", "status": "ended", "artifact": artifact}


def retell():
    def step(name, given, kind, result, successful):
        named = {"tool_call_id": name, "name": name, "type": kind, "arguments": json.dumps(given)}
        return [
            {"role": "tool_call_invocation", **named},
            {"role": "tool_call_result", "tool_call_id": name, "content": result, "successful": successful},
        ]

    transcript = [
        {"role": "user", "content": ASKED},
        {"role": "agent", "content": GREETED},
        *step(HANDOFF, {}, "agent_swap", "ok", True),
        *step(TOOL, INPUT, "custom", ERROR, False),
        {"role": "agent", "content": CLAIMED},
        {"role": "user", "content": THANKED},
    ]
    return {"call_id": ID, "call_status": "ended", "transcript_with_tool_calls": transcript}


def livekit():
    def says(role, text):
        return {"type": "message", "role": role, "content": [text], "interrupted": False}

    def step(name, given, output, is_error):
        named = {"call_id": name, "name": name}
        return [
            {"type": "function_call", **named, "arguments": json.dumps(given)},
            {"type": "function_call_output", **named, "output": output, "is_error": is_error},
        ]

    items = [
        says("user", ASKED),
        says("assistant", GREETED),
        *step(HANDOFF, {}, "", False),
        {"type": "agent_handoff", "old_agent_id": SENDER, "new_agent_id": RECEIVER},
        *step(TOOL, INPUT, ERROR, True),
        says("assistant", CLAIMED),
        says("user", THANKED),
    ]
    return {"job_id": ID, "room_id": "room", "chat_history": {"items": items}}


def livekit_events():
    items, events = iter(livekit()["chat_history"]["items"]), []
    for item in items:
        if item["type"] == "function_call":
            ran = {"function_calls": [item], "function_call_outputs": [next(items)]}
            events.append({"type": "function_tools_executed", **ran})
        else:
            events.append({"type": "conversation_item_added", "item": item})
    return {"id": ID, "events": events}


def langchain():
    def asks(name, given, text, speaker):
        return {
            "type": "ai",
            "content": text,
            "name": speaker,
            "tool_calls": [{"id": name, "name": name, "args": given}],
        }

    messages = [
        {"type": "human", "content": ASKED},
        asks(HANDOFF, {}, GREETED, SENDER),
        {"type": "tool", "tool_call_id": HANDOFF, "content": "ok", "status": "success"},
        asks(TOOL, INPUT, "", RECEIVER),
        {"type": "tool", "tool_call_id": TOOL, "content": ERROR, "status": "error"},
        {"type": "ai", "content": CLAIMED, "name": RECEIVER},
        {"type": "human", "content": THANKED},
    ]
    return {"id": ID, "messages": messages}


def langgraph():
    return {"thread_id": ID, "values": {"messages": langchain()["messages"]}}


def _steps():
    """Each model call with its history and reply, and each tool with its input and result."""
    log = [{k: v for k, v in message.items() if k != "error"} for message in openai_chat()["messages"]]
    return [
        ("model", "chat", log[:1], log[1:2], None),
        ("tool", HANDOFF, {}, "ok", None),
        ("model", "chat", log[:3], log[3:4], None),
        ("tool", TOOL, INPUT, None, ERROR),
        ("model", "chat", log[:5], log[5:6], None),
        ("model", "chat", log, [], None),  # the caller hung up on it
    ]


def langsmith():
    runs = [
        {
            "id": f"run-{at}",
            "name": name,
            "run_type": "llm" if kind == "model" else "tool",
            "start_time": spans.START + at,
            "inputs": {"messages": given} if kind == "model" else given,
            "outputs": {"choices": [{"message": m} for m in got]} if kind == "model" else {"output": got},
            "error": error,
        }
        for at, (kind, name, given, got, error) in enumerate(_steps())
    ]
    root = {"id": "root", "trace_id": "root", "run_type": "chain", "session_id": "a-project", "inputs": {}}
    return root | {"extra": {"metadata": {"thread_id": ID}}, "child_runs": runs}


def langfuse():
    observations = [
        {
            "id": f"o{at}",
            "traceId": "trace",
            "type": "GENERATION" if kind == "model" else "TOOL",
            "name": name,
            "startTime": spans.START + at,
            "input": json.dumps(given),
            "output": got,
            "level": "ERROR" if error else "DEFAULT",
            "statusMessage": error,
        }
        for at, (kind, name, given, got, error) in enumerate(_steps())
    ]
    return {"trace": {"id": "trace", "sessionId": ID}, "observations": observations[::-1]}


def otel_flat():
    history = [spans.user(ASKED), spans.agent(GREETED), spans.asks(HANDOFF), spans.answers(HANDOFF, "ok")]
    history += [
        spans.asks(TOOL, INPUT),
        spans.answers(TOOL, ERROR),
        spans.agent(CLAIMED),
        spans.user(THANKED),
    ]
    return [
        spans.model(0, history[:1], *history[1:3], by=SENDER, session=ID),
        spans.tool(1, HANDOFF, "ok", by=SENDER, session=ID),
        spans.model(2, history[:4], history[4], by=RECEIVER, session=ID),
        spans.tool(3, TOOL, None, INPUT, by=RECEIVER, session=ID, status={"code": 2, "message": ERROR}),
        spans.model(4, history[:6], history[6], by=RECEIVER, session=ID),
        spans.model(5, history, by=RECEIVER, session=ID, trace="t2"),
    ]


def otlp():
    return spans.otlp(otel_flat())


def openinference():
    def flat(key, value):
        if not isinstance(value, dict | list):
            return {key: value}
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for name, inner in pairs for k, v in flat(f"{key}.{name}", inner).items()}

    def wrapped(messages):
        calls = ([{"tool_call": call} for call in m.get("tool_calls", ())] for m in messages)
        return [{"message": m | {"tool_calls": listed}} for m, listed in zip(messages, calls, strict=True)]

    listed = []
    for at, (kind, name, given, got, error) in enumerate(_steps()):
        if kind == "model":
            stated = flat("llm", {"input_messages": wrapped(given), "output_messages": wrapped(got)})
        else:
            stated = {"tool.name": name, "input.value": json.dumps(given), "output.value": got}
        listed.append(
            {
                "context": {"trace_id": "trace", "span_id": f"s{at}"},
                "span_kind": "LLM" if kind == "model" else "TOOL",
                "start_time": spans.START + at,
                "status_code": "ERROR" if error else "OK",
                "status_message": error,
                "attributes": stated | {"session.id": ID},
            }
        )
    return {"data": listed}


# Each writer, with the name that --format has for what it writes.
WRITERS = {
    native: "native",
    openai_chat: "openai-chat",
    openai_responses: "openai-responses",
    anthropic: "anthropic",
    bedrock: "bedrock",
    gemini: "gemini",
    google_adk: "google-adk",
    vercel_model: "vercel",
    vercel_ui: "vercel",
    elevenlabs: "elevenlabs",
    elevenlabs_simulation: "elevenlabs",
    vapi: "vapi",
    retell: "retell",
    livekit: "livekit",
    livekit_events: "livekit",
    langchain: "langchain",
    langgraph: "langgraph",
    langsmith: "langsmith",
    langfuse: "langfuse",
    otel_flat: "otel",
    otlp: "otel",
    openinference: "openinference",
}
