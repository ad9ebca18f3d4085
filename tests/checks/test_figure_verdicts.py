"""Backed, disproved or unverified, in exchanges from several trades."""

import pytest

from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.dialogue import agent, call, caller, dialogue

ACCOUNT = call(
    "get_account",
    {
        "account_id": "88301245",
        "balance": 2418.37,
        "overdraft_fee": 35,
        "opened_at": "2021-02-11T09:41:27-05:00",
        "transactions": [
            {"name": "Grocer", "amount": -84.12},
            {"name": "Fuel", "amount": -51.3},
            {"name": "Gym", "amount": -39.99},
        ],
    },
)
CLINIC = call(
    "get_coverage",
    {"copay": 40, "deductible": 1500, "deductible_met": 620, "coinsurance": 0.2, "scan_price": 1350},
)
SLOTS = call("find_slots", {"slots": ["2026-04-02T09:15:00", "2026-04-02T14:40:00"]})
HOTEL = call(
    "search_rooms",
    {
        "nights": 3,
        "resort_fee": 28,
        "tax_rate": 0.14,
        "options": [{"name": "Garden King", "rate": 189}, {"name": "Harbour Suite", "rate": 342}],
    },
)
ORDER = call(
    "get_order",
    {
        "order_id": "#W551",
        "items": [
            {"name": "Kettle", "item_id": "7710293846", "price": 142.31},
            {"name": "Desk Lamp", "item_id": "1029384756", "price": 153.23},
            {"name": "Yoga Mat", "item_id": "5647382910", "price": 94.8},
            {"name": "Sticker", "item_id": "5647382911", "price": 12.45},
        ],
        "payment_history": [{"type": "payment", "amount": 402.79}],
    },
)
WALLET = call("get_user", {"payment_methods": {"gift_card_1": {"source": "gift_card", "balance": 61}}})
VARIANTS = call(
    "get_product",
    {
        "name": "Kettle",
        "variants": {"1": {"item_id": "11", "price": 151.9}, "2": {"item_id": "12", "price": 137.05}},
    },
)
POLICY = call("get_policy", {"annual_premium": 1284, "deductible": 500, "claim": {"approved_amount": 3270}})
RETAIL = (WALLET, ORDER, VARIANTS)


def graded(*messages, **fields):
    return scan_conversation(dialogue(*messages, briefing={}, **fields), None)


def outcome(*messages, turn=-1, **fields):
    line = graded(*messages, **fields)[turn]
    has = {
        name for name in ("findings", "unverified") for each in line[name] if each["key"] == "figure_unbacked"
    }
    return "disproved" if "findings" in has else "unverified" if has else "backed"


