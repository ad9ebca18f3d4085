"""A failed score gives one reply, whatever the order in which things arrive."""

import shutil
from dataclasses import replace
from datetime import date
from itertools import permutations

import pytest

from oracle_pipeline.storage.ledger.decisions import current_decisions
from oracle_pipeline.storage.ledger.marks import Mark, record_mark
from oracle_pipeline.storage.ledger.scores import scores_of
from oracle_pipeline.storage.schemas import SCORES, TURN_GRADES
from oracle_pipeline.workflows.health.tables import repair_tables
from oracle_pipeline.workflows.ingest.forget import erase_quotes, forget_one
from oracle_pipeline.workflows.ingest.verdict_settings import verdict_settings_changed
from oracle_pipeline.workflows.reports.call_listing import show_call
from oracle_pipeline.workflows.reports.cause_listing import overview, ranked_causes
from oracle_pipeline.workflows.reports.marking import mark_turn
from oracle_pipeline.workflows.reports.nightly import run_nightly
from tests.support.postgres import postgres_server, postgres_url  # noqa: F401
from tests.verdicts.conftest import call, low_call, score

RULE = "Always apologise before you refuse a request."
JUDGE = {"conversationId": "c1", "turn": 2, "gradedAt": "2026-12-25T16:20:00Z", "judge": "tone"}


def own_row(key, **pointers):
    row = {"conversationId": "c1", "turn": 2, "kind": "checks", "gradedAt": "2026-12-25T16:05:00Z"}
    return row | {"rubricVersion": "acme-1", "grade": 4, "findings": [{"key": key, **pointers}]}


def one_by_one(team, records):
    return [team.take(record) for record in records][-1]


def everything_kept(team):
    files = [path for path in team.settings.home.rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files if "conversations" not in path.parts).lower()


@pytest.mark.parametrize("records", list(permutations([call(), score(), score("polite", False)]))[::2])
def test_scores_on_a_sound_call_share_one_reply(team, records):
    [reply] = one_by_one(team, records)
    assert "*Cause: could not determine* - the whole call." in reply
    assert "The scores polite (false) and resolved failed." in reply
    assert [row["grade"] for row in team.rows(TURN_GRADES)] == [10, 10]


@pytest.mark.parametrize("records", [(low_call(), score()), (score(), low_call())])
def test_a_low_turn_tells_of_the_score_and_there_is_no_extra_reply(team, records):
    [reply] = one_by_one(team, records)
    assert "*Cause: prompt gap* - turn 2" in reply
    assert "The score resolved failed too." in reply


def test_a_revised_score_withdraws_its_reply_and_can_bring_it_back(team):
    team.take(call(), score())
    [reply] = team.take(score(value="pass", minute=11))
    assert "*Withdrawn* - no score fails this call any more." in reply
    assert current_decisions(team.runtime.ledger) == []
    [reply] = team.take(score(minute=12))
    assert "The score resolved failed." in reply
    assert sorted((row["gradedAt"].minute, row["current"]) for row in team.rows(SCORES)) == [
        (10, False),
        (11, False),
        (12, True),
    ]


def test_an_older_score_that_comes_late_changes_nothing(team):
    team.take(call(), score(value="pass", minute=20))
    assert team.take(score(minute=10)) == []


def test_a_turn_that_is_found_low_later_takes_over_the_calls_reply(team):
    team.take(call(), score())
    [reply] = team.take(JUDGE | {"level": "fail"})
    assert "*Cause: policy* - turn 2" in reply
    assert "The score resolved failed too." in reply
    [reply] = team.take(JUDGE | {"level": "pass", "gradedAt": "2026-12-25T16:21:00Z"})
    assert "the whole call" in reply


def test_the_floor_applies_until_a_person_asks(team):
    assert team.take(call(startedAt="2026-12-20T16:00:00Z"), score()) == []
    assert [turn.outcome for turn in team.turns()] == ["refused:backfill_floor"]
    [reply] = team.flag("c1")
    assert "The score resolved failed." in reply


def test_a_muted_score_posts_no_more(team):
    team.take(call(), score())
    [decision] = current_decisions(team.runtime.ledger)
    record_mark(team.runtime.ledger, Mark("mute", team.now, decision.cause_sig))
    assert len(team.take(call(id="c2"), score(conversationId="c2"))) == 1
    assert len(team.take(call(id="c3"), score("polite", conversationId="c3"))) == 2


def test_a_number_waits_for_its_direction_and_the_user_is_told_once(team):
    assert team.take(call(), score("helpfulness", 2)) == []
    assert "add `helpfulness: {fail_below: N}`" in " ".join(team.ingested.notes.warnings())
    team.take(call(id="c2"), score("helpfulness", 5, conversationId="c2"))
    assert list(team.ingested.notes.warnings()) == []
    team.declare("scores: {Helpfulness: {fail_below: 3}}")
    assert verdict_settings_changed(team.runtime.ledger, team.runtime.catalog)
    [reply] = team.take()
    assert "The score helpfulness (2) failed." in reply
    assert not verdict_settings_changed(team.runtime.ledger, team.runtime.catalog)


def test_a_true_quote_picks_the_turn_and_a_stated_rule_gives_policy(team):
    [reply] = team.take(call(), score(quote="i CANNOT help with that", rule=RULE))
    assert "*Cause: policy* - the whole call, at turn 2" in reply
    assert "system message line 2" in reply


def test_a_team_rule_that_the_prompt_lacks_gives_a_prompt_gap(team):
    team.declare("rules: {no-cheap: {says: Never call our goods cheap., never_say: [cheap]}}")
    [reply] = team.take(call(), score(quote="I cannot help", rule="no-cheap"))
    assert "*Cause: prompt gap*" in reply
    assert "it cites the team's rule no-cheap" in reply


