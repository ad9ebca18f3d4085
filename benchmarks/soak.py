"""The crash soak: python -m benchmarks.soak

Slack and GitHub, on loopback, fail one request in five while workers are killed at random. Then the faults
stop, and each turn must have one reply, each cause that bears a fix one pull request, each table its rows.
The seed fixes the input and the sequence of faults, though not how the processes interleave.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from benchmarks import soak_audit, soak_fleet, soak_traffic
from oracle_pipeline.settings import without_services
from tests.support.fake_github import FakeGitHub
from tests.support.fake_slack import FAULTS, POST, REFUSALS, FakeSlack
from tests.support.postgres import create_database, running_postgres
from tests.support.processes import start_module
from tests.support.project import oracle

FAULT_RATE = 0.2
FILES = 4
INGEST = ("oracle_pipeline", "ingest")
EXPLAIN = ("oracle_pipeline", "explain")
FIX = ("benchmarks.soak_fixer",)


@dataclass(frozen=True)
class Plan:
    turns: int = 500
    causes: int = 20
    sites: int = 10  # each has a channel, which takes one post a second
    checks: str = ",".join(soak_traffic.CHECKS)
    postgres: bool = False  # a throwaway server holds the ledger and Dagster's storage
    workers: int = 3
    writes_per_kill: int = 40  # on average; a kill just after a write is the hardest to recover from
    longest_life: int = 90  # seconds; on a busy machine a worker needs more to get as far as Slack
    kills: int = 300
    storm_seconds: int = 900
    calm_seconds: int = 600
    seed: int = 1


class Workers:
    """The only processes that the soak kills are these, its own."""

    def __init__(self, repo: Path, env: dict[str, str], log: Path, seed: int) -> None:
        self._repo, self._env, self._log = repo, env, log
        self._random = random.Random(seed)
        self._lock = threading.Lock()
        self._deadlines: dict[BaseProcess, float] = {}
        self.kills = 0

    def start(self, *args: str, lifetime: float) -> None:
        with self._lock:
            worker = start_module(*args, cwd=self._repo, env=self._env, stderr=self._log)
            self._deadlines[worker] = time.monotonic() + lifetime

    def running(self) -> int:
        """Also kills those whose time is up."""
        with self._lock:
            for worker, deadline in list(self._deadlines.items()):
                if not worker.is_alive():
                    del self._deadlines[worker]
                elif time.monotonic() > deadline:
                    self._kill(worker)
            return len(self._deadlines)

    def kill_all_by_chance(self, chance: float) -> None:
        """All, since the fakes cannot tell which worker is calling."""
        with self._lock:
            if self._random.random() < chance:
                for worker in list(self._deadlines):
                    self._kill(worker)

    def _kill(self, worker: BaseProcess) -> None:
        self.kills += worker.is_alive()
        worker.kill()
        worker.join()
        del self._deadlines[worker]


class Soak(ExitStack):
    def __init__(self, folder: Path, plan: Plan) -> None:
        super().__init__()
        self._plan, self._random = plan, random.Random(plan.seed)
        self._repo, self._log = folder / "repo", folder / "workers.log"
        self._faults = soak_traffic.faults_by_cause(plan.checks.split(","), plan.causes)
        self._calls = soak_traffic.calls_with(plan.turns, self._faults)
        self._scored = {
            f"call{number}"
            for number, fault in enumerate(self._calls)
            if fault.check == soak_traffic.SCORE or number % 3 == 0
        }
        soak_fleet.write_fleet(self._repo, self._faults, plan.sites)
        self.slack = self.enter_context(FakeSlack())
        self.github = self.enter_context(FakeGitHub(folder / "github", self._repo))
        self._env = (
            own_environment() | self.slack.env | self.github.env | {"ORACLE_HOME": str(folder / "home")}
        )
        if plan.postgres:
            self._env["ORACLE_DATABASE_URL"] = create_database(self.enter_context(running_postgres()))
        self.workers = Workers(self._repo, self._env, self._log, plan.seed)
        self.callback(self.workers.kill_all_by_chance, 1)
        self._roots: dict[str, str] = {}
        self._doomed: set[str] = set()  # roots that are deleted just before a reply reaches them
        self._files = [folder / f"calls{number}.jsonl" for number in range(FILES)]
        self._write_calls()

    def storm(self) -> None:
        """Until the time or the kills are used up, or all the replies and pull requests are out."""
        self._set_faults(FAULT_RATE)
        to_ingest, ends = list(self._files), time.monotonic() + self._plan.storm_seconds
        while time.monotonic() < ends and self.workers.kills < self._plan.kills and not self._all_out():
            if self.workers.running() < self._plan.workers:
                # Files are read again now and then, since their first ingest may have been killed.
                ingest = (*INGEST, str(to_ingest[-1] if to_ingest else self._random.choice(self._files)))
                args = ingest if to_ingest else self._random.choice([EXPLAIN, EXPLAIN, FIX, ingest])
                del to_ingest[-1:]
                self.workers.start(*args, lifetime=self._random.uniform(1, self._plan.longest_life))
            time.sleep(0.1)
        self.workers.kill_all_by_chance(1)

    def calm(self) -> list[str]:
        """The problems that are left. It takes rounds, since a dead worker's claim is slow to lapse."""
        self._set_faults(0)
        ends = time.monotonic() + self._plan.calm_seconds
        self._run_to_the_end(*INGEST, *map(str, self._files), by=ends)
        while True:
            self._run_to_the_end(*EXPLAIN, by=ends)
            if not (problems := self._audit()) or time.monotonic() > ends - 30:
                break
            left = f"{len(problems)} problems left, such as: {problems[0]}"
            print(f"calm: {ends - time.monotonic():.0f} s to go, {left}", flush=True)
            time.sleep(5)
        crashes = self._log.read_text().count("Traceback")
        return problems + ([f"{crashes} tracebacks in the workers' log"] if crashes else [])

    def _write_calls(self) -> None:
        """One in four has no thread, one in eight loses its own, and one in ten is in two files.

        A score goes in any file, so it may come before its call or after the replies.
        """
        for number, fault in enumerate(self._calls):
            # Not by the same remainder as the cause, so that a cause is heard at many sites.
            site, cause = self._random.randrange(self._plan.sites), number % self._plan.causes
            channel = soak_fleet.channel_of(site)
            root = None if number % 4 == 1 else self.slack.add_message(channel, "A call came in")
            if root and number % 16 == 2:
                self.slack.delete(channel, root)
            elif root and number % 16 == 3:
                self._doomed.add(root)
            elif root:
                self._roots[root] = f"call{number}"
                for _ in range(self._random.randrange(6)):
                    self.slack.add_message(channel, "A comment", root)
            line = soak_fleet.conversation(number, site, cause, fault, root)
            scores = [soak_fleet.failed_score(number)] * (f"call{number}" in self._scored)
            for text in (line, *scores):
                for file in self._random.sample(self._files, 1 if number % 10 else 2):
                    with file.open("a") as calls:
                        calls.write(text)
        self._files = [file for file in self._files if file.exists()]
        self.slack.page_size, self.slack.read_lag = 5, 1
        self.slack.before_call = self._delete_if_doomed

    def _delete_if_doomed(self, method: str, arguments: dict[str, Any]) -> None:
        if method == POST and (root := arguments.get("thread_ts")) in self._doomed:
            self._doomed.discard(root)
            self.slack.delete(arguments["channel"], root)

    def _set_faults(self, rate: float) -> None:
        def on_write(is_write: bool) -> None:
            if rate and is_write:
                self.workers.kill_all_by_chance(1 / self._plan.writes_per_kill)

        self.slack.fail_randomly(rate, self._plan.seed, FAULTS + REFUSALS)
        self.slack.after_call = lambda method, _: on_write(method.startswith("chat."))
        self.github.fail_randomly(rate, self._plan.seed)
        self.github.on_request = lambda method, _: on_write(method == "POST")

    def _all_out(self) -> bool:
        replies = sum(message["text"].startswith("*Cause:") for message in self.slack.ours())
        pulls = sum(fault.bears_a_pull_request for fault in self._faults)
        return replies >= sum(len(fault.replies) for fault in self._calls) and len(self.github.pulls) >= pulls

    def _run_to_the_end(self, *args: str, by: float) -> None:
        self.workers.start(*args, lifetime=by - time.monotonic())
        while self.workers.running():
            time.sleep(0.1)

    def _audit(self) -> list[str]:
        query = "select distinct conversationId, causeSig from decisions where pr"
        rows = map(json.loads, oracle(self._repo, "sql", query, "--json", env=self._env).stdout.splitlines())
        causes = {row["conversationId"]: row["causeSig"] for row in rows}
        urls = {pull["head"]["ref"].rpartition("-")[2]: pull["html_url"] for pull in self.github.pulls}
        links = {call: urls.get(sig) for call, sig in causes.items()}
        due = {f"call{number}": fault.replies for number, fault in enumerate(self._calls)}
        problems = [
            *([] if self._all_out() else ["replies or pull requests are missing"]),
            *soak_audit.audit_replies(self.slack, self._roots, due, links, self._scored),
            *soak_audit.audit_pulls(self.github, set(causes.values())),
        ]
        turns = Counter(fault.check for fault in self._calls for _ in fault.replies)
        # Calls that only a score failed are one cause, whoever took them.
        kinds = len(
            {fault.check if fault.check == soak_traffic.SCORE else n for n, fault in enumerate(self._faults)}
        )
        return problems or soak_audit.audit_tables(self._repo, self._env, turns, kinds, len(self._scored))


