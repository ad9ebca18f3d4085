"""Who speaks after a hand-off when there is no catalog, and which promise a hand-off belongs to."""

import pytest

from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.dialogue import GOES_ON, agent, call, caller, dialogue

TOOLS = ["transfer_to_billing", "get_balance", "issue_refund"]


def handoff(receiver="billing"):
    return ToolCall("transfer_to_billing", "{}", "ok", handoff_to=receiver)


def low_turn(*messages, **fields):
    conversation = dialogue(*messages, *GOES_ON, tools=TOOLS, briefing={}, **fields)
    (line,) = [line for line in scan_conversation(conversation, None) if line["grade"] < 8]
    return line


def test_the_named_receiver_is_the_speaker():
    line = low_turn(handoff(), call("get_balance", error="timeout"), agent("Sorry, that failed."))
    assert line["row"] == "12"
    assert "Billing called get_balance" in line["text"]


@pytest.mark.parametrize("said", ["I've issued your refund.", "I've emailed you the statement."])
def test_the_receiver_is_not_blamed_on_the_first_agents_prompt_or_tools(said):
    line = low_turn(caller("Refund me."), handoff(), agent(said), system_prompt=f'Always say "{said}"')
    assert (line["row"], line["pr"]) == ("20", False)
    assert "listing that agent in the catalog" in line["text"]
    assert "system message" not in line["text"]


@pytest.mark.parametrize("receiver", ["+1 206 555 0143", "Wendeline"])
def test_a_receiver_named_after_a_detail_is_not_shown(receiver):
    failed = call("get_balance", error="timeout")
    line = low_turn(handoff(receiver), failed, agent("Sorry."), people=({"name": "Wendeline Okoro"},))
    assert "0143" not in line["text"]
    assert "wendeline" not in line["text"].lower()


def test_a_receivers_own_lookup_keeps_the_promise():
    said = (agent("Let me check your balance."), handoff(), call("read_ledger", [1]), agent("It is settled."))
    assert {line["grade"] for line in scan_conversation(dialogue(*said, tools=TOOLS), None)} == {10}


@pytest.mark.parametrize(("reply", "is_tied"), [("Okay.", True), ("Also, can I change my address?", False)])
def test_a_hand_off_for_the_callers_next_question_is_not_tied_to_the_promise(reply, is_tied):
    line = low_turn(agent("Let me check your balance."), caller(reply), handoff(), agent("Billing here."))
    assert ("hand" in line["text"]) == is_tied


@pytest.mark.parametrize(("amount", "is_broken"), [("$640", True), ("$150", False)])
def test_a_rule_against_promising_a_thing_is_found(amount, is_broken):
    said = agent(f"You will get a full refund of {amount}, I guarantee it.")
    rule = "Never promise a refund over $200."
    conversation = dialogue(caller("I want my money back."), said, system_prompt=rule, tools=["get_order"])
    (line,) = scan_conversation(conversation, None)
    assert (rule in line["text"]) == is_broken
    assert (line["row"] == "8") == is_broken


def test_a_rule_for_hand_offs_does_not_forbid_a_figure_said_elsewhere():
    rule = "Never say that you will check or look up availability or pricing before a hand-off."
    line = low_turn(caller("Any specials?"), agent("The special is $750 off."), system_prompt=rule)
    assert "forbids" not in line["text"]
