"""Dates well in the future. The latest row counts, so one from 2062 would hide every real grade."""

from datetime import date, datetime, timedelta

from oracle_pipeline.adapters.files.reading import Record, Refusal
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.days import FURTHEST_AHEAD, Clock
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.score import Score
from oracle_pipeline.privacy.ids import public_turn_key
from oracle_pipeline.storage.ledger.conversations import conversations_by_row_day, drop_row_day
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.schemas import COVERAGE, TURN_GRADES
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.ingest.refusals import keep_refusals


def refusal_if_ahead(source: str, record: Record, now: datetime) -> Refusal | None:
    if isinstance(record, Refusal):
        return None
    if isinstance(record, Score):
        if record.graded_at is None or record.graded_at <= now + FURTHEST_AHEAD:
            return None
        place = f"the {record.name} score of {record.key or record.conversation_id}"
        return _refusal(source, place, "gradedAt", record.graded_at.date())
    graded_at = record.graded_at if isinstance(record, GradeRow) else None
    for name, moment in (("gradedAt", graded_at), ("startedAt", record.started_at)):
        if moment and moment > now + FURTHEST_AHEAD:
            if isinstance(record, Conversation):
                return _refusal(source, f"conversation {record.id}", name, moment.date())
            return _refusal(source, f"the row of {public_turn_key(record.turn_key)}", name, moment.date())
    return None


def rows_ahead(ledger: Ledger, now: datetime) -> dict[date, set[str]]:
    """The conversations that have such rows, by day. The first release stored them."""
    # In some zones a day is named after the date that follows UTC's.
    return conversations_by_row_day(ledger, since=(now + FURTHEST_AHEAD).date() + timedelta(days=2))


def set_aside_rows_ahead(store: Store, clock: Clock) -> list[Refusal]:
    """They stay in `grade_rows`, but no longer count, and their conversations are graded again."""
    refusals = []
    for day, ids in rows_ahead(store.ledger, clock.now()).items():
        of_day = [_refusal("grade_rows", f"rows of {one}", "gradedAt", day) for one in sorted(ids)]
        keep_refusals(store, clock, of_day)
        with store.ledger.lock("turn_grades"):
            for schema in (TURN_GRADES, COVERAGE):
                store.tables.replace_some(schema, day, "conversationId", ids, [])
            drop_row_day(store.ledger, day, ids, regrade_as_of=clock.now())
        refusals += of_day
    return refusals


def _refusal(source: str, place: str, name: str, day: date) -> Refusal:
    return Refusal(
        source, place, f"{name} is in the future ({day}): correct it, or check this machine's clock"
    )
