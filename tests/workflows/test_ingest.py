import json
import os
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import boto3
import pytest
from botocore.client import BaseClient
from botocore.exceptions import ClientError
from moto import mock_aws

from oracle_pipeline.storage.ledger.conversations import entries_by_id, entries_older_than, mark_ungraded
from oracle_pipeline.storage.schemas import COVERAGE, DECISIONS, GRADE_ROWS, REFUSED, TURN_GRADES
from oracle_pipeline.workflows.ingest import grade, inputs
from oracle_pipeline.workflows.ingest.forget import forget
from oracle_pipeline.workflows.ingest.inputs import anything_to_ingest
from oracle_pipeline.workflows.ingest.turn_grades import ask_for_refresh
from tests.support.fleet import CALLER_WORDS, checks_row, flagged_call

DAY = date(2026, 9, 7)


def grades(fleet):
    return {row["turn"]: row["grade"] for row in fleet.rows(TURN_GRADES)}


def stored_bytes(fleet):
    objects = fleet.runtime.store.objects
    return {key: objects.get(key) for key in objects.keys("tables") + objects.keys("conversations")}


def drop(fleet, name, text, seconds_old=5):
    path = fleet.settings.home / "inbox" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (fleet.now.timestamp() - seconds_old,) * 2)


def test_the_example_call_is_graded(fleet):
    fleet.ingest(flagged_call())
    assert grades(fleet) == {1: 10, 2: 6, 3: 10, 4: 10}
    assert [row["speaker"] for row in fleet.rows(TURN_GRADES)] == ["triage", "triage", "leasing", "leasing"]


@pytest.mark.parametrize("record", [flagged_call(), flagged_call(startedAt=None), checks_row()])
def test_reading_it_again_a_day_later_changes_nothing(fleet, record):
    fleet.ingest(record)
    before = stored_bytes(fleet)
    fleet.wait(days=1)
    again = fleet.ingest(record)
    assert (again.conversations, again.rows) == (0, 0)
    assert stored_bytes(fleet) == before


def test_a_conversation_that_grows_gets_rows_for_its_new_turns_only(fleet):
    call = flagged_call()
    short = call | {"messages": call["messages"][:5]}
    fleet.ingest(short)
    fleet.wait(minutes=1)
    fleet.ingest(call)
    fleet.ingest(short)
    assert len(fleet.rows(GRADE_ROWS)) == 4
    assert len(fleet.runtime.store.conversations.get("conv_flagged").messages) == 7


def test_history_can_be_dated_by_its_conversations(fleet):
    fleet.wait(days=30)
    fleet.ingest(flagged_call(), date_by_start=True)
    assert fleet.runtime.store.tables.days(TURN_GRADES) == [DAY]


def test_a_regrade_shows_on_the_day_of_the_first_checks_row_in_any_order(fleet):
    fleet.ingest(checks_row(grade=10, graded_at="2026-09-09T15:00:00Z"))
    fleet.ingest(checks_row(grade=6))
    assert grades(fleet) == {2: 10}
    assert len(fleet.runtime.store.tables.read(TURN_GRADES, DAY)) == 1


def test_a_judge_names_the_turn_by_the_message_id(fleet):
    call = flagged_call()
    call["messages"][4]["id"] = "trace_abc"
    judge = {"conversationId": "conv_flagged", "turnKey": "trace_abc", "kind": "judge"}
    fleet.ingest(judge | {"judge": "tone", "level": "fail", "gradedAt": "2026-09-07T18:09:00Z"})
    fleet.ingest(call)
    assert grades(fleet) == {1: 10, 2: 6, 3: 1, 4: 10}


def test_unmeasured_is_counted_from_rows_until_the_conversation_arrives(fleet):
    fleet.use_external_grader()
    fleet.ingest(checks_row(1, 10), checks_row(3, kind="judge", judge="tone", level="pass", grade=10))
    assert [(row["unmeasured"], row["rowsOnly"]) for row in fleet.rows(COVERAGE)] == [(1, True)]
    fleet.ingest(flagged_call())
    assert [(row["unmeasured"], row["rowsOnly"]) for row in fleet.rows(COVERAGE)] == [(3, False)]


def test_a_backfill_regrades_under_the_new_catalog_and_keeps_the_day(fleet):
    call = flagged_call()
    lookup = {"role": "tool", "name": "get_available_units", "input": {}, "result": []}
    call["messages"].insert(4, lookup)
    fleet.ingest(call)
    fleet.wait(days=2)
    fleet.edit("oracle.yaml", "follow_handoffs: false", "follow_handoffs: true")
    mark_ungraded(fleet.runtime.ledger, [DAY], fleet.now)
    fleet.grade()
    assert len(fleet.rows(GRADE_ROWS)) == 5
    assert fleet.runtime.store.tables.read(TURN_GRADES, DAY)["grade"].to_pylist() == [10, 10, 10, 10]


def test_a_backfill_rebuilds_a_lost_day(fleet):
    fleet.ingest(flagged_call())
    before = stored_bytes(fleet)
    fleet.runtime.store.objects.delete(*fleet.runtime.store.tables.files(TURN_GRADES))
    ask_for_refresh(fleet.runtime.store, [DAY])
    fleet.grade()
    assert stored_bytes(fleet) == before


