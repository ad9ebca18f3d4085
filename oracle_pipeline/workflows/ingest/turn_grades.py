"""Keeps `turn_grades` and `coverage` in step with the grade rows, and starts the turns that are low."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from typing import Any

import pyarrow as pa

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.rubric import gate_of
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.conversations import (
    find_stale_grades,
    mark_grades_fresh,
    mark_grades_stale,
)
from oracle_pipeline.storage.schemas import COVERAGE, GRADE_ROWS, TURN_GRADES
from oracle_pipeline.storage.store import Store
from oracle_pipeline.storage.tables import as_table
from oracle_pipeline.workflows.explain.start import start_low_turns
from oracle_pipeline.workflows.ingest.graded_conversations import GradedConversation, GradedTurn, load_graded
from oracle_pipeline.workflows.ingest.scores import refresh_scores
from oracle_pipeline.workflows.ingest.verdict_settings import reread_outside_rows

CONVERSATIONS_PER_BATCH = 20_000

Written = dict[date, list[pa.Table]]  # the turns that were written to each day


def ask_for_refresh(store: Store, days: Iterable[date]) -> None:
    """From the rows themselves and not the index, so that a backfill also mends the index."""
    for day in days:
        ids = store.tables.read(GRADE_ROWS, day)["conversationId"].unique().to_pylist()
        mark_grades_stale(store.ledger, {day: ids})


def refresh_turn_grades(store: Store, clock: Clock, catalog: Catalog) -> Written:
    refreshed: Written = {}
    reread_outside_rows(store, clock, catalog)
    refresh_scores(store, clock, catalog)  # first, so that a low turn starts with its call's scores known
    with store.ledger.lock("turn_grades"):
        while behind := find_stale_grades(store.ledger, CONVERSATIONS_PER_BATCH):
            conversations = load_graded(store, {row.conversation_id for row in behind}, catalog).values()
            _write_days(store, clock, catalog, conversations, refreshed)
            start_low_turns(store.ledger, clock, catalog, conversations)
            mark_grades_fresh(store.ledger, behind)
    return refreshed


def _write_days(
    store: Store,
    clock: Clock,
    catalog: Catalog,
    conversations: Collection[GradedConversation],
    refreshed: Written,
) -> None:
    day_of = clock.calendar.day_of
    grades: dict[date, list[dict[str, Any]]] = defaultdict(list)
    coverage: dict[date, list[dict[str, Any]]] = defaultdict(list)
    for graded in conversations:
        shared = {
            "conversationId": graded.conversation_id,
            "propertyId": graded.property_id,
            "test": graded.is_test(catalog),
        }
        for day in {day_of(row.graded_at) for row in graded.rows}:
            coverage[day].append(shared | {"unmeasured": graded.unmeasured, "rowsOnly": not graded.entry})
        for turn in graded.turns:
            if turn.first_checked_at:
                grades[day_of(turn.first_checked_at)].append(shared | _turn_columns(graded, turn))
    for day, covered in sorted(coverage.items()):
        ids = [row["conversationId"] for row in covered]
        written = as_table(TURN_GRADES, grades[day])
        store.tables.replace_some(TURN_GRADES, day, "conversationId", ids, written)
        store.tables.replace_some(COVERAGE, day, "conversationId", ids, covered)
        refreshed.setdefault(day, []).append(written)


def _turn_columns(graded: GradedConversation, turn: GradedTurn) -> dict[str, Any]:
    checks = turn.counted.checks
    assert checks is not None
    return {
        "turnKey": turn.key,
        "turn": turn.number,
        "speaker": graded.speaker(turn),
        "startedAt": graded.started_at,
        "firstGradedAt": turn.first_checked_at,
        "gradedAt": turn.rows[-1].graded_at,
        "grade": turn.grade,
        "gate": gate_of(turn.counted),
        "findings": list(dict.fromkeys(finding.key for finding in turn.counted.findings)),
        "rubricVersion": checks.rubric_version,
    }
