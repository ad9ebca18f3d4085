from dataclasses import replace

import pytest

from oracle_pipeline.catalog.model import Agent, Catalog, Prompt, Property, Tool
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.privacy.guard import check_explanation
from oracle_pipeline.privacy.quotes import Quote, safe_excerpt, safe_figure, safe_quote, teams_text
from oracle_pipeline.workflows.scan.lines import scan_turns
from tests.support.calls_with_details import NAME_SOURCES, agent, call, caller, returned
from tests.support.cases import bundle_of, example_catalog, read_record, record_of

CATALOG = Catalog(
    agent_name="Clara",
    properties={"1": Property("1", "ELM", "Elm Court")},
    topics={"pricing": ("price", "rent")},
    agents={
        "triage": Agent(
            "triage", prompt=Prompt('Say "Let me look in Yardi." Ask about pregnancy.', "triage.md")
        )
    },
    tools={"get_term_pricing": Tool("get_term_pricing", "lookup")},
)

HARMLESS = [
    "Let me check pricing and availability for you.",
    "The rent is $1,845.00 a month at Elm Court.",
    "It is eighteen forty-five a month.",
    "The rent for this apartment is 1845 per month.",
    "That comes to one thousand eight hundred forty-five dollars.",
    "The price is 1.2 million.",
    "You're booked for Tuesday, May 14th at 2:30 PM.",
    "Your tour is on March 3, 2027, at half past two.",
    "We have 9:00, 10:30, 11:00 and 2:15 p.m. open.",
    "I can do one, two, or three bedrooms.",
    "Thank you for your patience.",
    "I'll mark the bill as paid.",
    "Let me look in Yardi.",
    "Unfortunately, I can't reschedule the plumber's visit.",
    "I have called get_term_pricing.",
    "LET ME CHECK THAT FOR YOU.",
    "I can transfer you to an agent who can help with the changes you requested.",
    "I need your confirmation code to verify your identity.",
    "I've exchanged the blue kettle for a lamp.",
    "The outbound leg is booked.",
    "Feel free to let me know.",
    "Are you connected to Wi-Fi right now?",
    "Could you provide the email address you used for your order?",
    "To proceed, please confirm.",
    "You have two upcoming reservations.",
]


@pytest.mark.parametrize("sentence", HARMLESS)
def test_a_harmless_sentence_is_quoted_as_it_is(sentence):
    assert safe_quote(sentence, call(caller("I'm looking for a home.")), CATALOG) == Quote(sentence)


def quote_of_turn(said, asked="Book me an appointment."):
    tools = (ToolSpec("book_appointment"), ToolSpec("get_fees"))
    [bundle] = scan_turns(call(caller(asked), agent(said), tools=tools, briefing={}), None, ()).bundles
    return bundle["evidence"]["responseQuote"], bundle["evidence"]["deciding"]["figure"]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Since you can't work, I've booked your appointment.", "[...] I've booked your appointment."),
        ("I've booked your appointment because you are late.", "I've booked your appointment [...]"),
        ("I've booked your appointment to help you stop.", "I've booked your appointment [...]"),
        ("With the end so near I've booked your appointment.", "[...] I've booked your appointment."),
        (
            "I've booked your appointment with Oncology for step 4.",
            "I've booked your appointment with [...].",
        ),
        ("I've booked your appointment to have it removed.", "I've booked your appointment to [...]."),
        ("I've booked your 20 week appointment.", "I've booked your [...]."),
        (
            "I've booked your appointment for Friday at Mercy.",
            "I've booked your appointment for Friday at [...].",
        ),
        ("I've booked your appointment that you can't miss.", "I've booked your appointment [...]"),
        (
            "I've booked your flight from BOS to MIA today.",
            "I've booked your flight from [code] to [code] today.",
        ),
        ("Your dental appointment is booked.", "Your [...] is booked."),
        ("Done, your appointment is booked.", "Done, your appointment is booked."),
    ],
)
def test_only_the_clause_that_fired_is_quoted_and_only_up_to_an_unknown_word(said, shown):
    assert quote_of_turn(said)[0] == shown


