"""A second record with a stored id, and dates in the future."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from oracle_pipeline.adapters.files.reading import Defaults
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall, ToolSpec
from oracle_pipeline.storage.ledger.conversations import entries_older_than
from oracle_pipeline.storage.schemas import REFUSED, TURN_GRADES
from oracle_pipeline.workflows.ingest import intake
from oracle_pipeline.workflows.ingest.copies import differences, is_stale
from oracle_pipeline.workflows.ingest.inputs import anything_to_ingest
from oracle_pipeline.workflows.scan.scanner import Scanner
from tests.support.fleet import checks_row, flagged_call
from tests.support.reading import read_bytes

TEN, TWO = (datetime(2026, 9, 7, hour, tzinfo=UTC) for hour in (10, 14))
HELLO, ASKED, ANSWER = (
    "Northside Dental, how can I help?",
    "What does a crown cost?",
    "I will check that fee.",
)


def call(*said, **facts):
    """The agent and the caller speak in turn."""
    messages = tuple(Speech("caller" if at % 2 else "agent", text) for at, text in enumerate(said))
    return Conversation("1001", messages, **{"started_at": TEN, "property_id": "p1"} | facts)


STORED = call(HELLO, ASKED, ANSWER)


@pytest.mark.parametrize(
    "new",
    [
        call(HELLO, ASKED, ANSWER, "Okay.", "Anything else?"),
        call(HELLO, ASKED, ANSWER, "Okay.", "Anything else?", started_at=TWO),
        call(HELLO, ASKED, ANSWER, "Okay.", started_at=None),
        call(HELLO),
        call(HELLO, ASKED, "A crown is $950."),
        call(HELLO, ASKED, "A crown is $950.", started_at=None),
        call(HELLO, "[redacted]", ANSWER),
        call(HELLO, ASKED, ANSWER, property_id="p2"),
        call(HELLO, ASKED, ANSWER, started_at=TWO),
        call(json.dumps({"message": HELLO}), ASKED, json.dumps({"message": ANSWER}), started_at=TWO),
        replace(
            STORED, messages=(ToolCall("fees"), *STORED.messages), tools=(ToolSpec("fees", schema="{}"),)
        ),
    ],
)
def test_a_grown_corrected_or_better_read_call_is_the_same_call(new):
    assert differences(new, STORED) == differences(STORED, new) == []


@pytest.mark.parametrize(
    ("new", "differing"),
    [
        (call(HELLO, "Book me in on Friday.", "Done."), ["words"]),
        (call(HELLO, "Is there parking?", ANSWER, started_at=None), ["words"]),
        (call(HELLO, ASKED, "A crown is $950.", started_at=TWO), ["start", "words"]),
        (call(HELLO, started_at=TWO), ["start", "words"]),
        (call(HELLO, ASKED, ANSWER, started_at=TWO, property_id="p2"), ["start", "property"]),
        (call(HELLO, ASKED, "A crown is $950.", started_at=None, property_id="p2"), ["property", "words"]),
    ],
)
def test_another_call_is_told_apart(new, differing):
    assert differences(new, STORED) == differences(STORED, new) == differing


def test_a_shorter_copy_is_stale_only_if_it_stops_sooner():
    assert is_stale(call(HELLO, ASKED), STORED)
    assert is_stale(call("Hello, Northside Dental."), STORED)
    misread = replace(STORED, messages=(Speech("agent", "Summary of the call so far"), *STORED.messages))
    assert not is_stale(STORED, misread)


def other_call(length):
    said = [{"role": ("agent", "caller")[at % 2], "text": f"Parking, part {at}"} for at in range(length)]
    return flagged_call(messages=said, startedAt="2026-09-07T15:00:00Z")


@pytest.mark.parametrize("length", [3, 7, 9])
def test_another_call_with_a_stored_id_is_refused_and_changes_nothing(fleet, length):
    fleet.ingest(flagged_call())
    fleet.explain()
    before = fleet.runtime.store.conversations.get("conv_flagged"), fleet.turns()
    result = fleet.ingest(other_call(length))
    [refused] = fleet.rows(REFUSED)
    assert (result.conversations, result.unchanged, result.stale) == (0, 0, 0)
    assert refused["file"].endswith("input-1.jsonl")
    assert refused["place"] == "conversation conv_flagged"
    assert "another call has this id" in refused["reason"]
    assert (fleet.runtime.store.conversations.get("conv_flagged"), fleet.turns()) == before


def test_scan_names_an_id_that_stands_for_two_calls():
    records = [flagged_call(), other_call(3), flagged_call(id="twice"), flagged_call(id="twice")]
    read = read_bytes("calls.json", json.dumps(records).encode(), Defaults())
    assert Scanner(Defaults(), {}, as_json=True, for_report=False).scan(read).shared_ids() == ["conv_flagged"]


def test_an_original_and_its_correction_are_stored_once(fleet):
    corrected = flagged_call()
    corrected["messages"][-1]["text"] = "Goodbye for now."
    fleet.ingest(flagged_call(), corrected)
    again = fleet.ingest(flagged_call(), corrected)
    assert (again.conversations, again.unchanged) == (0, 2)
    assert fleet.runtime.store.conversations.get("conv_flagged").messages[-1].text == "Goodbye for now."


def with_low_fifth_turn():
    longer = flagged_call()
    longer["messages"].append({"role": "agent", "text": "Let me check the pricing for you."})
    longer["messages"] += [{"role": "caller", "text": "Okay."}, {"role": "agent", "text": "Anything else?"}]
    return longer


def corrected_to_four_turns():
    lookup = {"role": "tool", "name": "get_hours", "input": {}, "result": "ok"}
    return flagged_call(
        messages=[*flagged_call()["messages"], {"role": "caller", "text": "Okay."}, lookup, lookup]
    )


def test_a_turn_that_a_correction_takes_out_gets_no_grade_and_no_reply(fleet):
    fleet.ingest(with_low_fifth_turn())
    assert [turn.turn for turn in fleet.turns()] == [2, 5]
    fleet.ingest(corrected_to_four_turns())
    fleet.explain()
    assert [row["turn"] for row in fleet.rows(TURN_GRADES)] == [1, 2, 3, 4]
    assert [turn.outcome for turn in fleet.turns()] == ["posted", "refused:turn_removed"]
    assert len(fleet.replies()) == 1


def test_its_reply_is_withdrawn_and_comes_back_with_it(fleet):
    fleet.ingest(with_low_fifth_turn())
    fleet.explain()
    fleet.ingest(corrected_to_four_turns())
    assert not fleet.runtime.replier.update_outdated().failed
    texts = [path.read_text() for path in (fleet.settings.home / "outbox").rglob("*.md")]
    assert (len(fleet.replies()), sum("no longer has a turn 5" in text for text in texts)) == (1, 1)
    fleet.ingest(with_low_fifth_turn())
    fleet.explain()
    assert len(fleet.replies()) == 2


FAR = "2062-09-07T18:09:00Z"


@pytest.mark.parametrize("record", [checks_row(graded_at=FAR), flagged_call(startedAt=FAR)])
def test_a_date_well_in_the_future_is_refused(fleet, record):
    result = fleet.ingest(record)
    assert (result.conversations, result.rows) == (0, 0)
    assert "is in the future (2062-09-07)" in fleet.rows(REFUSED)[0]["reason"]


def store_unchecked(fleet, monkeypatch, *records, **options):
    with monkeypatch.context() as patch:
        patch.setattr(intake, "refusal_if_ahead", lambda *_: None)
        fleet.ingest(*records, **options)


def test_a_stored_row_from_the_future_no_longer_hides_the_grade(fleet, monkeypatch):
    store_unchecked(fleet, monkeypatch, checks_row(grade=6), checks_row(grade=10, graded_at=FAR))
    assert [row["grade"] for row in fleet.rows(TURN_GRADES)] == [10]
    assert anything_to_ingest(fleet.runtime.ledger, fleet.settings.watched, fleet.now)
    assert len(fleet.ingest().refusals) == 1
    assert [row["grade"] for row in fleet.rows(TURN_GRADES)] == [6]
    assert not anything_to_ingest(fleet.runtime.ledger, fleet.settings.watched, fleet.now)


def test_a_stored_call_from_the_future_is_graded_today_and_ages_from_when_it_was_stored(fleet, monkeypatch):
    store_unchecked(fleet, monkeypatch, flagged_call(startedAt=FAR), date_by_start=True)
    fleet.ingest()
    assert [row["firstGradedAt"] for row in fleet.rows(TURN_GRADES)] == [fleet.now] * 4
    assert entries_older_than(fleet.runtime.ledger, fleet.now.replace(day=1)) == []
    assert len(entries_older_than(fleet.runtime.ledger, fleet.now)) == 1
