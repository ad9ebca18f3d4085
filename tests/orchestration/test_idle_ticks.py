from datetime import timedelta

import dagster as dg
import sqlalchemy as sa

from oracle_pipeline.definitions import defs
from oracle_pipeline.runtime import utc_now
from tests.support.fix_fleet import FixFleet
from tests.support.project import oracle

# A row for each cause, day or mark. The others have one for each conversation, turn or message.
SMALL_TABLES = ("oracle_fixes", "oracle_nightl", "oracle_marks")


def test_no_idle_sensor_reads_through_a_table_that_grows_with_the_traffic(tmp_path):
    fleet = FixFleet(tmp_path)
    fleet.propose("6b", "19")
    fleet.merge()
    fleet.work()
    fleet.grade()
    queries, cursors = [], {}

    def note(_connection, _cursor, statement, parameters, *_):
        queries.append((statement, parameters))

    def tick_all():
        for sensor in defs.sensors:
            resources = {"oracle": fleet.runtime}
            cursor = cursors.get(sensor.name)
            context = dg.build_sensor_context(instance, cursor, definitions=defs, resources=resources)
            result = sensor.evaluate_tick(context)
            cursors[sensor.name] = result.cursor
            yield from result.run_requests

    with dg.DagsterInstance.ephemeral() as instance, fleet.runtime.ledger.read() as connection:
        list(tick_all())
        sa.event.listen(connection.engine, "before_cursor_execute", note)
        assert list(tick_all()) == []
        sa.event.remove(connection.engine, "before_cursor_execute", note)
        steps = [
            row.detail
            for statement, parameters in queries
            for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
        ]
    assert any(step.startswith("SEARCH oracle_turns") for step in steps)
    scanned = [step.split()[1] for step in steps if step.startswith("SCAN oracle_")]
    assert [table for table in scanned if not table.startswith(SMALL_TABLES)] == []


def test_explain_with_nothing_to_do_loads_no_slow_library_but_the_ledgers(tmp_path):
    fleet = FixFleet(tmp_path)
    fleet.now = utc_now() - timedelta(hours=2)
    fleet.propose("6b", "19")
    fleet.merge()
    fleet.now = utc_now()
    fleet.work()
    assert sorted(fix.state for fix in fleet.fixes()) == ["merged", "proposed"]
    fleet.grade()
    home = ("--home", str(fleet.settings.home))
    done = oracle(fleet.repo, "explain", *home, env={"PYTHONPROFILEIMPORTTIME": "1"}, new_interpreter=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert loaded & {"sqlalchemy", "dagster", "pandas", "pydantic", "slack_sdk"} == {"sqlalchemy"}
