"""A fix is called proven only by chances that it really had, once it was live."""

from dataclasses import replace
from datetime import timedelta

import pytest

from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.diagnosis.signature import cause_signature
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.cause_schema import CAUSES
from oracle_pipeline.storage.conversations import ConversationStore
from oracle_pipeline.storage.ledger.causes import latest_turns
from oracle_pipeline.storage.ledger.conversations import entries_older_than
from oracle_pipeline.storage.ledger.decisions import withdraw_decision
from oracle_pipeline.storage.ledger.fixes import update_fix
from oracle_pipeline.workflows.fixes.followup import measuring
from oracle_pipeline.workflows.fixes.followup.behaviour import Behaviour, symptom_of
from oracle_pipeline.workflows.fixes.followup.chances import Chances
from oracle_pipeline.workflows.fixes.followup.going_live import PromptChange
from oracle_pipeline.workflows.fixes.followup.verdict import Rates, next_verdict
from oracle_pipeline.workflows.ingest.forget import forget
from oracle_pipeline.workflows.reports.marking import mark_deployment
from tests.support.fix_fleet import BRANCH, CALLS, CLEAN, HANDLED, SIG, TRIAGE, says
from tests.support.fleet import checks_row

OLD_COUNTS = {"turns_before": 4, "low_before": 2, "turns_after": 20, "low_after": 0, "unexplained_after": 0}


def under_prompt(fleet, messages):
    """With triage's prompt as it is now, as the platform would record it."""
    text = (fleet.repo / TRIAGE).read_text().split("`")[1].replace("{{property_name}}", "Camellia")
    return [{"role": "system", "text": text}, *messages]


def list_the_tool_in_the_catalog(fleet):
    """The agent is as it was, and its fault is filed as a prompt gap from now on."""
    fleet.edit("oracle.yaml", "[identify_caller, ", "[create_work_order, identify_caller, ")


def as_an_older_release_verified_it(fleet, fix):
    verdict = {"verdict": "verified", "verdict_at": fleet.now, "announced": "verified", "counts": OLD_COUNTS}
    update_fix(fleet.runtime.ledger, fix, **verdict, live_by=None)


def test_the_same_fault_under_a_new_cause_regresses_a_binding_fix(fleet):
    fix = fleet.propose("9")
    fleet.merge(fix.branch)
    list_the_tool_in_the_catalog(fleet)
    fleet.hear(*["9"] * 10)
    fleet.work()
    cause = fleet.cause(fix.cause_sig)
    assert (cause.turns, cause.status, cause.rates) == (1, "regressed", Rates(1, 1, 10, 10))
    assert (len(fleet.notes("Regressed")), fleet.notes("Verified")) == (1, [])


def test_the_fault_counts_though_a_heavier_one_decided_its_turn(fleet):
    fix = fleet.propose("12")
    fleet.merge(fix.branch)
    fleet.propose([says("The rent is $1,450.") if "Sorry" in str(one) else one for one in CALLS["12"]])
    cause = fleet.cause(fix.cause_sig)
    assert (cause.turns, cause.status) == (1, "regressed")


def test_the_same_check_on_another_topic_is_another_behaviour(fleet):
    fleet.propose("6b")
    fleet.merge()
    fleet.propose("10")
    assert (fleet.cause().status, fleet.cause().rates.low_after) == ("merged", 0)


def test_turns_in_which_it_could_not_have_happened_prove_nothing(fleet):
    fleet.propose("6b", "6b")
    fleet.merge()
    fleet.propose(*[CLEAN] * 12, HANDLED)
    assert (fleet.cause().status, fleet.cause().rates) == ("merged", Rates(2, 2, 1, 0))
    assert "counting triage's turns about availability or pricing; the merge time was used" in str(
        fleet.cause().rates
    )
    [row] = fleet.rows(CAUSES)
    assert (row["turnsCounted"], row["liveBy"]) == ("triage's turns about availability or pricing", "merge")


