"""A promise or a claim is backed, disproved, or left as a lead."""

import pytest

from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.dialogue import GOES_ON, agent, call, caller, dialogue

TOOLS = ["get_order", "get_stock", "cancel_order", "transfer_to_deliveries"]
ORDER = call("get_order", {"id": "AB1234", "state": "open"})
CANCELLED = call("cancel_order", "ok")
EARLIER = (ORDER, agent("I have it here."), caller("Is it open?"))
CHECKS = agent("Let me check your order.")
HANDOFF = ToolCall("transfer_to_deliveries", "{}", "ok", handoff_to="deliveries")
CONNECTS = agent("I'll connect you with our delivery team.")

EXCHANGES = {
    "an effect that no result records": (
        "unverified", CANCELLED, agent("A confirmation email has been sent."),
    ),
    "the same, as the agent's own deed": ("finding", CANCELLED, agent("I've emailed you a confirmation.")),
    "a claim that a later result shows": (
        "backed", agent("Order AB1234 has been cancelled."), caller("Sure?"),
        call("get_order", {"id": "AB1234", "state": "cancelled"}),
    ),
    "a claim that a later result does not show": (
        "finding", agent("Order AB1234 has been cancelled."), caller("Sure?"), ORDER,
    ),
    "a check answered from a result": ("backed", *EARLIER, CHECKS, agent("The order is still open.")),
    "a check never answered": ("finding", *EARLIER, CHECKS, caller("Okay."), agent("Please hold.")),
    "a check answered from nothing": ("finding", CHECKS, agent("The order is still open.")),
    "a promise kept late": (
        "unverified", agent("I'll cancel the order."), caller("Okay."), agent("Why is that?"),
        caller("Too dear."), CANCELLED,
    ),
    "a transfer promised by the receiver": ("finding", HANDOFF, CONNECTS, caller("Hello?"), agent("Hello!")),
    "a transfer announced and made": ("backed", CONNECTS, HANDOFF, agent("Deliveries here.")),
}  # fmt: skip


@pytest.mark.parametrize("name", EXCHANGES)
def test_the_whole_record_decides(name):
    wanted, *messages = EXCHANGES[name]
    lines = scan_conversation(dialogue(caller("Hello."), *messages, *GOES_ON, tools=TOOLS), None)
    is_low, has_lead = any(line["grade"] < 8 for line in lines), any(line["unverified"] for line in lines)
    assert ("finding" if is_low else "unverified" if has_lead else "backed") == wanted


def test_a_sentence_said_over_and_over_is_weighed_once():
    said = agent("Let me check your order. I've emailed you. " * 5000)
    line = scan_conversation(dialogue(caller("Hello."), said, *GOES_ON, tools=TOOLS), None)[0]
    assert len(line["findings"]) == 2
