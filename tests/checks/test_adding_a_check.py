import json
import os
import shutil
from pathlib import Path

from tests.support.project import ROOT, example_repo, git, oracle

CALL = {
    "id": "loud",
    "messages": [{"role": "caller", "text": "Are you open?"}, {"role": "agent", "text": "We are closed!!!"}],
}


def test_one_file_and_one_registry_line_give_a_grade_an_explanation_a_title_and_a_fix(tmp_path):
    checks = shutil.copytree(ROOT / "oracle_pipeline", tmp_path / "source" / "oracle_pipeline") / "checks"
    shutil.copy(Path(__file__).with_name("toy_check.py"), checks / "shouting.py")
    registry = checks / "registry.py"
    registry.write_text(registry.read_text().replace("_MODULES = (\n", '_MODULES = (\n    "shouting",\n'))
    repo, env = example_repo(tmp_path / "agents"), {"PYTHONPATH": str(tmp_path / "source")}
    call = repo / ".oracle" / "inbox" / "call.json"
    call.parent.mkdir(parents=True)
    call.write_text(json.dumps(CALL))
    os.utime(call, (0, 0))  # or it might still be being written

    oracle(repo, "explain", env=env, new_interpreter=True)

    sent = "\n".join(path.read_text() for path in (repo / ".oracle" / "outbox").rglob("*.md"))
    for words in (
        "Turn 1: 6 - raised its voice",
        "What the grader flagged: a shouted message.",
        "Triage was never told to keep calm.",
        "Triage shouts, and no rule stops it.",
        "On this branch it **passes**",
    ):
        assert words in sent
    assert "Triage shouts at callers" in oracle(repo, "causes", env=env, new_interpreter=True).stdout
    branch = git(repo, "branch", "--list", "smith-fix/*", "--format=%(refname:short)")
    assert git(repo, "log", "-1", "--format=%s", branch) == "Stop triage shouting"
    assert "Never shout at the caller." in git(repo, "diff", "main", branch, "--", "agents")
