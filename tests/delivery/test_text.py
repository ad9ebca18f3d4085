import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_pipeline.workflows.delivery.courier import Message
from oracle_pipeline.writing.scorecard import ScoreLine, write_scorecard
from oracle_pipeline.writing.slack_text import CUT, to_slack
from tests.support.fake_slack import POST, UPDATE
from tests.support.post_room import CHANNEL

PULL = "https://github.com/acme/my_agents_/pull/12"


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("<!channel> <@U1> <!subteam^S1> & co", "&lt;!channel&gt; &lt;@U1&gt; &lt;!subteam^S1&gt; &amp; co"),
        ("<https://evil.example|your bank>", "&lt;https://evil.example|your bank&gt;"),
        ("&lt;", "&amp;lt;"),
        ('said "*now* or _never_, ~not~ `this`"', "said \"'now' or 'never', 'not' 'this'\""),
        ("said *_both_* :smile:", "said ''both'' 'smile'"),
        (f"Fix: held for review at {PULL}.", f"Fix: held for review at <{PULL}>."),
        (f"({PULL})", f"(<{PULL}>)"),
    ],
)
def test_markup_is_disarmed_and_a_pull_request_is_linked(text, sent):
    assert to_slack(text) == sent


@pytest.mark.parametrize(
    "text",
    [
        "*Cause: prompt gap* - turn 2 (#t2), graded 6.\nIt has get_available_units and book_tour.",
        "Receipts: src/__init__.py line 9, at 10:30:15, about ~5 or 2 * 3",
        "oracle nightly · CAM · 7d avg 8.1 (Δ +0.3) · below 8: 3 · unmeasured: —",
        "https://evil.example/login and https://evil.example/pull/1?next=x",
    ],
)
def test_plain_text_is_left_as_it_is(text):
    assert to_slack(text) == text


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"<>&*_~`|:\n Δa@", "!here", f" {PULL} "]), max_size=30), st.integers(1, 400)
)
def test_no_text_gives_a_control_sequence_or_too_long_an_edit(pieces, times):
    sent = to_slack("".join(pieces) * times)
    assert len(sent.encode()) < 4000
    assert not re.search(r"[<>`]|&(?!amp;|lt;|gt;)", sent.replace(f"<{PULL}>", ""))


def test_neither_a_post_nor_an_edit_lets_slack_find_links_or_names(room):
    room.courier.send(Message("note", "@here see https://evil.example", CHANNEL))
    assert room.texts() == ["@here see https://evil.example"]
    room.courier.send(Message("note", f"@here see https://evil.example and {PULL}", CHANNEL))
    assert room.texts() == [f"@here see https://evil.example and <{PULL}>"]
    post = room.slack.calls_to(POST)[0].arguments
    assert post["unfurl_links"] is post["unfurl_media"] is False


def test_a_long_message_stays_one_message_that_can_be_edited(room):
    for word in ("Δ first", "Δ second"):
        room.courier.send(Message("long", f"{word}\n" * 2000, CHANNEL))
    [text] = room.texts()
    assert text.endswith("Δ second" + CUT)
    assert len(room.slack.calls_to(UPDATE)) == 1


def test_a_scorecard_gives_reasons_only_below_seven():
    lines = [
        ScoreLine(1, None),
        ScoreLine(2, 7, ("judge:tone",)),
        ScoreLine(3, 1, ("loop", "judge:fair_housing")),
        ScoreLine(None, 5, ("acme_one", "acme_two")),
    ]
    assert write_scorecard("<!here> evil.example\n*x*", None, lines).splitlines() == [
        "*Scorecard* - conversation here-evil-example-x",
        "Turn 1: not graded",
        "Turn 2: 7",
        "Turn 3: 1 - repeated itself; flagged by the fair housing judge",
        "Unnumbered turn: 5 - flagged by an outside check",
    ]


def test_a_very_long_conversation_keeps_its_low_turns_on_the_scorecard():
    lines = [ScoreLine(turn, 10) for turn in range(1, 2000)] + [ScoreLine(2000, 6, ("loop",))]
    text = write_scorecard("conv", "CAM", lines)
    assert to_slack(text) == text
    *shown, footer = text.splitlines()[1:]
    assert shown[-1] == "Turn 2000: 6 - repeated itself"
    assert footer == f"Turns not shown: {2000 - len(shown)}, of which below 8: 0"
