"""One faulty call, written in every format that can hold it. A new format adds a function and its entry.

The agent hands the caller over to booking, whose tool fails. It then says that the table is booked.
"""

import json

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
}
