"""Keeps the `scores` table in step with the ledger, and starts the replies that failed scores call for."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import Any

import pyarrow as pa

from oracle_pipeline.analysis.scores import direction_of, fails
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.score import latest_scores
from oracle_pipeline.storage.ledger import scores as kept
from oracle_pipeline.storage.ledger.conversations import conversations_with_turn_ids
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.scores import KeptScore
from oracle_pipeline.storage.schemas import SCORES
from oracle_pipeline.storage.store import Store
from oracle_pipeline.storage.tables import as_table
from oracle_pipeline.workflows.explain.start import start_low_turns
from oracle_pipeline.workflows.ingest.graded_conversations import load_graded

SCORES_PER_BATCH = 20_000


def refresh_scores(store: Store, clock: Clock, catalog: Catalog) -> dict[date, pa.Table]:
    """For the scores that are new, or whose entry in the catalog has changed. Returns each day written."""
    ledger, written = store.ledger, {}
    with ledger.lock("turn_grades"):
        for name, judged_by in judged_otherwise(ledger, catalog):
            kept.mark_name_stale(ledger, name, judged_by)
        while behind := kept.stale_scores(ledger, SCORES_PER_BATCH):
            found, waiting = _match_traces(ledger, [one for one in behind if not one.conversation_id])
            ids = found | {one.conversation_id for one in behind if one.conversation_id}
            groups = [*kept.scores_of(ledger, ids).values(), *([one] for one in waiting)]
            kept.update_scores(ledger, [change for group in groups for change in _judged(group, catalog)])
            for day in {one.day for group in groups for one in group}:
                written[day] = _publish(store, day)
            start_low_turns(ledger, clock, catalog, load_graded(store, ids, catalog).values())
            kept.mark_scores_fresh(ledger, behind)
    return written


def publish_scores(store: Store, day: date) -> pa.Table:
    """Writes one day of the table again."""
    with store.ledger.lock("turn_grades"):
        return _publish(store, day)


def judged_otherwise(ledger: Ledger, catalog: Catalog) -> list[tuple[str, str]]:
    return [(name, by) for name, by in kept.directions_in_use(ledger) if by and by != _entry(name, catalog)]


def _entry(name: str, catalog: Catalog) -> str:
    return repr(direction_of(name, catalog))


def _match_traces(ledger: Ledger, scores: Collection[KeptScore]) -> tuple[set[str], list[KeptScore]]:
    """The conversations that hold these scores' traces, and the scores that must go on waiting."""
    owners = conversations_with_turn_ids(ledger, {one.turn_key or "" for one in scores}) if scores else {}
    matched = [one for one in scores if one.turn_key in owners]
    changes = [{"score": one.id, "conversation_id": owners[one.turn_key or ""]} for one in matched]
    kept.update_scores(ledger, changes)
    return set(owners.values()), [one for one in scores if one.turn_key not in owners]


def _judged(group: Collection[KeptScore], catalog: Catalog) -> Iterable[dict[str, Any]]:
    by_score = {one.score: one for one in group}
    current = {by_score[score].id for score in latest_scores(by_score)}
    for one in group:
        verdict = {"failed": fails(one.score, catalog), "judged_by": _entry(one.name, catalog)}
        yield {"score": one.id, "current": one.id in current, **verdict}


def _publish(store: Store, day: date) -> pa.Table:
    table = as_table(SCORES, map(_row, kept.scores_between(store.ledger, day, day)))
    if len(table):
        store.tables.replace(SCORES, day, table)
    return table


def _row(one: KeptScore) -> dict[str, Any]:
    value = one.score.value
    return {
        "scoreId": one.score_id,
        "conversationId": one.conversation_id or None,
        "turnKey": one.turn_key,
        "score": one.name,
        "number": value if isinstance(value, float) else None,
        "label": None if isinstance(value, float) else str(value).lower(),
        "failed": one.failed,
        "current": one.current,
        "gradedAt": one.graded_at,
    }