@pytest.mark.parametrize(
    ("about", "topics", "tools", "turns", "whose"),
    [
        ("money", ["pricing"], [], [2, 3], "leasing's turns about pricing"),
        ("money", [], [], [2, 3], "leasing's turns about pricing"),
        ("call", ["pricing"], ["get_term_pricing"], [3], "leasing's turns with a call to get_term_pricing"),
        ("action", [], [], [5], "leasing's turns with a call to book_tour"),
        ("call", [], ["move_tour"], [4, 5], "leasing's turns about tours, or with a call to move_tour"),
        ("call", [], ["frobnicate"], [1, 2, 3, 4, 5], "all of leasing's turns"),
        ("words", [], [], [1, 2, 3, 4, 5], "all of leasing's turns"),
    ],
)
def test_a_chance_is_told_from_the_bundle_alone(fleet, about, topics, tools, turns, whose):
    messages = (
        *(Speech("agent", "I can help with rent and tours."), Speech("caller", "What is the rent?")),
        *(Speech("agent", "For which home?"), Speech("caller", "The big one.")),
        *(ToolCall("get_term_pricing", result="{}"), Speech("agent", "Here it is.")),
        *(Speech("caller", "Can I visit?"), Speech("agent", "When?"), Speech("caller", "Monday.")),
        *(ToolCall("book_tour", result="{}"), Speech("agent", "See you then.")),
    )
    transcript = Transcript(Conversation("c", messages, agent_id="leasing"), fleet.runtime.catalog)
    behaviour = Behaviour("a_new_check", "leasing", None, *map(frozenset, ([about], topics, tools)), False)
    chances = Chances(behaviour, fleet.runtime.catalog)
    assert chances.among(transcript) == turns
    assert str(chances) == whose
    others = Chances(replace(behaviour, speaker="triage"), fleet.runtime.catalog)
    assert not others.among(transcript)


@pytest.mark.parametrize(
    ("check", "rule", "ended_by", "turns"),
    [
        (
            "rule_broken",
            "{calling: [book_tour, get_term_pricing], only_after: identify_caller}",
            None,
            [2, 3],
        ),
        ("rule_broken", "{must_say: [recorded], by_turn: 2}", None, [2]),
        ("rule_broken", "{never_offer: {topic: tours}}", None, [1]),
        ("caller_abandoned", None, "caller", [3]),
        ("caller_abandoned", None, None, []),
    ],
)
def test_a_check_can_say_which_turns_are_its_chances(fleet, check, rule, ended_by, turns):
    if rule:
        fleet.configure(f"rules: {{ours: {rule[:-1]}, says: Keep to it.}}}}")
        fleet.reload()
    messages = (
        *(Speech("agent", "We cannot give tours."), Speech("caller", "What is the rent?")),
        *(ToolCall("get_term_pricing", result="{}"), Speech("agent", "Here it is.")),
        *(Speech("caller", "Monday."), ToolCall("book_tour", result="{}"), Speech("agent", "Good.")),
    )
    catalog = fleet.runtime.catalog
    transcript = Transcript(Conversation("c", messages, agent_id="leasing", ended_by=ended_by), catalog)
    behaviour = Behaviour(check, "leasing", rule and "ours", *map(frozenset, (["words"], [], [])), False)
    assert Chances(behaviour, catalog).among(transcript) == turns


def test_each_team_rule_is_a_behaviour_of_its_own(fleet):
    fleet.hear("6b")
    [turn] = latest_turns(fleet.runtime.ledger, SIG, 1)

    def broke(rule):
        findings = [turn.bundle["evidence"]["findings"][0] | {"subject": rule}]
        sig = cause_signature(f"rule:{rule}", "transfer_agent", "triage", "prompt", TRIAGE)
        changes = {"findings": findings, "deciding": turn.bundle["evidence"]["deciding"] | {"rule": rule}}
        return turn.bundle | {"causeSig": sig, "evidence": turn.bundle["evidence"] | changes}

    behaviour = Behaviour.of([broke("verify-first")])
    assert symptom_of(broke("verify-first")) == "rule:verify-first|transfer_agent|triage"
    assert [behaviour.decided(broke(rule)) for rule in ("verify-first", "cap")] == [True, False]
    found = [Finding(behaviour.check, rule, "") for rule in ("verify-first", "cap")]
    assert list(map(behaviour.is_in, found)) == [True, False]


