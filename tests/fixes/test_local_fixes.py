"""From low turns to a local branch, with real git."""

import os
import shutil

import pytest
import yaml
from typer.testing import CliRunner

from oracle_pipeline.cli.app import build_app
from oracle_pipeline.privacy.guard import check_published
from oracle_pipeline.storage.cause_schema import CAUSES
from oracle_pipeline.workflows.fixes.pull_request import local_branch
from tests.support.fix_fleet import (
    ASKS_RENT,
    BRANCH,
    CALLS,
    EVAL,
    GOODBYE,
    HAND_OFF,
    LEASING,
    SIG,
    TRIAGE,
    caller,
    calls,
    says,
)
from tests.support.fleet import CALLER_WORDS, checks_row, flagged_call
from tests.support.project import commit_all


def run_evals(fleet, *args):
    return CliRunner().invoke(build_app(), ["eval", "--config", str(fleet.settings.config), *map(str, args)])


def test_two_turns_give_one_branch_and_leave_the_checkout_alone(fleet):
    hook = fleet.repo / ".git" / "hooks" / "reference-transaction"
    hook.write_text(f"#!/bin/sh\ntouch {fleet.repo}/hook-ran\n")
    hook.chmod(0o755)
    (fleet.repo / TRIAGE).write_text("work in progress")
    index = (fleet.repo / ".git" / "index").read_bytes()

    fleet.hear("6b", "6b")
    assert sorted("earlier turn" in line for line in fleet.fix_lines()) == [False, True]
    fleet.work()

    assert (fleet.repo / ".git" / "index").read_bytes() == index
    assert fleet.git("status", "--porcelain") == f"M {TRIAGE}"
    assert len(fleet.git("worktree", "list").splitlines()) == 1
    assert fleet.branches() == [BRANCH]
    assert fleet.fixes()[0].claim_key == f"oracle:fleet:prompt-gap:{SIG}"
    assert fleet.git("log", "--format=%an|%cn", f"main..{BRANCH}") == "The Oracle|The Oracle"
    assert fleet.changed(BRANCH) == [TRIAGE, EVAL.replace(".yaml", ".promptfoo.yaml"), EVAL]
    assert ["local branch" in line for line in fleet.fix_lines()] == [True, True]
    assert len(fleet.notes("Ready for review")) == 1
    assert [(row["causeSig"], row["turns"]) for row in fleet.rows(CAUSES)] == [(SIG, 2)]


def test_a_hand_off_cites_both_prompts_and_both_layers(fleet):
    fleet.propose("6b")
    [text] = fleet.pull_texts()
    body = text.split("\n# ", 1)[1].split("\n\n", 1)[1]
    assert body.startswith("**Who is affected by a merge:** everyone who talks to the triage agent")
    headings = [line for line in body.splitlines() if line.startswith("## ")]
    assert headings == ["## Layer", "## Evidence", "## Related turns", "## Eval"]
    assert f"`{TRIAGE}` line 9 scripts `Let me check pricing and availability for you.`" in body
    assert f"`{LEASING}` line 3 says `The caller has just been told that you are checking pricing.`" in body
    for words in (
        "**The prompt.**",
        "**The detector.**",
        "structural check",
        "No model was run",
        "reword it too",
    ):
        assert words in body


@pytest.mark.parametrize(
    ("row", "target", "added", "said"),
    [
        ("6a", "oracle.yaml", "follow_handoffs: true", "would regrade **1 stored turn**"),
        ("6b", TRIAGE, "6. Never say that you will check availability or pricing", "Rewords"),
        ("7", LEASING, "without calling get_available_units or get_term_pricing", "Adds the rule"),
        ("9", None, "signed_off: false", "add `binding: FILE::NAME` under `agents.triage`"),
        (
            "10",
            TRIAGE,
            "check specials unless one of your tools can",
            "**The tool needed** is one that returns",
        ),
        ("12", None, "expect: file_changed", "The fix is still to be written"),
        ("15", LEASING, "- Never state a price unless it came from", "Adds the rule"),
        ("17", None, "file: agents/clara/lib/briefing.ts", "The fix is still to be written"),
        ("19", TRIAGE, "Never repeat", "Adds the rule"),
    ],
)
def test_each_row_gets_its_change_and_an_eval_that_tells_base_from_branch(fleet, row, target, added, said):
    fix = fleet.propose(row)
    [text], shown = fleet.pull_texts(), fleet.git("show", "--format=%B", fix.branch)
    assert (fix.row, fix.state) == (row, "proposed")
    assert [path for path in fleet.changed(fix.branch) if "evals/" not in path] == [target] * bool(target)
    assert added in shown
    assert said in text
    assert "(withheld)" not in text
    assert not check_published(text)
    assert not [word for word in (*CALLER_WORDS, "parakeets", "sink") if word in text + shown]

    fleet.git("checkout", fix.branch, "--", "evals")
    assert run_evals(fleet).exit_code == 1
    fleet.git("checkout", fix.branch)
    assert run_evals(fleet).exit_code == (0 if target else 1)