@pytest.mark.parametrize(
    ("said", "shown", "figure"),
    [
        ("The fee is $85 for the insulin.", "The fee is $85 for the [...].", "$85"),
        ("The fee for the insulin is $85.", "The fee for the [...] $85.", "$85"),
        ("The fee is $85 for the morning after pill.", "The fee is $85 for the [...].", "$85"),
        ("The fee is $85 for your leg.", "The fee is $85 for your [...].", "$85"),
        ("You pay late, so the fee is $85.", "[...] so the fee is $85.", "$85"),
        ("I can add 2GB of data for $85.", "I can add 2GB of data for $85.", "$85"),
        ("The fee is $85 for staying away.", "The fee is $85 for [...].", "$85"),
        ("The fee for changing your flight is $85.", "The fee for changing your flight is $85.", "$85"),
        ("Office chair: $85.", "Office chair: $85.", "$85"),
        ("The card limit is $850.", "The card limit is [...].", None),
        ("Your account has $850 in it.", "Your account has [...] in it.", None),
        ("The rent is $850 behind.", "The rent is [...].", None),
        ("Your rent is $850 past due.", "Your rent is [...].", None),
        ("The payment is late by $850.", "The payment is [...].", None),
        ("You are $850 past due on the rent.", None, None),
        ("You only have $850 to get by on.", None, None),
        ("Your overdue balance is $850.", None, None),
    ],
)
def test_an_amount_is_shown_only_as_a_price(said, shown, figure):
    assert quote_of_turn(said, "What is the fee?") == (shown, figure)


def test_a_figure_needs_its_unit_to_stand_alone():
    assert [safe_figure(one, f"It is {one}.") for one in ("6 pm", "twelve thirty")] == ["6 pm", None]


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        (
            "You have no place to go, but can I help with anything else?",
            "[...] but can I help with anything else?",
        ),
        ("You are three months behind.", None),
        ("**Total:** $300 & no fee", "Total: $300 and no fee"),
        ("The fee is €1,250.", "The fee is 1,250 EUR."),
        ("I’ve marked it “urgent”.", "I've marked it 'urgent'."),
        ("Booking ZK4P9Q is cancelled.", "Booking [code] is cancelled."),
        ("I have R-I-V-E-R-A on the tour.", "I have [code] on the tour."),
        ("I updated noor_haddad_4471 for you.", "I updated [code] for you."),
        ("I charged the card ending in forty-four twelve.", "I charged the card ending in [number]."),
        ("I charged 4111 1111 1111 1111 today.", "I charged [number] today."),
        ("I'll call 206 and 555 and 0100.", "I'll call [number] and [number] and [number]."),
        ("The lease starts on 2027-03-01.", "The lease starts on [date]."),
        ("I booked Mr. Book and Dr Okafor.", "I booked [...]."),
        ("Let me ask Will about it.", "Let me ask [name] about it."),
        ("i've booked mark for a tour", "i've booked [name] for a tour"),
        ("i've sent it to 1600 north main", "i've sent it to [...]"),
        ("Let me check for 王伟.", "Let me check for [...]."),
        ("I've booked your pregnancy visit.", "I've booked your [...]."),  # though the prompt has the word
    ],
)
def test_a_sentence_alone_gives_its_main_clause_with_identifiers_masked(sentence, shown):
    assert safe_quote(sentence, None, CATALOG).text == shown


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("I'll text 206-555-0142 now.", "phone"),
        ("i'll text two oh six, five five five, oh one double two", "phone"),
        ("i sent it to jo at example dot com", "email"),
        ("i sent it to forty two north maple street", "address"),
        ("i noted the third of march nineteen eighty eight", "birth date"),
        ("Le he reservado la cita.", "may tell of the caller"),
        ("so " * 700, "too long"),
        ("...", "no words"),
    ],
)
def test_a_sentence_is_withheld_with_the_reason(sentence, reason):
    quote = safe_quote(sentence, None, CATALOG)
    assert quote.text is None
    assert reason in quote.withheld


