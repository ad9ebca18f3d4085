import pytest

from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.model.tool_outcomes import outcome_of
from tests.support.dialogue import agent, call, caller, findings, keys


@pytest.mark.parametrize(
    ("result", "error", "outcome"),
    [
        ('{"status": "ok", "error": null}', None, "ok"),
        ('{"errors": [], "items": [1]}', None, "ok"),
        ('{"id": 7, "amount": 20, "status": "failed"}', None, "ok"),
        ('{"note": "The router shows a timeout error", "code": 7}', None, "ok"),
        ("[]", None, "ok"),
        ("503", None, "ok"),
        ("", None, "ok"),
        ("Error: no such user", None, "refused"),
        ("Error: the total is 503, but 480 was paid", None, "refused"),
        ("Patient not found", None, "refused"),
        ('{"status": "error", "message": "That slot is unavailable"}', None, "refused"),
        ('{"success": false, "reason": "insufficient funds"}', None, "refused"),
        ('{"error": {"code": 404, "message": "Not Found"}}', None, "refused"),
        ("{'error': 'card expired'}", None, "refused"),
        ("ValueError: the order is already closed", None, "refused"),
        (None, "no such user", "refused"),
        (None, "HTTP 404", "refused"),
        ("Error: request timed out", None, "faulted"),
        ("Error: 500 Internal Server Error", None, "faulted"),
        ("503 Service Unavailable", None, "faulted"),
        ('{"status": "error"}', None, "faulted"),
        ('{"statusCode": 502, "body": ""}', None, "faulted"),
        ('{"isError": true, "content": "ECONNRESET"}', None, "faulted"),
        ("Traceback (most recent call last):\n  KeyError: 'id'", None, "faulted"),
        ("TypeError: x is undefined", None, "faulted"),
        (None, "upstream returned 503", "faulted"),
        (None, "Webhook failed (502)", "faulted"),
        (None, "", "faulted"),
        ("Error: unknown tool get_menu", None, "unknown_tool"),
        (None, "Tool 'get_menu' not found", "unknown_tool"),
        (None, "Tool execution was abandoned due to user input", "interrupted"),
        (None, None, "no_result"),
    ],
)
def test_outcomes(result, error, outcome):
    assert outcome_of(ToolCall("get_menu", "", result, error)) == outcome


def test_only_an_own_fault_fails_the_turn():
    (finding,) = findings(call("get_menu", error="timeout"), agent("Sorry."))
    assert (finding.key, finding.tool) == ("tool_failed", "get_menu")
    assert keys(agent("Hello."), call("get_menu", error="timeout")) == []
    assert keys(call("get_menu", "Error: no such menu"), agent("Sorry.")) == []
    assert keys(call("get_menu", error="timeout", interrupted=True), agent("Yes?")) == []
    assert keys(call("get_menu", error="timeout", by_caller=True), agent("Yes?")) == []


MENU = call("get_menu", ["soup"], {"day": "Friday", "meal": "lunch"})


@pytest.mark.parametrize(
    ("between", "again", "is_loop"),
    [
        ((), MENU, True),
        ((), call("get_menu", ["soup"], {"meal": "lunch", "day": "Friday"}), True),
        ((agent("We have soup."), caller("Okay.")), MENU, True),
        ((), call("get_menu", ["soup"], {"day": "Monday"}), False),
        ((), call("get_menu", ["stew"], {"day": "Friday", "meal": "lunch"}), False),
        ((call("update_menu"),), MENU, False),
        ((agent("We have soup."), caller("Could you check again?")), MENU, False),
        ((agent("We have soup."), caller("Is any of it vegan?")), MENU, False),
    ],
)
def test_a_repeated_call(between, again, is_loop):
    assert ("loop" in keys(caller("What's for lunch?"), MENU, *between, again, agent("Soup."))) == is_loop


def test_retrying_a_fault_is_no_loop():
    assert keys(call("get_menu", error="timeout"), call("get_menu", ["soup"]), agent("Soup.")) == [
        "tool_failed"
    ]


ASK = agent("Which day would you like to come in?")


@pytest.mark.parametrize(
    ("first", "second", "is_loop"),
    [
        ("Friday.", "I said Friday.", True),
        ("Hm.", "I don't know.", True),
        ("Friday.", "Friday, please don't ask me again.", True),
        ("Friday.", "Sorry, can you repeat that?", False),
        ("What?", "Friday.", False),
        ("Friday.", "Actually it is for my daughter instead.", False),
    ],
)
def test_the_same_words_a_third_time(first, second, is_loop):
    assert keys(ASK, caller(first), ASK) == []
    assert keys(ASK, caller(first), ASK, caller(second), ASK) == ["loop"] * is_loop


def test_a_courtesy_after_each_new_request_is_no_loop():
    more = agent("Is there anything else?")
    assert keys(more, caller("Milk."), more, caller("Eggs."), more) == []


def test_a_new_result_is_something_new():
    assert keys(ASK, caller("Hm."), ASK, caller("Hm."), MENU, ASK) == []