def test_an_unwritten_fix_passes_once_someone_writes_it(fleet):
    fleet.git("checkout", fleet.propose("12").branch)
    assert fleet.notes("Needs an author") and not fleet.notes("Ready for review")
    assert "Fix: still to be written by a person" in fleet.replies()[0]
    fleet.edit(
        "agents/clara/lib/tools/units.ts",
        "return response",
        "if (!response.ok) return [];\n  return response",
    )
    assert run_evals(fleet).output.endswith("1 of 1 passed\n")
    fleet.git("checkout", "main")
    for _ in range(2):
        fleet.work()
    assert len(fleet.notes("Ready for review: a person has added the fix")) == 1
    assert fleet.fix_lines()[0].startswith("Fix: a fix for this cause is held")


def test_an_outside_graders_gap_is_left_unwritten(fleet):
    fleet.use_external_grader()
    fleet.ingest(flagged_call(messages=CALLS["6a"]), checks_row(turn=1))
    fleet.explain()
    fleet.work()
    [fix], [text] = fleet.fixes(), fleet.pull_texts()
    assert fix.row == "6a"
    assert "oracle.yaml" not in fleet.changed(fix.branch)
    assert "still to be written" in text and "not the Oracle's" in text


def test_eval_skips_other_files_and_names_a_broken_one(fleet):
    fleet.git("checkout", fleet.propose("6b").branch)
    evals = fleet.repo / "evals"
    (evals / "theirs.yaml").write_text("tests: []\n")
    assert run_evals(fleet).output.endswith("1 of 1 passed\n")
    assert run_evals(fleet, *evals.glob("oracle-*")).output.endswith("1 of 1 passed\n")
    case = yaml.safe_load((fleet.repo / EVAL).read_text())
    (evals / "broken.yaml").write_text(yaml.safe_dump(case | {"expect": "tool_bound"}))
    result = run_evals(fleet)
    assert result.exit_code == 2
    assert "broken.yaml: `expect: tool_bound` needs tool" in result.output
    assert "1 of 2 passed" in result.output


def test_a_catalog_in_a_subfolder_with_ignored_evals_and_its_own_prefix(fleet):
    (fleet.repo / "ops").mkdir()
    catalog = fleet.settings.config.read_text().replace(" agents/", " ../agents/")
    (fleet.repo / "ops" / "oracle.yaml").write_text(catalog + "fixes: {branch_prefix: bot/}\n")
    (fleet.repo / ".gitignore").write_text("evals/\n")
    (fleet.repo / TRIAGE).chmod(0o755)
    commit_all(fleet.repo)
    fleet.settings = type(fleet.settings)(home=fleet.settings.home, config=fleet.repo / "ops" / "oracle.yaml")
    fix = fleet.propose("6b")
    assert fix.branch.startswith("bot/oracle-fleet-")
    assert fleet.changed(fix.branch)[0] == TRIAGE
    assert fleet.changed(fix.branch)[2].startswith("ops/evals/")
    assert fleet.git("ls-tree", fix.branch, TRIAGE).startswith("100755")


def test_a_prompt_behind_a_link_is_changed_where_it_lives(fleet):
    fleet.git("mv", TRIAGE, "shared.ts")
    os.symlink("../../../../shared.ts", fleet.repo / TRIAGE)
    commit_all(fleet.repo)
    assert fleet.changed(fleet.propose("6b").branch)[-1] == "shared.ts"


def test_an_agent_of_one_property_is_scoped_by_its_ticker(fleet):
    fleet.edit("oracle.yaml", "entry: true", "entry: true\n    ticker: CAM")
    assert fleet.propose("6b").branch == f"smith-fix/oracle-CAM-prompt-gap-{SIG}"
    assert "at CAM only" in fleet.pull_texts()[0]


def test_outside_git_nothing_is_proposed(fleet):
    shutil.rmtree(fleet.repo / ".git")
    fleet.hear("6b")
    fleet.work()
    assert (fleet.fixes(), fleet.cause().status) == ([], "open")


