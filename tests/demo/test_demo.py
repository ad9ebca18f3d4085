import json
import re
import shlex
import socket
import subprocess

import pytest
from plotly.offline import get_plotlyjs

from oracle_pipeline.demo.workspace import Workspace
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.runtime import utc_now
from tests.support.project import git, oracle

BUCKETS = {"prompt gap", "missing tool", "tool result ignored", "policy", "grader gap", "could not determine"}


def test_the_demo_shows_the_whole_pipeline_and_reaches_nothing_of_the_users(tmp_path):
    (tmp_path / "oracle.yaml").write_text("not: [a catalog")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        env = {
            "SLACK_BOT_TOKEN": "xoxb-test",
            "ORACLE_SLACK_URL": url,
            "GITHUB_TOKEN": "ghp_test",
            "ORACLE_GITHUB_URL": url,
            "ELEVENLABS_API_KEY": "test",
            "ORACLE_ELEVENLABS_URL": url,
            "ORACLE_DATABASE_URL": f"sqlite:///{tmp_path}/real.db",
            "ORACLE_STORE": str(tmp_path / "real-store"),
            "DAGSTER_HOME": str(tmp_path),
        }
        printed = oracle(tmp_path, "demo", env=env, new_interpreter=True).stdout
        answers = run_suggested_commands(printed, tmp_path, env)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    home = tmp_path / ".oracle-demo"
    assert {path.name for path in tmp_path.iterdir()} == {"oracle.yaml", home.name}

    assert set(re.findall(r"\*Cause: ([a-z ]+)\*", printed)) == BUCKETS
    assert re.findall(r"oracle nightly · (\w+) · avg .* 7d avg \d", printed) == ["CAM", "ELM", "HBR", "JUN"]
    for shown in ("the team's rule no-approval-promise", "call_quality (2) failed; the words that it quotes"):
        assert shown in printed
    assert "gave the caller an unfilled placeholder" in printed
    assert "hand-offs in a circle" in printed
    assert "Failed calls explained, by score: call_quality 4 of 5." in printed
    assert "1. 2 low turns" in printed
    assert "the cause is verified" in printed
    branch = re.search(r"smith-fix/\S+", printed)[0]
    assert git(home / "fleet", "branch", "--merged", "main", "--list", "smith-fix/*") == branch
    assert "verified" in answers["causes"]
    assert json.loads(answers["evidence"])["bucket"] == "tool result ignored"
    assert all(bucket in answers["sql"] for bucket in BUCKETS)

    sent = [path.read_text() for path in (home / "outbox").rglob("*.md")]
    assert any("oracle nightly" in text for text in sent)
    # The charting library has words of its own, such as the Baker map projection.
    report = (home / "report.html").read_text().replace(get_plotlyjs(), "")
    left_the_store = "\n".join([printed, report, *sent])
    assert not [detail for detail in callers_details(home) if detail in left_the_store]


def run_suggested_commands(printed, cwd, env):
    """All but the UI, which runs until it is stopped."""
    answers = {}
    for line in printed.splitlines():
        if name := re.search(r" (causes|evidence|sql) .*--home", line):
            with pytest.MonkeyPatch.context() as patch:
                for variable, value in env.items():
                    patch.setenv(variable, value)
                done = subprocess.run(shlex.split(line), cwd=cwd, check=True, capture_output=True, text=True)
            answers[name[1]] = done.stdout
    return answers


def callers_details(home):
    lines = [line for path in (home / "calls").iterdir() for line in path.read_text().splitlines()]
    people = [person for line in lines for person in json.loads(line).get("people", ())]
    assert people
    return {detail for person in people for detail in (person["name"].split()[1], person["phone"][3:])}


def test_a_second_demo_starts_afresh(tmp_path):
    workspace = Workspace(tmp_path / "demo")
    workspace.create(utc_now())
    git(workspace.fleet, "branch", "left-over")
    workspace.create(utc_now())
    assert git(workspace.fleet, "branch") == "* main"


def test_a_folder_that_the_demo_did_not_make_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OracleError, match="did not make"):
        Workspace(tmp_path).create(utc_now())
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