def test_pointers_that_are_not_found_are_said_to_be_so_and_kept_nowhere(team):
    pointers = {"quote": "This is Wren Okafor", "rule": "Never discuss marzipan with anyone."}
    [reply] = team.take(call(), score(**pointers, comment="quokka"), score("mood", "Wren has lupus"))
    assert "*Cause: could not determine*" in reply
    assert "quotes were not found in what the agent said; the rule that it cites was not found" in reply
    assert not [word for word in (b"wren", b"marzipan", b"quokka", b"lupus") if word in everything_kept(team)]


def test_forgetting_takes_the_quote_and_the_pointers_even_if_the_score_comes_again(team):
    pointing = score(quote="I cannot help with that", rule=RULE)
    [reply] = team.take(call(), pointing)
    assert "I cannot help with that" in reply
    forget_one(team.runtime.store, "c1")
    erase_quotes(team.runtime.store, team.now, ["c1"])
    [reply] = team.take(pointing)
    assert "I cannot help" not in reply
    assert "*Cause: policy*" in reply
    assert {(one.quote, one.rule) for one in scores_of(team.runtime.ledger, ["c1"])["c1"]} == {("", "")}


def test_under_both_a_teams_row_adds_to_ours_and_hides_nothing(team):
    team.declare("grader: both")
    [reply] = team.take(low_call(), own_row("too_short") | {"grade": 9})
    assert "*Cause: prompt gap*" in reply
    assert "The team's check too_short fired too." in reply


def test_a_teams_check_is_named_and_then_mapped(team):
    team.declare("grader: external")
    [reply] = team.take(low_call(), own_row("false_claim"))
    assert "The catalog does not say what is meant by false_claim." in reply
    team.declare("grader: external\nchecks: {false_claim: claim_unbacked}")
    [reply] = team.take()
    assert "*Cause: prompt gap*" in reply


def test_a_teams_finding_may_cite_the_prompt(team):
    team.declare("grader: both")
    [reply] = team.take(call(), own_row("no_apology", rule=RULE))
    assert "*Cause: policy* - turn 2 (#t2), graded 4." in reply


@pytest.mark.parametrize(("level", "verb"), [("fail", "failed"), ("warn", "warned about")])
def test_a_judge_is_heard_on_a_turn_with_no_checks_row(team, level, verb):
    team.declare("grader: external")
    team.take(call(), JUDGE | {"level": level})
    team.wait(hours=1)
    [reply] = team.settle()
    assert f"The tone judge {verb} this turn." in reply


def test_a_call_flagged_with_no_turn(team):
    team.take(call(), low_call() | {"id": "c2", "startedAt": "2026-12-01T16:00:00Z"})
    [reply] = team.flag("c1")
    assert "Checked for in its 2 turns, and not found: " in reply
    assert mark_turn(team.runtime.store, team.now, "c1", None, right=False).row == "71"
    assert sum("*Cause: prompt gap* - turn 2" in reply for reply in team.flag("c2")) == 1


def test_show_and_the_morning_message_tell_of_scores(team):
    ids = {"c2": score(conversationId="c2", turn=2), "c3": score(conversationId="c3", value="pass")}
    team.take(low_call(), score(), score("tone", 0.4), *(call(id=one) for one in ids), *ids.values())
    team.take(score(conversationId="never_sent"))
    runtime = team.runtime
    shown = "\n".join(show_call(runtime.store, runtime.catalog, "c1"))
    assert shown.endswith(
        "! score resolved: fail, failed\n  ! score tone: 0.4, with no direction in the catalog"
    )
    morning = run_nightly(
        runtime.store, runtime.clock, runtime.catalog, runtime.courier, date(2026, 12, 25)
    ).morning
    assert "Failed calls explained, by score: resolved 1 of 3 (1 not looked into)." in morning
    assert "Scores with no direction: tone." in morning


def test_a_lost_table_comes_back_from_the_ledger(team):
    team.take(call(), score())
    before, runtime = team.rows(SCORES), team.runtime
    shutil.rmtree(team.settings.home / "tables" / "scores")
    [line] = repair_tables(runtime.store, runtime.clock, runtime.catalog, lambda day: None)
    assert line.endswith("its file is gone: rebuilt")
    assert team.rows(SCORES) == before


def test_the_same_on_postgres(team, postgres_url):  # noqa: F811
    team.settings = replace(team.settings, database_url=postgres_url)
    team.declare("scores: {stars: {fail_below: 3}}\ngrader: both")
    trace = {"traceId": "tr1", "name": "stars", "dataType": "NUMERIC", "value": 1}
    traced = call()
    traced["messages"][2]["id"] = "tr1"
    [reply] = one_by_one(team, [trace, traced, own_row("no_apology", rule=RULE)])
    assert "*Cause: policy* - turn 2" in reply
    assert "The score stars (1) failed too." in reply


def test_the_list_of_causes_does_not_call_a_whole_call_a_low_turn(team):
    team.take(call(), score(), low_call() | {"id": "c2", "startedAt": "2026-12-25T16:01:00Z"})
    run = team.runtime
    heading = next(overview(run.store, run.clock, run.catalog, ranked_causes(run.ledger, None)))
    assert heading.startswith("2 causes behind 1 low turn and 1 whole call,")


def test_a_verdict_fails_in_any_case(team):
    [reply] = team.take(call(), score("tone", "FAIL"), score("pace", "Passed"))
    assert "The score tone failed." in reply
    assert list(team.ingested.notes.warnings()) == []
