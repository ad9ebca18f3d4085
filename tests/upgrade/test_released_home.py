"""A home written by commit 827e8c6 opens whole, and nothing that it sent or proposed goes out again.

What was stored is read from an untouched copy with sqlite3 and pyarrow, never through today's code.
"""

import json
import shutil
import sqlite3
import tarfile
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from datetime import date, datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from oracle_pipeline import read_table
from oracle_pipeline.cli.app import build_app
from oracle_pipeline.local_runs import LocalRunner
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.query import read_whole
from tests.support.project import git

NIGHTLY_DAY = date(2025, 6, 6)
# Rows that nothing may change, whatever runs later.
LASTING = ("oracle_conversations", "oracle_decisions", "oracle_marks", "oracle_nightly_posts")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("released") / "home.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def facts(released):
    return json.loads((released / "facts.json").read_text())


@pytest.fixture
def home(released, tmp_path, monkeypatch):
    """A copy, with the fleet's repository as the working folder."""
    git(tmp_path, "clone", "--branch=main", released / "fleet.bundle", "fleet")
    monkeypatch.chdir(tmp_path / "fleet")
    git(".", "fetch", "--update-head-ok", "origin", "refs/heads/*:refs/heads/*")
    git(".", "remote", "remove", "origin")
    monkeypatch.setenv("ORACLE_HOME", str(tmp_path / "home"))
    return shutil.copytree(released / "home", tmp_path / "home")


def oracle(*arguments, expect=0):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.stdout


def query(home, sql):
    with closing(sqlite3.connect(home / "ledger.db")) as ledger:
        ledger.row_factory = sqlite3.Row
        return [dict(row) for row in ledger.execute(sql)]


def cut_to(shape, value):
    """`value` without the columns and fields that were added after `shape` was written."""
    if isinstance(shape, dict) and isinstance(value, dict):
        return {name: cut_to(part, value[name]) for name, part in shape.items()}
    if isinstance(shape, list) and isinstance(value, list) and len(shape) == len(value):
        return list(map(cut_to, shape, value))
    return value


def lost(before, after):
    return [row for row in before if not any(cut_to(row, other) == row for other in after)]


def assert_ledger_kept(released, home, tables):
    for table in tables:
        sql = f"SELECT * FROM {table}"
        assert lost(query(released / "home", sql), query(home, sql)) == [], table


def assert_tables_kept(released, names):
    for name in names:
        before = [
            row | ({"day": date.fromisoformat(file.parent.name[4:])} if "=" in file.parent.name else {})
            for file in (released / "home" / "tables" / name).rglob("*.parquet")
            for row in pq.ParquetFile(file).read().to_pylist()
        ]
        with Runtime(Settings.from_env()) as runtime:
            after = read_whole(runtime.store.tables, name, date.min, date.max).to_pylist()
        assert before, name
        assert lost(before, after) == [], name
        assert len(read_table(name)) == len(after)


def outbox(home):
    return {file.relative_to(home): file.read_text() for file in (home / "outbox").rglob("*.md")}


def branches():
    return git(".", "for-each-ref", "refs/heads")


def test_every_row_is_found(released, home):
    oracle("causes")  # opens the ledger, and so migrates it
    tables = query(released / "home", "SELECT name FROM sqlite_master WHERE type = 'table'")
    assert_ledger_kept(released, home, [one["name"] for one in tables if "version" not in one["name"]])
    assert_tables_kept(released, [folder.name for folder in (released / "home" / "tables").iterdir()])


def test_conversations_keep_their_ids_and_turn_numbers(released, home, facts):
    with Runtime(Settings.from_env()) as runtime:
        for conversation_id, stored in facts["conversations"].items():
            loaded = asdict(runtime.store.conversations.get(conversation_id))
            assert cut_to(stored, json.loads(json.dumps(loaded, default=datetime.isoformat))) == stored
    scanned = map(json.loads, oracle("scan", released / "calls", "--json", expect=2).splitlines())
    graded = read_table("turn_grades")[["conversationId", "turnKey", "turn"]].to_dict("records")
    assert {turn["conversationId"] for turn in graded} == set(facts["conversations"])
    assert lost(graded, list(scanned)) == []


