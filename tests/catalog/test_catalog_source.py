import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from oracle_pipeline.adapters.catalog_source import Pinned, read_pinned, read_working_tree
from oracle_pipeline.catalog.model import History
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings
from tests.support.project import EXAMPLE, commit_all, example_repo, git

LEASING = "agents/clara/lib/voice-agents/leasing.md"


@pytest.fixture
def repo(tmp_path):
    return example_repo(tmp_path / "agents")


def settings_for(folder, **changes):
    return Settings(home=folder / ".oracle", config=folder / "oracle.yaml", **changes)


def leasing(catalog):
    return catalog.agents["leasing"].prompt


def september(day):
    return datetime(2026, 9, day, tzinfo=UTC)


def test_the_pipeline_reads_the_commit_and_scan_the_working_tree(repo):
    before = read_pinned(settings_for(repo))
    assert (before.catalog.commit, before.branch, before.warnings) == (
        git(repo, "rev-parse", "HEAD"),
        "main",
        (),
    )

    (repo / LEASING).write_text("Edited.")
    (repo / "unrelated.txt").write_text("")
    pinned, tree = read_pinned(settings_for(repo)), read_working_tree(settings_for(repo))
    assert leasing(pinned.catalog).blob == git(repo, "rev-parse", f"HEAD:{LEASING}")
    assert leasing(pinned.catalog).text.startswith("You are Clara")
    assert pinned.warnings[0].startswith(f"uncommitted changes to {LEASING} are not used")
    assert (leasing(tree).text, leasing(tree).blob) == ("Edited.", git(repo, "hash-object", LEASING))


def test_a_ref_is_read_whatever_is_checked_out(repo, tmp_path):
    git(tmp_path, "clone", repo, "clone")
    clone = tmp_path / "clone"
    git(clone, "rm", "-r", "oracle.yaml", "agents")
    commit_all(clone)
    pinned = read_pinned(settings_for(clone, ref="origin/main"))
    assert (pinned.catalog.commit, pinned.branch) == (git(repo, "rev-parse", "HEAD"), "main")
    assert read_pinned(settings_for(clone, ref=pinned.catalog.commit)).branch is None


def test_a_catalog_in_a_folder_with_a_linked_prompt_above_it(repo):
    folder = repo / "ops dé"
    folder.mkdir()
    (repo / "current.md").symlink_to(LEASING)
    (folder / "oracle.yaml").write_text("agents: {leasing: {prompt: ../current.md}}")
    commit_all(repo)
    pinned = read_pinned(settings_for(folder))
    assert (pinned.folder, pinned.repo.path) == ("ops dé", repo)
    assert leasing(pinned.catalog).text.startswith("You are Clara")


@pytest.mark.parametrize("commits", [0, 1])
def test_a_catalog_that_was_never_committed_is_read_as_it_is(tmp_path, commits):
    git(tmp_path, "init")
    if commits:
        git(tmp_path, "commit", "--allow-empty", "-m", "Start")
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    pinned = read_pinned(settings_for(tmp_path))
    assert (pinned.catalog.agent_name, pinned.catalog.commit, pinned.repo) == ("Clara", None, None)
    assert "not committed" in pinned.warnings[0]


def test_outside_git(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_pinned(Settings(tmp_path)) == Pinned()
    with pytest.raises(OracleError, match="no such catalog"):
        read_pinned(Settings(tmp_path, Path("oracle.yaml")))

    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    pinned = read_pinned(Settings(tmp_path))
    assert (pinned.catalog.agent_name, pinned.repo, pinned.warnings) == ("Clara", None, ())
    assert pinned.history(september(7)) == History()
    assert "ORACLE_REF is ignored" in read_pinned(Settings(tmp_path, ref="origin/main")).warnings[0]


@pytest.mark.parametrize("ref", ["origin/main", "--all", "main\nHEAD", "HEAD:oracle.yaml", "HEAD~9"])
def test_a_bad_ref(repo, ref):
    with pytest.raises(OracleError, match=r"ORACLE_REF: .* names no branch, tag or commit"):
        read_pinned(settings_for(repo, ref=ref))


def test_a_prompt_that_is_not_committed_says_so(repo):
    (repo / "oracle.yaml").write_text("agents: {a: {prompt: new.md}}")
    commit_all(repo)
    (repo / "new.md").write_text("New.")
    with pytest.raises(OracleError, match=r"line 1: .* no file 'new.md' at commit \w{7}; commit it"):
        read_pinned(settings_for(repo))


def test_inside_another_repositorys_hook(repo, tmp_path):
    os.environ["GIT_DIR"] = str(tmp_path / "another.git")
    assert read_pinned(settings_for(repo)).branch == "main"


def test_a_change_counts_from_when_it_was_merged(repo):
    first = git(repo, "rev-parse", "HEAD")
    git(repo, "switch", "-c", "wording")
    (repo / LEASING).write_text("Reworded.")
    commit_all(repo, when="2026-09-03T00:00:00Z")
    git(repo, "switch", "main")
    git(repo, "merge", "--no-ff", "wording", "-m", "Merge", when="2026-09-10T00:00:00Z")

    pinned = read_pinned(settings_for(repo))
    assert pinned.history(september(1)) == pinned.history(None) == History()
    assert pinned.history(september(5)).commit == first
    assert pinned.history(september(5)).prompts["leasing"].text.startswith("You are Clara")
    assert pinned.history(september(11)).prompts["leasing"].text == "Reworded."


def test_history_follows_a_renamed_prompt_and_survives_a_broken_catalog(repo):
    catalog = repo / "oracle.yaml"
    text = catalog.read_text()
    catalog.write_text("agents: [")
    commit_all(repo, when="2026-09-04T00:00:00Z")
    git(repo, "mv", LEASING, "leasing.md")
    catalog.write_text(text.replace(LEASING, "leasing.md"))
    commit_all(repo, when="2026-09-08T00:00:00Z")

    pinned = read_pinned(settings_for(repo))
    assert pinned.history(september(2)).prompts["leasing"].blob == leasing(pinned.catalog).blob
    assert list(pinned.history(september(5)).prompts) == ["triage"]
