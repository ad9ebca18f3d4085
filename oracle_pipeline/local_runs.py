"""Does once, for a command, what the sensors would have the daemon do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.runtime import Runtime, utc_now
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.fixes import due_fixes
from oracle_pipeline.storage.ledger.turns import StartedTurn, anything_to_update, due_turns, turns_by_id
from oracle_pipeline.workflows.explain.start import start_old_turns
from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.ingest.inputs import IngestRequest, anything_to_ingest, polled_sources
from oracle_pipeline.workflows.ingest.intake import Ingested
from oracle_pipeline.workflows.ingest.verdict_settings import verdict_settings_changed

if TYPE_CHECKING:
    import dagster as dg

    from oracle_pipeline.local_jobs import LocalJobs


@dataclass(frozen=True)
class CaughtUp:
    ingested: Ingested
    turns: list[StartedTurn]  # those that were run, as they stand now


class LocalRunner:
    """Asks the ledger first, and loads Dagster only once there is a job to run."""

    def __init__(
        self,
        settings: Settings,
        progress: Callable[[str], None] = lambda line: None,
        now: Callable[[], datetime] = utc_now,
    ) -> None:
        self._fresh_runtime = partial(Runtime, settings, now, progress)
        self._runtime = self._fresh_runtime()

    @cached_property
    def _jobs(self) -> "LocalJobs":
        from oracle_pipeline.local_jobs import LocalJobs

        return LocalJobs(self._runtime, self._fresh_runtime)

    def ingest(
        self,
        paths: Sequence[Path] = (),
        tools: tuple[ToolSpec, ...] | None = None,
        property_id: str | None = None,
        date_by_start: bool = False,
        format_name: str | None = None,
        speech_only: bool = False,
    ) -> Ingested:
        """With no paths: the watched folder and the polled services."""
        request = IngestRequest(
            paths, tools, property_id, date_by_start, format_name, speech_only, patient=True
        )
        return self._jobs.ingest(request)

    def catch_up(self, any_age: bool = False) -> CaughtUp:
        """Once, all that the sensors would do now."""
        runtime = self._runtime
        has_work = self._has_input() or verdict_settings_changed(runtime.ledger, runtime.catalog)
        ingested = self.ingest() if has_work else Ingested()
        if any_age:
            start_old_turns(runtime.ledger, runtime.clock.now())
        with runtime.ledger.lock("explain"):
            due = due_turns(runtime.ledger, runtime.clock.now(), patient=False)
            if due:
                self._jobs.explain(due)
        turns = self._follow_through(due)
        if "_jobs" in vars(self):
            self._jobs.prune()
        return CaughtUp(ingested, turns)

    def flag(
        self, conversation_id: str, turn: str | None, again: bool = False
    ) -> tuple[str, StartedTurn | None]:
        """The flagged call: how the start ended, and the turn as it then stands."""
        ids = self._runtime.store.ids
        config = {"conversation": ids.of(conversation_id), "turn": ids.of_turn(turn or ""), "again": again}
        started = self._jobs.flag(config)
        found = turns_by_id(self._runtime.ledger, [started["id"]])
        if found and found[0].state == "waiting":
            self._jobs.explain(found)
            found = self._follow_through(found)
        return started["outcome"], next(iter(found), None)

    def work_on_fixes(self) -> None:
        if before := list_causes(self._runtime.ledger):
            # Not as a job: it mostly finds nothing, and must look every time.
            with self._fresh_runtime() as runtime:
                runtime.fix_follower.follow()
            if list_causes(self._runtime.ledger) != before:
                self._jobs.report_causes()
            self._draft_fixes()

    def nightly(self, day: date) -> "dg.ExecuteInProcessResult":
        return self._jobs.nightly(day)

    def _has_input(self) -> bool:
        settings, ledger, now = self._runtime.settings, self._runtime.ledger, self._runtime.clock.now()
        try:
            return bool(polled_sources(settings)) or anything_to_ingest(
                ledger, settings.watched, now, patient=True
            )
        except OracleError:
            return True  # the run records why the watched prefix cannot be listed, and the rest goes on

    def _follow_through(self, explained: list[StartedTurn]) -> list[StartedTurn]:
        self.work_on_fixes()
        self._update_replies()
        self._deliver(patient=True)
        self._update_replies()
        return turns_by_id(self._runtime.ledger, [turn.turn_id for turn in explained])

    def _draft_fixes(self) -> None:
        """In rounds, since a draft that fails frees its place under the day's cap."""
        tried: set[str] = set()
        while causes := [cause for cause in self._due_fixes() if cause not in tried]:
            self._deliver(patient=False)  # a slow drafter must not hold up an explanation
            for cause in causes:
                self._runtime.progress(f"drafting a fix for cause {cause}")
                self._jobs.draft_fix(cause)
                tried.add(cause)

    def _due_fixes(self) -> list[str]:
        with self._fresh_runtime() as runtime:
            return runtime.fix_queue.due() if due_fixes(runtime.ledger) else []  # the queue is slow to load

    def _deliver(self, patient: bool) -> None:
        with self._fresh_runtime() as runtime:
            runtime.courier.flush(patient=patient)

    def _update_replies(self) -> None:
        if anything_to_update(self._runtime.ledger):
            self._jobs.update_replies()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "_jobs" in vars(self):
            self._jobs.close()
        self._runtime.ledger.close()
