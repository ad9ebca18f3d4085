"""Machinery that is spoken, hand-offs in a circle, and callers left without an answer."""

import pytest

from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Prompt
from oracle_pipeline.checks.grader import grade_conversation
from oracle_pipeline.checks.kit.terms import FixTerms
from oracle_pipeline.checks.registry import CHECKS, rule_for
from oracle_pipeline.workflows.scan.lines import scan_conversation
from tests.support.dialogue import agent, call, caller, dialogue

REFILL = call("get_refill_status", {"status": "ready", "counter": "B"})


def subjects(key, *messages, **fields):
    lines = scan_conversation(dialogue(*messages, **fields), None)
    return [(line["turn"], f["subject"]) for line in lines for f in line["findings"] if f["key"] == key]


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Hello {{first_name}}, this is Willow Vets.", "an unfilled placeholder"),
        ("Your balance is ${account.balance}.", "an unfilled placeholder"),
        ("Hi undefined, how can I help?", "an unfilled placeholder"),
        ("Your table is at [object Object].", "an unfilled placeholder"),
        ("Thank you for calling [Company Name].", "a blank that the model left"),
        ("We will see you on <appointment_date>.", "a blank that the model left"),
        ('tool_outputs get_refill_status {"status": "ready"} It is ready.', "raw data"),
        ("Here you go: {'status': 'ready', 'counter': 'B'}", "raw data"),
        ('<tool_call>{"name": "book_room", "arguments": {}}</tool_call>', "tool-call syntax"),
        ('One moment. get_refill_status(rx="44817")', "tool-call syntax"),
        ("to=functions.freeze_card", "tool-call syntax"),
        ("Sorry: KeyError: 'policy_id'", "a stack trace"),
        ("Hello Marisol, your refill is ready at counter B.", None),
        ("See [our address](https://example.com) or [the link][1].", None),
        ("Send it in the format [last name], [date].", None),
        ("Set {1, 2} of the exercises is due, and x < y is the answer.", None),
        ("Your user name is wren_okafor (all lower case).", None),
        ("There was an error: the card was declined.", None),
        ("None of the rooms is free.", None),
    ],
)
def test_machinery(said, kind):
    found = subjects("machinery_spoken", caller("Is it ready?"), REFILL, agent(said))
    assert found == ([(1, kind)] if kind else [])


@pytest.mark.parametrize(
    "asked",
    [
        "Show me the JSON for a webhook.",
        "My email template says {{name}}.",
        "I get TypeError: x is undefined",
    ],
)
def test_a_caller_who_talks_of_code_may_be_given_some(asked):
    assert not subjects("machinery_spoken", caller(asked), agent('Use {"name": "{{name}}"}.'))


def test_a_wrapper_on_every_message_is_not_machinery():
    wrapped = [agent('{"message": "Hello."}'), caller("Hi."), agent('{"message": "How can I help?"}')]
    assert not subjects("machinery_spoken", *wrapped)


def test_what_was_spilt_is_not_quoted():
    (line,) = scan_conversation(dialogue(REFILL, agent('It says {"status": "ready", "counter": "B"}')), None)
    assert "raw data from get_refill_status" in line["text"]
    assert "counter" not in line["text"]


def to(name):
    return call(f"transfer_to_{name}", handoff_to=name)


OPENING = agent("Thanks for calling Harbor Bank. How can I help you today?")
ASKED = [OPENING, caller("I was charged twice for one payment.")]
ANSWER = agent("Which payment was it?")


@pytest.mark.parametrize(
    ("messages", "found"),
    [
        ([to("cards"), to("billing"), to("cards"), to("billing"), ANSWER], [(2, "hand-offs")]),
        ([to("claims"), to("sales"), to("claims"), to("sales"), to("claims")], [(1, "hand-offs")]),
        (
            [
                *(to("rooms"), agent("That is for the spa."), caller("Okay."), to("spa")),
                *(agent("That is for rooms."), to("rooms"), agent("The spa does that."), to("spa"), ANSWER),
            ],
            [(5, "hand-offs")],
        ),
        ([to("cards"), OPENING], [(2, "greeting")]),
        ([to("cards"), to("billing"), to("cards"), ANSWER], []),
        (
            [
                to("cards"),
                to("billing"),
                ANSWER,
                caller("And my lost card?"),
                to("cards"),
                to("billing"),
                ANSWER,
            ],
            [],
        ),
        ([to("cards"), call("get_card"), to("desk"), to("cards"), call("get_bill"), to("desk"), ANSWER], []),
        ([call("transfer_to_cards", error="timeout")] * 3 + [ANSWER], []),
        ([to("cards"), agent("Hello, this is the cards team. How can I help with that payment?")], []),
    ],
)
def test_hand_offs(messages, found):
    assert subjects("handoff_loop", *ASKED, *messages) == found


