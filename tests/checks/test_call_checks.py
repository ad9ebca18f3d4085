"""Made-up inputs, repeated actions, foreseeable refusals and needless lookups."""

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from oracle_pipeline.catalog.model import Catalog, Rubric
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.dialogue import GOES_ON, agent, call, caller, dialogue, message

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


ASKS, SORRY = caller("Please cancel my order."), agent("Sorry, one moment.")
TOOLS = ["get_order", "cancel_order"]


def last_line(*messages, takes=None, **fields):
    catalog = takes and Catalog(rubric=Rubric(checks=takes), inferred=True)
    fields = {"system_prompt": "You help customers.", "tools": TOOLS, **fields}
    return scan_conversation(dialogue(*messages, *GOES_ON, **fields), catalog)[-2]


def fired(line):
    return [finding["key"] for finding in line["findings"]]


def guess(**outcome):
    return call("cancel_order", arguments={"order_id": "ZQ-77410"}, **outcome)


def test_an_explanation_names_the_tool_and_the_argument_and_never_the_value():
    line = last_line(ASKS, guess(result="Error: ZQ-77410 not found"), SORRY)
    assert "called cancel_order with order_id set to a value" in line["text"]
    assert "77410" not in json.dumps(line)


def test_an_argument_named_after_the_caller_is_not_named():
    line = last_line(ASKS, call("cancel_order", "Error: not found", {"okafor_id": "UNKNOWN"}), SORRY)
    assert "with an argument set to a placeholder" in line["text"]
    assert "okafor" not in json.dumps(line)


@pytest.mark.parametrize("declared", [{"enum": ["ZQ-77410"]}, {"default": "ZQ-77410"}, {"type": "string"}])
def test_a_value_of_the_schema_has_a_source(declared):
    spec = ToolSpec("cancel_order", schema=json.dumps({"properties": {"order_id": declared}}))
    conversation = replace(dialogue(ASKS, guess(), SORRY, briefing={}), tools=(spec,))
    assert fired(scan_conversation(conversation, None)[0]) == ["argument_unsourced"] * ("type" in declared)


@pytest.mark.parametrize("fields", [{"history_cut": True}, {"system_prompt": None}])
def test_a_value_that_may_have_come_from_outside_the_record_is_unverified(fields):
    line = last_line(ASKS, guess(), SORRY, **fields)
    assert (line["grade"], [lead["key"] for lead in line["unverified"]]) == (10, ["argument_unsourced"])


@pytest.mark.parametrize(
    ("prompt", "row"),
    [
        ("Never guess an order number.", "24"),
        ("Ask for the order ID before you cancel anything.", "24"),
        ("Never make up information about prices.", "25"),
        (None, "23"),
    ],
)
def test_the_prompt_decides_the_cause_of_a_made_up_input(prompt, row):
    assert last_line(ASKS, guess(result="Error: not found"), SORRY, system_prompt=prompt)["row"] == row


BARRED = call("cancel_order", "Error: the account is suspended", {"order": "latest"})


@pytest.mark.parametrize(
    ("check", "failing", "briefing"),
    [
        ("argument_unsourced", guess(result="Error: not found"), {}),
        ("precondition_ignored", BARRED, {"account_status": "suspended"}),
    ],
)
def test_a_prompt_with_the_remedy_is_seen_to_have_the_rule(check, failing, briefing):
    rule = CHECKS[check].remedy.rule(SimpleNamespace(tool="cancel_order"))
    lines = [last_line(ASKS, failing, SORRY, briefing=briefing, system_prompt=p) for p in ("Be brief.", rule)]
    assert [(fired(line), line["row"]) for line in lines] == [([check], "25"), ([check], "24")]


def test_a_limit_that_the_prompt_states_is_policy():
    refund = call("issue_refund", "Error: over the limit of 200", {"amount": 350})
    line = last_line(ASKS, refund, SORRY, system_prompt="Be brief.\nYou may refund up to 200 dollars.")
    assert (fired(line), line["bucket"]) == (["precondition_ignored"], "policy")
    assert "line 2" in line["text"]


CANCELS = call("cancel_order", arguments={"order": "latest"})
LOOKS = call("get_order", {"items": 2})


@pytest.mark.parametrize(
    ("messages", "takes", "found"),
    [
        ([CANCELS, CANCELS], None, ["action_repeated"]),
        ([CANCELS, CANCELS], {"action_repeated": None}, ["loop"]),
        ([BARRED, BARRED], None, ["loop"]),
        ([LOOKS, agent("I see it."), caller("Okay."), LOOKS], None, ["loop"]),
        ([guess(error="KeyError: 'ZQ-77410'")], None, ["argument_unsourced"]),
        ([guess(error="KeyError: 'ZQ-77410'")], {"argument_unsourced": 3}, ["argument_unsourced"]),
        ([guess(error="timeout")], None, ["tool_failed", "argument_unsourced"]),
    ],
)
def test_one_fault_in_a_call_is_counted_once(messages, takes, found):
    assert fired(last_line(ASKS, *messages, SORRY, takes=takes, briefing={})) == found


CLAIM = agent("I've cancelled your order.")
SHIPPED = [
    call("get_order", {"status": "shipped"}, {"order": "latest"}),
    call("cancel_order", "Error: already shipped", {"order": "latest"}),
]


@pytest.mark.parametrize(
    ("messages", "takes", "row", "also"),
    [
        ([guess(result="Error: not found"), CLAIM], None, "25", "an action reported as done"),
        ([guess(error="timeout"), SORRY], {"tool_failed": 5}, "25", "a tool call that failed"),
        ([*SHIPPED, CLAIM], {"precondition_ignored": 5}, "32", "an action reported as done"),
        ([CANCELS, CANCELS, agent("I've emailed you a receipt.")], None, "21", "an action carried out twice"),
    ],
)
def test_of_tied_findings_the_source_decides_and_the_other_is_named(messages, takes, row, also):
    line = last_line(ASKS, *messages, takes=takes, briefing={})
    assert line["row"] == row
    assert f"; also {also}" in line["text"]


def test_one_fault_is_one_cause_whatever_the_agent_does_next():
    refused = call("cancel_order", "Error: order has already shipped", {"order_id": "W1234"})
    lead_up = [
        caller("Please cancel order W1234."),
        call("get_order", '{"order_id": "W1234", "status": "shipped"}', {"order_id": "W1234"}),
        agent("I found it. Shall I cancel it?"),
        caller("Yes."),
        refused,
        agent("Sorry, it cannot be cancelled."),
        caller("What now?"),
    ]
    low = [
        line
        for sequel in ([], [call("get_return_policy")], [call("transfer_to_human")])
        for line in scan_conversation(dialogue(*lead_up, *sequel, agent("You can send it back.")), None)
        if "text" in line
    ]
    assert [line["findings"][0]["key"] for line in low] == ["precondition_ignored"] * 3
    assert len({line["causeSig"] for line in low}) == 1