def test_ingesting_the_same_files_changes_nothing(released, home):
    rows = len(read_table("grade_rows"))
    said = oracle("ingest", released / "calls", "--graded-at", "started", expect=2)  # one record is bad
    assert said.startswith("Stored 0 conversations and 0 grade rows")
    assert len(read_table("grade_rows")) == rows
    assert_ledger_kept(released, home, LASTING)
    turns = "SELECT turn_id, turn, inputs, state, due_at, outcome, text FROM oracle_turns ORDER BY 1"
    assert query(home, turns) == query(released / "home", turns)
    assert_tables_kept(released, ["grade_rows", "turn_grades", "coverage"])


@pytest.mark.parametrize("later", [timedelta(minutes=5), timedelta(days=400)], ids=["at once", "next year"])
def test_only_the_waiting_turn_is_sent_and_no_branch_is_made(released, home, facts, later):
    sent, held, now = outbox(home), branches(), datetime.fromisoformat(facts["now"]) + later
    with LocalRunner(Settings.from_env(), now=lambda: now) as runner:
        assert [(turn.turn_id, turn.outcome) for turn in runner.catch_up(any_age=True).turns] == [
            (facts["waitingTurn"], "posted_linked_existing")
        ]
        runner.nightly(NIGHTLY_DAY)

    [waiting] = query(released / "home", "SELECT conversation_id FROM oracle_turns WHERE state = 'waiting'")
    new = [text for file, text in outbox(home).items() if file not in sent]
    assert len(new) == 2  # its thread, and the reply
    assert all(waiting["conversation_id"] in text for text in new)
    posts = "SELECT key, via, channel, thread_ts, ts, posted_at FROM oracle_sends WHERE state = 'posted'"
    assert lost(query(released / "home", posts), query(home, posts)) == []
    assert branches() == held
    fixes = "SELECT cause_sig, round, state, branch FROM oracle_fixes ORDER BY 1, 2"
    assert query(home, fixes) == query(released / "home", fixes)
    assert_ledger_kept(released, home, LASTING)
    assert_tables_kept(released, ["decisions", "decision_history", "marks", "nightly"])


def test_causes_and_the_report_show_the_stored_decisions(released, home):
    decided = query(released / "home", "SELECT * FROM oracle_decisions WHERE current")
    causes = [json.loads(line) for line in oracle("causes", "--json").splitlines()]
    assert {one["causeSig"]: one["turns"] for one in causes} == Counter(one["cause_sig"] for one in decided)
    stored = pq.read_table(released / "home" / "tables" / "causes").to_pylist()
    assert (
        lost([{name: one[name] for name in ("causeSig", "status", "branch")} for one in stored], causes) == []
    )
    page = Path(oracle("report").strip()).read_text()
    assert all(one["cause_sig"] in page and one["turn_key"] in page for one in decided)


def test_a_stored_turn_still_gets_its_row_and_signature(released, home):
    """The first two days are left out: the prompt that their calls ran under has been fixed since."""
    since = "SELECT * FROM oracle_decisions WHERE started_at > '2025-06-04 12:00' GROUP BY cause_sig"
    for one in query(released / "home", since):
        turn = ("--conversation", one["conversation_id"], "--turn", one["turn_key"])
        bundle = json.loads(oracle("evidence", *turn, "--json"))
        assert (bundle["row"], bundle["causeSig"]) == (one["row"], one["cause_sig"])


def test_the_evals_of_merged_and_held_fixes_still_pass(released, home):
    fixes = query(released / "home", "SELECT state, branch FROM oracle_fixes WHERE branch IS NOT NULL")
    assert {fix["state"] for fix in fixes} == {"merged", "proposed"}
    for fix in fixes:
        git(".", "checkout", fix["branch"])
        assert "PASS" in oracle("eval")
