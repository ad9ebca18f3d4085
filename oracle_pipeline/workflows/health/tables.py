"""Whether the tables are whole, and their repair from the ledger and the stored conversations."""

from collections.abc import Callable, Iterator
from datetime import date

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.cause_schema import CAUSES
from oracle_pipeline.storage.ledger.conversations import all_row_days, conversations_by_row_day
from oracle_pipeline.storage.ledger.marks import find_marks
from oracle_pipeline.storage.ledger.nightly import sent_nightlies
from oracle_pipeline.storage.ledger.publications import mark_day_unpublished, published_days, published_turns
from oracle_pipeline.storage.ledger.scores import score_days, stale_scores
from oracle_pipeline.storage.report_schemas import MARKS, NIGHTLY
from oracle_pipeline.storage.schemas import (
    COVERAGE,
    DECISION_HISTORY,
    DECISIONS,
    GRADE_ROWS,
    OUTCOMES,
    REFUSED,
    SCORES,
    TURN_GRADES,
    TableSchema,
)
from oracle_pipeline.storage.store import Store
from oracle_pipeline.storage.table_faults import DayCheck, Fault, discard
from oracle_pipeline.workflows.explain.publish import publish_turns
from oracle_pipeline.workflows.fixes.followup.causes import list_causes, publish_causes
from oracle_pipeline.workflows.health.checkup import Reading
from oracle_pipeline.workflows.ingest.grade import grade_new
from oracle_pipeline.workflows.ingest.lost_grades import faults_in_grades, mend_grades
from oracle_pipeline.workflows.ingest.scores import publish_scores
from oracle_pipeline.workflows.ingest.turn_grades import refresh_turn_grades
from oracle_pipeline.workflows.reports.marking import publish_marks
from oracle_pipeline.writing.plain import counted

_OF_GRADES = (GRADE_ROWS, COVERAGE, TURN_GRADES)
_OF_TURNS = (OUTCOMES, DECISIONS, DECISION_HISTORY)


def tables_whole(store: Store, clock: Clock) -> Reading:
    faults = list(find_faults(store, clock))
    if not faults:
        return Reading("ok", "each file can be read, and none is missing")
    items = tuple(_describe(store, fault) for fault in faults)
    return Reading("fail", f"{len(faults)} damaged or incomplete; run `oracle doctor --repair`", items)


def find_faults(store: Store, clock: Clock) -> Iterator[Fault]:
    tables, ledger = store.tables, store.ledger
    for day in _days(store, _OF_GRADES, all_row_days(ledger)):
        yield from faults_in_grades(store, clock, day)
    for day in _days(store, _OF_TURNS, published_days(ledger)):
        started, decided = published_turns(ledger, day)
        for schema in _OF_TURNS:
            check = DayCheck(tables, schema, day)
            yield from check.faults(check.lacks("turnId", started if schema is OUTCOMES else decided))
    posted = sent_nightlies(ledger)
    for day in _days(store, (NIGHTLY,), set(posted)):
        yield from _one_file(store, NIGHTLY, day, is_due=day in posted)
    scored = score_days(ledger)
    for day in _days(store, (SCORES,), scored):
        yield from _one_file(store, SCORES, day, is_due=day in scored and not stale_scores(ledger, 1))
    for day in tables.days(REFUSED):
        yield from _one_file(store, REFUSED, day, is_due=False)
    # A cause is published by a job of its own, some time after it is first decided.
    yield from _one_file(store, CAUSES, None, is_due=False)
    yield from _one_file(store, MARKS, None, is_due=bool(find_marks(ledger)))


def repair_tables(
    store: Store, clock: Clock, declared: Catalog | None, rebuild_nightly: Callable[[date], object]
) -> list[str]:
    """Says what was wrong with each, and what came back."""
    faults = list(find_faults(store, clock))
    for fault in faults:
        if fault.schema in _OF_GRADES:
            mend_grades(store, clock, fault)
            continue
        discard(store.tables, fault, keep_copy=fault.schema is REFUSED)
        if fault.schema in _OF_TURNS and fault.day:
            mark_day_unpublished(store.ledger, fault.day)
    grade_new(store, clock, declared, lambda line: None)
    refresh_turn_grades(store, clock, declared or Catalog())
    publish_turns(store)
    if list_causes(store.ledger):
        publish_causes(store)
    for fault in faults:
        if fault.schema is MARKS:
            publish_marks(store)
        elif fault.schema is SCORES and fault.day:
            publish_scores(store, fault.day)
        elif fault.schema is NIGHTLY and fault.day:
            rebuild_nightly(fault.day)
    return [f"{_describe(store, fault)}: {_outcome(store, fault)}" for fault in faults]


def _days(store: Store, schemas: tuple[TableSchema, ...], expected: set[date]) -> list[date]:
    return sorted(expected.union(*map(store.tables.days, schemas)))


def _one_file(store: Store, schema: TableSchema, day: date | None, is_due: bool) -> list[Fault]:
    if is_due and not store.tables.files(schema, day):
        return [Fault(schema, day, (), frozenset())]
    return DayCheck(store.tables, schema, day).faults()


def _describe(store: Store, fault: Fault) -> str:
    if fault.damaged:
        return f"{', '.join(map(store.objects.address, fault.damaged))}: damaged"
    folder = store.objects.address(store.tables.folder(fault.schema, fault.day))
    whose = counted(len(fault.missing), "turn" if fault.schema in _OF_TURNS else "conversation")
    return f"{folder}: lacks rows of {whose}" if fault.missing else f"{folder}: its file is gone"


def _outcome(store: Store, fault: Fault) -> str:
    if fault.schema is REFUSED:
        return "moved to damaged/, since past refusals cannot be derived"
    if fault.schema is not GRADE_ROWS or fault.day is None:
        return "rebuilt"
    back = fault.missing & conversations_by_row_day(store.ledger, fault.day, fault.day).get(fault.day, set())
    return (
        f"{len(back):,} of {counted(len(fault.missing), 'conversation')} have rows again. "
        "Outside graders' rows cannot be derived: ingest that day's again, or restore a backup"
    )
