import json
from datetime import UTC, datetime

import dagster as dg
import pyarrow as pa
import pytest

from oracle_pipeline.definitions import defs
from oracle_pipeline.local_runs import LocalRunner
from oracle_pipeline.orchestration.checks import table_results
from oracle_pipeline.orchestration.instance import open_instance
from oracle_pipeline.orchestration.partitions import TURNS_NAME
from oracle_pipeline.storage.schemas import DECISIONS, TURN_GRADES
from tests.support.fleet import CALLER_WORDS, flagged_call
from tests.support.project import EXAMPLE


def tick(fleet, name, instance):
    context = dg.build_sensor_context(
        instance=instance, definitions=defs, resources={"oracle": fleet.runtime}
    )
    return defs.resolve_sensor_def(name)(context)


def test_the_asset_keys_that_users_rely_on():
    keys = {key.to_user_string() for key in defs.resolve_all_asset_keys()}
    promised = "conversations grade_rows turn_grades evidence_bundle bucket_decision explanation held_fix"
    assert keys >= {*promised.split(), "nightly_summary"}
    assert all(spec.description for spec in defs.resolve_all_asset_specs())


def test_the_jobs_explain_a_range_report_metadata_and_leak_nothing(fleet):
    fleet.now = datetime.now(UTC)
    workflow = json.loads((EXAMPLE / "calls" / "elevenlabs-post-call.json").read_text())
    workflow["data"]["metadata"]["start_time_unix_secs"] = int(fleet.now.timestamp())
    calls = fleet.write(flagged_call(startedAt=fleet.now.isoformat()), workflow)
    with LocalRunner(fleet.settings) as runner:
        runner.ingest([calls.rename(calls.with_name("+12065550100.jsonl"))])
        runner.catch_up()
    assert sorted(row["row"] for row in fleet.rows(DECISIONS)) == ["6a", "6b", "7"]

    with open_instance(fleet.settings) as instance:
        runs = instance.get_runs()
        events = [event for run in runs for event in instance.all_logs(run.run_id)]
        newest = instance.fetch_materializations(dg.AssetKey("explanation"), limit=9).records
        shown = {one.partition_key: one.asset_materialization.metadata["explanation"].value for one in newest}
        assert "grader gap" in shown["conv_workflow#t2"]
        assert "Let me check pricing" in shown["conv_flagged#t2"]
        checks = [
            event.dagster_event.event_specific_data
            for event in events
            if event.dagster_event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION
        ]
        assert len(checks) >= 7
        assert [check for check in checks if not check.passed] == []
        kept = repr(runs) + repr(events) + "".join(fleet.replies())
        private = (*CALLER_WORDS, "Noor", "Haddad", "H-A-D", "five five five", "Ground floor", "beds")
        assert [word for word in private if word in kept] == []

        before = fleet.replies()
        backfill = defs.resolve_job_def("explain_turns").execute_in_process(
            instance=instance, partition_key="conv_flagged#t2", resources={"oracle": fleet.runtime}
        )
        assert backfill.success
        assert fleet.replies() == before


def test_previewing_the_sensor_changes_nothing(fleet):
    fleet.ingest(flagged_call())
    before = fleet.turns()
    with dg.DagsterInstance.ephemeral() as instance:
        result = tick(fleet, "low_grades", instance)
        assert [request.partition_key for request in result.run_requests] == ["conv_flagged#t2"]
        assert instance.get_dynamic_partitions(TURNS_NAME) == []
        assert isinstance(tick(fleet, "new_input", instance), dg.SkipReason)
    assert fleet.turns() == before
    assert fleet.replies() == []


@pytest.mark.parametrize(
    ("rows", "failing"),
    [
        ([{}], []),
        ([{}, {}], ["schema"]),
        ([{"grade": 11}], ["schema"]),
        ([{"turnKey": None}], ["schema"]),
        ([{"conversationId": "+12065550100"}], ["privacy"]),
        ([{"findings": ["jo@example.com"]}], ["privacy"]),
    ],
)
def test_the_table_checks_can_fail_and_show_no_value(rows, failing):
    clean = {"conversationId": "c", "turnKey": "c#t1", "propertyId": "1700000000001", "grade": 6}
    table = pa.Table.from_pylist([clean | row for row in rows], TURN_GRADES.arrow)
    results = table_results(TURN_GRADES, [table])
    assert [result.check_name for result in results if not result.passed] == failing
    assert "2065550100" not in repr(results)
    assert "example.com" not in repr(results)
