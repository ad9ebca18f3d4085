"""Writes home.tar.gz: a home, its fleet's repository and its input, as commit 827e8c6 leaves them.

It imports that commit's modules, so run it with a Python in which that commit is installed:

    git worktree add ../released 827e8c6 && make -C ../released install
    ../released/.venv/bin/python tests/upgrade/released/write_home.py

The archive stands for what users have stored. Never write it again to make a test pass.
"""

import json
import shutil
import sqlite3
import subprocess
import tarfile
import tempfile
from contextlib import chdir
from dataclasses import asdict
from datetime import date, timedelta
from pathlib import Path

from oracle_pipeline.demo.traffic import calls_of_day
from oracle_pipeline.demo.workspace import Workspace
from oracle_pipeline.fixes.causes import list_causes
from oracle_pipeline.orchestration.local import LocalRunner
from oracle_pipeline.pipeline.attempts import due_turns
from oracle_pipeline.reporting.marking import mark_cause, mark_turn
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.conversations import find_entries

DAY_ZERO = date(2025, 6, 1)


def other_formats(at):
    """An ElevenLabs call, a chat log whose id has to be derived, and a record that is refused."""
    said = [("agent", "Hello, this is Clara."), ("user", "What is the pet fee?"), ("agent", "It is $45.")]
    elevenlabs = {
        "conversation_id": "conv_elevenlabs",
        "agent_id": "agent_leasing",
        "metadata": {"start_time_unix_secs": int(at.timestamp())},
        "conversation_initiation_client_data": {"dynamic_variables": {"property_id": "1700000000001"}},
        "transcript": [{"role": role, "message": text, "time_in_call_secs": 0} for role, text in said],
    }
    chat = [{"role": "user", "content": "Are you open?"}, {"role": "assistant", "content": "Yes, we are."}]
    return [elevenlabs, {"messages": chat}, {"id": "broken", "messages": 7}]


def write(root):
    fleet = Workspace(root / "work")
    settings = Settings(root / "home", fleet.config)

    def start(day):
        return settings.calendar.start(DAY_ZERO + timedelta(day))

    def runtime():
        return Runtime(settings, lambda: now)

    def calls(day):
        return calls_of_day(day, start(day), runtime().catalog)

    fleet.create(start(0))
    with LocalRunner(settings, now=lambda: now) as runner:
        now = start(3) - timedelta(hours=2)
        runner.ingest([fleet.write_calls(f"day-{day}", calls(day)) for day in (1, 2)], date_by_start=True)
        runner.catch_up()
        merged = next(cause for cause in list_causes(runtime()) if cause.fix_layer == "prompt")
        fleet.merge(merged.branch, now + timedelta(hours=1))

        now = start(6) - timedelta(hours=2)
        files = [fleet.write_calls(f"day-{day}", calls(day)) for day in (3, 4, 5)]
        files.append(fleet.calls / "other-formats.jsonl")
        files[-1].write_text("".join(f"{json.dumps(record)}\n" for record in other_formats(start(5))))
        runner.ingest([file.relative_to(root) for file in files], date_by_start=True)
        first, second, *_ = (turn for turn in runner.catch_up().turns if turn.outcome == "posted")
        mark_turn(runtime(), first.conversation_id, first.turn_key, right=True)
        mark_turn(runtime(), second.conversation_id, second.turn_key, right=False, should_be="policy")
        muted = next(cause for cause in list_causes(runtime()) if cause.bucket == "could not determine")
        mark_cause(runtime(), muted.sig, "mute")

        now = start(6) + timedelta(minutes=1)
        runner.catch_up()
        runner.nightly(DAY_ZERO + timedelta(5))
        runner.catch_up()

        # One more turn of a cause that has a held branch. It is started, and left unexplained.
        now = start(6) + timedelta(hours=12)
        leak = [call for call in calls(6) if "leak" in json.dumps(call.messages)]
        runner.ingest([fleet.write_calls("day-6", leak)], date_by_start=True)
        [waiting] = due_turns(runtime(), patient=False)

    stored = {
        entry.conversation_id: runtime().conversations.load(entry) for entry in find_entries(runtime().ledger)
    }
    facts = {
        "now": now,
        "waitingTurn": waiting.turn_id,
        "conversations": {id_: asdict(conversation) for id_, conversation in stored.items()},
    }
    (root / "facts.json").write_text(json.dumps(facts, default=lambda moment: moment.isoformat()))
    subprocess.run(
        ["git", "bundle", "create", root / "fleet.bundle", "--branches"], cwd=fleet.fleet, check=True
    )
    sqlite3.connect(settings.home / "ledger.db").execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.move(fleet.calls, root / "calls")
    for folder in (fleet.home, settings.home / "dagster", settings.home / "locks"):
        shutil.rmtree(folder)


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write(Path(folder))
        with tarfile.open(Path(__file__).with_name("home.tar.gz"), "w:gz") as archive:
            archive.add(folder, ".", filter=without_owner)
