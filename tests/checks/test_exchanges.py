"""Short exchanges in several trades, each with the check and the row that it should reach."""

from pathlib import Path

import pytest

from oracle_pipeline.adapters.catalog_source import read_tree
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.dialogue import GOES_ON, dialogue, message
from tests.support.project import EXAMPLE

FOLDER = Path(__file__).with_name("exchanges")
LETTERS = {"intent_unfulfilled": "I", "claim_unbacked": "C", "tool_failed": "F", "loop": "L"}
LETTERS |= {"action_repeated": "A", "call_redundant": "R"}
SECTIONS = {
    heading: cases
    for section in (FOLDER / "cases.txt").read_text().split("\n## ")[1:]
    for heading, *cases in [section.splitlines()]
}


def setting(heading):
    """The catalog and the tool list."""
    name, _, tools = heading.partition(" ")
    if name in ("list", "none"):
        return None, tools.split(", ") if tools else None
    return read_tree(EXAMPLE / "oracle.yaml" if name == "example" else FOLDER / f"{name}.yaml"), None


def verdict(messages, catalog, tools):
    conversation = dialogue(*map(message, messages), *GOES_ON, tools=tools, briefing={})
    line = scan_conversation(conversation, catalog)[-2]
    letters = sorted({LETTERS.get(finding["key"], "?") for finding in line["findings"]})
    return "".join(letters) + line.get("row", "-")


@pytest.mark.parametrize("heading", SECTIONS)
def test_each_exchange_gets_its_verdict_unless_it_is_a_known_miss(heading):
    catalog, tools = setting(heading)
    surprises = []
    for case in SECTIONS[heading]:
        wanted, *messages = case.removeprefix("known ").split(" | ")
        got = verdict(messages, catalog, tools)
        if (got == wanted) == case.startswith("known "):
            surprises.append(f"{got}, for: {case}")
    assert surprises == []
