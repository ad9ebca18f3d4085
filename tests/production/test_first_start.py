import dagster as dg
import pytest
import sqlalchemy as sa

from oracle_pipeline.orchestration.instance import open_instance
from oracle_pipeline.settings import Settings
from tests.support.postgres import postgres_server, postgres_url

__all__ = ["postgres_server", "postgres_url"]


class Killed(BaseException):
    pass


def test_a_kill_while_dagsters_tables_are_made_leaves_a_database_that_works(
    tmp_path, monkeypatch, postgres_url, capfd
):
    monkeypatch.delenv("DAGSTER_HOME", raising=False)
    monkeypatch.setenv("ORACLE_HOME", str(tmp_path))
    monkeypatch.setenv("ORACLE_DATABASE_URL", postgres_url)

    def die(table, *_, **__):
        if table.name == "event_logs":
            raise Killed

    sa.event.listen(sa.Table, "after_create", die)
    try:
        with pytest.raises(Killed):
            open_instance(Settings.from_env())
    finally:
        sa.event.remove(sa.Table, "after_create", die)

    with open_instance(Settings.from_env()) as instance:
        check = dg.AssetCheckEvaluation(dg.AssetKey("a"), "whole", passed=True)
        instance.report_runless_asset_event(check)
        assert instance.get_latest_asset_check_evaluation_record(check.asset_check_key)
        assert instance.run_storage.has_built_index("run_partitions")
        revision, head = instance.run_storage.alembic_version()
    assert (revision, *capfd.readouterr()) == (head, "", "")
