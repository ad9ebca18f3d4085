"""The nightly through Dagster and the real Slack client."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import dagster as dg
import pytest

from oracle_pipeline.definitions import defs
from oracle_pipeline.storage.ledger.signals import last_signal
from oracle_pipeline.storage.report_schemas import NIGHTLY
from oracle_pipeline.workflows.reports.nightly_post import SUPERSEDED
from tests.support.fake_slack import POST, TOKEN, FakeSlack
from tests.support.project import example_repo, oracle
from tests.support.store import DAY, NEXT_MORNING, flagged_call, nightly_of, runtime_at, store

CHANNEL = "C0NIGHTLY"


@pytest.fixture
def fleet(tmp_path):
    return example_repo(tmp_path / "fleet")


@pytest.fixture
def slack():
    with FakeSlack() as slack:
        yield slack


def run_job(runtime, **request):
    job = defs.resolve_job_def("nightly_job")
    return job.execute_in_process(resources={"oracle": runtime}, **request)


def post_to(slack, folder):
    """On a clock that jumps, so that the pause between two posts takes no time."""
    with runtime_at(folder, slack_token=TOKEN, slack_url=slack.url) as runtime:
        ticks = iter(range(10**6))
        start = NEXT_MORNING + timedelta(hours=len(slack.calls))
        runtime.clock.now = lambda: start + timedelta(seconds=next(ticks) / 4)
        nightly_of(runtime, DAY)
        runtime.courier.flush(patient=True)
        return last_signal(runtime.ledger, "nightly_posted")


def list_properties(folder, count):
    listed = "".join(f"  - {{id: p{at}, ticker: P{at}}}\n" for at in range(count))
    (folder / "oracle.yaml").write_text(f"nightly_channel: {CHANNEL}\nproperties:\n{listed}")


def test_the_command_prints_and_posts_the_example(fleet, slack):
    with runtime_at(fleet) as runtime:
        store(runtime, flagged_call())
    done = oracle(fleet, "nightly", "--day", DAY, env=slack.env)
    assert done.stdout.splitlines()[0] == (
        "oracle nightly · CAM · avg 9.0 over 4 turns measured in the last 24h · below 8: 1"
        " · 7d avg — (Δ —) · unmeasured: 0"
    )
    banner, lines, morning = slack.ours(CHANNEL)
    assert banner["text"] == "The Oracle's nightly for 2026-09-07: the 24 hours from 07:00 America/Chicago."
    assert lines["thread_ts"] == morning["thread_ts"] == banner["ts"]
    assert done.stdout == f"{lines['text']}\n\n{morning['text']}\n"


@pytest.mark.parametrize(
    ("day", "reason"),
    [("soon", "is not a date"), ("2999-01-01", "has not begun"), ("1999-01-01", "is before")],
)
def test_a_day_that_cannot_be_built_is_refused(tmp_path, day, reason):
    assert reason in oracle(tmp_path, "nightly", "--day", day, expect=2).stderr


def test_two_hundred_properties_are_posted_once_and_then_edited(tmp_path, slack):
    list_properties(tmp_path, 200)
    assert post_to(slack, tmp_path)
    posts = len(slack.calls_to(POST))
    shown = [line for message in slack.ours(CHANNEL) for line in message["text"].splitlines()]
    assert [line.split(" · ")[1] for line in shown[1:201]] == [f"P{at}" for at in range(200)]

    list_properties(tmp_path, 2)
    post_to(slack, tmp_path)
    assert len(slack.calls_to(POST)) == posts
    assert {message["text"] for message in slack.ours(CHANNEL)[2:-1]} == {SUPERSEDED}


def test_a_refused_post_fails_its_check_and_gives_no_signal(fleet, slack):
    slack.refusing[CHANNEL] = "not_in_channel"
    with runtime_at(fleet, slack_token=TOKEN, slack_url=slack.url) as runtime:
        checks = run_job(runtime, partition_key=str(DAY)).get_asset_check_evaluations()
        assert last_signal(runtime.ledger, "nightly_posted") is None
    assert {check.check_name: check.passed for check in checks} == {
        "schema": True,
        "privacy": True,
        "not_refused": False,
    }
    slack.refusing.clear()
    assert post_to(slack, fleet)
    assert len(slack.ours(CHANNEL)) == 3


def test_a_backfill_fills_the_table_and_posts_nothing(fleet):
    days = {
        "dagster/asset_partition_range_start": "2026-09-01",
        "dagster/asset_partition_range_end": "2026-09-03",
    }
    with runtime_at(fleet) as runtime:
        run_job(runtime, tags=days)
        run_job(runtime, partition_key=str(DAY), tags={"dagster/backfill": "abc"})
        assert [day.day for day in runtime.store.tables.days(NIGHTLY)] == [1, 2, 3, 7]
        assert not (runtime.settings.home / "outbox").exists()


@pytest.mark.parametrize(("morning", "day"), [("2026-03-08", "2026-03-07"), ("2026-11-01", "2026-10-31")])
def test_the_schedule_asks_for_the_day_that_has_just_ended(morning, day):
    schedule = defs.resolve_schedule_def("nightly_schedule")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 7 * * *", "America/Chicago")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
    seven = datetime.fromisoformat(morning).replace(hour=7, tzinfo=ZoneInfo("America/Chicago"))
    context = dg.build_schedule_context(
        scheduled_execution_time=seven, repository_def=defs.get_repository_def()
    )
    assert [request.partition_key for request in schedule.evaluate_tick(context).run_requests] == [day]


def test_the_sensor_makes_up_missed_days_but_no_history(fleet):
    def requested(now):
        with runtime_at(fleet, now) as runtime:
            context = dg.build_sensor_context(resources={"oracle": runtime}, definitions=defs)
            tick = defs.resolve_sensor_def("missed_nightlies").evaluate_tick(context)
        return [request.partition_key for request in tick.run_requests]

    later = datetime(2026, 9, 10, 15, tzinfo=UTC)
    assert requested(later) == []
    with runtime_at(fleet) as runtime:
        nightly_of(runtime, DAY)
    assert requested(later) == ["2026-09-08", "2026-09-09"]
