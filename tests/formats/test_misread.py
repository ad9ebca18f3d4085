"""Records that look like something else, or hide an outcome or a source, each with its right reading."""

from pathlib import Path

import pytest

from oracle_pipeline.model.tool_outcomes import FAULTS, outcome_of
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.reading import calls_in, outline, read_one


def case(name):
    return read_one((Path(__file__).parent / "misread" / f"{name}.json").read_bytes())


def findings(conversation):
    return [[found["key"] for found in line["findings"]] for line in scan_conversation(conversation, None)]


@pytest.mark.parametrize("name", ["agents-sdk-crash", "agents-sdk-timeout"])
def test_a_tool_that_broke_has_faulted(name):
    [call] = calls_in(case(name))
    assert outcome_of(call) in FAULTS


@pytest.mark.parametrize(
    "name", ["agents-sdk-rejected", "anthropic-status-failed", "elevenlabs-never-ran", "livekit-is-error"]
)
def test_a_call_that_did_not_succeed_backs_no_claim(name):
    assert findings(case(name)) == [["claim_unbacked"]]


@pytest.mark.parametrize(
    "name",
    [
        "anthropic-document",
        "elevenlabs-kb-tool-chunks",
        "responses-instructions-list",
        "vercel-model-messages",
    ],
)
def test_what_the_record_holds_backs_the_turn(name):
    [line] = scan_conversation(case(name), None)
    assert (line["grade"], line["unverified"]) == (10, [])


@pytest.mark.parametrize("name", ["anthropic-mcp", "responses-mcp"])
def test_no_tool_is_missing_where_one_entry_stands_for_many(name):
    low, _ = scan_conversation(case(name), None)
    assert low["bucket"] != "missing tool"


def test_a_summary_of_earlier_history_is_not_the_agents_speech():
    assert outline(case("agents-sdk-nested-handoff")) == [
        ("caller", "About my bill"),
        ("transfer_to_billing_agent", '{"assistant": "Billing Agent"}'),
        ("agent", "Hello, billing here."),
    ]


def test_tools_added_along_the_way_are_listed():
    assert "get_pricing" in [tool.name for tool in case("responses-additional-tools").tools]


def test_the_newest_turn_is_in_the_response():
    assert outline(case("request-and-response"))[1:] == [("agent", "A crown costs $950.")]