def own_environment() -> dict[str, str]:
    """Nothing of the caller's own Oracle may be reached."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ORACLE_", "DAGSTER_"))}
    return without_services(kept) | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in vars(Plan()).items():
        how: dict[str, Any] = {"action": "store_true"} if default is False else {"type": type(default)}
        parser.add_argument(
            f"--{name.replace('_', '-')}", default=default, help="default: %(default)s", **how
        )
    plan = Plan(**vars(parser.parse_args()))
    if plan.turns < 2 * plan.causes:
        parser.error("--turns must be at least twice --causes")
    if not {soak_traffic.SCORE} < {soak_traffic.SCORE, *plan.checks.split(",")} <= set(soak_traffic.CHECKS):
        parser.error(f"--checks takes at least one check, from {Plan.checks}")
    own = own_environment()
    os.environ.clear()
    os.environ.update(own)
    with tempfile.TemporaryDirectory() as folder, Soak(Path(folder), plan) as soak:
        began = time.monotonic()
        soak.storm()
        calls, stormed = list(soak.slack.calls), time.monotonic()
        print(f"storm: {stormed - began:.0f} s, {soak.workers.kills} workers killed", flush=True)
        print(f"Slack: {len(calls)} requests, {sum(bool(call.fault) for call in calls)} failed")
        print(
            f"GitHub: {len(soak.github.requests)} requests, {len(soak.github.pulls)} pull requests",
            flush=True,
        )
        problems = soak.calm()
        print(f"calm: {time.monotonic() - stormed:.0f} s, {len(soak.github.pulls)} pull requests in all")
        print(f"{plan.turns} turns, {plan.causes} causes, seed {plan.seed}: {len(problems)} problems")
        if problems:
            sys.exit("\n".join([*problems[:40], Path(folder, "workers.log").read_text()[-3000:]]))


if __name__ == "__main__":
    main()