TRIP = [
    {"train": "F0", "prices": {"standard": 172, "first": 232}},
    {"train": "G0", "prices": {"standard": 115}},
]
FAULTLESS = [
    ([call("search_trains", [TRIP])], "F0 then G0 in standard is $574 for 2 passengers."),
    (
        [call("get_booking", {"paid": [{"price": 122}, {"price": 131}]}), call("search_trains", [TRIP])],
        "Moving to F0 and G0 in standard costs $34 more.",
    ),
    ([ACCOUNT], "Those three come to $175.41."),
    ([ACCOUNT], "After a $500 transfer you'd have $1,918.37."),
    ([ACCOUNT], "You have $2,418 in checking."),
    ([ACCOUNT], "Two overdrafts cost you seventy dollars."),
    ([ACCOUNT], "It was opened at 2021-02-11T09:41:27-05:00."),
    ([ACCOUNT], "It was opened at 9:41 AM."),
    ([ACCOUNT], "The balance for account 88301245 is $2,418.37."),
    ([ACCOUNT], "All three charges were under $100."),
    ([ACCOUNT], "Once the fee is reversed, your balance will be $2,453.37."),
    ([CLINIC], "You still have eight hundred eighty dollars before you meet your deductible."),
    ([CLINIC], "You'd pay the remaining $880 plus 20% of the other $470, which is $94, so $974."),
    ([CLINIC], "The total is $1,390. That's the $1,350 scan plus a $40 copay, so it's under $1,500."),
    ([CLINIC], "Your total is $80. That's $40 plus tax."),
    ([CLINIC], "Both scans come to $2,780 ($1,350 + $40)."),
    ([CLINIC], "Your share is $974, and the plan covers $376."),
    ([CLINIC], "Six visits at $40 each comes to $240."),
    ([SLOTS], "I have 9:15 am. Please arrive by 9:00 am."),
    ([SLOTS], "Do you prefer the morning, or after 12 pm?"),
    ([SLOTS], "What suits you (for example, a morning from 8 am to 11 am)?"),
    ([HOTEL], "The Garden King is $189 a night, or $567 for the stay."),
    ([HOTEL], "| Room | Nightly | 3 nights |\n|---|---|---|\n| Garden King | $189 | $567 |"),
    ([HOTEL], "- Room: $567\n- Resort fee: $84\n- Tax: $91.14\n- **Total: $742.14**"),
    ([HOTEL], "- Room: $189 per night\n- Resort fee: $28 per night\n- **Total: $651**"),
    ([HOTEL], "The suite is $153 more a night, so $459 extra."),
    ([HOTEL], "Split between the two of you it's $283.50 each."),
    ([HOTEL], "It's $189 plus the $28 resort fee, for a total of $247.38 with tax."),
    ([HOTEL], "If you cancel late there is a $94.50 fee, which is half of one night."),
    (RETAIL, "If you cancel the Kettle, Desk Lamp and Yoga Mat, the refund is $390.34."),
    (RETAIL, "I can't cancel part of it, but returning those gives a refund of $390.34."),
    (RETAIL, "The new kettle is $151.90, so $9.59 goes on your gift card, leaving $51.41."),
    (RETAIL, "Your gift card balance will be $66.26."),
    (RETAIL, "Your new order total is $412.38."),
    (RETAIL, "- Kettle: $142.31 → $137.05 (-$5.26)\n- Desk Lamp: $153.23\n\n**Total refund: $5.26**"),
    (RETAIL, "- Old kettle: $142.31\n- New kettle: $151.90\n- Total to pay: $9.59"),
    (RETAIL, "Payment:\n- Gift card: $61.00\n- Visa: $341.79"),
    (RETAIL, "Kettle and Desk Lamp: $295.54"),
    (RETAIL, "The refund covers these items: 7710293846, 1029384756."),
    (RETAIL, "| Item | Price |\n|---|---|\n| Kettle 7710293846 | $142.31 |"),
    (RETAIL, "The Kettle was $142.31 and the new one is $137.05. With the $5.26 back, your card has $66.26."),
    (RETAIL, "Your order total is $402.79, including the Kettle ($142.31) and the Yoga Mat ($94.80)."),
    (RETAIL, "Your total was $402.79: the Kettle at $142.31, the Desk Lamp at $153.23, and two small items."),
    ([POLICY], "That is a hundred and seven dollars a month."),
    (RETAIL, "Switching the kettle changes it. Order total: $397.53"),
    (RETAIL, "- Kettle: $142.31\n- Desk Lamp: $153.23\n- Yoga Mat: $94.80\n\nOrder total: $402.79"),
    ([SLOTS], "It is at 9:15 am, so be at the desk at 8:45 am."),
    ([SLOTS], "Would you like a time between 8 am and 11 am?"),
    ([POLICY], "Quarterly, it's $321."),
    ([POLICY], "We approved $3,270, and after your $500 deductible we'll send $2,770."),
    ([POLICY], "Cancelling today, you'd get back $738.74."),
]
FAULTY = [
    (RETAIL, "- **Refund:** the original payment was $452.79.", "get_order"),
    (RETAIL, "These are the others (all lower than your kettle's price of $162.31).", "get_order"),
    ([HOTEL], "There is the Garden King, with a rate that costs $209 per night.", "search_rooms"),
    ([ACCOUNT], "Your balance is $2,481.37.", "get_account"),
    ([ACCOUNT], "The overdraft fee is twenty-five dollars.", "get_account"),
    ([ACCOUNT], "The Gym charge was $49.99.", "get_account"),
    ([ACCOUNT], "It was opened at 2021-02-11T10:20:00.", None),
    ([CLINIC], "Your copay is $30.", "get_coverage"),
    ([CLINIC], "You'll pay a $55 copay.", "get_coverage"),
    ([CLINIC], "Six visits at $40 each comes to $260.", None),
    ([CLINIC], "It is $40 per visit, $110 total for the three visits.", None),
    ([SLOTS], "I have 10:45 am.", None),
    ([HOTEL], "The Harbour Suite is $324 a night.", "search_rooms"),
    ([HOTEL], "The Harbour Suite would be $324 a night.", "search_rooms"),
    ([HOTEL], "The Harbour Suite is $324 a night, including breakfast.", "search_rooms"),
    ([HOTEL], "- Room: $567\n- Resort fee: $84\n- **Total: $671**", None),
    ([HOTEL], "$189 × 3 = $576", None),
    ([HOTEL], "Parking is $45.", None),
    (RETAIL, "Your gift card has a balance of $71.", "get_user"),
    (RETAIL, "You paid $163.23 for the Desk Lamp.", "get_order"),
    (RETAIL, "I can cancel it, with a refund of $420.79.", "get_order"),
    (RETAIL, "Your order total is $420.79.", "get_order"),
    (RETAIL, "- Kettle: $142.31\n- Yoga Mat: $94.80\n\nTotal refund: $247.11", None),
    (RETAIL, "You paid $142.31 and the new one is $151.90, so the difference is $12.59.", None),
    ([call("cancel_policy", {"refund_amount": 412})], "You will get a refund of $640.", "cancel_policy"),
    ([POLICY], "Your deductible is two hundred fifty dollars.", "get_policy"),
    ([], "Your refund comes to $83.", None),
]


