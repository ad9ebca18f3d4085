"""Runs the real jobs over the fleet's eight days, merges one fix on the way, and keeps what they produced."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from textwrap import dedent

from oracle_pipeline.demo.traffic import DAYS, calls_of_day
from oracle_pipeline.demo.workspace import Workspace
from oracle_pipeline.local_runs import LocalRunner
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.runtime import Runtime, utc_now
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.turns import StartedTurn
from oracle_pipeline.workflows.fixes.followup.causes import Cause, list_causes
from oracle_pipeline.workflows.reports.report import write_report

# The days that each round of jobs takes in. None spans more than the 72 hours after which a call is too old.
_BEFORE_THE_MERGE = range(1, 3)
_AFTER_THE_MERGE = (range(3, 6), range(6, DAYS + 1))
_REVIEW_TIME = timedelta(hours=1)


@dataclass(frozen=True)
class MergedFix:
    cause: Cause  # as it stood when the fix was proposed
    changes: list[str]
    commit: str


@dataclass(frozen=True)
class Outcome:
    calls: int
    properties: int
    explained: list[tuple[StartedTurn, Bundle]]
    fix: MergedFix
    cause_in_the_end: Cause
    day: date
    nightly: str


class Story:
    def __init__(self, workspace: Workspace, settings: Settings, progress: Callable[[str], None]) -> None:
        self._workspace = workspace
        self._settings = settings
        self._progress = progress
        self._day_zero = settings.calendar.day_of(utc_now()) - timedelta(days=DAYS + 1)
        self._behind = timedelta()  # how far the pipeline's clock is behind the real one
        self._calls = 0
        self._explained: list[tuple[StartedTurn, Bundle]] = []

    def play(self) -> Outcome:
        self._workspace.create(self._start_of(0))
        with LocalRunner(self._settings, now=self._now) as runner:
            self._take_calls(runner, _BEFORE_THE_MERGE)
            fix = self._review_and_merge()
            for days in _AFTER_THE_MERGE:
                self._take_calls(runner, days)
            self._behind = timedelta()
            self._progress("Building the nightly lines and the report")
            nightly = runner.nightly(self._date(DAYS)).asset_materializations_for_node("nightly_summary")
        with Runtime(self._settings) as runtime:
            runtime.courier.flush(patient=True)
            write_report(runtime.store, runtime.clock, runtime.pinned.catalog, self._workspace.report)
            in_the_end = next(cause for cause in list_causes(runtime.ledger) if cause.sig == fix.cause.sig)
            live = sum(not site.test for site in runtime.catalog.properties.values())
        text = dedent(str(nightly[0].metadata["text"].value))
        return Outcome(self._calls, live, self._explained, fix, in_the_end, self._date(DAYS), text)

    def _take_calls(self, runner: LocalRunner, days: range) -> None:
        self._progress(f"Days {days[0]} to {days[-1]}: grading calls, explaining low turns, drafting fixes")
        self._behind = utc_now() - self._start_of(days[-1] + 1) + 2 * _REVIEW_TIME
        with Runtime(self._settings) as runtime:
            calls = {day: calls_of_day(day, self._start_of(day), runtime.catalog) for day in days}
        self._calls += sum(map(len, calls.values()))
        files = [self._workspace.write_calls(f"day-{day}", calls[day]) for day in days]
        runner.ingest(files, date_by_start=True)
        for turn in runner.catch_up().turns:
            if turn.bundle_json is None or turn.text is None:
                raise OracleError(f"demo: {turn.partition_key} ended as {turn.outcome}: {turn.detail}")
            self._explained.append((turn, json.loads(turn.bundle_json)))

    def _review_and_merge(self) -> MergedFix:
        with Runtime(self._settings) as runtime:
            cause = next((one for one in list_causes(runtime.ledger) if one.fix_layer == "prompt"), None)
        if cause is None or cause.branch is None or cause.fix_target is None:
            raise OracleError(f"demo: no fix to a prompt was proposed ({cause and cause.fix_detail})")
        changes = self._workspace.changes_on(cause.branch, cause.fix_target)
        return MergedFix(cause, changes, self._workspace.merge(cause.branch, self._now() + _REVIEW_TIME))

    def _now(self) -> datetime:
        return utc_now() - self._behind

    def _date(self, day: int) -> date:
        return self._day_zero + timedelta(days=day)

    def _start_of(self, day: int) -> datetime:
        return self._settings.calendar.start(self._date(day))
