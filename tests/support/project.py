"""The example fleet as a real git repository, and the real command run in it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import run_module

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "tests" / "example"
PUBLIC_DATA = Path(os.environ.get("ORACLE_TEST_DATA", ROOT.parent / "shared" / "data"))

needs_public_data = pytest.mark.public_data


def git(repo, *args, when=None):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when} if when else {}
    done = subprocess.run(
        ["git", *identity, *args],
        cwd=repo,
        env=os.environ | dates,
        check=True,
        capture_output=True,
        text=True,
    )
    return done.stdout.strip()


def commit_all(repo, message="Change", when=None):
    git(repo, "add", "-A")
    git(repo, "commit", "-m", message, when=when)
    return git(repo, "rev-parse", "HEAD")


def example_repo(folder):
    """Committed before the example's calls began."""
    shutil.copytree(EXAMPLE, folder)
    (folder / ".gitignore").write_text(".oracle/\n")
    git(folder, "init", "-b", "main")
    commit_all(folder, "Add the agents", when="2026-09-01T12:00:00Z")
    return folder


def oracle(cwd, *args, env=None, expect=0, new_interpreter=False):
    """`new_interpreter` is for a test of what is imported, or one that sets Python's own variables."""
    env = os.environ | (env or {})
    if new_interpreter:
        command = [sys.executable, "-m", "oracle_pipeline", *map(str, args)]
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    else:
        done = run_module("oracle_pipeline", *args, cwd=cwd, env=env)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, done.stdout + done.stderr
    return done