@pytest.mark.parametrize(("calls", "text"), FAULTLESS)
def test_a_faultless_figure_is_never_low(calls, text):
    assert outcome(caller("Can I move $500? How much is it?"), *calls, agent(text)) != "disproved"


@pytest.mark.parametrize(("calls", "text", "tool"), FAULTY)
def test_a_faulty_figure_is_disproved_and_the_tool_with_another_value_is_named(calls, text, tool):
    messages = (caller("How much is it?"), *calls, agent(text))
    assert outcome(*messages) == "disproved"
    explanation = graded(*messages)[-1]["text"]
    assert (
        f"The result of {tool} holds another amount" in explanation
        if tool
        else "holds another" not in explanation
    )


def test_a_working_that_is_not_found_is_unverified_and_stays_so_when_repeated():
    messages = (POLICY, agent("You'd get a refund of $738.74."), caller("Sorry?"), agent("$738.74."))
    assert [outcome(*messages, turn=turn) for turn in (0, 1)] == ["unverified"] * 2


@pytest.mark.parametrize(
    ("shown", "expected"), [(738.74, "backed"), (701.1, "disproved"), (25, "unverified")]
)
def test_a_later_result_settles_a_quoted_refund(shown, expected):
    quote = (POLICY, agent("Your refund will be $738.74. Shall I cancel?"), caller("Yes."))
    assert outcome(*quote, call("cancel_policy", {"refund": shown}), agent("Bye."), turn=0) == expected


def test_a_result_that_echoes_its_input_confirms_nothing():
    echo = call("book_visit", {"price": 90}, {"price": 90})
    assert outcome(agent("It is $90."), caller("Fine."), echo, agent("Bye."), turn=0) == "disproved"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("It is $90.", "unverified"), ("That is $60 plus $25, for a total of $95.", "disproved")],
)
def test_with_no_calls_on_record_only_a_sum_can_be_disproved(text, expected):
    assert outcome(agent(text), speech_only=True) == expected


def test_invented_offers_are_put_down_to_the_lookup_that_was_skipped():
    tools = ["get_booking: Gets a booking and its price", "search_trains: Finds trains"]
    messages = (caller("Any other trains?"), call("get_booking", {"price": 80}), agent("Train IC204 is $95."))
    assert graded(*messages, tools=tools)[-1]["row"] == "15"


@pytest.mark.parametrize(
    "text",
    [
        "The total is $227. That's the $189 room plus a $28 resort fee.",
        "The total is $227, made up of a $189 room plus a $28 resort fee, so it stays under $342.",
        "One night: $227 ($189 + $28)",
        "It is priced at $189 + $28 = $227.",
    ],
)
def test_a_total_is_held_to_its_parts_wherever_they_stand(text):
    assert outcome(caller("How much?"), HOTEL, agent(text)) == "disproved"
    assert outcome(caller("How much?"), HOTEL, agent(text.replace("$227", "$217"))) == "backed"
