"""Runs the built-in checks on stored conversations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from oracle_pipeline.adapters.files.reading import Refusal
from oracle_pipeline.analysis.turns import split_turns
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.grader import checks_rows, grade_conversation
from oracle_pipeline.checks.rubric import OUR_RUBRICS
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import OracleError, describe
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.storage.conversations import DamagedConversation
from oracle_pipeline.storage.ledger.conversations import IndexEntry, Outline, mark_graded, ungraded_entries
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.ingest.refusals import keep_refusals

CONVERSATIONS_PER_BATCH = 1_000


@dataclass
class Graded:
    conversations: int = 0
    rows: list[dict[str, Any]] = field(default_factory=list)  # as the table has them
    refusals: list[Refusal] = field(default_factory=list)


def grade_new(
    store: Store, clock: Clock, declared: Catalog | None, progress: Callable[[str], None]
) -> Graded:
    graded = Graded()
    with store.ledger.lock("grading"):
        while entries := ungraded_entries(store.ledger, CONVERSATIONS_PER_BATCH):
            _grade_batch(store, clock, declared, entries, graded)
            progress(f"conversations graded: {graded.conversations:,}")
    return graded


def _grade_batch(
    store: Store, clock: Clock, declared: Catalog | None, entries: list[IndexEntry], graded: Graded
) -> None:
    earlier = store.grade_rows.of_conversations([entry.conversation_id for entry in entries])
    rows: list[GradeRow] = []
    outlines, refusals = {}, []
    for entry in entries:
        try:
            outlines[entry.conversation_id], found = _grade(store, declared, entry, clock.now())
        except Exception as error:
            if isinstance(error, OracleError) and not isinstance(error, DamagedConversation):
                raise  # the store or the catalog is at fault, not this conversation
            reason = f"could not be graded: {describe(error)}"
            refusals.append(Refusal("the conversation store", entry.conversation_id, reason, False))
        else:
            rows += _changed(found, earlier.get(entry.conversation_id, []), clock.now())
    graded.rows += store.grade_rows.add(rows, clock.today())
    graded.conversations += len(outlines)
    graded.refusals += refusals
    keep_refusals(store, clock, refusals)
    outlined = [replace(one, outline=outlines.get(one.conversation_id, one.outline)) for one in entries]
    mark_graded(store.ledger, outlined)


def _grade(
    store: Store, declared: Catalog | None, entry: IndexEntry, now: datetime
) -> tuple[Outline, list[GradeRow]]:
    conversation = store.conversations.load(entry)
    if conversation is None:
        return entry.outline, []
    catalog = catalog_for(conversation, declared)
    if catalog.grader == "external":
        turns, rows = split_turns(conversation, catalog), []
    else:
        results = grade_conversation(conversation, catalog)
        turns = [result.turn for result in results]
        rows = checks_rows(conversation, results, entry.grade_as_of or now)
    return [(turn.speech.id, turn.speaker.slug if turn.speaker else None) for turn in turns], rows


def _changed(rows: list[GradeRow], earlier: list[GradeRow], now: datetime) -> Iterator[GradeRow]:
    """A turn gets another row only when its findings differ, dated so that it is the latest."""
    latest = {
        row.turn_key: row for row in earlier if row.kind == "checks" and row.rubric_version in OUR_RUBRICS
    }
    for row in rows:
        before = latest.get(row.turn_key)
        if before is None:
            yield row
        elif (before.findings, before.grade) != (row.findings, row.grade):
            yield replace(row, graded_at=max(now, before.graded_at + timedelta(microseconds=1)))
