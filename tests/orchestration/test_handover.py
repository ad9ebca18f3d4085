"""The sensor's ingest explains a few turns in its own process."""

import dagster as dg
import pytest
from dagster._core.definitions.run_request import InstigatorType
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import InstigatorState, InstigatorStatus

from oracle_pipeline.definitions import defs
from oracle_pipeline.orchestration.instance import open_instance
from oracle_pipeline.orchestration.runs import SENSOR_TAG
from oracle_pipeline.storage.ledger.turns import due_turns
from oracle_pipeline.workflows.explain import steps
from oracle_pipeline.workflows.explain.attempts import begin_attempts
from tests.support.dagster_runs import Operator, drop
from tests.support.fleet import flagged_call

BY_SENSOR = {SENSOR_TAG: "new_input"}
KEY = "conv_flagged#t2"


@pytest.fixture
def operator(fleet):
    """On disk, since an ephemeral instance keeps no sensor's state."""
    with open_instance(fleet.settings) as instance:
        yield Operator(fleet, instance)


def runs(operator):
    return [(run.job_name, run.status.value) for run in reversed(operator.instance.get_runs())]


def test_a_new_turn_is_explained_with_no_further_tick(fleet, operator):
    drop(fleet, "call.json", flagged_call())
    location = {".dagster/repository": "__repository__@oracle"}  # which the job's page filters by
    operator.ingest(BY_SENSOR | location)
    assert runs(operator) == [("ingest", "SUCCESS"), ("explain_turns", "SUCCESS")]
    assert operator.instance.get_runs_count(dg.RunsFilter(job_name="explain_turns", tags=location)) == 1
    assert (operator.statuses("explanation", KEY), len(fleet.replies())) == (["materialized"], 1)


def test_a_turn_that_fails_is_red_and_its_ingest_is_not(fleet, operator, monkeypatch):
    drop(fleet, "call.json", flagged_call())
    monkeypatch.setattr(steps, "_transcript", lambda *_: 1 / 0)
    operator.ingest(BY_SENSOR)
    assert runs(operator) == [("ingest", "SUCCESS"), ("explain_turns", "FAILURE")]
    assert operator.statuses("explanation", KEY) == ["failed"]


@pytest.mark.parametrize("case", ["by hand", "burst", "retry", "containers", "stopped"])
def test_the_rest_is_left_to_the_sensor(fleet, operator, monkeypatch, case):
    fleet.ingest(flagged_call())
    if case == "burst":
        monkeypatch.setattr("oracle_pipeline.assets.handover.MOST_AT_ONCE", 0)
    if case == "retry":
        begin_attempts(fleet.runtime.ledger, fleet.now, due_turns(fleet.runtime.ledger, fleet.now))
        fleet.wait(minutes=1)
    if case == "containers":
        monkeypatch.setattr(type(operator.instance.run_launcher), "supports_check_run_worker_health", True)
    if case == "stopped":
        repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("oracle"), "__repository__")
        origin = repository.get_instigator_origin("low_grades")
        operator.instance.add_instigator_state(
            InstigatorState(origin, InstigatorType.SENSOR, InstigatorStatus.STOPPED)
        )
    operator.ingest(None if case == "by hand" else BY_SENSOR)
    assert runs(operator) == [("ingest", "SUCCESS")]
    assert "HOOK_ERRORED" not in operator.everything_kept()
    context = dg.build_sensor_context(
        operator.instance, definitions=defs, resources={"oracle": fleet.runtime}
    )
    assert [one.partition_key for one in defs.resolve_sensor_def("low_grades")(context).run_requests] == [KEY]
