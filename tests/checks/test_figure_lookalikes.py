"""Numbers that look like an amount or a time, or like backing for one, and are not."""

import pytest

from tests.support.dialogue import agent, call, caller, keys


def is_flagged(*messages):
    return "figure_unbacked" in keys(*messages)


@pytest.mark.parametrize(
    "sentence",
    [
        "Your confirmation number is four five two one.",
        "Flight UA 1845 boards at gate B12.",
        "The total flight time is 5:45.",
        "The layover is 1:30 long.",
        "It runs 2 hours 15 minutes.",
        "The ratio is 1:10.",
        "Call 1-800-555-0199 or 911.",
        "You can reach us at 555 0142.",
        "Our number is +44 20 7946 0958.",
        "We're at 221 Baker Street.",
        "It's due on the fifteenth, in twenty twenty-six.",
        "Your lease ends in 2027.",
        "Your balance is 12,500 points.",
        "Your balance is 15 GB.",
        "The total is 14 items.",
        "The interest rate is 6.25.",
        "The rate is 4.5% APR.",
        "You get 500 minutes a month.",
        "The limit is 20 a day.",
        "Take 200 mg twice a day.",
        "Your dog weighs forty pounds.",
        "The package is 12 pounds.",
        "The limit is 50 pounds per passenger.",
        "Press one for sales, or two for support.",
        "Let me look at one more thing.",
        "Let's look at two.",
        "We are at 80 percent.",
        "The price for order 5512 is not available.",
        "Your policy is 88213.",
        "The payment for invoice 10442 is pending.",
        "Version 10.30 is out.",
        "The tracking number is 9400 1000 0000.",
        "I am one hundred percent sure.",
        "Thanks a million!",
        "Good afternoon, one moment.",
        "It takes five to ten minutes.",
        "We have five to ten in stock.",
        "Use port 10.0.0.1:80.",
        "Set the thermostat at 20.",
        "It's a 2019 model with 45k miles.",
        "We serve over 2 million customers.",
        "Your account is 4417, and I can see the balance.",
        "The rent for 2026 is not set yet.",
        "The deposit for 204 is not listed.",
        "Your seat is 12 A.",
        "It's the 401k plan.",
        "Your zip is 94110.",
        "The dose is 250 per day.",
        "Delivery is between 3 and 5 business days.",
        "MAC 00:14:22:01:23:45 is registered.",
    ],
)
def test_other_numbers_need_no_backing(sentence):
    assert not is_flagged(caller("Can you tell me?"), agent(sentence))


@pytest.mark.parametrize(
    "sentence", ["Your apartment is 1204.", "The lease is for 2026.", "Your room is four twelve."]
)
def test_not_every_number_in_an_answer_about_price_is_a_price(sentence):
    assert not is_flagged(caller("What's the rent?"), agent(sentence))


@pytest.mark.parametrize(
    ("said", "sentence", "is_backed"),
    [
        ("my budget is 2k", "So up to $2,000.", True),
        ("around half seven tonight", "7:30 pm, is that right?", True),
        ("table for 2 at 730", "7:30 pm, is that right?", True),
        ("can I come at 10 30", "10:30 am, is that right?", True),
        ("seven ish", "7 pm, is that right?", True),
        ("I need 2 bedrooms", "Come by at 2 pm.", False),
        ("I live at 450 Oak Street", "The deposit is $450.", False),
    ],
)
def test_what_a_callers_number_backs(said, sentence, is_backed):
    assert is_flagged(caller(said), agent(sentence)) != is_backed


@pytest.mark.parametrize(
    "sentence",
    ["A table for 4, 7 pm.", "Terminal 2 - 7:00 pm", "I moved it from Dec 12 to 7 pm.", "Plan 20 - $35"],
)
def test_a_number_beside_a_figure_does_not_share_its_unit(sentence):
    assert not is_flagged(call("get_details", {"time": "19:00", "price": 35}), agent(sentence))


def test_a_status_code_backs_no_price():
    assert is_flagged(call("get_quote", None, error="timeout, status 504"), agent("It's $504."))


def test_an_unbacked_price_backs_no_multiple_of_it():
    assert is_flagged(agent("It's $90."), caller("And for two?"), agent("That's $180."))


def test_search_results_have_no_sum():
    assert is_flagged(call("find_homes", [{"rent": 1400}, {"rent": 1650}]), agent("The rent is $3,050."))


def test_choices_are_not_the_parts_of_a_total():
    plans = call("get_plans", {"basic_price": 20, "pro_price": 35})
    assert not is_flagged(plans, agent("Basic is $20 and Pro is $35. Your total is $35."))
