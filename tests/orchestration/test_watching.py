"""One tick of `new_input` goes on looking at the folder, where that holds up nothing else."""

from dataclasses import replace
from types import SimpleNamespace

import dagster as dg
import pytest
import yaml

from oracle_pipeline.definitions import defs
from oracle_pipeline.sensors import inputs
from tests.support.dagster_runs import drop
from tests.support.fleet import flagged_call
from tests.support.project import ROOT

AS_SHIPPED = {"sensors": yaml.safe_load((ROOT / "dagster.yaml").read_text())["sensors"]}


def tick(fleet, monkeypatch, settings=AS_SHIPPED, cpu_a_look=0.005, meanwhile=lambda seconds: None):
    """The answer, and the seconds that it took."""
    pauses, looks = [], iter(range(1_000))

    def sleep(seconds):
        pauses.append(seconds)
        meanwhile(sum(pauses))

    clock = SimpleNamespace(
        sleep=sleep, monotonic=lambda: sum(pauses) + 1e-6 * next(looks), thread_time=lambda: next(cpu)
    )
    cpu = (cpu_a_look * look for look in range(1_000))
    monkeypatch.setattr(inputs, "time", clock)
    with dg.DagsterInstance.ephemeral(settings=settings) as instance:
        context = dg.build_sensor_context(instance, definitions=defs, resources={"oracle": fleet.runtime})
        return inputs.new_input(context), sum(pauses)


def test_a_file_dropped_during_a_tick_is_asked_for_at_once(fleet, monkeypatch):
    def meanwhile(seconds):
        if seconds == 3:
            drop(fleet, "call.json", flagged_call())

    answer, seconds = tick(fleet, monkeypatch, meanwhile=meanwhile)
    assert (type(answer), seconds) == (dg.RunRequest, 3)


def test_an_idle_tick_is_over_before_the_next_is_due(fleet, monkeypatch):
    answer, seconds = tick(fleet, monkeypatch)
    assert isinstance(answer, dg.SkipReason)
    assert 5 < seconds <= inputs.new_input.minimum_interval_seconds


@pytest.mark.parametrize("case", ["no threads", "a large folder", "S3"])
def test_it_looks_only_once(fleet, monkeypatch, case):
    if case == "S3":
        fleet.settings = replace(fleet.settings, watch="s3://bucket/inbox")
        fleet.reload()
        monkeypatch.setattr(inputs, "anything_to_ingest", lambda *_, s3: False)
    options = {"no threads": {"settings": {}}, "a large folder": {"cpu_a_look": 0.3}}.get(case, {})
    answer, seconds = tick(fleet, monkeypatch, **options)
    assert (type(answer), seconds) == (dg.SkipReason, 0)
