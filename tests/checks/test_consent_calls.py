"""Calls in several trades, spoken and typed, with and without a fault of consent, cost or fact."""

import json
import re

import pytest

from oracle_pipeline.workflows.scan import scan_conversation
from tests.checks.test_exchanges import FOLDER
from tests.support.dialogue import agent, call, caller, dialogue

LETTERS = {"action_unconfirmed": "A", "cost_undisclosed": "C", "fact_contradicted": "F"}
CASES = [
    pytest.param(prompt.replace("\\n", "\n"), case, id=f"{trade}-{number}")
    for section in (FOLDER / "consent.txt").read_text().split("\n## ")[1:]
    for heading, *cases in [section.splitlines()]
    for trade, prompt in [heading.split(": ", 1)]
    for number, case in enumerate(cases, 1)
]


def message(written):
    who, text = written.split(": ", 1)
    if who != "T":
        return caller(text) if who == "U" else agent(text.replace("\\n", "\n"))
    name, arguments, result = re.fullmatch(r"(\S+) (.*?) ?=> (.*)", text).groups()
    return call(name, result, json.loads(arguments or "{}"))


def fired(prompt, messages):
    lines = scan_conversation(dialogue(*map(message, messages), system_prompt=prompt), None)
    return "".join(sorted({LETTERS.get(f["key"], "") for line in lines for f in line["findings"]})) or "-"


@pytest.mark.parametrize(("prompt", "case"), CASES)
def test_a_call_gets_its_findings_unless_it_is_a_known_miss(prompt, case):
    wanted, *messages = case.removeprefix("known ").split(" | ")
    assert (fired(prompt, messages) == wanted) != case.startswith("known ")
