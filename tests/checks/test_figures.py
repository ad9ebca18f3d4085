"""Money and times as people say them, and what backs them."""

import pytest

from oracle_pipeline.catalog.model import Agent, Catalog, Prompt
from tests.support.dialogue import agent, call, caller, doubts, findings, keys

UNBACKED = ["figure_unbacked"]


def after(result, sentence, asked="How much is it, and when?"):
    return keys(caller(asked), call("get_details", result), agent(sentence))


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("It is $1,845.00.", 1845),
        ("It's eighteen forty-five a month.", 1845),
        ("The rent is eighteen forty five.", 1845),
        ("That one is twelve hundred.", 1200),
        ("It’s listed at 1.2 million.", 1_200_000),
        ("The price is one point two million dollars.", 1_200_000),
        ("It costs $450k.", 450_000),
        ("That's three hundred and five dollars fifty.", 305.5),
        ("That's three hundred five dollars and fifty cents.", 305.5),
        ("It's nineteen ninety-nine a month.", 19.99),
        ("There is a seventy-five dollar fee.", 75),
        ("It's a hundred and ten bucks.", 110),
        ("It's two thousand, four hundred dollars.", 2400),
        ("The deposit is two grand.", 2000),
        ("It's ninety-nine cents.", 0.99),
        ("The fee is £42.", 42),
        ("It is USD 310.", 310),
        ("Rent is 2750 per month.", 2750),
        ("- **Price:** $64.20", 64.2),
        ("| Plan | Fee |\n|---|---|\n| Basic | $35 |", 35),
        ("El precio es de 1.845,50 €.", 1845.5),
        ("Le loyer est de 1 250 euros.", 1250),
        ("La cuota es de 900 pesos.", 900),
        ("料金は4500円です。", 4500),
    ],
)
def test_an_amount_is_read_and_checked(sentence, value):
    assert after({"price": value}, sentence) == []
    assert after({"price": value * 3 + 7}, sentence) == UNBACKED


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("We have 2:30 pm.", "14:30"),
        ("We have 2:30 P.M. on Friday.", "2026-03-06T14:30:00-06:00"),
        ("Come at half past two.", "14:30"),
        ("Come at a quarter to three.", "2:45 PM"),
        ("Come at ten to six.", "17:50"),
        ("It leaves at four oh five PM.", "16:05:00"),
        ("We're open until five thirty.", "17:30"),
        ("It starts at nine o’clock.", "09:00"),
        ("It starts at seven in the evening.", "19:00"),
        ("The driver comes at 3.", "15:00"),
        ("It is at noon.", "12:00"),
        ("We close at 6pm.", "Mon-Fri 9am-6pm"),
        ("We close at 6 pm.", "09:00-18:00"),
        ("Does 10:15 work for you?", "10:15"),
        ("Der Termin ist um 14:30 Uhr.", "14:30"),
        ("Le rendez-vous est à 14h30.", "14:30"),
    ],
)
def test_a_time_is_read_and_checked(sentence, value):
    assert after({"time": value}, sentence) == []
    assert after({"time": "11:20"}, sentence) == UNBACKED


def test_morning_is_not_afternoon():
    assert after({"time": "14:30"}, "It is at 2:30 am.") == UNBACKED


@pytest.mark.parametrize(
    "sentence",
    [
        "You are on flight 1845.",
        "That is flight four fifty two.",
        "Your code is 48213.",
        "The reference is AB-1200.",
        "Call us at 555-0142 or on (312) 555-0199.",
        "The number is two oh six, five five five, oh one double two.",
        "It was built in 1998.",
        "It is on 2026-03-06, or on 3/9.",
        "It is on March 14th.",
        "It is twelve hundred square feet.",
        "We are at 1200 Pine Street.",
        "The card ending in 4242 is on file.",
        "It takes 45 minutes, or two to three days by post.",
        "Take two a day.",
        "Bags can weigh fifty pounds.",
        "I found a total of 12 results.",
        "At one point we had three.",
        "There is no fee, so that is $0.",
        "Give me a time, for example 9 am.",
        "We are open 24/7.",
    ],
)
def test_codes_dates_counts_and_phone_numbers_are_not_figures(sentence):
    assert after({}, sentence) == []


@pytest.mark.parametrize(
    "result",
    [{"unit": "212"}, {"order_id": 212}, {"phone": "415-212-0100"}, {"code": "AB212"}],
)
def test_a_number_that_is_no_amount_backs_none(result):
    assert after(result, "It costs $212.") == UNBACKED


QUOTE = {"labour": {"cost": 120}, "parts": [{"price": 45.5, "quantity": 2}, {"price": 18, "quantity": 1}]}
ROOM = {"nightly_rate": 140, "cleaning_fee": 35, "tax_rate": 0.1}


