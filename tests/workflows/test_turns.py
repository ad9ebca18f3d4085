import json
from functools import partial

import pytest

from oracle_pipeline.storage.ledger.turns import due_turns
from oracle_pipeline.storage.schemas import DECISION_HISTORY, DECISIONS, OUTCOMES
from oracle_pipeline.workflows.explain import steps as explain
from oracle_pipeline.workflows.explain.attempts import MAX_ATTEMPTS, begin_attempts
from oracle_pipeline.workflows.explain.flag import UnknownTurn, flag_turn, push_turn
from oracle_pipeline.workflows.explain.start import start_old_turns
from tests.support.fleet import checks_row, flagged_call

TURN_ID = "oracle-conv_flagged-conv_flagged#t2"
TRIAGE = "agents/clara/lib/voice-agents/triage.ts"
SCRIPTED = '"Let me check pricing and availability for you."'


def outcomes(fleet):
    return [row["outcome"] for row in fleet.rows(OUTCOMES)]


def rows_decided(fleet):
    return [row["row"] for row in fleet.rows(DECISIONS)]


def push(fleet, **changes):
    payload = {"conversationId": "conv_flagged", "turnKey": "conv_flagged#t2", "grade": 6} | changes
    return push_turn(fleet.runtime.store, fleet.runtime.clock, fleet.runtime.catalog, json.dumps(payload))[1]


def test_a_low_turn_is_explained_once(fleet):
    fleet.ingest(flagged_call())
    assert fleet.explain() == ["conv_flagged#t2"]
    [decision] = fleet.rows(DECISIONS)
    assert (decision["row"], decision["causeSig"]) == ("6b", "0ebc2172a746d692")
    assert outcomes(fleet) == ["posted"]
    assert len(fleet.replies()) == 1
    assert fleet.explain() == []


def test_a_second_turn_of_a_cause_links_the_first(fleet):
    fleet.ingest(flagged_call(), flagged_call(id="conv_second"))
    fleet.explain()
    assert outcomes(fleet) == ["posted", "posted_linked_existing"]


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"propertyId": "1700000000099"}, "refused:test_property"),
        ({"test": True}, "refused:test_conversation"),
        ({"startedAt": "2026-09-04T18:09:59Z"}, "refused:backfill_floor"),
        ({"startedAt": "2026-09-04T18:10:00Z"}, "posted"),
    ],
)
def test_tests_and_old_conversations_are_refused_on_record(fleet, changes, outcome):
    fleet.ingest(flagged_call(**changes))
    fleet.explain()
    assert outcomes(fleet) == [outcome]
    assert len(fleet.replies()) == (outcome == "posted")


def test_a_person_can_ask_for_an_old_turn_but_not_for_a_test(fleet):
    fleet.wait(days=30)
    fleet.ingest(flagged_call(), flagged_call(id="trial", test=True), flagged_call(id="other"))
    flag = partial(flag_turn, fleet.runtime.store, fleet.runtime.clock, fleet.runtime.catalog, again=False)
    assert flag("conv_flagged", "2") == (TURN_ID, "started")
    assert flag("conv_flagged", "conv_flagged#t2") == (TURN_ID, "already_started")
    assert flag("trial", "2")[1] == "refused:test_conversation"
    for conversation, outcome in (("conv_flagged", "unknown_turn"), ("absent", "unknown_conversation")):
        with pytest.raises(UnknownTurn) as unknown:
            flag(conversation, "9")
        assert unknown.value.outcome == f"refused:{outcome}"
    assert fleet.explain() == ["conv_flagged#t2"]
    assert start_old_turns(fleet.runtime.ledger, fleet.runtime.clock.now()) == 1
    assert fleet.explain() == ["other#t2"]


def test_rows_wait_briefly_for_their_conversation(fleet):
    fleet.use_external_grader()
    fleet.ingest(checks_row())
    assert fleet.explain() == []
    fleet.ingest(flagged_call())
    fleet.explain()
    assert rows_decided(fleet) == ["6b"]


def test_a_conversation_that_comes_too_late_corrects_the_reply(fleet):
    fleet.use_external_grader()
    fleet.ingest(checks_row())
    fleet.wait(minutes=4)
    fleet.explain()
    assert rows_decided(fleet) == ["20"]
    fleet.ingest(flagged_call())
    fleet.explain()
    assert rows_decided(fleet) == ["6b"]
    [reply] = fleet.replies()
    assert "prompt gap" in reply


def test_a_late_conversation_that_is_a_test_is_refused(fleet):
    fleet.use_external_grader()
    fleet.ingest(checks_row())
    fleet.ingest(flagged_call(test=True))
    assert outcomes(fleet) == ["refused:test_conversation"]