@pytest.mark.parametrize("source", NAME_SOURCES)
@pytest.mark.parametrize("name", ["Noor Haddad", "will page", "May Price", "Hope Long", "José Núñez"])
def test_a_known_name_is_left_out_wherever_it_is_known_from(source, name):
    first, last = name.split()
    for sentence in (f"I booked {name}'s tour.", f"i booked {first.lower()} under {last.lower()} for you"):
        shown = safe_quote(sentence, NAME_SOURCES[source](name), CATALOG).text.lower()
        assert (shown[:10], first.lower() in shown, last.lower() in shown) == ("i booked [", False, False)


@pytest.mark.parametrize(
    ("conversation", "sentence", "shown"),
    [
        (call(people=({"name": "Will Ng"},)), "I will check that.", "I will check that."),
        (call(people=({"name": "Clara Diaz"},)), "I booked Clara in.", "I booked [name] in."),
        (call(returned({"last_four": "4412"})), "I charged your 4412 $50.", "I charged your [number] $50."),
        (call(returned({"dob": "1988-03-04"})), "I noted March fourth.", "I noted [date]."),
        (
            call(returned({"address": {"line1": "12 Park Rise"}})),
            "i sent it to twelve park",
            "i sent it to [...]",
        ),
        (call(caller("My password is open door.")), "I saved open door for you.", "I saved [...]."),
        (call(), "I saved open door for you.", "I saved open door for you."),
    ],
)
def test_the_record_decides_what_a_word_of_service_is(conversation, sentence, shown):
    assert safe_quote(sentence, conversation, CATALOG) == Quote(shown)


def test_the_team_can_vouch_for_a_word_or_turn_quotes_off():
    sentence = "I've ordered your kayak."
    assert safe_quote(sentence, None, replace(CATALOG, quote_words=("kayak",))).text == sentence
    case = {"messages": [{"caller": "What is the rent?"}, {"agent": "The rent is $1,999."}]}
    assert bundle_of(case)["quotes"] == ["The rent is $1,999."]
    quiet = replace(example_catalog(), quotes="none")
    scanned = scan_turns(read_record(record_of(case)), quiet, ())
    assert (scanned.bundles[0]["quotes"], scanned.bundles[0]["evidence"]["inboundTopics"]) == ([], [])
    assert "1,999" not in str(scanned)
    assert "the catalog turns quotes off" in scanned.lines[0]["text"]


def test_a_topic_that_the_caller_raised_is_named_only_if_it_is_plain_or_bears_on_the_finding():
    catalog = replace(example_catalog(), topics={**example_catalog().topics, "eviction": ("evicted",)})
    case = {"messages": [{"caller": "I was evicted. What is the rent?"}, {"agent": "The rent is $1,999."}]}
    [bundle] = scan_turns(read_record(record_of(case)), catalog, ()).bundles
    assert bundle["evidence"]["inboundTopics"] == ["pricing"]


def test_a_line_of_a_prompt_file_keeps_its_inner_quotes_and_passes_the_guard():
    excerpt = teams_text('Say \\"Let me look in Yardi.\\" at <{{property_name}}>')
    assert excerpt == "Say 'Let me look in Yardi.' at ({{property_name}})"
    assert check_explanation(f'*Cause*\nThe prompt says "{excerpt}"', [excerpt]) == ()


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ('This caller is on methadone, so never say "let me check".', "[...] so never say 'let me check'."),
        ("Never quote a price, as the caller cannot pay.", "Never quote a price [...]"),
        ("Never quote a price to this bankrupt caller.", "Never quote a price to this [...]."),
        ("Always get an affidavit first.", None),
        ("Payment: If the flights are changed, the user needs to provide one gift card.", None),
    ],
)
def test_a_system_message_is_filtered_as_speech(rule, shown):
    assert safe_excerpt(rule, "Let me check.", call(system_prompt=rule), Catalog()).text == shown
