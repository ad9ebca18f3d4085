"""An index of the stored conversations and of the days on which each has grade rows. It holds no speech."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.model.days import FURTHEST_AHEAD
from oracle_pipeline.storage.ledger.base import chunks, metadata, table_of
from oracle_pipeline.storage.ledger.database import Ledger

Outline = list[tuple[str | None, str | None]]  # each turn's own id and speaker

row_days = sa.Table(
    "oracle_row_days",
    metadata,
    sa.Column("conversation_id", sa.Text, primary_key=True),
    sa.Column("day", sa.Date, primary_key=True, index=True),
    # Counts changes not yet in `turn_grades`, so that one made during a rebuild is not lost.
    sa.Column("unfolded", sa.Integer, nullable=False, index=True),
)


@dataclass(frozen=True, slots=True)
class IndexEntry:
    conversation_id: str
    stored_day: date
    started_at: datetime
    property_id: str | None
    test: bool
    channel: str | None
    root_ts: str | None
    digest: str
    outline: Outline
    grade_as_of: datetime | None  # set while it waits to be graded: the time that its first rows are to carry
    forgotten: bool


conversations = table_of(
    IndexEntry, "oracle_conversations", ["conversation_id"], ("stored_day", "grade_as_of")
)


def entries_by_id(ledger: Ledger, ids: Collection[str]) -> dict[str, IndexEntry]:
    found = (_find(ledger, conversations.c.conversation_id.in_(chunk)) for chunk in chunks(ids))
    return {entry.conversation_id: entry for entries in found for entry in entries}


def entries_older_than(ledger: Ledger, cutoff: datetime) -> list[IndexEntry]:
    """One that claims to have begun well after it was stored is as old as the day it was stored on."""
    either = (conversations.c.started_at < cutoff) | (conversations.c.stored_day <= cutoff.date())
    return [
        entry
        for entry in _find(ledger, either, ~conversations.c.forgotten)
        if entry.started_at < cutoff or entry.started_at.date() > entry.stored_day + 2 * FURTHEST_AHEAD
    ]


def forgotten_ids(ledger: Ledger, cutoff: datetime) -> list[str]:
    found = _find(ledger, conversations.c.started_at < cutoff, conversations.c.forgotten)
    return [entry.conversation_id for entry in found]


def stored_places(ledger: Ledger) -> list[tuple[str, date]]:
    query = sa.select(conversations.c.conversation_id, conversations.c.stored_day)
    with ledger.read() as connection:
        return list(connection.execute(query.where(~conversations.c.forgotten)).tuples())


def latest_entries(ledger: Ledger, limit: int) -> list[IndexEntry]:
    kept = conversations.select().where(~conversations.c.forgotten)
    return [
        IndexEntry(**row)
        for row in ledger.rows(kept.order_by(conversations.c.started_at.desc()).limit(limit))
    ]


def ids_begun_between(ledger: Ledger, start: datetime | None, end: datetime | None) -> list[str]:
    """Newest first, and none that is forgotten. The end is not included."""
    column = conversations.c
    within = [
        column.started_at >= start if start else sa.true(),
        column.started_at < end if end else sa.true(),
    ]
    query = sa.select(column.conversation_id).where(~column.forgotten, *within)
    with ledger.read() as connection:
        return list(connection.scalars(query.order_by(column.started_at.desc(), column.conversation_id)))


def digests_since(ledger: Ledger, start: datetime) -> list[str]:
    """Of the stored conversations that began no earlier."""
    column = conversations.c
    query = sa.select(column.digest).where(~column.forgotten, column.started_at >= start)
    with ledger.read() as connection:
        return sorted(connection.scalars(query))


def conversations_with_turn_ids(ledger: Ledger, ids: Collection[str]) -> dict[str, str]:
    """For each id that is a conversation's own, or a turn's of exactly one. It reads the whole index."""
    owners: dict[str, set[str]] = {}
    with ledger.read() as connection:
        for name, outline in connection.execute(sa.select(*conversations.c["conversation_id", "outline"])):
            for own_id in (name, *(own_id for own_id, _ in outline)):
                if own_id in ids:
                    owners.setdefault(own_id, set()).add(name)
    return {own_id: names.pop() for own_id, names in owners.items() if len(names) == 1}


def ungraded_entries(ledger: Ledger, limit: int) -> list[IndexEntry]:
    # A range, since for IS NOT NULL SQLite reads the whole table and not the index.
    return _find(ledger, conversations.c.grade_as_of > datetime(1900, 1, 1, tzinfo=UTC), limit=limit)


def put_entries(ledger: Ledger, entries: Iterable[IndexEntry]) -> None:
    ledger.upsert(conversations, [asdict(entry) for entry in entries])


def mark_forgotten(ledger: Ledger, ids: Collection[str]) -> None:
    chosen = conversations.update().where(conversations.c.conversation_id.in_(ids))
    ledger.write(chosen.values(forgotten=True, grade_as_of=None))


def mark_ungraded(ledger: Ledger, stored_days: Collection[date], now: datetime) -> None:
    graded = conversations.update().where(~conversations.c.forgotten, conversations.c.grade_as_of.is_(None))
    ledger.write(graded.where(conversations.c.stored_day.in_(stored_days)).values(grade_as_of=now))


def days_with_rows(ledger: Ledger, ids: Collection[str]) -> dict[date, set[str]]:
    days: dict[date, set[str]] = {}
    with ledger.read() as connection:
        for chunk in chunks(ids):
            for row in connection.execute(row_days.select().where(row_days.c.conversation_id.in_(chunk))):
                days.setdefault(row.day, set()).add(row.conversation_id)
    return days


def all_row_days(ledger: Ledger) -> set[date]:
    return {row["day"] for row in ledger.rows(sa.select(row_days.c.day).distinct())}


def conversations_by_row_day(ledger: Ledger, since: date, until: date = date.max) -> dict[date, set[str]]:
    days: dict[date, set[str]] = {}
    for row in ledger.rows(row_days.select().where(row_days.c.day.between(since, until))):
        days.setdefault(row["day"], set()).add(row["conversation_id"])
    return days


def drop_row_day(ledger: Ledger, day: date, ids: Collection[str], regrade_as_of: datetime) -> None:
    """Their rows of that day no longer count. Their grades are worked out again from what is left."""
    for chunk in chunks(ids):
        theirs = row_days.c.conversation_id.in_(chunk)
        stored = conversations.c.conversation_id.in_(chunk) & ~conversations.c.forgotten
        ledger.write(
            row_days.delete().where(theirs, row_days.c.day == day),
            row_days.update().where(theirs).values(unfolded=row_days.c.unfolded + 1),
            conversations.update().where(stored).values(grade_as_of=regrade_as_of),
        )


def mark_grades_stale(ledger: Ledger, days: Mapping[date, Collection[str]]) -> None:
    """Notes that these conversations have rows on these days, and that `turn_grades` is behind."""
    # Sorted, so that two writers on Postgres take their row locks in the same order.
    pairs = sorted((conversation_id, day) for day, ids in days.items() for conversation_id in ids)
    rows = [{"conversation_id": one, "day": day, "unfolded": 1} for one, day in pairs]
    ledger.upsert(row_days, rows, unfolded=row_days.c.unfolded + 1)


def mark_graded(ledger: Ledger, entries: Sequence[IndexEntry]) -> None:
    """Keeps each outline, unless the conversation has changed meanwhile.

    Rows that came before it now have turn numbers and speakers, so the same write marks their grades stale.
    """
    same = [conversations.c[name] == sa.bindparam(f"was_{name}") for name in ("conversation_id", "digest")]
    of_conversation = row_days.c.conversation_id == sa.bindparam("was_conversation_id")
    graded = [
        {"was_conversation_id": entry.conversation_id, "was_digest": entry.digest, "outline": entry.outline}
        for entry in entries
    ]
    ids = [{"was_conversation_id": one} for one in sorted(entry.conversation_id for entry in entries)]
    with ledger.begin() as connection:
        connection.execute(conversations.update().where(*same).values(grade_as_of=None), graded)
        connection.execute(
            row_days.update().where(of_conversation).values(unfolded=row_days.c.unfolded + 1), ids
        )


def find_stale_grades(ledger: Ledger, limit: int | None) -> Sequence[sa.Row[Any]]:
    with ledger.read() as connection:
        return connection.execute(row_days.select().where(row_days.c.unfolded > 0).limit(limit)).all()


def mark_grades_fresh(ledger: Ledger, refreshed: Sequence[sa.Row[Any]]) -> None:
    unchanged = [column == sa.bindparam(f"was_{column.name}") for column in row_days.c]
    values = [{f"was_{name}": value for name, value in row._asdict().items()} for row in sorted(refreshed)]
    with ledger.begin() as connection:
        connection.execute(row_days.update().where(*unchanged).values(unfolded=0), values)


def count_without_rows(ledger: Ledger) -> int:
    """Stored conversations that no grader has graded."""
    has_rows = sa.exists().where(row_days.c.conversation_id == conversations.c.conversation_id)
    query = sa.select(sa.func.count()).where(~has_rows, ~conversations.c.forgotten, ~conversations.c.test)
    return ledger.scalar(query.select_from(conversations)) or 0


def _find(ledger: Ledger, *conditions: sa.ColumnElement[bool], limit: int | None = None) -> list[IndexEntry]:
    return [IndexEntry(**row) for row in ledger.rows(conversations.select().where(*conditions).limit(limit))]