def test_a_push_waits_for_its_rows_and_keeps_its_thread(fleet):
    fleet.use_external_grader()
    assert push(fleet, channel="C0PUSHED", rootTs="1788804300.000200") == "started"
    assert push(fleet) == "already_started"
    assert fleet.explain() == []
    fleet.ingest(flagged_call(slack=None), checks_row())
    fleet.explain()
    assert rows_decided(fleet) == ["6b"]
    [reply] = fleet.replies()
    assert "1788804300.000200" in reply


def test_a_push_is_refused_when_old_or_not_the_closed_set(fleet):
    assert push(fleet, transcript="Hello") == "refused:unknown_field"
    assert push(fleet, startedAt="2026-08-01T00:00:00Z") == "refused:backfill_floor"


def test_a_turn_pushed_by_its_message_id_gets_no_second_reply(fleet):
    call = flagged_call()
    call["messages"][2]["id"] = "trace_two"
    push(fleet, turnKey="trace_two")
    fleet.ingest(call)
    fleet.explain()
    assert rows_decided(fleet) == ["6b"]
    assert len(fleet.replies()) == 1


def test_a_regrade_edits_the_reply_and_keeps_the_first_decision(fleet):
    fleet.use_external_grader()
    fleet.ingest(flagged_call(), checks_row())
    fleet.explain()
    fleet.ingest(checks_row(grade=10, graded_at="2026-09-07T18:09:30Z"))
    fleet.explain()
    assert rows_decided(fleet) == ["6b"]
    [reply] = fleet.replies()
    assert "graded 6" in reply
    assert "regraded" in reply


def test_a_backfill_adds_a_decision_beside_the_first_until_a_person_asks_again(fleet):
    fleet.ingest(flagged_call())
    keys = fleet.explain()
    fleet.explain(keys)
    assert len(fleet.rows(DECISION_HISTORY)) == 1
    fleet.edit(TRIAGE, SCRIPTED, "nothing")
    fleet.explain(keys)
    assert sorted(row["row"] for row in fleet.rows(DECISION_HISTORY)) == ["6b", "9"]
    assert rows_decided(fleet) == ["6b"]
    assert (
        flag_turn(fleet.runtime.store, fleet.runtime.clock, fleet.runtime.catalog, "conv_flagged", "2", True)[
            1
        ]
        == "started"
    )
    fleet.explain()
    assert rows_decided(fleet) == ["9"]
    assert len(fleet.replies()) == 1


def test_a_bad_turn_backs_off_blocks_no_other_and_is_given_up(fleet, monkeypatch):
    real = explain.bundle_from

    def breaking(transcript, *rest):
        if transcript.conversation.id == "bad":
            raise ValueError("Alex Rivera")
        return real(transcript, *rest)

    monkeypatch.setattr(explain, "bundle_from", breaking)
    fleet.ingest(flagged_call(id="bad"), flagged_call())
    fleet.explain()
    assert outcomes(fleet) == ["failed:evidence", "posted"]
    assert fleet.explain() == []
    tries = 1
    for _ in range(2 * MAX_ATTEMPTS):
        fleet.wait(hours=2)
        tries += len(fleet.explain())
    assert tries == MAX_ATTEMPTS
    assert fleet.turns()[0].state == "failed"
    assert "Rivera" not in fleet.turns()[0].detail
    monkeypatch.undo()
    assert (
        flag_turn(fleet.runtime.store, fleet.runtime.clock, fleet.runtime.catalog, "bad", "2", False)[1]
        == "started"
    )
    fleet.explain()
    assert len(fleet.replies()) == 2


def test_a_killed_run_is_tried_again(fleet):
    fleet.ingest(flagged_call())
    begin_attempts(
        fleet.runtime.ledger, fleet.now, due_turns(fleet.runtime.ledger, fleet.runtime.clock.now())
    )
    assert fleet.explain() == []
    fleet.wait(minutes=1)
    fleet.explain()
    assert outcomes(fleet) == ["posted"]


def test_a_regrade_during_a_run_is_not_lost(fleet):
    fleet.use_external_grader()
    fleet.ingest(flagged_call(), checks_row())
    keys = ["conv_flagged#t2"]
    explain.gather_evidence(fleet.runtime.store, fleet.runtime.clock, fleet.runtime.pinned, keys)
    fleet.ingest(checks_row(grade=5, graded_at="2026-09-07T18:09:30Z"))
    explain.keep_decisions(fleet.runtime.ledger, fleet.runtime.clock, keys)
    fleet.runtime.replier.post_explanations(keys)
    assert fleet.explain() == keys


@pytest.mark.parametrize("hostile", ["../../up", "a" * 180, "semi;colon'\"quote", "café|1,2...3"])
def test_an_id_is_never_a_path_or_a_raw_partition_key(fleet, hostile):
    fleet.ingest(flagged_call(id=hostile))
    [key] = fleet.explain()
    assert key.replace("#", "").replace("_", "").isalnum()
    assert len(key) < 160
    assert outcomes(fleet) == ["posted"]
