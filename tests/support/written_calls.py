"""Whole calls written as scripts, with what each agent message should be found to have.

### name        a new call
P: text         its system message
TOOLS: a, b     its tool list
TOOL: a(x, y?, z=on|off) text    or a tool with a schema: required, optional, an enum; and its description
CHANNEL: voice  its channel
U: text         the caller
T: name {"input": 1} => result
H: name         a hand-off to that agent
A: text         the agent, with no fault; `A!key:` has a finding of that check
?: text         the last agent message in other words; `?!key:` as above
"""

import json
import re
from dataclasses import replace

from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.checks.grader import grade_conversation
from oracle_pipeline.model.conversation import ToolSpec
from tests.support.dialogue import agent, call, caller, dialogue


def judged(path):
    """For each agent message and each other wording: where it is, the check wanted, and its graded turn."""
    for script in ("\n" + path.read_text()).split("\n### ")[1:]:
        name, *lines = script.splitlines()
        conversation, wanted, others = _read(lines)
        places = list(wanted)
        for at, graded in zip(places, _graded(conversation), strict=True):
            yield name, wanted[at], graded
        for at, key, speech in others:
            messages = (*conversation.messages[:at], speech, *conversation.messages[at + 1 :])
            yield name, key, _graded(replace(conversation, messages=messages))[places.index(at)]


def _graded(conversation):
    return grade_conversation(conversation, catalog_for(conversation, None))


def _read(lines):
    messages, wanted, others, fields, specs = [], {}, [], {}, []
    for line in filter(None, lines):
        mark, text = line.replace("\\n", "\n").split(": ", 1)
        who, _, key = mark.partition("!")
        if who == "P":
            fields["system_prompt"] = text
        elif who == "TOOLS":
            fields["tools"] = text.split(", ")
        elif who == "TOOL":
            specs.append(_spec(text))
        elif who == "CHANNEL":
            fields["channel"] = text
        elif who == "U":
            messages.append(caller(text))
        elif who == "T":
            request, result = text.split(" => ")
            tool, _, arguments = request.partition(" ")
            messages.append(call(tool, result, json.loads(arguments or "{}")))
        elif who == "H":
            messages.append(call(f"transfer_to_{text}", "{}", handoff_to=text))
        elif who == "A":
            wanted[len(messages)] = key
            messages.append(agent(text))
        else:
            others.append((max(wanted), key, agent(text)))
    conversation = dialogue(*messages, **fields)
    return replace(conversation, tools=tuple(specs)) if specs else conversation, wanted, others


def _spec(text):
    name, listed, description = re.fullmatch(r"([\w.]+)\((.*?)\) ?(.*)", text).groups()
    arguments = [each.partition("=") for each in listed.split(", ") if each]
    schema = {
        "type": "object",
        "properties": {
            key.rstrip("?"): {"enum": enum.split("|")} if enum else {} for key, _, enum in arguments
        },
        "required": [key for key, _, _ in arguments if not key.endswith("?")],
    }
    return ToolSpec(name, description, schema=json.dumps(schema))
