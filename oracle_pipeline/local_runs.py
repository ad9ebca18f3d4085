"""Runs the Dagster jobs in this process, as the sensors would have the daemon run them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any, Self

import dagster as dg

from oracle_pipeline.definitions import defs
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.orchestration.fix_runs import CAUSE_TAG, fix_requests
from oracle_pipeline.orchestration.ingest_runs import INGEST_JOB, ingest_request
from oracle_pipeline.orchestration.instance import open_instance
from oracle_pipeline.orchestration.partitions import TURNS_NAME
from oracle_pipeline.orchestration.retention import prune_runs
from oracle_pipeline.orchestration.turn_runs import TURNS_JOB, TURNS_PER_RANGE, plan_runs, run_requests
from oracle_pipeline.runtime import Runtime, utc_now
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.turns import StartedTurn, anything_to_update, due_turns, turns_by_id
from oracle_pipeline.workflows.explain.start import start_old_turns
from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.ingest.inputs import IngestRequest, anything_to_ingest, polled_sources
from oracle_pipeline.workflows.ingest.intake import Ingested

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class CaughtUp:
    ingested: Ingested
    turns: list[StartedTurn]  # those that were run, as they stand now


class LocalRunner:
    """Each job gets a fresh Runtime, and so reads the catalog as it is then."""

    def __init__(
        self,
        settings: Settings,
        progress: Callable[[str], None] = lambda line: None,
        now: Callable[[], datetime] = utc_now,
    ) -> None:
        self._fresh_runtime = partial(Runtime, settings, now, progress)
        self._runtime = self._fresh_runtime()
        self._instance = open_instance(settings)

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
        self._run(INGEST_JOB, ingest_request(self._runtime.clock.today()), ingest_request=request)
        return request.result

    def catch_up(self, any_age: bool = False) -> CaughtUp:
        """Once, all that the sensors would do now."""
        runtime = self._runtime
        ingested = self.ingest() if self._has_input() else Ingested()
        if any_age:
            start_old_turns(runtime.ledger, runtime.clock.now())
        with runtime.ledger.lock("explain"):
            due = due_turns(runtime.ledger, runtime.clock.now(), patient=False)
            self._explain(due)
        turns = self._follow_through(due)
        prune_runs(self._instance, defs.get_repository_def(), runtime.settings.keep_runs_days, utc_now())
        return CaughtUp(ingested, turns)

    def flag(
        self, conversation_id: str, turn: str | None, again: bool = False
    ) -> tuple[str, StartedTurn | None]:
        """The flagged call: how the start ended, and the turn as it then stands."""
        ids = self._runtime.store.ids
        config = {"conversation": ids.of(conversation_id), "turn": ids.of_turn(turn or ""), "again": again}
        result = self._run(
            "flagged_turn", dg.RunRequest(run_config={"ops": {"start_turn": {"config": config}}})
        )
        started = result.output_for_node("start_turn")
        found = turns_by_id(self._runtime.ledger, [started["id"]])
        if found and found[0].state == "waiting":
            self._explain(found)
            found = self._follow_through(found)
        return started["outcome"], next(iter(found), None)

    def work_on_fixes(self) -> None:
        if list_causes(self._runtime.ledger):
            self._run("follow_fixes_job", dg.RunRequest())
            self._draft_fixes()

    def nightly(self, day: date) -> dg.ExecuteInProcessResult:
        return self._run("nightly_job", dg.RunRequest(partition_key=day.isoformat()))

    def _has_input(self) -> bool:
        settings, ledger, now = self._runtime.settings, self._runtime.ledger, self._runtime.clock.now()
        try:
            return bool(polled_sources(settings)) or anything_to_ingest(
                ledger, settings.watched, now, patient=True
            )
        except OracleError:
            return True  # the run records why the watched prefix cannot be listed, and the rest goes on

    def _explain(self, due: list[StartedTurn]) -> None:
        left = due
        while left:
            plan = plan_runs(left, self._instance.get_dynamic_partitions(TURNS_NAME), most=TURNS_PER_RANGE)
            self._instance.add_dynamic_partitions(TURNS_NAME, plan.add)
            for keys, request in zip(plan.runs, run_requests(plan.runs, single_up_to=0), strict=True):
                self._runtime.progress(f"explaining {len(keys):,} of {len(left):,} waiting turns")
                self._run(TURNS_JOB, request)
                ran = set(keys)
                left = [turn for turn in left if turn.partition_key not in ran]
            for key in plan.prune:
                self._instance.delete_dynamic_partition(TURNS_NAME, key)

    def _follow_through(self, explained: list[StartedTurn]) -> list[StartedTurn]:
        self.work_on_fixes()
        self._update_replies()
        self._deliver(patient=True)
        self._update_replies()
        return turns_by_id(self._runtime.ledger, [turn.turn_id for turn in explained])

    def _draft_fixes(self) -> None:
        """In rounds, since a draft that fails frees its place under the day's cap."""
        tried: set[str] = set()
        while requests := self._fix_requests(but=tried):
            self._deliver(patient=False)  # a slow drafter must not hold up an explanation
            for cause, request in requests.items():
                self._runtime.progress(f"drafting a fix for cause {cause}")
                self._run("held_fix_job", request)
                tried.add(cause)

    def _fix_requests(self, but: set[str]) -> dict[str, dg.RunRequest]:
        with self._fresh_runtime() as runtime:
            return {
                one.tags[CAUSE_TAG]: one for one in fix_requests(runtime) if one.tags[CAUSE_TAG] not in but
            }

    def _deliver(self, patient: bool) -> None:
        with self._fresh_runtime() as runtime:
            runtime.courier.flush(patient=patient)

    def _update_replies(self) -> None:
        if anything_to_update(self._runtime.ledger):
            self._run("update_replies", dg.RunRequest())

    def _run(self, job: str, request: dg.RunRequest, **resources: Any) -> dg.ExecuteInProcessResult:
        with self._fresh_runtime() as runtime:
            return defs.resolve_job_def(job).execute_in_process(
                instance=self._instance,
                run_config={**request.run_config, **_QUIET},
                partition_key=request.partition_key,
                tags=request.tags,
                resources={"oracle": runtime, **resources},
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._instance.dispose()
        self._runtime.ledger.close()
