"""Whole calls written as scripts, with what each agent message should be found to have.

### name        a new call
P: text         its system message
TOOLS: a, b     its tool list
U: text         the caller
T: name {"input": 1} => result
A: text         the agent, with no fault; `A!key:` has a finding of that check
?: text         the last agent message in other words; `?!key:` as above
"""

import json
from dataclasses import replace

from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.checks.grader import grade_conversation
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
    messages, wanted, others, fields = [], {}, [], {}
    for line in filter(None, lines):
        mark, text = line.replace("\\n", "\n").split(": ", 1)
        who, _, key = mark.partition("!")
        if who == "P":
            fields["system_prompt"] = text
        elif who == "TOOLS":
            fields["tools"] = text.split(", ")
        elif who == "U":
            messages.append(caller(text))
        elif who == "T":
            request, result = text.split(" => ")
            tool, _, arguments = request.partition(" ")
            messages.append(call(tool, result, json.loads(arguments or "{}")))
        elif who == "A":
            wanted[len(messages)] = key
            messages.append(agent(text))
        else:
            others.append((max(wanted), key, agent(text)))
    return dialogue(*messages, **fields), wanted, others
