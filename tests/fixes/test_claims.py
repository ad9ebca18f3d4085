"""Races, ledger errors and dead workers."""

import multiprocessing
import os
import signal
import time
from dataclasses import replace
from datetime import timedelta

import pytest
import sqlalchemy as sa

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.decisions import current_decisions
from oracle_pipeline.storage.ledger.fixes import fixes, update_fix
from oracle_pipeline.workflows.fixes.claims import lease
from tests.support.fix_fleet import BRANCH, SIG
from tests.support.postgres import postgres_server, postgres_url  # noqa: F401

FORK = multiprocessing.get_context("fork")


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_eight_processes_race_for_one_cause(fleet, github, database, request):
    if database == "postgres":
        fleet.settings = replace(fleet.settings, database_url=request.getfixturevalue("postgres_url"))
    fleet.hear(*["6b"] * 8)
    turns = current_decisions(fleet.runtime.ledger)
    with fleet.runtime.ledger.begin() as connection:
        connection.execute(fixes.delete())
    fleet.runtime.ledger.close()
    start, won = FORK.Barrier(8), FORK.SimpleQueue()

    def race(decision):
        fleet.reload()
        fleet.runtime.pinned, fleet.runtime.ledger  # noqa: B018
        start.wait()
        won.put(fleet.runtime.claims.claim_if_needed(decision))
        start.wait()
        fleet.runtime.fix_queue.draft(SIG)

    workers = [FORK.Process(target=race, args=(decision,)) for decision in turns]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * 8
    assert sum(won.get() for _ in workers) == 1
    assert (len(github.pulls), github.requests.count(("POST", "git/commits"))) == (1, 1)
    assert len(fleet.notes()) == 1


def test_a_ledger_error_during_the_claim_starts_nothing_and_loses_nothing(fleet, github):
    refuse = "CREATE TRIGGER full BEFORE INSERT ON oracle_fixes BEGIN SELECT RAISE(ABORT, 'disk full'); END"
    with fleet.runtime.ledger.begin() as connection:
        connection.execute(sa.text(refuse))
    fleet.hear("6b")
    [line] = fleet.fix_lines()
    assert "opening" not in line
    assert (fleet.runtime.fix_queue.due(), fleet.runtime.fix_queue.draft(SIG), github.requests) == (
        [],
        None,
        [],
    )
    with fleet.runtime.ledger.begin() as connection:
        connection.execute(sa.text("DROP TRIGGER full"))
    fleet.work()
    assert github.pulls[0]["html_url"] in fleet.fix_lines()[0]


@pytest.mark.parametrize("killed_at", ["pulls", "labels"])
def test_a_worker_killed_after_the_branch_or_the_pull_request_is_resumed_at_once(fleet, github, killed_at):
    fleet.hear("6b")
    fleet.runtime.ledger.close()
    worker = FORK.Process(target=fleet.work)

    def kill(*call):
        if call == ("POST", killed_at):
            os.kill(worker.pid, signal.SIGKILL)

    github.on_request = kill
    github.fail_next("POST", killed_at, "hang_up")
    worker.start()
    worker.join()
    assert worker.exitcode == -signal.SIGKILL
    assert BRANCH in github.branches() and fleet.fixes()[0].holder
    github.on_request = None
    fleet.work()
    [pull] = github.pulls
    assert pull["labels"] and github.requests.count(("POST", "git/commits")) == 1
    assert pull["html_url"] in fleet.fix_lines()[0]


def test_a_holder_on_another_machine_is_waited_for_until_its_lease_ends(fleet):
    fleet.hear("6b")
    update_fix(
        fleet.runtime.ledger, fleet.fixes()[0], holder="elsewhere", lease_until=fleet.now + lease.LEASE
    )
    assert (fleet.runtime.fix_queue.due(), fleet.runtime.fix_queue.draft(SIG).state) == ([], "queued")
    fleet.now += lease.LEASE
    fleet.work()
    assert fleet.branches() == [BRANCH]


def test_a_live_holder_outlasts_its_first_lease(fleet, monkeypatch):
    monkeypatch.setattr(lease, "LEASE", timedelta(seconds=0.2))
    fleet.hear("6b")
    with fleet.runtime.fix_queue.leases.take(fleet.fixes()[0]) as mine:
        fleet.wait(minutes=5)
        deadline = time.monotonic() + 30
        while fleet.fixes()[0].lease_until == mine.lease_until and time.monotonic() < deadline:
            time.sleep(0.02)
        assert Runtime(fleet.settings, lambda: fleet.now).fix_queue.due() == []
    assert fleet.runtime.fix_queue.due() == [SIG]
