"""From a merge to verified or regressed."""

from datetime import timedelta

import pytest

from oracle_pipeline.storage.cause_schema import CAUSES
from oracle_pipeline.storage.ledger.marks import Mark, record_mark
from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.fixes.followup.verdict import Rates
from tests.support.fix_fleet import BRANCH, HANDLED, SIG, TRIAGE


@pytest.mark.parametrize(
    ("rates", "verdict"),
    [
        (Rates(100, 2, 148, 0), None),  # 0.98 ** 148 is just over 5%
        (Rates(100, 2, 149, 0), "verified"),
        (Rates(2, 2, 19, 0), None),
        (Rates(2, 2, 20, 0), "verified"),
        (Rates(100, 2, 5000, 1), "regressed"),
        (Rates(100, 2, 5000, 0, unexplained_after=1), None),
        (Rates(0, 0, 5000, 0), None),
    ],
)
def test_the_rule(rates, verdict):
    assert rates.verdict == verdict


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff", "--squash"])
def test_each_kind_of_merge_is_dated_though_its_branch_is_gone(fleet, how):
    fleet.propose("6b")
    merged_at = fleet.merge(how=how)
    fleet.git("branch", "-D", BRANCH)
    fleet.edit("oracle.yaml", "Elm Court", "Elm Yard")
    fleet.work()
    assert (fleet.cause().status, fleet.cause().merged_at) == ("merged", merged_at)
    assert "merged" in fleet.fix_lines()[0]


def test_a_merge_without_the_eval_counts(fleet):
    fleet.propose("6b")
    fleet.git("checkout", BRANCH)
    fleet.git("rm", "-r", "evals")
    fleet.git("commit", "-m", "Drop the eval")
    fleet.git("checkout", "main")
    merged_at = fleet.merge()
    fleet.work()
    assert fleet.cause().merged_at == merged_at


@pytest.mark.parametrize("flags", [(), ("--detach",)])
def test_checking_the_branch_out_is_no_merge(fleet, flags):
    fleet.propose("6b")
    fleet.git("checkout", *flags, BRANCH)
    fleet.work()
    assert fleet.cause().status == "proposed"


def test_enough_clean_turns_verify_the_fix(fleet):
    fleet.propose("6b", "6b")
    fleet.merge()
    fleet.hear(*[HANDLED] * 19)
    fleet.work()
    assert (fleet.cause().status, fleet.cause().rates) == ("merged", Rates(2, 2, 19, 0))
    fleet.hear(HANDLED)
    fleet.work()
    fleet.work()
    [row] = fleet.rows(CAUSES)
    assert (row["status"], row["rateBefore"], row["rateAfter"], row["turnsAfter"]) == ("verified", 1, 0, 20)
    [note] = fleet.notes("Verified")
    assert "2 of 2 turns (100.0%) before the merge, 0 of 20 turns (0.0%) after" in note


@pytest.mark.parametrize("row", ["6b", "9", "12"])
def test_an_older_turn_explained_after_the_merge_links_the_merged_fix(fleet, row):
    fix = fleet.propose(row)
    merged_at = fleet.merge(fix.branch)
    fleet.hear(row, began=merged_at - timedelta(minutes=5))
    fleet.work()
    fleet.work()
    assert fleet.cause(fix.cause_sig).status == "merged"
    assert (fleet.branches(), len(fleet.fixes())) == ([fix.branch], 1)
    assert ["merged" in line for line in fleet.fix_lines()] == [True, True]


def test_a_reverted_fix_regresses_once_and_opens_another_that_cites_it(fleet):
    fleet.propose("6b")
    fleet.merge()
    fleet.git("checkout", "HEAD~", "--", TRIAGE)
    fleet.git("commit", "-m", "Put the line back")
    fleet.propose("6b")
    fleet.propose("6b")
    assert (fleet.cause().status, fleet.cause().rates.low_after) == ("regressed", 2)
    assert len(fleet.notes("Regressed")) == 1
    assert fleet.branches() == [BRANCH, f"{BRANCH}-2"]
    assert sum(f"began after the merge of `{BRANCH}`" in text for text in fleet.pull_texts()) == 1
    assert ["merged" in line for line in fleet.fix_lines()].count(True) == 1
    fleet.merge(f"{BRANCH}-2")
    fleet.work()
    assert fleet.cause().status == "merged"


def test_behaviour_that_outlives_its_rule_regresses_a_verified_cause(fleet):
    fleet.propose("6b")
    fleet.merge()
    fleet.propose(*[HANDLED] * 20)
    assert fleet.cause().status == "verified"
    fleet.propose("6b")
    assert {cause.row: cause.status for cause in list_causes(fleet.runtime.ledger)} == {
        "6b": "regressed",
        "8": "open",
    }
    assert fleet.branches() == [BRANCH]


def test_a_muted_cause_is_counted_and_gets_no_fix(fleet):
    record_mark(fleet.runtime.ledger, Mark("mute", fleet.now, SIG))
    fleet.hear("6b")
    fleet.work()
    assert (fleet.cause().status, fleet.cause().turns, fleet.branches()) == ("muted", 1, [])
    record_mark(fleet.runtime.ledger, Mark("unmute", fleet.now, SIG))
    fleet.work()
    assert fleet.branches() == [BRANCH]


def test_following_is_asked_for_only_when_something_may_have_changed(fleet):
    assert fleet.runtime.fix_follower.state_to_follow() is None
    fleet.propose("6b")
    idle = fleet.runtime.fix_follower.state_to_follow()
    fleet.wait(minutes=2)
    assert fleet.runtime.fix_follower.state_to_follow() == idle
    fleet.git("merge", BRANCH)
    fleet.reload()
    assert fleet.runtime.fix_follower.state_to_follow() != idle
