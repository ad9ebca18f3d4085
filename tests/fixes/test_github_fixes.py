"""One held pull request per cause, against a GitHub on loopback."""

import time
from dataclasses import replace
from datetime import timedelta

import pytest

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.reports.marking import mark_cause
from tests.support.fake_github import TOKEN
from tests.support.fix_fleet import BRANCH, CALLS, SIG, TRIAGE

HELD = [{"name": "hold-for-review"}]


def test_a_held_draft_is_opened_and_linked_from_every_turn(fleet, github):
    fleet.propose("6b", "6b")
    fleet.propose("6b")
    [pull] = github.pulls
    assert (pull["head"]["ref"], pull["draft"], pull["labels"]) == (BRANCH, True, HELD)
    assert github.git("rev-parse", f"{BRANCH}~") == fleet.git("rev-parse", "HEAD")
    assert github.git("diff", "--name-status", "main", BRANCH).split()[::2] == ["M", "A", "A"]
    assert github.git("log", "-1", "--format=%an", BRANCH) == "The Oracle"
    assert [pull["html_url"] in line for line in fleet.fix_lines()] == [True] * 3
    assert ("POST", "graphql") not in github.requests
    assert {method for method, _ in github.requests} == {"GET", "POST"}
    assert (fleet.branches(), fleet.pull_texts()) == ([], [])


def test_an_empty_lookup_followed_by_422_finds_the_pull_request(fleet, github):
    github.git("branch", BRANCH, github.git("commit-tree", "main^{tree}", "-p", "main", "-m", "Earlier"))
    pull = github.add_pull(BRANCH)
    github.fail_next("GET", "pulls", "empty_lookup", times=3)
    fix = fleet.propose("6b")
    assert ("POST", "pulls") in github.requests
    assert (fix.state, fix.url, github.pulls, pull["labels"]) == ("proposed", pull["html_url"], [pull], HELD)


@pytest.mark.parametrize("fork", ["stranger/agents", "acme/agents-fork"])
def test_a_forks_branch_of_the_same_name_is_not_ours(fleet, github, fork):
    github.filters_by_head = False
    theirs, other = github.add_pull(BRANCH, fork), github.add_pull(f"{BRANCH}-other")
    assert fleet.propose("6b").number == 3
    assert theirs["labels"] == other["labels"] == []


def test_a_pull_request_on_a_later_page_is_found_in_any_state(fleet, github):
    github.filters_by_head, github.page_size = False, 2
    github.decline(github.add_pull(BRANCH))
    for number in range(4):
        github.add_pull(f"other-{number}")
    assert (fleet.propose("6b").state, len(github.pulls)) == ("declined", 5)


@pytest.mark.parametrize("labelling", ["ignored", "forbidden"])
def test_without_its_label_a_draft_is_still_held_and_says_so(fleet, github, labelling):
    github.labelling = labelling
    assert fleet.propose("6b").state == "proposed"
    assert len(fleet.notes("held as a draft only")) == 1
    github.labelling = "works"
    fleet.work()
    assert (github.pulls[0]["labels"], fleet.fixes()[0].detail) == (HELD, None)


def test_where_drafts_are_refused_the_label_holds_it_and_auto_merge_goes_off(fleet, github):
    github.drafts_allowed, github.auto_merge_on_open = False, True
    assert fleet.propose("6b").state == "proposed"
    [pull] = github.pulls
    assert (pull["draft"], pull["labels"], pull["auto_merge"]) == (False, HELD, None)


def test_auto_merge_that_stays_on_makes_it_a_draft(fleet, github):
    github.auto_merge_on_open = github.auto_merge_stuck = True
    pull = github.add_pull(BRANCH)
    assert (fleet.propose("6b").state, pull["draft"]) == ("proposed", True)


