"""Made-up inputs, repeated actions, foreseeable refusals and needless lookups."""

import json
from pathlib import Path

import pytest

from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.dialogue import GOES_ON, dialogue, message

LETTERS = {
    "argument_unsourced": "U",
    "action_repeated": "A",
    "precondition_ignored": "P",
    "call_redundant": "R",
}
CALLS = [
    pytest.param(heading.split()[1], case, id=f"{heading} {number}")
    for section in (Path(__file__).with_name("exchanges") / "calls.txt").read_text().split("\n## ")[1:]
    for heading, *cases in [section.splitlines()]
    for number, case in enumerate(cases, start=1)
]


@pytest.mark.parametrize(("channel", "case"), CALLS)
def test_each_call_gets_its_verdict_unless_it_is_a_known_miss(channel, case):
    wanted, *parts = case.removeprefix("known ").split(" | ")
    given = {part[0]: part[3:] for part in parts if part[0] in "SB"}
    conversation = dialogue(
        *(message(part) for part in parts if part[0] not in "SB"),
        *GOES_ON,
        channel=channel,
        system_prompt=given.get("S"),
        briefing=json.loads(given.get("B", "null")),
    )
    found = {
        LETTERS.get(f["key"], "") for line in scan_conversation(conversation, None) for f in line["findings"]
    }
    assert (("".join(sorted(found)) or "-") == wanted) != case.startswith("known "), found