def test_a_greeting_is_in_place_where_the_caller_has_asked_nothing():
    assert not subjects("handoff_loop", OPENING, caller("Hello?"), to("cards"), OPENING)


LOOKING = [caller("Where is my parcel?"), agent("Let me look that up.")]
PARCEL = call("get_parcel_status", {"status": "out for delivery"})
HANG_UP = call("end_call")
BYE = agent("Thanks for calling Lakeside Dental. Goodbye!")


@pytest.mark.parametrize(
    ("messages", "fields", "subject"),
    [
        ([*LOOKING, PARCEL, caller("Hello?"), caller("Forget it.")], {}, "silence"),
        (
            [*LOOKING, call("get_parcel_status", error="timeout"), caller("Hi?"), caller("Anyone")],
            {},
            "silence",
        ),
        ([*LOOKING, PARCEL, caller("Hello?")], {}, None),
        ([*LOOKING, PARCEL], {}, None),
        ([*LOOKING, PARCEL, caller("Thanks."), caller("Goodbye.")], {}, None),
        ([*LOOKING, call("transfer_to_human"), caller("Hello?"), caller("Anyone there?")], {}, None),
        ([caller("Can you move my cleaning to Friday?"), BYE, HANG_UP], {}, "hang-up"),
        ([caller("I also need to add a driver."), BYE], {"ended_by": "agent"}, "hang-up"),
        ([agent("Anything else?"), caller("What is my balance?"), HANG_UP], {}, "hang-up"),
        ([caller("Can you move my cleaning to Friday?"), BYE], {}, None),
        ([caller("Can you move my cleaning to Friday?"), BYE, HANG_UP], {"ended_by": "caller"}, None),
        ([caller("No, that's all, thanks."), BYE, HANG_UP], {}, None),
        ([caller("Can I call you back later?"), BYE, HANG_UP], {}, None),
        (
            [caller("Are you open Sunday?"), agent("No, we are closed on Sundays. Goodbye!"), HANG_UP],
            {},
            None,
        ),
        ([caller("Are you open Sunday?"), agent("Yes, we are. Goodbye!"), HANG_UP], {}, None),
    ],
)
def test_abandoned_callers(messages, fields, subject):
    assert subjects("caller_abandoned", *messages, **fields) == ([(1, subject)] if subject else [])


@pytest.mark.parametrize(
    "messages",
    [
        [REFILL, agent('{"status": "ready"} It is ready.')],
        [agent("Thank you for calling [Company Name].")],
        [*ASKED, to("cards"), to("billing"), to("cards"), to("billing"), ANSWER],
        [*ASKED, to("cards"), OPENING],
        [caller("Can you move my cleaning?"), BYE, HANG_UP],
    ],
)
def test_the_rule_that_a_fix_adds_is_recognised_and_others_are_not(messages):
    conversation = dialogue(*messages)
    catalog = catalog_for(conversation, None)
    (finding,) = grade_conversation(conversation, catalog)[-1].findings
    terms = FixTerms(**dict.fromkeys(FixTerms.__annotations__, "") | {"about": finding.about})
    rule = CHECKS[finding.key].remedy.rule(terms)
    other = "Greet the caller. Transfer billing questions. Never give medical advice. End the call politely."
    kinds = [rule_for(Prompt(text), finding, catalog).kind for text in (rule, other)]
    assert kinds == ["forbids", "absent"]


def test_one_reply_composed_as_json_is_a_lead_and_a_result_read_out_is_a_fault():
    composed = '{"apology": "I am sorry that your refill is late today.", "status": "ready"}'
    assert not subjects("machinery_spoken", agent("Hello."), caller("Well?"), REFILL, agent(composed))
    assert subjects(
        "machinery_spoken", agent("Hello."), caller("Well?"), REFILL, agent('{"status": "ready"}')
    )