def test_the_cap_lets_the_most_frequent_go_first_and_the_rest_tomorrow(fleet):
    fleet.configure("fixes: {max_per_day: 1}")
    fleet.hear("19", "6b", "6b")
    fleet.work()
    assert fleet.branches() == [BRANCH]
    waiting = next(fix for fix in fleet.fixes() if fix.row == "19")
    assert fleet.runtime.fix_queue.draft(waiting.cause_sig).state == "waiting"
    assert (fleet.runtime.fix_queue.due(), len(fleet.notes("Waiting"))) == ([], 1)
    assert sum("wait" in line for line in fleet.fix_lines()) == 1
    fleet.wait(days=1)
    fleet.work()
    assert len(fleet.branches()) == 2
    assert not any("wait" in line for line in fleet.fix_lines())


def test_a_crash_after_the_branch_resumes_with_the_same_commit(fleet, monkeypatch):
    create = local_branch.create_branch

    def create_and_crash(*args):
        create(*args)
        raise KeyboardInterrupt

    fleet.hear("6b")
    monkeypatch.setattr(local_branch, "create_branch", create_and_crash)
    with pytest.raises(KeyboardInterrupt):
        fleet.work()
    head = fleet.git("rev-parse", BRANCH)
    assert (fleet.runtime.fix_queue.due(patient=True), fleet.pull_texts()) == ([], [])
    fleet.work()
    assert (fleet.fixes()[0].head_commit, len(fleet.pull_texts())) == (head, 1)


def test_a_deleted_branch_is_declined_until_a_person_asks(fleet):
    fleet.propose("6b")
    fleet.git("branch", "-D", BRANCH)
    fleet.propose("6b")
    assert (fleet.cause().status, fleet.branches()) == ("declined", [])
    assert all("declined" in line for line in fleet.fix_lines())
    fleet.runtime.claims.ask_again(SIG)
    fleet.work()
    assert (fleet.cause().status, fleet.branches()) == ("proposed", [f"{BRANCH}-2"])


def test_a_prompt_already_put_right_by_hand_gets_no_branch(fleet):
    fleet.hear("7")
    fleet.edit(LEASING, "- Keep", "- Never say that you are checking unless you call a tool.\n- Keep")
    fleet.work()
    assert fleet.branches() == []
    assert "nothing to change" in fleet.fixes()[0].detail


def test_agents_that_only_a_conversation_names_get_an_eval_to_sign_off(fleet):
    fleet.settings.config.write_text("fix_channel: C0FIXES\n")
    commit_all(fleet.repo)
    fleet.reload()
    messages = [
        {"role": "system", "content": "You help with orders."},
        {"role": "user", "content": "Where is my order?"},
        {"role": "assistant", "content": "Let me check your order now."},
        {"role": "user", "content": "Fine."},
        {"role": "assistant", "content": "Goodbye."},
    ]
    fleet.ingest({"id": "chat", "messages": messages, "tools": [{"name": "get_order"}]})
    fleet.explain()
    fleet.work()
    [fix] = fleet.fixes()
    fleet.git("checkout", fix.branch)
    assert run_evals(fleet).exit_code == 1
    fleet.edit(fix.eval_path, "signed_off: false", "signed_off: true")
    assert run_evals(fleet).exit_code == 0


def test_a_tool_that_does_not_exist_is_ruled_out_and_described(fleet):
    fix = fleet.propose([ASKS_RENT, calls("fetch_rent", error="Unknown tool: fetch_rent"), *GOODBYE[::-1]])
    assert (fix.row, fix.state) == ("10", "proposed")
    assert "6. Never call fetch_rent" in fleet.git("show", f"{fix.branch}:{TRIAGE}")
    assert "the one that the agent reaches for, `fetch_rent`" in fleet.pull_texts()[0]


@pytest.mark.parametrize(
    "said",
    [
        "I have booked your tour.",
        "I am booking your tour now.",
        "Your tour is at 4:45 pm.",
        "I have applied the discount.",
        "I am applying the discount now.",
    ],
)
def test_the_rule_added_is_one_that_diagnosis_reads_as_forbidding_the_same_turn(fleet, said):
    call = [caller("One more thing, about a tour."), HAND_OFF, says(said), *GOODBYE]
    fleet.edit("oracle.yaml", "topics: [availability, pricing]", "topics: [availability, pricing, tours]")
    fix = fleet.propose(call)
    assert LEASING in fleet.changed(fix.branch)
    fleet.merge(fix.branch)
    fleet.propose(call)
    assert fleet.cause(fix.cause_sig).status == "regressed"
    assert "already" in "".join(fleet.replies())
