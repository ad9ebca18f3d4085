"""Each row is a result, a sentence, and a right and a wrong figure to put in it."""

import pytest

from tests.support.dialogue import agent, call, caller, doubts, keys

AMOUNTS = [
    ({"price": 325000}, "It's listed at three {} thousand.", "twenty-five", "fifty"),
    ({"unit_amount": 2500}, "It's ${}.", "25", "35"),
    ({"unit_amount": 25}, "It's ${}.", "25", "35"),
    ({"per_day": 45}, "The fee is {} a day.", "45", "55"),
    ({"bag": 35}, "A bag is ${}.", "35", "55"),
    ({"min": 900, "max": 1400}, "They start at ${}.", "900", "950"),
    ({"departure": {"time": "08:15", "economy": 212}}, "It's ${}.", "212", "232"),
    ({"price": 1845}, "It's one thousand eight hundred and {} dollars.", "forty-five", "fifty-five"),
    ({"rent": 1845}, "The two-bedroom goes for eighteen {}.", "forty-five", "ninety-five"),
    ({"rent": 1845}, "One-bedrooms start at {}.", "1,845", "1,945"),
    ({"rent": 1805}, "Rent is eighteen oh {} a month.", "five", "nine"),
    ({"rent": 2100}, "It rents for twenty-{} hundred.", "one", "three"),
    ({"price": 2500}, "That's {} and a half thousand dollars.", "two", "three"),
    ({"price": 1500000}, "They're asking {} and a half million.", "one", "two"),
    ({"price": 250000}, "The price is {} million dollars.", "a quarter of a", "half a"),
    ({"price": 1.5}, "It's a dollar {}.", "fifty", "seventy-five"),
    ({"price": 12.5}, "That's twelve pounds {}, please.", "fifty", "eighty"),
    ({"price": 0.5}, "A bag is {}p.", "50", "80"),
    ({"price": 24.99}, "That'll be {}.", "24.99", "27.99"),
    ({"price": 45}, "Your copay is {}.", "forty-five", "sixty"),
    ({"price": 89}, "It's US${}.", "89", "98"),
    ({"price": 89}, "It's CA$ {}.", "89", "98"),
    ({"price": 89}, "It's {} Canadian dollars.", "89", "98"),
    ({"price": 1299.9}, "O total é R$ {}.", "1.299,90", "1.399,90"),
    ({"price": 125000}, "The premium is ₹{}.", "1,25,000", "1,35,000"),
    ({"price": 250000}, "The cover is {} lakh rupees.", "2.5", "3.5"),
    ({"price": 1250}, "Das kostet CHF {}.–", "1'250", "1'350"),
    ({"price": 49}, "Das kostet {},- €.", "49", "59"),
    ({"price": 499}, "Det kostar {} SEK.", "499", "599"),
    ({"price": 499}, "The fee is AED {}.", "499", "599"),
    ({"price": 1500}, "Стоимость {} рублей.", "1500", "1700"),
    ({"price": 1500}, "Стоимость {} ₽.", "1 500", "1 700"),
    ({"price": 1250.5}, "Le total est de {} $.", "1 250,50", "1 350,50"),
    ({"price": 12.5}, "Ça fait {}.", "12€50", "12€80"),
    ({"price": 35000}, "가격은 {}원입니다.", "35,000", "38,000"),
    ({"price": 85000}, "家賃は{}万円です。", "8.5", "9.5"),
    ({"price": 4500}, "料金は{}円です。", "４５００", "４８００"),
    ({"price": 250}, "السعر {} درهم", "250", "350"),
    ({"price": 2500000000}, "The fund holds ${}bn.", "2.5", "3.5"),
    ({"price": 1200000}, "It's ${}M.", "1.2", "1.4"),
    ({"price": 3.499}, "Fuel is ${} a gallon.", "3.499", "3.899"),
    ({"price": 0.125}, "It's {} cents per kWh.", "12.5", "14.5"),
    ({"min_rent": 1200, "max_rent": 1500}, "Rents run $1,200-{}.", "1,500", "1,700"),
    ({"min_rent": 1200, "max_rent": 1500}, "It's between {} and 1,500 dollars.", "1,200", "1,100"),
    (
        {"min_rent": 1200, "max_rent": 1500},
        "Rents range from twelve to {} hundred a month.",
        "fifteen",
        "seventeen",
    ),
    ({"min_price": 40, "max_price": 60}, "It's {} to sixty dollars.", "forty", "thirty"),
    ({"min_price": 400000, "max_price": 450000}, "They go for $400-{}k.", "450", "480"),
    ({"amount": 4599, "currency": "usd"}, "The charge was ${}.", "45.99", "54.99"),
    ({"amount_cents": 4599}, "The charge was ${}.", "45.99", "4,599"),
    ({"priceInCents": 12000}, "It's {} dollars.", "a hundred and twenty", "a hundred and thirty"),
    ({"price": "1.845,00 EUR"}, "It's €{}.", "1,845", "1,854"),
    ({"price": "USD1845"}, "It's ${}.", "1,845", "1,854"),
    ("unit=4B,rent=1845,sqft=900", "It's ${}.", "1,845", "900"),
    ("name,price,stock\nlamp,45,120\ndesk,210,8", "The desk is ${}.", "210", "220"),
    ("<fare><total>312.40</total></fare>", "It's ${}.", "312.40", "321.40"),
    ("{'id': 77, 'price': 129.5, 'slots': ['09:30']}", "It's ${}.", "129.50", "77"),
    ({"rent": 1845, "sqft": 950, "bedrooms": 2}, "The rent is ${}.", "1,845", "950"),
    ({"price": 80, "weight_kg": 95, "distance_miles": 120}, "It costs ${}.", "80", "120"),
    ({"basic": 35, "pro": 60}, "| Plan | Price (USD) |\n|---|---|\n| Basic | 35 |\n| Pro | {} |", "60", "65"),
    ({"basic": 35, "pro": 60}, "1. Basic – $35/mo\n2. Pro – ${}/mo", "60", "70"),
    ({"price": 20}, "It costs \\${}.", "20", "25"),
    ({"price": 19.99}, "It's ${}.", "20 or so", "25 or so"),
    ({"price": 1845}, "It's about ${}.", "1,800", "1,600"),
    ({"price": 1234567}, "It's listed at {} million.", "1.2", "1.3"),
    ({"price": 452300}, "It's listed at ${}k.", "452", "462"),
    ({"price": 33.3333}, "It's ${}.", "33.33", "33.83"),
]
TIMES = [
    ({"start_time": "14:30"}, "Your appointment is two {} tomorrow.", "thirty", "forty-five"),
    ({"start_time": "14:30"}, "How about {} thirty?", "two", "four"),
    ({"start_time": "14:30"}, "It's at {}.30pm.", "2", "3"),
    ({"start_time": "14:30"}, "It's at {}.30.", "14", "15"),
    ({"start_time": "14:30"}, "It departs at {} hours.", "1430", "1530"),
    ({"start_time": "14:00"}, "It departs at {} hundred hours.", "fourteen", "fifteen"),
    ({"start_time": "14:30"}, "It's at half {}.", "two", "four"),
    ({"start_time": "14:20"}, "It's at twenty past {}.", "two", "three"),
    ({"start_time": "14:35"}, "It's twenty-five to {} in the afternoon.", "three", "four"),
    ({"start_time": "14:45"}, "Come at quarter of {}.", "three", "five"),
    ({"start_time": "14:10"}, "It's at ten minutes after {}.", "two", "three"),
    ({"start_time": "14:30"}, "It's at 2:30 in the {}.", "afternoon", "morning"),
    ({"start_time": "09:00"}, "It's at {} this morning.", "nine", "ten"),
    ({"start_time": "00:15"}, "It lands at 12:15 {}.", "AM", "PM"),
    ({"start_time": "12:00"}, "It's at {}.", "12 noon", "midnight"),
    ({"start_time": "15:00"}, "Le rendez-vous est à {}h.", "15", "16"),
    ({"start_time": "15:30"}, "Le rendez-vous est à {} h 30.", "15", "16"),
    ({"start_time": "15:30"}, "Der Termin ist um {}.30 Uhr.", "15", "16"),
    ({"start_time": "15:30"}, "La cita es a las {}:30 de la tarde.", "3", "4"),
    ({"start_time": "15:30"}, "予約は{}時30分です。", "15", "16"),
    ({"start_time": "2026-03-06T14:30:00.000Z"}, "It's at {} PM.", "2:30", "2:45"),
    ({"start_time": "2026-03-06T19:30:00Z"}, "It's at {} PM Eastern.", "2:30", "2:45"),
    (
        {"start_time": "2026-03-06T14:30:00-05:00"},
        "It's 2:30 PM Eastern, which is {} AM Pacific.",
        "11:30",
        "11:45",
    ),
    ({"start": "2026-03-06T19:30:00Z", "timezone": "America/Chicago"}, "It's at {} PM.", "1:30", "4:30"),
    ({"start_time": "2026-03-06T14:30:00-05:00"}, "It's at {}.", "2:30 pm", "5 am"),
    ("Booked for 2026-03-06T14:30:00-05:00 ok", "It's at {}.", "2:30 pm", "5 am"),
    ({"start_time": 1772807400}, "It's at {} PM UTC.", "2:30", "2:50"),
    ({"start_time": "20260306T143000Z"}, "It's at {} PM.", "2:30", "2:50"),
    ({"start_time": "Fri, 06 Mar 2026 14:30:00 GMT"}, "It's at {} PM.", "2:30", "2:50"),
    ({"departure": "0930"}, "It leaves at {} am.", "9:30", "9:50"),
    ({"time": {"hour": 14, "minute": 30}}, "It's at {} pm.", "2:30", "2:50"),
    ({"slots": ["9:00 AM", "11:30 AM", "2:00 PM"]}, "I have nine, eleven thirty, or {} pm.", "two", "three"),
    ({"slots": ["09:00", "11:30", "14:00"]}, "I have 9 am, {} thirty, or 2 pm.", "eleven", "ten"),
    ({"hours": "Mon-Fri 9-5"}, "We're open from nine to {}.", "five", "six"),
    ({"time": "14:30"}, "It's at {} pm.", "2:30", "2:30 am or 4"),
]
WORKED_OUT = [
    ({"balance": -42.1}, "You have a credit of ${}.", "42.10", "41.20"),
    ({"price": 1847.32}, "It's just under ${}.", "1,850", "1,500"),
    ({"price": 1845}, "It's a little over {} hundred dollars.", "eighteen", "twenty-two"),
    ({"start": "14:00", "duration_minutes": 90}, "It starts at 2 pm and ends at {}.", "3:30", "3:45"),
    ({"start": "14:00", "duration": "PT45M"}, "It ends at {} pm.", "2:45", "3:15"),
    (
        {"start": "14:00"},
        "It's at 2 pm and takes an hour and a half, so you'll be out by {}.",
        "3:30",
        "4:15",
    ),
    ({"rent": 1845, "parking": 75, "pet_rent": 40}, "With parking and the pet it's ${}.", "1,960", "1,970"),
    ({"deductible": 1000, "met": 350}, "You have ${} to go.", "650", "750"),
    ({"rent": 1500}, "Prorated for 10 days, that's ${}.", "500", "550"),
    ({"price": 59.99}, "Three of them come to about ${}.", "180", "210"),
    (
        {"price": 20, "credit": 5, "tax": 2},
        "It's $20 minus a $5 credit, plus $2 tax, in total ${}.",
        "17",
        "27",
    ),
    ({"price": 85, "fee": 5}, "- Shipping: $5\n- Price after discount: $85\n- Total: ${}", "90", "85"),
    ({"rent": 1845, "deposit": 500, "application_fee": 50}, "Move-in comes to ${}.", "2,395", "2,495"),
    ({"rent": 1845, "pet_rent": 35}, "With the dog it's eighteen {} a month.", "eighty", "ninety"),
    ({"rent": 1845}, "Over a year that's ${}.", "22,140", "22,410"),
    ({"annual_premium": 1200}, "That works out to ${} a month.", "100", "110"),
    ({"rent": 1800}, "The deposit is half a month's rent, so ${}.", "900", "950"),
    ({"rent": 1800}, "First and last month together are ${}.", "3,600", "3,800"),
    (
        {"adult_price": 30, "child_price": 18},
        "For two adults and three children it comes to ${}.",
        "114",
        "124",
    ),
    ({"hourly_rate": 80}, "Two and a half hours comes to ${}.", "200", "220"),
    ({"unit_price": 1.25}, "For 200 flyers it's ${}.", "250", "275"),
    ({"unit_price": 3.5}, "A dozen comes to ${}.", "42", "45"),
    (
        {"nightly_rate": 129, "check_in": "2026-03-06", "check_out": "2026-03-10"},
        "Your stay comes to ${}.",
        "516",
        "526",
    ),
    ({"subtotal": 86.4, "tax_rate": 0.0825}, "With tax that's ${}.", "93.53", "94.53"),
    ({"price": 240, "discount_percent": 25}, "After the discount it's ${}.", "180", "190"),
    ({"total": 96}, "Split three ways, that's ${} each.", "32", "34"),
    ({"balance": 500, "payment": 120}, "That leaves ${}.", "380", "390"),
    (
        {"items": [{"price": 12.5, "qty": 2}, {"price": 8, "qty": 3}], "delivery_fee": 4.99},
        "Your total with delivery is ${}.",
        "53.99",
        "55.99",
    ),
]
STATED_SUMS = [
    (
        {"fare": 200, "fee": 50, "voucher": 30},
        "The fare is $200 plus a $50 fee, minus your $30 voucher, so ${} total.",
        "220",
        "280",
    ),
    (
        {"fare": 200, "fee": 50, "total": 275},
        "The fare is $200 and the fee is $50, for a total of ${}.",
        "250",
        "275",
    ),
    (
        {"a_fee": 75, "b_fee": 40, "total": 125},
        "It's seventy-five dollars for the change and forty dollars for the seat, {} dollars altogether.",
        "a hundred and fifteen",
        "a hundred and twenty-five",
    ),
    ({"price": 40, "other_price": 130}, "3 tickets at $40 each comes to ${}.", "120", "130"),
    ({"price": 40, "other_price": 130}, "3 × $40 = ${}", "120", "130"),
    ({"old_price": 300, "new_price": 380, "fee": 90}, "$380 - $300 = ${}", "80", "90"),
    (
        {"old_price": 300, "new_price": 380, "fee": 90},
        "The old fare was $300 and the new one is $380, so the difference is ${}.",
        "80",
        "90",
    ),
    (
        {"rent": 1500, "parking_fee": 100, "pet_fee": 50},
        "Rent is $1,500, parking is $100 and the pet fee is $50, so your total is ${}.",
        "1,650",
        "1,600",
    ),
    (
        {"a_price": 20, "b_price": 35},
        "| Item | Qty | Each | Line |\n|---|---|---|---|\n| A | 2 | $20 | $40 |\n"
        "| B | 1 | $35 | $35 |\n| Total | | | ${} |",
        "75",
        "85",
    ),
    ({"a_price": 20, "b_price": 35, "total": 65}, "Your total is ${}:\n- Wash: $20\n- Wax: $35", "55", "65"),
    ({"a_price": 20, "b_price": 35, "total": 65}, "Son 20 € más 35 €, en total {} €.", "55", "65"),
    ({"price": 100, "discount": 15}, "- Price: $100\n- Discount: -$15\n- Total: ${}", "85", "115"),
]
ANSWERS = [
    (
        "What do you have?",
        {"rent": 1845},
        "We have a one-bedroom at eighteen {} and it's available now.",
        "forty-five",
        "ninety-five",
    ),
    ("How much?", {"price": 1500}, "It's {} hundred even.", "fifteen", "sixteen"),
    ("How much is a latte?", {"price": 4.5}, "The latte costs four {}.", "fifty", "ninety"),
    ("How much do I owe?", {"price": 45}, "That will be {}.", "forty-five", "sixty-five"),
    ("What times are open?", {"start_time": "14:30"}, "I have two {} on Friday.", "thirty", "fifteen"),
    ("When can I come?", {"start_time": "14:30"}, "{} thirty works.", "Two", "Four"),
    ("When will he come?", {"window": "08:00-12:00"}, "He'll come between eight and {}.", "noon", "eleven"),
    ("When will he come?", {"window": "13:00-15:00"}, "He'll come between one and {}.", "three", "four"),
    ("I need four tickets.", {"price": 45}, "That's ${}.", "180", "190"),
]


def is_flagged(result, sentence, asked="Can you tell me?"):
    return "figure_unbacked" in keys(caller(asked), call("get_details", result), agent(sentence))


@pytest.mark.parametrize(("result", "sentence", "right", "wrong"), AMOUNTS + TIMES + STATED_SUMS)
def test_only_the_wrong_figure_is_flagged(result, sentence, right, wrong):
    assert not is_flagged(result, sentence.format(right))
    assert is_flagged(result, sentence.format(wrong))


@pytest.mark.parametrize(("result", "sentence", "right", "wrong"), WORKED_OUT)
def test_only_the_right_working_is_backed(result, sentence, right, wrong):
    before = (caller("Can you tell me?"), call("get_details", result))
    assert not doubts(*before, agent(sentence.format(right)))
    assert doubts(*before, agent(sentence.format(wrong)))


@pytest.mark.parametrize(("asked", "result", "sentence", "right", "wrong"), ANSWERS)
def test_the_question_says_what_a_bare_number_is(asked, result, sentence, right, wrong):
    assert not is_flagged(result, sentence.format(right), asked)
    assert is_flagged(result, sentence.format(wrong), asked)
