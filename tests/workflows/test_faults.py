"""Crashes between two writes, and parts of the system that are down."""

import sys
from dataclasses import replace

import pytest
import sqlalchemy as sa

from oracle_pipeline.cli import app
from oracle_pipeline.local_runs import LocalRunner
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.turns import anything_to_update, mark_replies_stale
from oracle_pipeline.storage.schemas import DECISIONS, REFUSED
from oracle_pipeline.workflows.explain import replies
from oracle_pipeline.workflows.explain.attempts import MAX_ATTEMPTS
from oracle_pipeline.workflows.health.liveness import turns_finished
from oracle_pipeline.workflows.ingest import inputs as ingest
from tests.support.fake_slack import POST, TOKEN, FakeSlack
from tests.support.fix_fleet import SIG
from tests.support.fleet import checks_row, flagged_call

FULL = "CREATE TRIGGER full BEFORE {} BEGIN SELECT RAISE(ABORT, 'disk full'); END"


def run_sql(fleet, statement):
    with fleet.runtime.ledger.begin() as connection:
        connection.execute(sa.text(statement))


def test_a_crash_while_a_late_conversation_is_graded_still_corrects_the_reply(fleet):
    fleet.use_external_grader()
    fleet.ingest(checks_row())
    fleet.wait(minutes=5)
    fleet.explain()
    run_sql(fleet, FULL.format("UPDATE ON oracle_row_days"))
    with pytest.raises(sa.exc.DBAPIError):
        fleet.ingest(flagged_call())
    run_sql(fleet, "DROP TRIGGER full")
    fleet.grade()
    fleet.explain()
    assert [row["row"] for row in fleet.rows(DECISIONS)] == ["6b"]


def test_a_watched_prefix_that_is_down_is_noted_and_holds_up_no_turn(fleet, monkeypatch):
    def list_inputs(location, s3):
        raise OracleError(f"{location} cannot be listed: SlowDown")

    monkeypatch.setattr(ingest, "list_inputs", list_inputs)
    fleet.ingest(flagged_call())
    with LocalRunner(fleet.settings, now=lambda: fleet.now) as runner:
        assert [turn.outcome for turn in runner.catch_up().turns] == ["posted"]
    assert ["SlowDown" in row["reason"] for row in fleet.rows(REFUSED)] == [True]


def test_doctor_lists_a_turn_that_is_overdue_or_failing_and_one_given_up_stays_so(fleet, monkeypatch):
    fleet.ingest(flagged_call())
    assert turns_finished(fleet.runtime.ledger, fleet.runtime.clock.now()).level == "ok"
    fleet.wait(minutes=20)
    assert turns_finished(fleet.runtime.ledger, fleet.runtime.clock.now()).summary == "1 overdue"

    monkeypatch.setattr(replies, "explain", lambda *_: 1 / 0)
    fleet.explain()
    reading = turns_finished(fleet.runtime.ledger, fleet.runtime.clock.now())
    assert reading.summary == "1 to be tried again"
    assert "failed:explanation: ZeroDivisionError" in reading.items[0]

    for _ in range(MAX_ATTEMPTS):
        fleet.wait(hours=2)
        fleet.explain()
    fleet.runtime.fix_follower.follow()
    mark_replies_stale(fleet.runtime.ledger, SIG)
    assert turns_finished(fleet.runtime.ledger, fleet.runtime.clock.now()).summary == "1 failed"
    assert not anything_to_update(fleet.runtime.ledger)


def test_a_ledger_that_fails_during_a_command_gives_one_line(fleet, monkeypatch, capsys):
    run_sql(fleet, FULL.format("INSERT ON oracle_conversations"))
    places = ["--home", str(fleet.settings.home), "--config", str(fleet.settings.config)]
    monkeypatch.setattr(sys, "argv", ["oracle", "ingest", str(fleet.write(flagged_call())), *places])
    with pytest.raises(SystemExit) as ended:
        app.main()
    assert ended.value.code == 2
    assert capsys.readouterr().err.splitlines()[-1] == "oracle: the database failed: disk full"


@pytest.fixture
def slack(fleet):
    with FakeSlack() as slack:
        fleet.settings = replace(fleet.settings, slack_token=TOKEN, slack_url=slack.url)
        fleet.reload()
        yield slack


def test_a_reply_refused_in_one_thread_follows_the_conversation_to_another(fleet, slack):
    locked, open_ = (slack.add_message("C0CAMELLIA", "A call") for _ in range(2))
    slack.fail_next(POST, "cannot_reply_to_message")
    for root, outcome in ((locked, "failed:post"), (open_, "posted")):
        fleet.ingest(flagged_call(slack={"channel": "C0CAMELLIA", "rootTs": root}))
        fleet.explain()
        assert fleet.turns()[0].outcome == outcome
        fleet.wait(minutes=1)
    assert [reply["thread_ts"] for reply in slack.ours()] == [open_]


def test_a_reply_that_had_nowhere_to_go_is_posted_once_its_thread_is_known(fleet, slack):
    fleet.use_external_grader()
    fleet.ingest(checks_row(propertyId=None))
    fleet.wait(minutes=5)
    fleet.explain()
    assert (len(fleet.replies()), slack.ours()) == (1, [])
    root = slack.add_message("C0CAMELLIA", "A call")
    fleet.ingest(flagged_call(slack={"channel": "C0CAMELLIA", "rootTs": root}))
    fleet.explain()
    assert [(reply["thread_ts"], reply["text"][:19]) for reply in slack.ours()] == [
        (root, "*Cause: prompt gap*")
    ]


def test_a_slow_second_run_of_a_turn_does_not_leave_an_old_fix_line(fleet, monkeypatch):
    fleet.ingest(flagged_call())
    keys = fleet.explain()
    send_reply = replies.send_reply

    def finish_the_fix_first(*arguments):
        monkeypatch.undo()
        fleet.runtime.fix_queue.draft(SIG)
        fleet.runtime.replier.update_outdated()
        return send_reply(*arguments)

    monkeypatch.setattr(replies, "send_reply", finish_the_fix_first)
    fleet.explain(keys)
    fleet.runtime.replier.update_outdated()
    assert "local branch" in fleet.replies()[0]
