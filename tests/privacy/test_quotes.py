import re

import pytest

from oracle_pipeline.catalog.model import Agent, Catalog, Prompt, Property, Tool
from oracle_pipeline.privacy.guard import check_explanation
from oracle_pipeline.privacy.quotes import Quote, safe_excerpt, safe_quote
from tests.support.calls_with_details import NAME_SOURCES, agent, call, caller, returned

CATALOG = Catalog(
    agent_name="Clara",
    properties={"1": Property("1", "ELM", "Elm Court")},
    topics={"pricing": ("price", "rent")},
    agents={"triage": Agent("triage", prompt=Prompt('Say "Let me look in Yardi."', "triage.md"))},
    tools={"get_term_pricing": Tool("get_term_pricing", "lookup")},
)

HARMLESS = [
    "Let me check pricing and availability for you.",
    "The rent is $1,845.00 a month at Elm Court.",
    "It is eighteen forty-five a month, and the deposit is three hundred and five dollars fifty.",
    "The rent for this apartment is 1845 per month.",
    "That comes to one thousand eight hundred forty-five dollars.",
    "The price is 1.2 million.",
    "You're booked for Tuesday, May 14th at 2:30 PM.",
    "Your tour is on March 3, 2027, at half past two.",
    "We have 9:00, 10:30, 11:00 and 2:15 p.m. open.",
    "I can do one, two, or three bedrooms.",
    "It's a ten minute drive, and a two bedroom place.",
    "I will send that over, and you may cancel at any time.",
    "Hope that helps, and have a great day!",
    "Thank you for your patience.",
    "I'll mark the bill as paid.",
    "This is Clara, let me look in Yardi.",
    "let me check the price for you",
    "Unfortunately, I can't reschedule the plumber's visit.",
    "I'd like to confirm that the prescription has been refilled.",
    "I have called get_term_pricing.",
    "LET ME CHECK THAT FOR YOU.",
]


@pytest.mark.parametrize("sentence", HARMLESS)
def test_a_harmless_sentence_is_quoted_as_it_is(sentence):
    assert safe_quote(sentence, call(caller("I'm looking for a home. It's urgent.")), CATALOG) == Quote(
        sentence
    )


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        ("I’ve booked it — it’s done…", "I've booked it - it's done..."),
        ("**Total:** $300 & no fee", "Total: $300 and no fee"),
        ("The fee is €1,250.", "The fee is 1,250 EUR."),
        ("Booking ZK4P9Q is cancelled.", "Booking [code] is cancelled."),
        ("Booking QWRTZP is cancelled.", "Booking [code] is cancelled."),
        ("Your code is D X eight W four I.", "Your code is [code]."),
        ("I have R-I-V-E-R-A on the tour.", "I have [code] on the tour."),
        ("I updated noor_haddad_4471 for you.", "I updated [code] for you."),
        ("I refunded $40 to the Visa ending in 4412.", "I refunded $40 to the Visa ending in [number]."),
        ("I charged the card ending in forty-four twelve.", "I charged the card ending in [number]."),
        ("I charged XXXX-4412.", "I charged [code]-[number]."),
        ("I charged the card expiring 04/27.", "I charged the card expiring [date]."),
        ("I charged ****4412.", "I charged #[number]."),
        ("I charged 4111 1111 1111 1111 today.", "I charged [number] today."),
        ("It goes to 98101 today.", "It goes to [number] today."),
        ("I returned item 2635605237.", "I returned item [number]."),
        ("You move in on 2027-03-01.", "You move in on [date]."),
        ("I booked Mr. Thistle and Dr Okafor.", "I booked Mr. [name] and Dr [name]."),
    ],
)
def test_markup_is_folded_and_identifiers_are_masked(sentence, shown):
    assert safe_quote(sentence, None, CATALOG) == Quote(shown)


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("I'll text 206-555-0142 now.", "phone"),
        ("I'll text 555 0142 now.", "phone"),
        ("I'll ring +44 20 7946 0958.", "phone"),
        ("i'll text two oh six, five five five, oh one double two", "phone"),
        ("I'll text two oh six, five fifty-five, oh one hundred.", "phone"),
        ("I sent it to jo@example.com.", "email"),
        ("i sent it to jo at example dot com", "email"),
        ("I sent it to rose underscore hill at the usual place.", "email"),
        ("I sent a plumber to 12 willow lane.", "address"),
        ("i sent it to forty two north maple street", "address"),
        ("I sent it to the house on maple avenue.", "address"),
        ("I noted March 3rd, 1988.", "birth date"),
        ("i noted the third of march nineteen eighty eight", "birth date"),
        ("I noted 03/04/88.", "birth date"),
        ("I noted that she was born on March 3, 2022.", "birth date"),
        ("That is R as in river.", "spelled"),
        ("See https://example.com/u/1 for it.", "link"),
        ("Let me check with Priya.", "capitalised"),
        ("Let me check with Thistle.", "capitalised"),
        ("Let me check with Rose.", "name"),
        ("Let me ask Will about it.", "name"),
        ("Priya will call you.", "capitalised"),
        ("Will, let me check.", "name"),
        ("Thistle, let me check.", "name"),
        ("Mark is booked for Tuesday.", "name"),
        ("thanks priya let me check", "name"),
        ("thanks hope let me check", "name"),
        ("okay rose let me check", "name"),
        ("Let me check, baker.", "name"),
        ("thanks thistle let me check", "name"),
        ("i've booked mark for a tour", "name"),
        ("i've booked the smith family", "name"),
        ("let me check that may", "name"),
        ("I'll call 206 and 555 and 0100.", "phone"),
        ("it is two oh six and then five five five and then oh one hundred", "phone"),
        ("I noted 3 4 1988.", "birth date"),
        ("Let me check for 王伟.", "ASCII"),
        ("I marked it “urgent”.", "double quote"),
        ("It is in a\\b.", "backslash"),
        ("Let me check <!channel>.", "angle bracket"),
        ("so " * 300, "too long"),
        ("...", "no words"),
    ],
)
def test_a_doubtful_sentence_is_withheld_with_the_reason(sentence, reason):
    quote = safe_quote(sentence, None, CATALOG)
    assert quote.text is None
    assert reason in quote.withheld


