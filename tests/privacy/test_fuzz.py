"""Seeded property tests: nothing planted comes out, nothing crashes and no pattern is slow."""

import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.privacy.guard import check_explanation, check_published
from oracle_pipeline.privacy.ids import public_id
from oracle_pipeline.privacy.quotes import safe_excerpt, safe_quote
from oracle_pipeline.privacy.vocabulary import NAME_WORDS, is_english
from tests.support.calls_with_details import NAME_SOURCES, agent, call, caller, returned

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
CATALOG = Catalog()
DIGIT_WORDS = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
FRAMES = st.sampled_from(
    ["Sure, {}, let me check.", "I booked it for {}.", "{} is confirmed", "okay {} done"]
)
CASES = st.sampled_from([str.lower, str.title, str.upper])
INVENTED = st.from_regex(r"([bdgkmnrstvz][aeiou]){3}", fullmatch=True).filter(lambda w: not is_english(w))
FRAGMENTS = st.lists(
    st.sampled_from([
        *" \n.,-/'\"@*&<\\+$#:_²٣İ’", "may", "Will", "first", "twenty", "oh", "double", "1988", "03", "at",
        "dot", "com", "street", "name", "is", "Mr", "a", "B", "born", "ending in", "2026-09-07", "abcdef12",
    ])
).map("".join)  # fmt: skip


@seeded
@given(INVENTED | st.sampled_from(sorted(NAME_WORDS)), st.sampled_from(sorted(NAME_SOURCES)), FRAMES, CASES)
def test_a_name_in_the_record_never_comes_out(name, source, frame, case):
    quote = safe_quote(frame.format(case(name)), NAME_SOURCES[source](name.title()), CATALOG)
    assert name not in re.findall("[a-z]+", (quote.text or "").lower())


@seeded
@given(INVENTED, FRAMES, CASES)
def test_a_name_that_is_not_in_the_record_never_comes_out(name, frame, case):
    assert name not in (safe_quote(frame.format(case(name)), None, CATALOG).text or "").lower()


@seeded
@given(
    st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=7, max_size=16),
    st.sampled_from([" ", "-", ", ", ". "]),
    FRAMES,
)
def test_no_digit_of_a_long_number_comes_out_however_it_is_said(digits, separator, frame):
    said = separator.join(DIGIT_WORDS[digit] if in_words else str(digit) for digit, in_words in digits)
    shown = safe_quote(frame.format(said), None, CATALOG).text or ""
    assert not re.search(rf"\d|\b({'|'.join(DIGIT_WORDS)})\b", shown)


@settings(seeded, max_examples=600)
@given(st.text() | FRAGMENTS)
def test_any_text_is_withheld_with_a_reason_or_passes_the_guard(text):
    conversation = call(agent("Your name?"), caller(text), returned(text), briefing={text: text})
    for quote in (safe_quote(text, conversation, CATALOG), safe_excerpt(text, text, None, CATALOG)):
        assert (quote.text is None) != (quote.withheld is None)
        if quote.text is not None:
            assert check_explanation(f'*Cause*\nIt said "{quote.text}"', [quote.text]) == ()
    assert public_id(public_id(text)) == public_id(text)


@pytest.mark.parametrize(
    "unit",
    ["1", "1 ", "1-", "a", "a ", "a.", "a@", " at a", "one ", "may ", "name ", "a:", '"', "+", "fix ", "a'"],
)
@pytest.mark.usefixtures("no_collections")
def test_time_grows_with_length_and_no_faster(unit):
    def seconds(length):
        text = unit * (length // len(unit))
        started = time.process_time()
        details_in(text), check_explanation(text, []), check_published(text), public_id(text)
        record = call(agent("Your name and card?"), caller(text), returned(text), system_prompt=text)
        safe_quote("Rose paid 4412 on May 3 at Elm.", record, CATALOG)
        safe_quote("She paid 4412 on May 3.", record, CATALOG)
        return time.process_time() - started

    # Ten times the text: a pattern that backtracks would take a hundred times as long.
    assert seconds(20_000) < 40 * max(seconds(2_000), 0.005)
