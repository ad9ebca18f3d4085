from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.orchestration.retention import prune_runs
from oracle_pipeline.settings import Settings

KEYS = dg.DynamicPartitionsDefinition(name="keys")


@dg.asset(partitions_def=KEYS)
def made(context):
    if "fail" in context.run.tags:
        raise ValueError


@dg.job
def another_teams():
    pass


def test_old_runs_go_with_their_files_and_each_partition_keeps_its_status(tmp_path):
    ours = dg.Definitions([made], jobs=[dg.define_asset_job("make", [made])]).get_repository_def()
    with dg.DagsterInstance.local_temp(
        str(tmp_path), overrides={"telemetry": {"enabled": False}}
    ) as instance:

        def run(key, **tags):
            job = ours.get_job("make")
            return job.execute_in_process(
                instance=instance, partition_key=key, tags=tags, raise_on_error=False
            ).run_id

        instance.add_dynamic_partitions("keys", ["pruned", "a", "b"])
        going = {run("pruned"), run("a")}
        staying = {run("a"), run("b", fail="yes"), another_teams.execute_in_process(instance=instance).run_id}
        instance.delete_dynamic_partition("keys", "pruned")
        later = datetime.now(UTC) + timedelta(days=31)
        assert [prune_runs(instance, ours, days, later) for days in (None, 32, 30, 30)] == [0, 0, 2, 0]
        assert set(instance.get_run_ids()) == staying
        assert [path for path in tmp_path.rglob("*") if path.stem in going] == []
        statuses = instance.get_status_by_partition(made.key, ["a", "b"], KEYS)
        assert {key: status.value for key, status in statuses.items()} == {"a": "MATERIALIZED", "b": "FAILED"}


def test_the_setting():
    kept = [
        Settings.from_env({"ORACLE_KEEP_RUNS_DAYS": text}).keep_runs_days for text in ("", "7", "forever")
    ]
    assert kept == [30, 7, None]
    with pytest.raises(OracleError, match="ORACLE_KEEP_RUNS_DAYS: '0'"):
        Settings.from_env({"ORACLE_KEEP_RUNS_DAYS": "0"})