def test_what_cannot_be_held_is_never_called_held(fleet, github):
    github.drafts_allowed, github.labelling = False, "ignored"
    assert fleet.propose("6b").state == "not_held"
    fleet.work()
    [note], [line] = fleet.notes(), fleet.fix_lines()
    assert "NOT HELD" in note and github.pulls[0]["html_url"] in note
    assert "held PR" not in line and github.pulls[0]["html_url"] in line


def test_auto_merge_is_turned_off_again_until_a_person_lifts_the_label(fleet, github):
    fleet.propose("6b")
    [pull] = github.pulls
    pull.update(draft=False, auto_merge={})
    fleet.work()
    assert pull["auto_merge"] is None
    pull.update(labels=[], auto_merge={})
    fleet.work()
    assert (pull["auto_merge"], pull["labels"], pull["draft"]) == ({}, [], False)
    [line] = fleet.fix_lines()
    assert "lifted its hold" in line and "held PR" not in line and pull["html_url"] in line


def test_an_answer_of_an_unknown_shape_fails_that_fix_alone_and_heals(fleet, github):
    pull = github.add_pull(BRANCH, created_at="Rivera")
    fleet.propose("6b", "19")
    assert {fix.row: fix.state for fix in fleet.fixes()} == {"6b": "failed", "19": "proposed"}
    assert fleet.cause().fix_detail.startswith("ValueError in github.py")
    pull["created_at"], github.pulls[1]["closed_at"] = None, "Rivera"
    fleet.work()
    assert [fix.state for fix in fleet.fixes()] == ["proposed"] * 2


def test_a_cause_muted_before_its_draft_does_not_say_that_one_is_opening(fleet, github):
    fleet.hear("6b")
    mark_cause(fleet.runtime.store, fleet.runtime.claims, fleet.runtime.clock.now(), SIG, "mute")
    fleet.work()
    assert (fleet.fix_lines(), github.pulls) == (["Fix: no PR while this cause is muted."], [])
    mark_cause(fleet.runtime.store, fleet.runtime.claims, fleet.runtime.clock.now(), SIG, "unmute")
    fleet.work()
    assert github.pulls[0]["html_url"] in fleet.fix_lines()[0]


@pytest.mark.parametrize(
    ("fault", "seconds"), [("retry_after_429", 90), ("exhausted_403", 90), ("bare_403", 60)]
)
def test_a_long_rate_limit_stops_every_request_until_it_ends(fleet, github, fault, seconds):
    github.wait = 90
    github.fail_next("POST", "git/trees", fault)
    fleet.propose("6b", "19")
    fleet.wait(seconds=seconds - 5)
    fleet.work()
    assert github.requests[-1] == ("POST", "git/trees")
    assert github.requests.count(("POST", "git/trees")) == 1
    fleet.wait(seconds=10)
    fleet.work()
    assert len(github.pulls) == 2


def test_a_short_rate_limit_is_waited_out(fleet, github):
    times = []
    github.wait = 1
    github.on_request = lambda *call: call == ("POST", "pulls") and times.append(time.monotonic())
    github.fail_next("POST", "pulls", "retry_after_403")
    assert fleet.propose("6b").state == "proposed"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("path", ["git/refs", "pulls"])
def test_a_write_that_lands_unanswered_is_not_doubled(fleet, github, path):
    github.fail_next("POST", path, "hang_up_after")
    assert (fleet.propose("6b").state, len(github.pulls), len(github.branches())) == ("proposed", 1, 2)


def test_an_outage_is_outlasted_and_the_sensor_backs_off(fleet, github):
    github.fail_next("POST", "pulls", "500", times=4)
    assert fleet.propose("6b").state == "queued"
    assert (fleet.runtime.fix_queue.due(patient=True), fleet.runtime.fix_queue.due()) == ([], [SIG])
    fleet.work()
    assert (len(github.pulls), github.requests.count(("POST", "git/commits"))) == (1, 1)