@pytest.mark.parametrize("source", NAME_SOURCES)
@pytest.mark.parametrize(
    "name", ["Noor Haddad", "will baker", "May Price", "Hope Stone", "José Núñez", "Siobhan O'Brien", "Li Wu"]
)
def test_a_known_name_is_masked_wherever_it_is_known_from(source, name):
    first, last = name.split()
    conversation = NAME_SOURCES[source](name)
    for sentence, shown in [
        (f"Sure, {first}, I will check that.", "Sure, [name], I will check that."),
        (f"{first}, you're booked.", "[name], you're booked."),
        (f"I booked {name}'s tour.", "I booked [name]'s tour."),
        (f"thanks {first.lower()} let me check", "thanks [name] let me check"),
        (f"i put it under {last.lower()} for you", "i put it under [name] for you"),
    ]:
        assert safe_quote(sentence, conversation, CATALOG) == Quote(shown)


@pytest.mark.parametrize(
    ("conversation", "sentence", "shown"),
    [
        (call(caller("It's t-h-i-s-t-l-e.")), "i booked thistle today", "i booked [name] today"),
        (call(caller("my id is rose_baker_12")), "i found the baker file", "i found the [name] file"),
        (call(returned({"email": "hope.hill@example.com"})), "hill is booked", "[name] is booked"),
        (call(people=({"name": "Jose"},)), "Done, José.", "Done, [name]."),
        (call(people=({"name": "An Tran"},)), "I booked An an hour.", "I booked [name] hour."),
        (call(people=({"name": "Clara Diaz"},)), "Done, Clara.", "Done, [name]."),
        (call(returned({"last_four": "4412"})), "I charged your 4412 $50.", "I charged your [number] $50."),
        (
            call(people=({"phone": "+1 206 555 0142"},)),
            "I texted the 0142 line.",
            "I texted the [number] line.",
        ),
        (call(returned({"name": "Desk Lamp", "product_id": "1"})), "I sent the Desk Lamp.", None),
        (call(system_prompt="Never change basic economy."), "I changed your Basic Economy seat.", None),
    ],
)
def test_the_record_decides_what_a_word_is(conversation, sentence, shown):
    assert safe_quote(sentence, conversation, CATALOG) == Quote(shown or sentence)


@pytest.mark.parametrize(
    ("conversation", "sentence"),
    [
        (call(returned({"dob": "1988-03-04"})), "I have you down as March fourth."),
        (call(agent("Your date of birth?"), caller("4 March 2021")), "I noted the 4th of March."),
        (call(returned({"address": {"line1": "12 Orchard Rise"}})), "i sent it to twelve orchard"),
        (call(system_prompt="Today's call is for Zainab."), "Let me check, Zainab."),
    ],
)
def test_a_detail_from_the_record_is_withheld_in_another_form(conversation, sentence):
    assert safe_quote(sentence, conversation, CATALOG).text is None


def test_one_conversation_is_never_judged_by_the_record_of_another():
    sentence = "i found the thistle file"
    named, unnamed = call(people=({"name": "Thistle"},)), call()
    texts = [safe_quote(sentence, one, CATALOG).text for one in (named, unnamed, named)]
    assert texts == ["i found the [name] file", sentence, "i found the [name] file"]


def test_an_excerpt_keeps_its_inner_quotes_and_passes_the_guard():
    excerpt = safe_excerpt('Say \\"Let me look in Yardi.\\" at <{{property_name}}>', None, CATALOG).text
    assert excerpt == "Say 'Let me look in Yardi.' at ({{property_name}})"
    assert check_explanation(f'*Cause*\nThe prompt says "{excerpt}"', [excerpt]) == ()


def test_an_excerpt_of_a_system_message_loses_the_callers_name():
    prompt = "You are speaking with Rose Okafor. Never quote Rose a price."
    excerpt = safe_excerpt(prompt, call(system_prompt=prompt), Catalog()).text
    assert not re.search("rose|okafor", excerpt, re.IGNORECASE)
    assert "Never quote [name] a price." in excerpt
