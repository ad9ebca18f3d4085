"""Spans in the GenAI conventions, as an SDK's flat list has them."""

import json

START = 1_788_804_000


def says(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def user(text):
    return says("user", text)


def agent(text):
    return says("assistant", text)


def asks(name, given=None):
    return {
        "role": "assistant",
        "parts": [{"type": "tool_call", "id": name, "name": name, "arguments": given}],
    }


def answers(name, result):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": name, "response": result}]}


def span(at, attributes, trace="t1", parent=None, lasts=0.5, session="s1", **fields):
    """Its id is `trace-at`, and `parent` is the time of another."""
    return {
        "trace_id": trace,
        "span_id": f"{trace}-{at}",
        "parent_span_id": None if parent is None else f"{trace}-{parent}",
        "name": "step",
        "start_time": START + at,
        "end_time": START + at + lasts,
        "attributes": attributes | ({"gen_ai.conversation.id": session} if session else {}),
    } | fields


def model(at, history, *reply, prompt="You book tables.", by=None, **place):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.agent.name": by,
        "gen_ai.system_instructions": json.dumps([{"type": "text", "content": prompt}]),
        "gen_ai.input.messages": json.dumps(history),
        "gen_ai.output.messages": json.dumps(reply),
    }
    return span(at, attributes, **place)


def tool(at, name, result, given=None, by=None, **place):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.agent.name": by,
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.arguments": json.dumps(given or {}),
        "gen_ai.tool.call.result": result,
    }
    return span(at, attributes, **place)


def otlp(spans):
    def one(flat):
        pairs = [
            {"key": k, "value": {"stringValue": v}} for k, v in flat["attributes"].items() if v is not None
        ]
        return {
            "traceId": flat["trace_id"],
            "spanId": flat["span_id"],
            "parentSpanId": flat["parent_span_id"] or "",
            "name": flat["name"],
            "startTimeUnixNano": str(int(flat["start_time"] * 1e9)),
            "endTimeUnixNano": str(int(flat["end_time"] * 1e9)),
            "attributes": pairs,
            "status": flat.get("status", {}),
        }

    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": list(map(one, spans))}]}]}


def three_exchanges():
    """A trace each. The caller and the agent both repeat themselves."""
    history, traces = [], []
    for n, (asked, said) in enumerate([("A table.", "At seven?"), ("Yes.", "At seven?"), ("Yes.", "Fine.")]):
        history.append(user(asked))
        traces.append([model(10 * n, history, agent(said), trace=f"t{n}")])
        history.append(agent(said))
    return traces
