"""Keeps `turn_grades` and `coverage` in step with the grade rows, and starts the turns that are low."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa

from oracle_pipeline.checks.rubric import gate_of
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.conversations import find_unfolded, mark_folded, mark_unfolded
from oracle_pipeline.storage.schemas import COVERAGE, GRADE_ROWS, TURN_GRADES
from oracle_pipeline.storage.tables import as_table
from oracle_pipeline.workflows.explain.start import start_low_turns
from oracle_pipeline.workflows.ingest.graded_conversations import Standing, TurnStanding, load_standings

CONVERSATIONS_PER_BATCH = 20_000


@dataclass
class Folded:
    turns_by_day: dict[date, int] = field(default_factory=dict)  # the size of each day that was written
    written: list[pa.Table] = field(default_factory=list)


def ask_for_refold(runtime: Runtime, days: Iterable[date]) -> None:
    """From the rows themselves and not the index, so that a backfill also mends the index."""
    for day in days:
        ids = runtime.store.tables.read(GRADE_ROWS, day)["conversationId"].unique().to_pylist()
        mark_unfolded(runtime.ledger, {day: ids})


def fold_new(runtime: Runtime) -> Folded:
    folded = Folded()
    with runtime.ledger.lock("turn_grades"):
        while behind := find_unfolded(runtime.ledger, CONVERSATIONS_PER_BATCH):
            standings = load_standings(runtime, {row.conversation_id for row in behind}).values()
            _write_days(runtime, standings, folded)
            start_low_turns(runtime, standings)
            mark_folded(runtime.ledger, behind)
    return folded


def _write_days(runtime: Runtime, standings: Collection[Standing], folded: Folded) -> None:
    day_of = runtime.clock.calendar.day_of
    grades: dict[date, list[dict[str, Any]]] = defaultdict(list)
    coverage: dict[date, list[dict[str, Any]]] = defaultdict(list)
    for standing in standings:
        shared = {
            "conversationId": standing.conversation_id,
            "propertyId": standing.property_id,
            "test": standing.is_test(runtime.catalog),
        }
        for day in {day_of(row.graded_at) for row in standing.rows}:
            coverage[day].append(shared | {"unmeasured": standing.unmeasured, "rowsOnly": not standing.entry})
        for turn in standing.turns:
            if turn.first_checked_at:
                grades[day_of(turn.first_checked_at)].append(shared | _turn_columns(standing, turn))
    for day, covered in sorted(coverage.items()):
        ids = [row["conversationId"] for row in covered]
        written = as_table(TURN_GRADES, grades[day])
        whole_day = runtime.store.tables.replace_some(TURN_GRADES, day, "conversationId", ids, written)
        runtime.store.tables.replace_some(COVERAGE, day, "conversationId", ids, covered)
        folded.turns_by_day[day] = len(whole_day)
        folded.written.append(written)


def _turn_columns(standing: Standing, turn: TurnStanding) -> dict[str, Any]:
    checks = turn.counted.checks
    assert checks is not None
    return {
        "turnKey": turn.key,
        "turn": turn.number,
        "speaker": standing.speaker(turn),
        "startedAt": standing.started_at,
        "firstGradedAt": turn.first_checked_at,
        "gradedAt": turn.rows[-1].graded_at,
        "grade": turn.grade,
        "gate": gate_of(turn.counted),
        "findings": list(dict.fromkeys(finding.key for finding in checks.findings)),
        "rubricVersion": checks.rubric_version,
    }
