"""No input crashes the checks or makes them slow."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.checks.grader import grade_conversation
from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.words import fold, words_of
from tests.support.dialogue import agent, call, caller, dental_catalog, dialogue

seeded = settings(max_examples=250, derandomize=True, deadline=None, database=None)

PIECES = (
    "$|€|0|1|12|845|.|,|:|-|/|%|\n|?|'s|’ve|**|k|pm|h30|one|oh|twenty|hundred|million|grand|point|and|a"
    "|half|past|"
    "to|noon|dollars|cents|total|plus|=|about|at|I|I'll|let me|have|has been|is|your|it|not|if|booked"
    "|check|get|"
    'sending|successfully|done|all set|Error|{"error":|[|]|}|"|İ|٣|²|99999999999999999999|minutes|month|of'
)
pieces = st.lists(st.tuples(st.sampled_from(PIECES.split("|")), st.sampled_from(["", " ", " "])), max_size=24)
texts = pieces.map(lambda pairs: "".join(a + b for a, b in pairs)) | st.text(max_size=40)
keys = st.sampled_from(["price", "prices", "total", "status", "error", "quantity", "open", "9:30", ""])
results = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


def grade(conversation, catalog=None):
    return grade_conversation(conversation, catalog_for(conversation, catalog))


def figures(text):
    return figures_in(fold(text), words_of(fold(text)))


@seeded
@given(texts, texts, st.text(max_size=12), results, st.booleans())
def test_any_conversation_is_graded_and_findings_quote_the_turn(asked, said, tool, result, declared):
    said = f"{said} Your total is $77."
    conversation = dialogue(
        caller(asked), call(tool, result), agent(said), agent("Bye."), briefing={"a": result}
    )
    first, _ = grade(conversation, dental_catalog() if declared else None)
    assert all(finding.sentence in said for finding in first.findings)


@seeded
@given(texts)
def test_figures_lie_in_order_within_the_text(text):
    ends = [end for figure in figures(text) for end in (figure.start, figure.end)]
    assert ends == sorted(ends)
    assert all(0 <= end <= len(text) for end in ends)


@seeded
@given(st.integers(1, 10**11))
def test_an_amount_in_digits_reads_back(cents):
    english = f"{cents // 100:,}.{cents % 100:02}"
    continental = english.translate(str.maketrans(",.", ".,"))
    assert [figure.cents for figure in figures(f"It is ${english}, or {continental} €.")] == [(cents,)] * 2


def test_deep_nesting_is_no_crash():
    deep = "[" * 1000 + "]" * 1000
    calls = ToolCall("get_fees", deep, deep), ToolCall("get_fees", f" {deep}", deep)
    assert grade(dialogue(*calls, agent("Your total is $77.")))[0].findings[0].key == "figure_unbacked"


def seconds(conversation):
    start = time.process_time()
    grade(conversation, dental_catalog())
    return time.process_time() - start


@pytest.mark.parametrize(
    "unit",
    [
        "1,",
        "9",
        "one ",
        "one hundred and ",
        ". ",
        ".",
        " ",
        "\n",
        "a",
        "$1 total plus ",
        "3 at $40 each comes to $130. ",
        "two thirty, ",
        "- a: $12\n",
        "Your total is $12. ",
        "The fee is $5, so the total is $9 at 3 pm. ",
        "| 12 ",
        "I have booked it for $40. ",
        "I've booked ",
        "[",
        "error ",
    ],
)
@pytest.mark.usefixtures("no_collections")
def test_time_grows_with_the_length_of_a_text_and_no_faster(unit):
    def repeated(size):
        text = "x " + unit * (size // len(unit)) + " It is $77."
        return dialogue(caller(text), ToolCall("get_fees", text, text, text), agent(text), agent("Bye."))

    assert seconds(repeated(16_000)) < 30 * seconds(repeated(2_000)) + 0.05


@pytest.mark.usefixtures("no_collections")
def test_time_grows_with_the_length_of_a_conversation_and_no_faster():
    def long(turns):
        rounds = (
            (
                caller(f"Book number {n}."),
                call("get_fees", [{"price": 1000 + n + k} for k in range(10)], {"n": n}),
                agent(f"Your total is ${n}.37. I've booked it. Let me check what's available."),
                call("hand_over", handoff_to="desk"),
            )
            for n in range(turns)
        )
        return dialogue(*(message for messages in rounds for message in messages))

    assert seconds(long(400)) < 20 * seconds(long(50))