@pytest.mark.parametrize(
    ("result", "sentence", "right", "wrong"),
    [
        (ROOM, "For three nights that is ${}.", "420", "430"),
        (ROOM, "One night with cleaning comes to ${}.", "175", "185"),
        (ROOM, "Three nights at $140 plus $35 for cleaning makes a total of ${}.", "455", "465"),
        (ROOM, "With tax it is ${} a night.", "154", "156"),
        (QUOTE, "The parts come to ${}.", "109", "119"),
        (QUOTE, "Labour is $120 and parts are $109, so the total is ${}.", "229", "239"),
        ({"old_price": 80, "new_price": 95}, "The difference is ${}.", "15", "25"),
        ({"price": 200}, "With 15% off you pay ${}.", "170", "175"),
        ({"amount_cents": 4599}, "It is ${}.", "45.99", "46.99"),
        ({"rent": 1845}, "It is about ${} a month.", "1,850", "2,050"),
        ({"rent": 1845, "fee": 50}, "The rent is ${}.", "1,845", "1,895"),
        ({"time": "14:30"}, "It is at 2:30 pm, so come 15 minutes early, at {}.", "2:15 pm", "2:05 pm"),
        ({"departure": "14:30", "delay_minutes": 45}, "It now leaves at {}.", "3:15 pm", "3:25 pm"),
    ],
)
def test_plain_arithmetic_backs_the_right_figure_only(result, sentence, right, wrong):
    assert not doubts(call("get_details", result), agent(sentence.format(right)))
    assert doubts(call("get_details", result), agent(sentence.format(wrong)))


def test_dozens_of_numbers_do_not_back_wrong_totals():
    prices = [101 + 37 * n % 400 for n in range(48)]
    result = [{"name": "lamp", "price": price} for price in prices]
    wrong = [amount for amount in range(150, 700, 7) if amount not in prices]
    caught = sum(doubts(call("get_details", result), agent(f"Your total is ${amount}.")) for amount in wrong)
    assert caught >= 0.95 * len(wrong)


@pytest.mark.parametrize(
    "text",
    [
        "Your total is ${}, made up of a $60 call-out fee and $25 for parts.",
        "That is $60 plus $25, for a total of ${}.",
        "The call-out is $60 and parts are $25, so the total is ${}.",
        "The call-out is $60. Parts are $25. Your total is ${}.",
        "$60 + $25 = ${}",
        "- Call-out: $60\n- Parts: $25\n- **Total: ${}**",
        "| Item | Cost |\n|---|---|\n| Call-out | $60 |\n| Parts | $25 |\n| **Total** | **${}** |",
    ],
)
def test_a_total_must_equal_its_parts_even_if_that_figure_is_known(text):
    result = {"call_out_fee": 60, "parts_cost": 25, "other_fee": 95}
    assert after(result, text.format(85)) == []
    assert after(result, text.format(95)) == UNBACKED


def test_a_worked_total_is_not_backed_by_another_price_that_happens_to_match():
    result = {"paid": 300, "change_fee": 40, "options": [{"price": 320}, {"price": 64}]}
    text = "There is a $40 fee plus any difference. It is $320, which is $20 more, so your total is ${}."
    assert after(result, text.format(60)) == []
    assert after(result, text.format(64)) == UNBACKED


def test_a_price_times_the_stated_count_is_backed_among_many_spoken_amounts():
    prices = (118, 176, 163, 505, 152, 271, 33, 209)
    offered = agent("We have " + ", ".join(f"${price}" for price in prices) + ", with 3 or 14 left.")
    before = (call("get_prices", [{"price": price} for price in prices]), offered, caller("The second."))
    assert keys(*before, agent("The total for two people is $352.")) == []


def test_payments_on_several_records_may_be_added():
    orders = [call("get_order", {"amount": paid}, {"n": paid}) for paid in (410, 275, 1320)]
    assert keys(*orders, agent("Those come to $2,005 in total.")) == []


def test_repeating_a_figure_does_not_back_it():
    assert keys(agent("It is $90."), caller("Sorry?"), agent("As I said, $90.")) == UNBACKED


def test_a_tool_input_backs_nothing():
    assert keys(call("get_price", {}, {"price": 90}), agent("It is $90.")) == UNBACKED


@pytest.mark.parametrize(
    "source",
    [
        {"briefing": {"offer": "First visit $90", "hours": '{"close": "17:30"}'}},
        {"system_prompt": "A first visit costs 90 dollars. We close at 5:30pm."},
        {"catalog": Catalog(agents={"a": Agent("a", prompt=Prompt("Visits: $90. Closing time: 17:30."))})},
    ],
)
def test_the_briefing_and_the_prompt_back_figures(source):
    assert keys(agent("It is $90, and we close at five thirty."), **source) == []


def test_the_caller_backs_figures():
    assert keys(caller("i can spend 900 and three works"), agent("So $900, at 3 pm.")) == []


def test_a_figure_cut_short_is_left_alone():
    assert keys(caller("What's the rent?"), agent("The rent is eighteen...", interrupted=True)) == []


def test_the_finding_holds_the_sentence_and_shows_none_of_it():
    (finding,) = findings(agent("Hello Wendeline. The wash is $14. Enjoy."))
    assert (finding.sentence, finding.subject) == ("The wash is $14.", "money: pricing")
