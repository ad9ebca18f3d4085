"""The morning message, `oracle causes` and the report name the same fix."""

import json
import re
from datetime import timedelta

import pytest

from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.reports.cause_listing import overview, ranked_causes
from oracle_pipeline.workflows.reports.marking import mark_cause
from tests.support.project import example_repo
from tests.support.store import (
    DAY,
    NOON,
    explain_waiting,
    flagged_call,
    nightly_of,
    report_to,
    runtime_at,
    store,
)

HANDOFF = "Triage makes a promise it does not keep, then hands off (prompt gap)"
CLAIM = "Triage claims an action that no tool confirmed (lacks create_work_order)"


def claiming_call(conversation, at):
    claim = {"role": "agent", "text": "I've created a work order for you."}
    return flagged_call(conversation, at) | {
        "messages": [{"role": "caller", "text": "My sink leaks."}, claim]
    }


def named_first(runtime):
    listing = overview(runtime.store, runtime.clock, runtime.catalog, ranked_causes(runtime.ledger))
    texts = nightly_of(runtime, DAY).morning, "\n".join(listing)
    report_to(runtime, path := runtime.settings.home / "report.html")
    causes = json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', path.read_text())[1])["causes"]
    in_report = [cause["title"] for cause in causes if cause["reviewFirst"]]
    return [*(re.findall(r"Review first: (.*?);", text) for text in texts), in_report]


@pytest.mark.parametrize(
    ("days_before", "first", "second"),
    [(0, CLAIM, HANDOFF), (1, HANDOFF, CLAIM)],
    ids=["the smaller cause had a turn that day", "no turn that day"],
)
def test_all_three_name_the_same_fix(tmp_path, days_before, first, second):
    with runtime_at(example_repo(tmp_path / "fleet")) as runtime:
        earlier = [flagged_call(name, NOON - timedelta(2)) for name in "ab"]
        store(runtime, *earlier, claiming_call("c", NOON - timedelta(days_before)))
        explain_waiting(runtime)
        for cause in runtime.fix_queue.due():
            runtime.fix_queue.draft(cause)
        assert named_first(runtime) == [[first]] * 3

        larger, smaller = list_causes(runtime.ledger)
        mark_cause(
            runtime.store,
            runtime.claims,
            runtime.clock.now(),
            (larger if first == HANDOFF else smaller).sig,
            "mute",
        )
        assert named_first(runtime) == [[second]] * 3
