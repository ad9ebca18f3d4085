"""A team's own drafter, here a few lines of shell."""

import json
import time
from pathlib import Path

import pytest

from tests.support.fix_fleet import BRANCH, EVAL, TRIAGE
from tests.support.fleet import CALLER_WORDS

REWORD = f"sed -i.bak 's/Let me check pricing and availability for you/Of course/' {TRIAGE}; rm {TRIAGE}.bak"
SECRET = "sk-listed-by-the-user"


def draft_with(fleet, script, **settings):
    fleet.set_variables(AGENT_KEY=SECRET, SLACK_BOT_TOKEN="xoxb-ours", GITHUB_TOKEN="ghp_ours")
    fixes = {"drafter_command": ["sh", "-c", script], "drafter_env": ["AGENT_KEY"]} | settings
    fleet.configure(f"fixes: {json.dumps(fixes)}")
    return fleet.propose("6b")


def test_it_gets_a_brief_and_few_variables_and_its_commit_becomes_ours(fleet, tmp_path):
    commit = "git -c user.name=Agent -c user.email=a@example.com commit -qam 'Fixes #1'"
    fix = draft_with(fleet, f"cat > {tmp_path}/brief; env > {tmp_path}/env; {REWORD}; {commit}")
    brief, env = (tmp_path / "brief").read_text(), (tmp_path / "env").read_text()
    assert fix.state == "proposed"
    for words in (
        "do not diagnose it again",
        f"Target: {TRIAGE}",
        "Excerpt: Let me check",
        EVAL,
        "inboundTopics",
    ):
        assert words in brief
    assert not [word for word in CALLER_WORDS if word in brief]
    assert SECRET in env
    assert not [name for name in ("SLACK", "GITHUB", "AWS") if name in env]
    assert fleet.git("log", "--format=%an", f"main..{BRANCH}") == "The Oracle"
    assert '"Of course."' in fleet.git("show", f"{BRANCH}:{TRIAGE}")
    assert "configured drafter command" in fleet.pull_texts()[0]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (f"{REWORD}; echo more >> oracle.yaml", "1 file(s) outside the target"),
        (f"{REWORD}; touch notes.txt", "outside the target"),
        (
            f"{REWORD}; git rm -q oracle.yaml; git -c user.name=A -c user.email=a@b.c commit -qm x",
            "outside the",
        ),
        (f"rm {TRIAGE}", "removed"),
        ("true", "left the target as it was"),
        (f"echo // >> {TRIAGE}", "does not pass the eval"),
        (
            f"echo // >> {TRIAGE}; sed -i.bak 's/^- Let me.*/- Hi there all/' {EVAL}; rm evals/*.bak",
            "does not pass",
        ),
        (f"{REWORD}; echo '# ask @everybody' >> {EVAL}", "privacy guard"),
        (f"{REWORD}; echo // $AGENT_KEY >> {TRIAGE}", "wrote the value of AGENT_KEY"),
        ("echo $AGENT_KEY; echo $AGENT_KEY >&2; touch $AGENT_KEY; exit 3", "exited with status 3"),
    ],
)
def test_a_bad_draft_is_refused_and_no_secret_is_kept(fleet, capfd, script, reason):
    fix = draft_with(fleet, script)
    assert (fix.state, fix.due_at, fix.slot_day, fleet.branches()) == ("failed", None, None, [])
    assert reason in fix.detail
    assert len(fleet.notes("Could not draft")) == 1
    assert "could not be drafted" in fleet.fix_lines()[0]
    kept = b"".join(path.read_bytes() for path in fleet.settings.home.rglob("*") if path.is_file())
    assert SECRET.encode() not in kept
    assert SECRET not in "".join(capfd.readouterr())


def test_one_that_hangs_is_ended_with_its_children(fleet, tmp_path):
    beat = tmp_path / "beat"
    script = f"pwd > {tmp_path}/folder; (while true; do echo . >> {beat}; sleep 0.05; done) & sleep 600"
    assert "did not finish" in draft_with(fleet, script, drafter_minutes=0.02).detail
    beats = beat.read_text()
    time.sleep(0.3)
    assert beat.read_text() == beats
    assert not Path((tmp_path / "folder").read_text().strip()).exists()


def test_a_failure_is_tried_again_only_after_the_repository_has_changed(fleet, tmp_path):
    draft_with(fleet, f"echo . >> {tmp_path}/runs; exit 1")
    fleet.propose("6b")
    assert (tmp_path / "runs").read_text() == ".\n"
    fleet.edit("oracle.yaml", "exit 1", REWORD)
    assert fleet.propose("6b").state == "proposed"
