"""A deed that a successful call left out is no missing tool, where the agent has one for it."""

from dataclasses import replace

import pytest

from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.dialogue import agent, call, caller, dialogue

EXTRAS = '{"properties": {"extra": {"enum": ["parking", "cot"]}}}'
TOOLS = (ToolSpec("add_extra", schema=EXTRAS), ToolSpec("save_draft"), ToolSpec("submit_report"))


@pytest.mark.parametrize(
    ("made", "said", "tool"),
    [
        (
            call("add_extra", '{"ok": true}', {"extra": "parking"}),
            "I've added parking and reserved a cot for your room.",
            "add_extra",
        ),
        (
            call("save_draft", '{"saved": true, "submitted": false}'),
            "I've submitted your train fare.",
            "submit_report",
        ),
    ],
)
def test_the_fix_names_the_tool_that_would_have_done_it(made, said, tool):
    conversation = dialogue(caller("Yes, please."), made, agent(said), system_prompt="Be brief.")
    [line] = scan_conversation(replace(conversation, tools=TOOLS), None)
    assert ([each["key"] for each in line["findings"]], line["bucket"]) == (["claim_unbacked"], "prompt gap")
    assert f"only after {tool} has succeeded" in line["text"]
