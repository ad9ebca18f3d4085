"""Conversations written as scripts, and graded."""

import json

from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Agent, Catalog, Rubric, Tool
from oracle_pipeline.checks.grader import grade_conversation
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall, ToolSpec


def agent(text, **fields):
    return Speech("agent", text, **fields)


def caller(text):
    return Speech("caller", text)


def call(name, result="ok", arguments=None, **fields):
    text = result if result is None or isinstance(result, str) else json.dumps(result)
    return ToolCall(name, json.dumps(arguments or {}), text, **fields)


def message(written):
    who, text = written.split(": ", 1)
    if who == "U":
        return caller(text)
    if who == "T":
        name, result = text.split(" => ")
        name, _, arguments = name.partition(" ")
        return call(name, result, json.loads(arguments or "{}"))
    return agent(text.replace("\\n", "\n"), agent=who.partition("@")[2] or None)


def dialogue(*messages, tools=None, **fields):
    specs = None if tools is None else tuple(ToolSpec(*tool.split(": ")) for tool in tools)
    return Conversation("call-1", messages, tools=specs, **fields)


GOES_ON = (caller("Hm."), agent("Goodbye."))


def findings(*messages, catalog=None, **fields):
    """Those of the last agent message given. The call goes on after it, so a promise can be broken."""
    conversation = dialogue(*messages, *GOES_ON, **fields)
    return grade_conversation(conversation, catalog_for(conversation, catalog))[-2].findings


def keys(*messages, **fields):
    return sorted({finding.key for finding in findings(*messages, **fields)})


def doubts(*messages, **fields):
    """Whether the last agent message has a figure that is disproved or unverified."""
    conversation = dialogue(*messages, *GOES_ON, **fields)
    graded = grade_conversation(conversation, catalog_for(conversation, None))[-2]
    return any(found.key == "figure_unbacked" for found in (*graded.findings, *graded.unverified))


def dental_catalog(follow_handoffs=True):
    tools = (
        Tool("identify_caller", "lookup"),
        Tool("hand_over", "transfer_agent"),
        Tool("ring_reception", "transfer_number"),
        Tool("find_openings", "lookup", ("availability",)),
        Tool("get_fees", "lookup", ("pricing",)),
        Tool("get_appointments", "lookup", ("appointments",)),
        Tool("book_appointment", "book", ("appointments",)),
        Tool("request_refill", "record", ("prescriptions",)),
    )
    return Catalog(
        rubric=Rubric(follow_handoffs),
        topics={
            "pricing": ("price", "cost", "fee", "how much"),
            "availability": ("available", "opening"),
            "appointments": ("appointment", "cleaning", "check-up"),
            "prescriptions": ("prescription", "refill"),
            "insurance": ("insurance", "coverage"),
        },
        agents={
            "front": Agent("front", entry=True, tools=("identify_caller", "hand_over", "ring_reception")),
            "desk": Agent(
                "desk", tools=("find_openings", "get_fees", "get_appointments", "book_appointment")
            ),
        },
        tools={tool.name: tool for tool in tools},
    )