def test_one_request_in_five_failing_still_gives_one_pull_request_a_cause(fleet, github):
    fleet.configure("fixes: {max_per_day: 20}")
    fleet.git("push", str(github.folder), "main")
    github.fail_randomly(0.2, seed=7)
    fleet.propose(*CALLS)
    fleet.work()
    github.fail_randomly(0)
    fleet.work()
    assert sorted(pull["head"]["ref"] for pull in github.pulls) == sorted(fix.branch for fix in fleet.fixes())
    assert [pull["labels"] for pull in github.pulls] == [HELD] * len(CALLS)


def test_a_declined_pull_request_stays_so_until_a_person_asks(fleet, github):
    fleet.propose("6b")
    with pytest.raises(OracleError, match="its fix is proposed"):
        fleet.runtime.claims.ask_again(SIG)
    github.decline(github.pulls[0])
    fleet.propose("6b")
    assert (fleet.cause().status, len(github.pulls)) == ("declined", 1)
    assert all("declined" in line for line in fleet.fix_lines())
    fleet.runtime.claims.ask_again(SIG)
    fleet.work()
    assert github.pulls[0]["html_url"] in github.pulls[1]["body"]
    assert all(github.pulls[1]["html_url"] in line for line in fleet.fix_lines())


def test_only_a_later_conversation_regresses_a_merged_pull_request(fleet, github):
    fleet.propose("6b")
    fleet.wait(hours=2)
    github.merge(github.pulls[0], when=fleet.now - timedelta(hours=1))
    fleet.hear("6b", began=fleet.now - timedelta(minutes=90))
    fleet.work()
    assert (fleet.cause().status, len(github.pulls)) == ("merged", 1)
    fleet.propose("6b")
    assert (fleet.cause().status, len(github.pulls)) == ("regressed", 2)
    assert github.pulls[0]["html_url"] in github.pulls[1]["body"]


@pytest.mark.parametrize(
    ("token", "said"), [(None, "GITHUB_TOKEN is not set"), ("wrong", "401: Bad credentials")]
)
def test_a_bad_token_is_reported_and_heals_once_put_right(fleet, github, token, said):
    fleet.settings = replace(fleet.settings, github_token=token)
    assert fleet.propose("6b").state == "failed"
    assert len(fleet.notes(said)) == 1
    fleet.settings = replace(fleet.settings, github_token=TOKEN)
    fleet.work()
    assert fleet.cause().status == "proposed"


def test_an_unpushed_commit_is_built_on_the_base_unless_its_target_differs(fleet, github):
    fleet.edit(TRIAGE, "Greet", "Welcome")
    fleet.propose("6b", "7")
    assert {fix.row: fix.state for fix in fleet.fixes()} == {"6b": "failed", "7": "proposed"}
    assert "is not on GitHub" in fleet.cause().fix_detail
    fleet.git("push", str(github.folder), "main")
    fleet.work()
    assert len(github.pulls) == 2


def test_a_prompt_that_is_not_utf8_keeps_its_bytes(fleet, github):
    path = fleet.repo / TRIAGE
    path.write_bytes(b"// caf\xe9\n" + path.read_bytes())
    fleet.git("commit", "-am", "Add a comment")
    fleet.propose("6b")
    assert fleet.fixes()[0].state == "failed"  # GitHub has the file as it was before
    fleet.git("push", str(github.folder), "main")
    fleet.work()
    assert github.git("diff", "--numstat", "main", BRANCH, "--", TRIAGE).split()[:2] == ["2", "1"]


def test_a_pull_request_is_ready_once_a_person_has_added_its_fix(fleet, github):
    fleet.propose("12")
    for changed_files, notes in ((2, 0), (3, 1), (4, 1)):
        github.pulls[0]["changed_files"] = changed_files
        fleet.work()
        assert len(fleet.notes("Ready for review")) == notes
        assert ("still to be written" in fleet.fix_lines()[0]) == (not notes)
