from datetime import UTC, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_pipeline.model.days import Calendar
from oracle_pipeline.workflows.reports.schedule import missed_days
from oracle_pipeline.writing.nightly import PropertyDay, Tally, footer, into_messages, nightly_line


def line(tally, baseline=None, ticker="CAM", hours=24):
    return nightly_line(PropertyDay("1", ticker, tally, baseline or Tally()), hours)


def test_the_three_kinds_of_line():
    assert line(Tally(17, 143, 3, 2), Tally(100, 810)) == (
        "oracle nightly · CAM · avg 8.4 over 17 turns measured in the last 24h · below 8: 3"
        " · 7d avg 8.1 (Δ +0.3) · unmeasured: 2"
    )
    assert line(Tally(), Tally(100, 810), "ELM") == (
        "oracle nightly · ELM · no turns measured in the last 24h · 7d avg 8.1 · unmeasured: 0"
    )
    assert line(Tally(4, 40), ticker=None) == "unassigned: 4 turns"


@pytest.mark.parametrize(
    ("tally", "baseline", "shown"),
    [
        (
            Tally(2, 20),
            Tally(),
            "avg 10.0 over 2 turns measured in the last 24h · below 8: 0 · 7d avg — (Δ —)",
        ),
        (Tally(), Tally(), "no turns measured in the last 24h · 7d avg — · "),
        (
            Tally(1, 9),
            Tally(1, 9),
            "over 1 turns measured in the last 24h · below 8: 0 · 7d avg 9.0 (Δ +0.0)",
        ),
        (Tally(1, 6), Tally(2, 19), "(Δ -3.5)"),
        # 8.44 and 8.35 differ by 0.09, but both are shown as 8.4.
        (Tally(100, 844), Tally(20, 167), "7d avg 8.4 (Δ +0.0)"),
        (Tally(4, 33), Tally(), "avg 8.3 over"),
        (Tally(unmeasured=1, rows_only=True), Tally(), "unmeasured: 1 (rows only)"),
    ],
)
def test_figures(tally, baseline, shown):
    assert shown in line(tally, baseline)


@given(st.integers(1, 10**8).flatmap(lambda turns: st.tuples(st.just(turns), st.integers(turns, 10 * turns))))
def test_averages_round_half_up(pair):
    turns, points = pair
    exact = (Decimal(points) / turns).quantize(Decimal("0.1"), ROUND_HALF_UP)
    assert str(Tally(turns, points).average) == str(exact)


def test_a_ticker_cannot_add_a_line_or_drive_a_terminal():
    assert line(Tally(), ticker="A\nB\x1b[2J").startswith("oracle nightly · A B\\x1b[2J · no turns")


def test_the_footer_counts():
    assert footer(1) == "Calls with no grade rows are not counted; 1 stored conversation has none."
    assert footer(0).endswith("0 stored conversations have none.")


def test_many_lines_fill_messages_that_slack_can_edit():
    lines = [line(Tally(17, 143, 3), Tally(100, 810), f"P&{number}") for number in range(200)]
    messages = into_messages(lines)
    assert "\n".join(messages).splitlines() == lines
    assert len(messages) == 8
    assert max(len(message.replace("&", "&amp;").encode()) for message in messages) <= 3500


NOW = datetime(2026, 9, 30, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("sent", "missed"),
    [
        pytest.param({}, [], id="a first start"),
        pytest.param({29: 30}, [], id="up to date"),
        pytest.param({26: 27}, [27, 28, 29], id="an outage"),
        pytest.param({26: 27, 29: 30}, [27, 28], id="only the latest tick ran"),
        pytest.param({1: 2}, [23, 24, 25, 26, 27, 28, 29], id="a long outage"),
        pytest.param({1: 30}, [], id="history posted by hand"),
    ],
)
def test_missed_days(sent, missed):
    times = {NOW.date().replace(day=day): NOW - timedelta(30 - on) for day, on in sent.items()}
    assert [day.day for day in missed_days(times, Calendar(), NOW)] == missed
