"""Small conversations in which the caller's details are known from one place only."""

import json

from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall


def call(*messages, **record):
    return Conversation("conv_1", tuple(messages), **record)


def caller(text):
    return Speech("caller", text)


def agent(text):
    return Speech("agent", text)


def returned(result):
    return ToolCall("find_caller", "{}", result if isinstance(result, str) else json.dumps(result))


# Every place from which a name can be known.
NAME_SOURCES = {
    "people": lambda name: call(people=({"name": name},)),
    "briefing": lambda name: call(briefing={"caller": {"fullName": name}}),
    "briefing in prose": lambda name: call(briefing={"notes": f"The resident is {name}, since last spring."}),
    "system message": lambda name: call(
        system_prompt=f"You answer the phone.\nCaller name: {name}\nBe brief."
    ),
    "introduction": lambda name: call(caller(f"hi my name is {name} and i need a home")),
    "signing on": lambda name: call(caller(f"Good morning, {name} here.")),
    "answer": lambda name: call(agent("What’s your name?"), caller(f"uh {name}")),
    "tool input": lambda name: call(ToolCall("book_tour", json.dumps({"guest_name": name}))),
    "tool result": lambda name: call(returned({"matches": [{"name": name}]})),
    "tool result in text": lambda name: call(returned(f"Found one record. Name: {name}; unit: 4")),
}
