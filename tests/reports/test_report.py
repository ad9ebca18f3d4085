"""The report, in a real browser."""

import copy
import json
import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from oracle_pipeline.catalog.model import Property
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.decisions import current_decisions
from oracle_pipeline.storage.ledger.fixes import find_fixes, update_fix
from oracle_pipeline.workflows.reports.call_outline import Step
from oracle_pipeline.workflows.reports.marking import mark_turn
from oracle_pipeline.workflows.reports.page_data import LowTurn, PageData
from oracle_pipeline.workflows.reports.page_file import write_page
from oracle_pipeline.writing.nightly import Tally
from tests.support.browser import chromium
from tests.support.project import EXAMPLE, example_repo, oracle
from tests.support.store import (
    DAY,
    ELM,
    NOON,
    TST,
    explain_waiting,
    flagged_call,
    report_to,
    runtime_at,
    store,
    unbriefed_call,
)

HANDOFF = "0ebc2172a746d692"
PRIVATE = ("Alex", "Rivera", "555 0100", "two bedroom", "parakeets", "from_agent", "hoping to move")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a file. The page must have no error, show no dialog and ask for nothing else."""
    context, trouble = browser.new_context(), []

    def visit(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri(), timeout=60_000)
        expect(page.locator(".chart:empty")).to_have_count(0, timeout=60_000)
        return page

    yield visit
    context.close()
    assert not trouble


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    with runtime_at(example_repo(tmp_path_factory.mktemp("report") / "fleet")) as runtime:
        calls = flagged_call("early", NOON - timedelta(1)), flagged_call("a"), flagged_call("b", NOON, ELM)
        store(runtime, *calls, unbriefed_call("c"), flagged_call("trial", NOON, TST))
        explain_waiting(runtime)
        mark_turn(runtime.store, runtime.clock.now(), "a", "2", True)
        mark_turn(runtime.store, runtime.clock.now(), "b", "2", False, "missing tool")
        merged = {"state": "merged", "proposed_at": NOON, "closed_at": NOON}
        update_fix(runtime.ledger, find_fixes(runtime.ledger)[0], url="https://git.example/pull/7", **merged)
        yield runtime


@pytest.fixture(scope="module")
def report(runtime):
    report_to(runtime, path := runtime.settings.home / "report.html")
    return path


def cells(page, selector):
    return [row.locator("td").all_inner_texts() for row in page.locator(selector).all()]


def figures(page):
    return page.locator(".figure").all_inner_texts()


def listed_calls(page):
    return sorted(page.locator("summary code").all_inner_texts())


def test_the_overview(visit, report):
    page = visit(report)
    assert figures(page) == ["8.7", "30.8%", "2", "0"]
    assert [row[:6] for row in cells(page, "#properties tr")] == [
        ["CAM Camellia", "8.6", "33.3%", "9", "0", "−0.8"],
        ["ELM Elm Court", "9.0", "25.0%", "4", "0", "—"],
    ]
    assert cells(page, "#settle tbody tr") == [["Recording the briefing", "1"]]
    assert cells(page, "#agreement tbody tr") == [["6b Scripted promise lost in hand-off", "1", "1", "50%"]]
    first = page.locator(".cause").first
    assert first.locator(".count b").all_inner_texts() == ["3", "12"]
    expect(first.get_by_role("link", name="Pull request #7")).to_be_visible()
    expect(first.get_by_role("img", name="fix merged Sep 7").get_by_text("merged Sep 7")).to_be_visible()
    expect(page.locator("#trends .scatterlayer .point")).to_have_count(2 * 3)


def test_filters_combine_and_are_kept_in_the_address(visit, report):
    page = visit(report)
    page.select_option("#property", label="CAM: Camellia")
    assert listed_calls(page) == ["a", "c", "early"]
    page.select_option("#day", "2026-09-07")
    assert (listed_calls(page), figures(page)[0]) == (["a", "c"], "8.2")
    page.select_option("#cause", HANDOFF)
    page.reload()
    assert listed_calls(page) == ["a"]
    page.get_by_role("button", name="Clear").click()
    assert len(listed_calls(page)) == 4
    page.go_back()
    expect(page.locator("summary")).to_have_count(1)


def test_the_keyboard_goes_from_a_cause_to_a_turn(visit, report):
    page = visit(report)
    page.select_option("#property", ELM)
    page.locator(".cause button").first.focus()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".explanation b")).to_have_text("Cause: prompt gap")
    expect(page.locator(".detail")).to_contain_text("Marked wrong. It should be: missing tool.")
    expect(page.locator(".tried li").last).to_contain_text("6bScripted promise lost in hand-offYes")
    assert [" ".join(step.split()) for step in page.locator(".skeleton li").all_inner_texts()] == [
        "Turn 1 triage 10",
        "Caller speaks",
        "Turn 2 triage 6",
        "transfer_to_agent ok",
        "Hand-off to leasing",
        "Turn 3 leasing 10",
        "Caller speaks",
        "Turn 4 leasing 10",
    ]


def test_a_phone_in_the_dark(visit, report):
    page = visit(report, width=360)
    page.emulate_media(color_scheme="dark")
    page.locator("summary").first.click()
    expect(page.locator(".detail")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_file_holds_no_private_words(report):
    assert [words for words in PRIVATE if words in report.read_text()] == []


def test_the_file_carries_the_licence_of_its_charts(report):
    assert re.search(r"Copyright .* Plotly.*\s+Permission is hereby granted", report.read_text())


def test_charts_follow_the_window_and_the_colour_scheme(visit, report):
    page = visit(report)
    page.set_viewport_size({"width": 360, "height": 800})
    page.emulate_media(color_scheme="dark")
    trend = page.locator("#trends .chart").first
    expect(trend.locator(".point").first).to_have_css("fill", "rgb(130, 149, 255)", timeout=30_000)
    width = str(trend.evaluate("chart => chart.clientWidth"))
    expect(trend.locator("svg").first).to_have_attribute("width", width, timeout=30_000)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_since_leaves_out_earlier_days(visit, runtime, tmp_path):
    report_to(runtime, tmp_path / "recent.html", since=DAY)
    assert listed_calls(visit(tmp_path / "recent.html")) == ["a", "b", "c"]


def test_a_place_that_cannot_be_written_is_named(runtime, tmp_path):
    with pytest.raises(OracleError, match="the report cannot be written: Is a directory"):
        report_to(runtime, tmp_path)


def test_an_empty_store(visit, tmp_path):
    page = visit(tmp_path / oracle(tmp_path, "report").stdout.strip())
    assert figures(page) == ["—", "—", "0", "0"]
    expect(page.get_by_text("No low turn to show.")).to_be_visible()


def test_a_scan_of_files_with_no_dates(visit, tmp_path):
    call = {name: value for name, value in flagged_call().items() if name != "startedAt"}
    (tmp_path / "call.json").write_text(json.dumps(call))
    oracle(tmp_path, "scan", "call.json", "--config", EXAMPLE / "oracle.yaml", "--report", "scan.html")
    page = visit(tmp_path / "scan.html")
    assert figures(page) == ["9.0", "25.0%", "1", "0"]
    expect(page.get_by_role("img", name="Low turns by grade").locator(".bars")).to_be_visible()
    page.locator("summary").click()
    expect(page.locator(".skeleton li")).to_have_count(8)
    assert [words for words in PRIVATE if words in (tmp_path / "scan.html").read_text()] == []


def test_a_stray_date_does_not_break_the_charts(visit, runtime, tmp_path):
    bundle, days = current_decisions(runtime.ledger)[0].bundle, (date(1, 1, 2), DAY, None)
    data = PageData("", [])
    data.add_tallies(((day, None), Tally(2, 16, 1)) for day in days)
    data.add_turns(LowTurn(bundle, "", day, None, ()) for day in days)
    write_page(data, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert page.locator(".when").all_inner_texts() == ["2026-09-07", "", "0001-01-02"]
    expect(page.locator(".chart .cartesianlayer")).to_have_count(4)


def test_markup_stays_text(visit, runtime, tmp_path):
    text = "</script><!--<script><img src=x onerror=alert(1)>{{7*7}}\"'"
    bundle = copy.deepcopy(current_decisions(runtime.ledger)[0].bundle)
    bundle |= {"conversationId": text, "turnKey": text, "fixTarget": text}
    bundle["evidence"] |= {"speaker": {"slug": text}, "settledBy": text}
    bundle["evidence"]["tried"][0]["fact"] = text
    data = PageData(text, [Property(text, text, text)])
    data.add_tallies([((DAY + timedelta(ahead), text), Tally(1, 6, 1)) for ahead in (0, 1)])
    steps = (Step("turn", text, None, 2, 6), Step("tool", text, text), Step("handoff", text))
    data.add_turns([LowTurn(bundle, f"*{text}*\n{text}", DAY, text, steps, False, text)])
    data.describe_cause(HANDOFF, status="proposed", url="javascript:alert(1)", branch=text, reviewFirst=True)
    write_page(data, tmp_path / "report.html")

    page = visit(tmp_path / "report.html")
    page.select_option("#property", text)
    expect(page.locator(".chart:empty")).to_have_count(0, timeout=60_000)
    page.locator("summary").click()
    for place in (
        "#subtitle",
        ".legend",
        ".cause",
        "#settle",
        "summary",
        ".explanation",
        ".tried",
        ".skeleton",
    ):
        expect(page.locator(place).first).to_contain_text(text)
    expect(page.locator("img, a")).to_have_count(0)


def test_ten_thousand_low_turns_make_a_small_page(visit, runtime, tmp_path):
    bundle = current_decisions(runtime.ledger)[0].bundle
    days = [date(2026, 9, day) for day in range(1, 31)]
    data = PageData("", [Property(f"p{at}", f"P{at}") for at in range(200)])
    data.add_tallies(((day, f"p{at}"), Tally(50, 480, 2)) for day in days for at in range(200))
    varied = (bundle | {"conversationId": f"c{at}", "causeSig": f"s{at % 300}"} for at in range(10_000))
    data.add_turns(
        LowTurn(one, f"Line {at}", days[at % 30], f"p{at % 200}", ()) for at, one in enumerate(varied)
    )
    write_page(data, tmp_path / "large.html")

    page = visit(tmp_path / "large.html")
    expect(page.locator("#turns-count")).to_contain_text("10,000 explained turns")
    assert page.locator("body *:not(.chart *)").count() < 2000
    page.select_option("#property", "p7")
    page.locator("#turns-more button").click()
    expect(page.locator("summary")).to_have_count(50)
    expect(page.locator("summary").nth(15)).to_be_focused()
