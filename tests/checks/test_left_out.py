"""A deed that was left out is no missing tool, where the agent has one for it."""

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


@pytest.mark.parametrize(
    ("said", "tool"),
    [("I'll put that booking in now.", "bookVisit"), ("I'll have a look at today's stock.", "flower_stock")],
)
def test_so_does_the_fix_for_a_promise(said, tool):
    conversation = dialogue(
        agent(said), caller("Thanks."), agent("You're welcome."), system_prompt="Be brief."
    )
    line, _ = scan_conversation(replace(conversation, tools=(ToolSpec(tool),)), None)
    assert (line["bucket"], tool in line["text"]) == ("prompt gap", True)
