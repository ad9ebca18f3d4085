"""What Dagster itself loads: the resources, the launchpad's defaults and the calendar."""

import json
import runpy
from datetime import timedelta
from importlib.util import find_spec

import boto3
import dagster as dg
import pytest
from dagster._core.definitions.definitions_load_context import DefinitionsLoadContext
from dagster._core.snap.snap_to_yaml import default_values_yaml_from_type_snap
from dagster_aws.s3 import S3Resource
from moto import mock_aws

from oracle_pipeline.definitions import defs
from oracle_pipeline.orchestration.partitions import TURNS_NAME
from oracle_pipeline.runtime import utc_now
from tests.support.dagster_runs import Operator
from tests.support.fake_slack import TOKEN, FakeSlack
from tests.support.fleet import flagged_call


@pytest.fixture
def load(fleet, monkeypatch):
    """Runs a module afresh, as a code server does, under these variables."""

    def run(module, **variables):
        ours = {"ORACLE_HOME": fleet.settings.home, "ORACLE_CONFIG": fleet.settings.config}
        for name, value in (ours | variables).items():
            monkeypatch.setenv(name, str(value))
        return runpy.run_path(find_spec(module).origin)

    fleet.now = utc_now()
    return run


def test_a_secret_reaches_its_service_and_dagster_keeps_only_its_name(fleet, load):
    with FakeSlack() as slack, dg.DagsterInstance.ephemeral() as instance:
        anchor = {"channel": "C0CAMELLIA", "rootTs": slack.add_message("C0CAMELLIA", "A call came in")}
        fleet.ingest(flagged_call(startedAt=fleet.now.isoformat(), slack=anchor))
        loaded = load("oracle_pipeline.definitions", SLACK_BOT_TOKEN=TOKEN, ORACLE_SLACK_URL=slack.url)[
            "defs"
        ]
        instance.add_dynamic_partitions(TURNS_NAME, ["conv_flagged#t2"])
        job = loaded.resolve_job_def("explain_turns")
        assert job.execute_in_process(instance=instance, partition_key="conv_flagged#t2").success
        assert len(slack.ours()) == 1
        kept = Operator(fleet, instance).everything_kept() + repr(job.get_job_snapshot())
    assert isinstance(loaded.resources["slack"], dg.ConfigurableResource)
    assert ("SLACK_BOT_TOKEN" in kept, TOKEN in kept) == (True, False)


@mock_aws
def test_s3_is_reached_through_dagster_aws(fleet, load, monkeypatch):
    s3 = boto3.client("s3")
    s3.create_bucket(Bucket="calls")
    s3.put_object(Bucket="calls", Key="in/a.json", Body=json.dumps(flagged_call()))
    monkeypatch.setattr("oracle_pipeline.workflows.ingest.inputs.QUIET", timedelta())
    monkeypatch.delattr(boto3, "client")  # the Oracle's own way, which commands take
    loaded = load(
        "oracle_pipeline.definitions", ORACLE_STORE="s3://calls/oracle", ORACLE_WATCH="s3://calls/in"
    )
    assert isinstance(loaded["defs"].resources["s3"], S3Resource)
    today = fleet.runtime.clock.today().isoformat()
    assert loaded["defs"].resolve_job_def("ingest").execute_in_process(partition_key=today).success
    assert s3.list_objects_v2(Bucket="calls", Prefix="oracle/conversations/")["KeyCount"] == 1


def test_the_launchpad_offers_only_what_a_person_fills_in():
    snapshot = defs.resolve_job_def("flagged_turn").get_job_snapshot()
    types = snapshot.config_schema_snapshot
    offered = default_values_yaml_from_type_snap(
        types, types.get_config_snap(snapshot.mode_def_snaps[0].root_config_key)
    )
    assert "turn: ''" in offered
    assert "payload" not in offered


def test_the_days_begin_with_the_home_and_go_back_only_for_what_it_holds(fleet, load, monkeypatch):
    def days(**variables):
        partitions = load("oracle_pipeline.orchestration.partitions", **variables)["DAYS_SO_FAR"]
        return len(partitions.get_partition_keys())

    monkeypatch.setattr(DefinitionsLoadContext, "is_set", lambda: True)
    assert days() == 1
    fleet.wait(days=-7)
    first = fleet.runtime.clock.today()
    fleet.ingest(flagged_call(startedAt=fleet.now.isoformat()))
    fleet.now = utc_now()
    assert days() == (fleet.runtime.clock.today() - first).days + 1
    assert days(ORACLE_FIRST_DAY="2026-01-01") > 250
