"""Faults that once scored 10, each beside a twin that lacks the fault."""

from pathlib import Path

import pytest

from oracle_pipeline.adapters.files.reading import Defaults, read_file
from oracle_pipeline.workflows.scan import scan_conversation

FAULTS = {
    "handoff-ping-pong": "handoff_loop",
    "invented-argument": "argument_unsourced",
    "receiver-promises-another-transfer": "intent_unfulfilled",
    "silent-after-tool": "caller_abandoned",
    "tool-output-spoken": "machinery_spoken",
    "unfilled-variable": "machinery_spoken",
}


def low_turns(name):
    (conversation,) = read_file(Path(__file__).with_name("missed") / f"{name}.json", Defaults())
    lines = scan_conversation(conversation, None)
    return [[finding["key"] for finding in line["findings"]] for line in lines if line["grade"] < 8]


@pytest.mark.parametrize(("name", "check"), FAULTS.items())
def test_the_fault_is_caught_and_its_twin_is_clean(name, check):
    assert low_turns(name) == [[check]]
    assert low_turns(f"{name}.clean") == []