def test_a_merge_is_no_deployment_while_calls_record_the_old_prompt(fleet):
    faulty, handled = under_prompt(fleet, CALLS["6b"]), under_prompt(fleet, HANDLED)
    fleet.propose(faulty)
    fleet.merge()
    fleet.propose(faulty, *[handled] * 20)
    assert (fleet.cause().status, fleet.cause().rates.turns_after) == ("merged", 0)
    assert "not live, as later calls still have the old system prompt" in str(fleet.cause().rates)

    fleet.wait(hours=1)
    went_live = fleet.now - timedelta(minutes=1)
    fleet.propose(under_prompt(fleet, HANDLED))
    fleet.wait(hours=1)
    fleet.propose(faulty)  # at a property that has not been updated yet
    rates = fleet.cause().rates
    assert (fleet.cause().status, rates, rates.live_at) == ("merged", Rates(23, 3, 1, 0), went_live)
    assert len(fleet.fixes()) == 1

    fleet.propose(under_prompt(fleet, CALLS["6b"]))
    assert "by the calls' system prompt" in fleet.notes("Regressed")[0]


def test_the_agent_s_version_says_when_a_binding_went_live(fleet, monkeypatch):
    load, versions = ConversationStore.load, {"call_1": "v1", "call_2": "v1", "call_3": "v2"}
    monkeypatch.setattr(
        ConversationStore,
        "load",
        lambda self, entry: replace(load(self, entry), agent_version=versions[entry.conversation_id]),
    )
    fix = fleet.propose("9")
    fleet.merge(fix.branch)
    fleet.propose("9")
    assert (fleet.cause(fix.cause_sig).status, fleet.branches()) == ("merged", [fix.branch])
    fleet.wait(hours=1)
    fleet.propose("9")
    assert fleet.cause(fix.cause_sig).rates == Rates(2, 2, 1, 1)
    assert "by the calls' agent version" in fleet.notes("Regressed")[0]


@pytest.mark.parametrize(
    ("recorded", "shows"),
    [
        ("You work at Elm Court today. Be kind to everyone. Never quote a price.", True),
        ("You work at Elm Court today.\nBe kind to everyone.", False),
        ("You are the billing agent, and take payments.", None),
        (None, None),
    ],
)
def test_a_change_is_found_in_a_prompt_with_its_placeholders_filled(recorded, shows):
    old, rule = "You work at {{name}} today. Be kind to everyone.", " Never quote a price."
    assert PromptChange.between(old, old + rule).shows_in(recorded) is shows
    assert PromptChange.between(old + rule, old).shows_in(recorded) is (None if shows is None else not shows)


def test_a_person_can_say_when_it_went_live(fleet):
    fleet.propose("6b")
    with pytest.raises(OracleError, match="no fix of it is merged"):
        mark_deployment(fleet.runtime.fix_follower, SIG, None)
    merged_at = fleet.merge()
    fleet.propose("6b")
    assert fleet.cause().status == "regressed"
    for at, problem in [(merged_at - timedelta(1), "merged later"), (fleet.now + timedelta(1), "to come")]:
        with pytest.raises(OracleError, match=problem):
            mark_deployment(fleet.runtime.fix_follower, SIG, at)
    assert mark_deployment(fleet.runtime.fix_follower, None, None) == []
    assert mark_deployment(fleet.runtime.fix_follower, SIG[:6], None) == [SIG]
    fleet.work()
    assert (fleet.cause().status, fleet.cause().rates) == ("merged", Rates(2, 2, 0, 0))
    [note] = fleet.notes("Correction")
    assert "was reported as regressed" in note and "as a person marked it" in note
    fleet.wait(hours=1)
    fleet.propose("6b")
    assert len(fleet.notes("Regressed")) == 2


def test_a_deploy_script_marks_a_merge_that_was_not_yet_noticed(fleet, monkeypatch):
    _, *others = Runtime.__init__.__defaults__  # the first is the clock
    monkeypatch.setattr(Runtime.__init__, "__defaults__", (lambda: fleet.now, *others))
    fleet.propose("6b")
    fleet.merge()
    result = fleet.oracle("mark", "deployed", "--at", "2026-09-07T19:30:00Z")
    assert SIG in result.stdout
    assert "live since 2026-09-07 19:30 UTC" in str(fleet.cause().rates)