def test_a_bad_record_is_kept_as_refused_and_the_others_are_stored(fleet):
    result = fleet.ingest(flagged_call(id="bad", messages=7), flagged_call())
    assert result.conversations == 1
    [refused] = fleet.rows(REFUSED)
    assert refused["file"].endswith("input-0.jsonl")
    assert "line 1" in refused["place"]


def test_a_conversation_that_breaks_the_grader_blocks_no_other_and_leaks_nothing(fleet, monkeypatch):
    real = grade.grade_conversation

    def breaking(conversation, catalog):
        if conversation.id == "bad":
            raise KeyError("Alex Rivera")
        return real(conversation, catalog)

    monkeypatch.setattr(grade, "grade_conversation", breaking)
    fleet.ingest(flagged_call(id="bad"), flagged_call())
    assert len(grades(fleet)) == 4
    [refused] = fleet.rows(REFUSED)
    assert "KeyError" in refused["reason"]
    assert "Rivera" not in refused["reason"]


def test_a_half_written_file_is_picked_up_when_complete(fleet):
    text = json.dumps(flagged_call(), indent=1)
    drop(fleet, "call.json", text[:200])
    fleet.ingest()
    assert not fleet.rows(REFUSED)
    assert not anything_to_ingest(
        fleet.runtime.ledger, fleet.runtime.settings.watched, fleet.runtime.clock.now()
    )
    drop(fleet, "call.json", text, seconds_old=3)
    assert fleet.ingest().conversations == 1
    assert not anything_to_ingest(
        fleet.runtime.ledger, fleet.runtime.settings.watched, fleet.runtime.clock.now()
    )


def test_a_file_that_stays_half_written_is_refused(fleet):
    drop(fleet, "call.json", json.dumps(flagged_call(), indent=1)[:200])
    fleet.ingest()
    fleet.wait(minutes=11)
    fleet.ingest()
    assert len(fleet.rows(REFUSED)) == 1
    assert not anything_to_ingest(
        fleet.runtime.ledger, fleet.runtime.settings.watched, fleet.runtime.clock.now()
    )


def test_a_run_takes_a_share_of_a_full_inbox_and_a_command_takes_all(fleet, monkeypatch):
    monkeypatch.setattr(inputs, "FILES_PER_RUN", 2)
    for number in range(7):
        drop(fleet, f"{number}.json", json.dumps(flagged_call(id=f"call-{number}")))
    assert fleet.ingest().conversations == 2
    assert fleet.ingest(patient=True).conversations == 5


@pytest.mark.parametrize("code", ["AccessDenied", "KMS.DisabledException"])
@pytest.mark.parametrize(("minutes", "patient"), [(6, False), (0, True)])
def test_an_object_that_could_not_be_fetched_is_tried_again(fleet, monkeypatch, code, minutes, patient):
    real = BaseClient._make_api_call

    def denying(client, operation, arguments):
        if operation == "GetObject" and arguments["Key"] == "a.json":
            raise ClientError({"Error": {"Code": code}}, operation)
        return real(client, operation, arguments)

    fleet.settings = replace(fleet.settings, watch="s3://calls")
    fleet.now = datetime.now(UTC) + timedelta(minutes=1)
    fleet.reload()
    with mock_aws():
        s3 = boto3.client("s3")
        s3.create_bucket(Bucket="calls")
        for name in "ab":
            s3.put_object(Bucket="calls", Key=f"{name}.json", Body=json.dumps(flagged_call(id=name)))
        with monkeypatch.context() as patch:
            patch.setattr(BaseClient, "_make_api_call", denying)
            first = fleet.ingest()
        assert (first.conversations, [one.reason for one in first.refusals]) == (
            1,
            [f"cannot be read: {code}"],
        )
        assert fleet.ingest().conversations == 0
        fleet.wait(minutes=minutes)
        assert fleet.ingest(patient=patient).conversations == 1
        assert not anything_to_ingest(fleet.runtime.ledger, "s3://calls", fleet.now, patient=True)


def test_a_forgotten_conversation_keeps_its_results_and_does_not_come_back(fleet):
    fleet.ingest(flagged_call())
    keys = fleet.explain()
    [entry] = entries_by_id(fleet.runtime.ledger, ["conv_flagged"]).values()
    forget(fleet.runtime.store, [entry])
    assert fleet.ingest(flagged_call()).forgotten == 1
    fleet.explain(keys)
    assert grades(fleet)[2] == 6
    assert [row["row"] for row in fleet.rows(DECISIONS)] == ["6b"]
    everything = b"".join(path.read_bytes() for path in fleet.settings.home.rglob("*") if path.is_file())
    assert [word for word in CALLER_WORDS if word.encode() in everything] == []


def test_forgetting_by_age_spares_the_newer(fleet):
    fleet.ingest(flagged_call(id="old", startedAt="2026-05-01T12:00:00Z"), flagged_call())
    [entry] = entries_older_than(fleet.runtime.ledger, fleet.now.replace(month=8))
    forget(fleet.runtime.store, [entry])
    assert fleet.runtime.store.conversations.get("old") is None
    assert fleet.runtime.store.conversations.get("conv_flagged") is not None
