"""Runs the built-in checks on stored conversations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any

from oracle_pipeline.adapters.files.reading import Refusal
from oracle_pipeline.analysis.turns import split_turns
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.checks.grader import checks_rows, grade_conversation
from oracle_pipeline.checks.rubric import RUBRIC_VERSION
from oracle_pipeline.model.errors import OracleError, describe
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.conversations import DamagedConversation
from oracle_pipeline.storage.ledger.conversations import (
    UNGRADED,
    IndexEntry,
    conversations,
    find_entries,
    mark_graded,
)
from oracle_pipeline.workflows.ingest.refusals import keep_refusals

CONVERSATIONS_PER_BATCH = 1_000


@dataclass
class Graded:
    conversations: int = 0
    rows: list[dict[str, Any]] = field(default_factory=list)  # as the table has them
    refusals: list[Refusal] = field(default_factory=list)


def ask_for_regrade(runtime: Runtime, stored_days: Iterable[date]) -> None:
    with runtime.ledger.begin() as connection:
        chosen = (
            conversations.c.stored_day.in_(list(stored_days)),
            ~conversations.c.forgotten,
            conversations.c.grade_as_of.is_(None),
        )
        connection.execute(conversations.update().where(*chosen).values(grade_as_of=runtime.clock.now()))


def grade_new(runtime: Runtime) -> Graded:
    graded = Graded()
    with runtime.ledger.lock("grading"):
        while entries := find_entries(runtime.ledger, UNGRADED, limit=CONVERSATIONS_PER_BATCH):
            _grade_batch(runtime, entries, graded)
            runtime.progress(f"conversations graded: {graded.conversations:,}")
    return graded


def _grade_batch(runtime: Runtime, entries: list[IndexEntry], graded: Graded) -> None:
    ids = [entry.conversation_id for entry in entries]
    earlier = runtime.store.grade_rows.of_conversations(ids)
    rows: list[GradeRow] = []
    outlines, refusals = {}, []
    for entry in entries:
        try:
            outlines[entry.conversation_id], found = _grade(runtime, entry)
        except Exception as error:
            if isinstance(error, OracleError) and not isinstance(error, DamagedConversation):
                raise  # the store or the catalog is at fault, not this conversation
            reason = f"could not be graded: {describe(error)}"
            refusals.append(Refusal("the conversation store", entry.conversation_id, reason, False))
        else:
            rows += _changed(found, earlier.get(entry.conversation_id, []), runtime.clock.now())
    graded.rows += runtime.store.grade_rows.add(rows, runtime.clock.today())
    graded.conversations += len(outlines)
    graded.refusals += refusals
    keep_refusals(runtime, refusals)
    mark_graded(
        runtime.ledger,
        [replace(one, outline=outlines.get(one.conversation_id, one.outline)) for one in entries],
    )


def _grade(runtime: Runtime, entry: IndexEntry) -> tuple[list[tuple[str | None, str | None]], list[GradeRow]]:
    conversation = runtime.store.conversations.load(entry)
    if conversation is None:
        return entry.outline, []
    catalog = catalog_for(conversation, runtime.pinned.catalog)
    if catalog.grader == "external":
        turns, rows = split_turns(conversation, catalog), []
    else:
        results = grade_conversation(conversation, catalog)
        turns = [result.turn for result in results]
        rows = checks_rows(conversation, results, entry.grade_as_of or runtime.clock.now())
    return [(turn.speech.id, turn.speaker.slug if turn.speaker else None) for turn in turns], rows


def _changed(rows: list[GradeRow], earlier: list[GradeRow], now: datetime) -> Iterator[GradeRow]:
    """A turn gets another row only when its findings differ, dated so that it is the latest."""
    latest = {
        row.turn_key: row for row in earlier if row.kind == "checks" and row.rubric_version == RUBRIC_VERSION
    }
    for row in rows:
        before = latest.get(row.turn_key)
        if before is None:
            yield row
        elif before.findings != row.findings:
            yield replace(row, graded_at=max(now, before.graded_at + timedelta(microseconds=1)))
