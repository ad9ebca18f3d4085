"""A store filled through the real pipeline, in this process, on a clock that the test sets."""

import json
from datetime import UTC, date, datetime, timedelta

from oracle_pipeline.adapters.files.reading import Defaults
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.turns import due_turns
from oracle_pipeline.workflows.explain.publish import publish_turns
from oracle_pipeline.workflows.explain.steps import gather_evidence, keep_decisions
from oracle_pipeline.workflows.ingest.grade import grade_new
from oracle_pipeline.workflows.ingest.intake import Ingested, Intake
from oracle_pipeline.workflows.ingest.turn_grades import refresh_turn_grades
from oracle_pipeline.workflows.reports.nightly import run_nightly
from oracle_pipeline.workflows.reports.report import write_report
from tests.support.project import EXAMPLE
from tests.support.reading import read_bytes

CAM, ELM, TST = "1700000000001", "1700000000002", "1700000000099"
DAY = date(2026, 9, 7)
NOON = datetime(2026, 9, 7, 17, tzinfo=UTC)
NEXT_MORNING = NOON + timedelta(hours=19)


def runtime_at(folder, now=NEXT_MORNING, **settings):
    config = folder / "oracle.yaml"
    settings = Settings(home=folder / ".oracle", config=config if config.exists() else None, **settings)
    return Runtime(settings, lambda: now)


def store(runtime, *records):
    """Conversations in the native format, and grade rows. Grades are dated by the conversation."""
    data = "".join(json.dumps(record, default=datetime.isoformat) + "\n" for record in records).encode()
    intake = Intake(
        runtime.store,
        runtime.clock,
        runtime.pinned.catalog,
        runtime.progress,
        ingested := Ingested(),
        date_by_start=True,
    )
    intake.take(read_bytes("input.jsonl", data, Defaults(catalog=runtime.pinned.catalog)))
    assert not ingested.refusals
    grade_new(runtime.store, runtime.clock, runtime.pinned.catalog, runtime.progress)
    refresh_turn_grades(runtime.store, runtime.clock, runtime.catalog)


def checks_row(conversation, turn, grade, at=NOON, property_id=CAM):
    return {
        "conversationId": conversation,
        "propertyId": property_id,
        "turnKey": f"{conversation}#t{turn}",
        "kind": "checks",
        "gradedAt": at,
        "rubricVersion": "acme-3",
        "grade": grade,
        "findings": [],
    }


def flagged_call(conversation="conv_flagged", at=NOON, property_id=CAM):
    """Four turns. The second is graded 6, for a prompt gap."""
    call = json.loads((EXAMPLE / "calls" / "flagged.json").read_text())
    del call["slack"]
    return call | {"id": conversation, "startedAt": at, "propertyId": property_id}


def unbriefed_call(conversation, at=NOON):
    """One turn, graded 5, whose figure may have come from a briefing that was not recorded."""
    messages = [
        {"role": "caller", "text": "What is the rent on a studio? I keep two parakeets."},
        {"role": "agent", "text": "The rent is $1,450 a month."},
    ]
    return flagged_call(conversation, at) | {"messages": messages}


def explain_waiting(runtime):
    keys = [turn.partition_key for turn in due_turns(runtime.ledger, runtime.clock.now())]
    assert not gather_evidence(runtime.store, runtime.clock, runtime.pinned, keys).failed
    assert not keep_decisions(runtime.ledger, runtime.clock, keys).failed
    assert not runtime.replier.post_explanations(keys).failed
    publish_turns(runtime.store)


def nightly_of(runtime, day, backfill=False):
    return run_nightly(runtime.store, runtime.clock, runtime.catalog, runtime.courier, day, backfill=backfill)


def report_to(runtime, path, since=date.min):
    write_report(runtime.store, runtime.clock, runtime.pinned.catalog, path, since)
