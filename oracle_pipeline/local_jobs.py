"""Runs one Dagster job in this process, on the instance that the UI shows."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

import dagster as dg

from oracle_pipeline.adapters.files.refusal import Refusal
from oracle_pipeline.definitions import defs
from oracle_pipeline.orchestration.fix_runs import fix_request
from oracle_pipeline.orchestration.ingest_runs import (
    INGEST_JOB,
    LOW_WRITTEN,
    TURNS_WRITTEN,
    UNGRADED,
    ingest_request,
)
from oracle_pipeline.orchestration.instance import open_instance
from oracle_pipeline.orchestration.nightly_runs import NIGHTLY_JOB, nightly_request
from oracle_pipeline.orchestration.partitions import TURNS_NAME
from oracle_pipeline.orchestration.published import causes_written
from oracle_pipeline.orchestration.reporting import NotDone
from oracle_pipeline.orchestration.retention import prune_runs
from oracle_pipeline.orchestration.turn_runs import TURNS_JOB, TURNS_PER_RANGE, plan_runs, run_requests
from oracle_pipeline.runtime import Runtime, utc_now
from oracle_pipeline.storage.ledger.turns import StartedTurn
from oracle_pipeline.workflows.ingest.inputs import IngestRequest
from oracle_pipeline.workflows.ingest.intake import Ingested

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class LocalJobs:
    """Each job gets a fresh Runtime, and so reads the catalog as it is then.

    A turn or a fix that is not done fails its run, but not the command, which reads its fate in the ledger.
    """

    def __init__(self, runtime: Runtime, fresh_runtime: Callable[[], Runtime]) -> None:
        self._runtime = runtime
        self._fresh_runtime = fresh_runtime
        self._instance = open_instance(runtime.settings)

    def ingest(self, request: IngestRequest) -> Ingested:
        told: list[Ingested] = []
        listened = replace(request, tell=told.append)
        result = self._run(INGEST_JOB, ingest_request(self._runtime.clock.today()), ingest_request=listened)
        days = [day for day in result.asset_materializations_for_node("turn_grades") if day.partition]
        checks: Any = {
            name: one.value
            for check in result.get_asset_check_evaluations()
            for name, one in check.metadata.items()
        }
        return replace(
            told[0],
            graded_turns=sum(_number(day, TURNS_WRITTEN) for day in days),
            low_turns=sum(_number(day, LOW_WRITTEN) for day in days),
            refusals=[*told[0].refusals, *(Refusal(*parts) for parts in checks[UNGRADED])],
        )

    def flag(self, config: Mapping[str, object]) -> dict[str, str]:
        """The turn's `id`, and the `outcome` of its start."""
        request = dg.RunRequest(run_config={"ops": {"start_turn": {"config": config}}})
        try:
            return dict(self._run("flagged_turn", request).output_for_node("start_turn"))
        except NotDone as refusal:
            return {name: str(one.value) for name, one in refusal.metadata.items()}

    def explain(self, due: list[StartedTurn]) -> None:
        left = due
        while left:
            plan = plan_runs(left, self._instance.get_dynamic_partitions(TURNS_NAME), most=TURNS_PER_RANGE)
            self._instance.add_dynamic_partitions(TURNS_NAME, plan.add)
            for keys, request in zip(plan.runs, run_requests(plan.runs, single_up_to=0), strict=True):
                self._runtime.progress(f"explaining {len(keys):,} of {len(left):,} waiting turns")
                with suppress(NotDone):
                    self._run(TURNS_JOB, request)
                ran = set(keys)
                left = [turn for turn in left if turn.partition_key not in ran]
            for key in plan.prune:
                self._instance.delete_dynamic_partition(TURNS_NAME, key)

    def draft_fix(self, cause_sig: str) -> None:
        with suppress(NotDone):
            self._run("held_fix_job", fix_request(self._runtime, cause_sig))

    def update_replies(self) -> None:
        with suppress(NotDone):
            self._run("update_replies", dg.RunRequest())

    def nightly(self, day: date) -> dg.ExecuteInProcessResult:
        return self._run(NIGHTLY_JOB, nightly_request(day))

    def report_causes(self) -> None:
        self._instance.report_runless_asset_event(causes_written(self._runtime.store))

    def prune(self) -> None:
        days = self._runtime.settings.keep_runs_days
        prune_runs(self._instance, defs.get_repository_def(), days, utc_now())

    def close(self) -> None:
        self._instance.dispose()

    def _run(self, job: str, request: dg.RunRequest, **resources: Any) -> dg.ExecuteInProcessResult:
        with self._fresh_runtime() as runtime:
            return defs.resolve_job_def(job).execute_in_process(
                instance=self._instance,
                run_config={**request.run_config, **_QUIET},
                partition_key=request.partition_key,
                tags=request.tags,
                resources={"oracle": runtime, **resources},
            )


def _number(day: dg.AssetMaterialization, name: str) -> int:
    return int(str(day.metadata[name].value))