def rename_the_prompt(fleet):
    fleet.git("mv", TRIAGE, TRIAGE.replace("triage.ts", "front_desk.ts"))
    fleet.edit("oracle.yaml", "triage.ts", "front_desk.ts")


def test_a_renamed_prompt_opens_no_second_fix(fleet):
    fleet.propose("6b")
    rename_the_prompt(fleet)
    fleet.propose("6b")
    assert (fleet.branches(), len(fleet.fixes())) == ([BRANCH], 1)
    assert [(row["status"], row["branch"]) for row in fleet.rows(CAUSES)] == [("proposed", BRANCH)] * 2
    fleet.merge()
    fleet.work()
    assert (fleet.cause().rates, fleet.branches()) == (Rates(2, 2, 0, 0), [BRANCH])
    assert ["merged" in line for line in fleet.fix_lines()] == [True, True]


def test_a_regression_after_a_rename_cites_the_first_fix(fleet):
    fleet.propose("6b")
    fleet.merge()
    fleet.git("checkout", "HEAD~", "--", TRIAGE)
    rename_the_prompt(fleet)
    fleet.propose("6b")
    assert (fleet.cause().status, len(fleet.branches())) == ("regressed", 2)
    assert sum(f"began after the merge of `{BRANCH}`" in text for text in fleet.pull_texts()) == 1


@pytest.mark.parametrize(("later", "status"), [("9", "regressed"), (CLEAN, "merged")])
def test_a_stored_verified_that_was_wrong_is_corrected_once(fleet, later, status):
    fix = fleet.propose("9")
    fleet.merge(fix.branch)
    list_the_tool_in_the_catalog(fleet)
    fleet.work()
    fleet.hear(*[later] * 10)
    as_an_older_release_verified_it(fleet, fix)
    fleet.wait(days=90)
    fleet.work()
    fleet.work()
    assert fleet.cause(fix.cause_sig).status == status
    [note] = fleet.notes("Correction")
    assert "was reported as verified" in note
    assert (len(fleet.notes("Merged")), fleet.notes("Regressed")) == (1, [])


def test_a_stored_verified_stands_where_its_calls_are_forgotten(fleet):
    fix = fleet.propose("6b", "6b")
    fleet.merge()
    fleet.work()
    fleet.hear(*[CLEAN] * 10)
    as_an_older_release_verified_it(fleet, fix)
    forget(fleet.runtime.store, entries_older_than(fleet.runtime.ledger, fleet.now))
    fleet.work()
    assert (fleet.cause().status, fleet.notes("Correction")) == ("verified", [])


@pytest.mark.parametrize(
    ("recount", "chances", "verdict"),
    [(None, 5, "verified"), ("new rule", 30, "verified"), ("new rule", 19, None), ("new time", 30, None)],
)
def test_only_a_recount_takes_back_a_verified_with_no_recurrence(recount, chances, verdict):
    assert next_verdict("verified", Rates(100, 2, chances, 0), recount) == verdict


def test_turns_are_counted_again_only_when_something_that_the_count_reads_has_changed(fleet, monkeypatch):
    fix = fleet.propose("6b", "6b")
    fleet.merge()
    fleet.propose(HANDLED)
    counts = []
    judge = measuring._judge
    monkeypatch.setattr(measuring, "_judge", lambda *args: counts.append(judge(*args)))
    ledger = fleet.runtime.ledger
    changes = {
        "nothing": lambda: fleet.wait(minutes=31),
        "a grade": lambda: fleet.ingest(checks_row(1, 10, fleet.now.isoformat(), "only_rows")),
        "a decision": lambda: withdraw_decision(ledger, latest_turns(ledger, SIG, 1)[0].turn_id),
        "a conversation": lambda: forget(fleet.runtime.store, entries_older_than(ledger, fleet.now)[:1]),
        "the fix": lambda: update_fix(ledger, fix, live_by="mark", live_at=fleet.now),
        "the catalog": lambda: list_the_tool_in_the_catalog(fleet),
        "the day": lambda: fleet.wait(days=1),
    }
    for what, change in changes.items():
        change()
        fleet.work()
        fleet.work()
        assert len(counts) == (what != "nothing"), what
        counts.clear()
