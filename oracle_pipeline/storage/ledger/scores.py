"""Every score that was given, and the fingerprints by which outside findings point at their evidence."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.score import Score
from oracle_pipeline.storage.ledger.base import chunks, metadata, table_of
from oracle_pipeline.storage.ledger.database import Ledger


@dataclass(frozen=True, slots=True)
class KeptScore:
    id: int  # rises with arrival
    score_id: str
    conversation_id: str  # empty until the trace that it names is found
    turn_key: str | None
    name: str
    value_json: str
    graded_at: datetime
    day: date
    quote: str
    rule: str
    failed: bool | None
    judged_by: str  # the catalog's entry under which `failed` was worked out
    current: bool
    stale: int  # counts changes, so that one made while the last is being handled is not lost

    @property
    def score(self) -> Score:
        value = json.loads(self.value_json)
        about = self.graded_at, None, self.turn_key
        return Score(self.conversation_id, self.name, value, *about, self.quote, self.rule)


_INDEXED = ("conversation_id", "day", "stale")
_DEFAULTS = {"judged_by": "", "current": False, "stale": 1}
scores = table_of(KeptScore, "oracle_scores", ["id"], _INDEXED, **_DEFAULTS)
scores.append_constraint(sa.UniqueConstraint("score_id", name="oracle_scores_once"))
sa.Index("ix_oracle_scores_judged", scores.c.name, scores.c.judged_by)

pointers = sa.Table(
    "oracle_pointers",
    metadata,
    sa.Column("conversation_id", sa.Text, primary_key=True),
    sa.Column("row_id", sa.Text, primary_key=True),
    sa.Column("pairs", sa.JSON, nullable=False),  # the quote and the rule of each finding
)

_ONE_MORE = {"stale": scores.c.stale + 1}


def add_scores(ledger: Ledger, calendar: Calendar, given: Iterable[Score]) -> list[Score]:
    """Returns those that were not there yet. Each must be dated."""
    by_id = {_id_of(score): score for score in given}
    for chunk in chunks(by_id):
        for row in ledger.rows(sa.select(scores.c.score_id).where(scores.c.score_id.in_(chunk))):
            del by_id[row["score_id"]]
    if by_id:
        rows = [_columns(score, calendar) | {"score_id": one} for one, score in by_id.items()]
        with ledger.begin() as connection:
            connection.execute(ledger.insert(scores).on_conflict_do_nothing(), rows)
    return list(by_id.values())


def scores_of(ledger: Ledger, ids: Collection[str]) -> dict[str, list[KeptScore]]:
    """By conversation, in the order of arrival."""
    found = defaultdict(list)
    for chunk in chunks(ids):
        for one in _find(ledger, scores.c.conversation_id.in_(chunk)):
            found[one.conversation_id].append(one)
    return found


def scores_between(ledger: Ledger, first: date, last: date) -> list[KeptScore]:
    return _find(ledger, scores.c.day.between(first, last))


def stale_scores(ledger: Ledger, limit: int) -> list[KeptScore]:
    query = scores.select().where(scores.c.stale > 0).limit(limit)
    return [KeptScore(**row) for row in ledger.rows(query)]


def score_days(ledger: Ledger) -> set[date]:
    return {row["day"] for row in ledger.rows(sa.select(scores.c.day).distinct())}


def directions_in_use(ledger: Ledger) -> list[tuple[str, str]]:
    """Each name, with each entry that it was judged by."""
    with ledger.read() as connection:
        return list(connection.execute(sa.select(scores.c.name, scores.c.judged_by).distinct()).tuples())


def undirected_since(ledger: Ledger) -> dict[str, date]:
    """The names that have a value with no direction, each with the first day on which it had one."""
    query = sa.select(scores.c.name, sa.func.min(scores.c.day)).group_by(scores.c.name)
    with ledger.read() as connection:
        found = connection.execute(query.where(scores.c.failed.is_(None), scores.c.judged_by != ""))
        return dict(found.tuples().all())


def mark_name_stale(ledger: Ledger, name: str, judged_by: str) -> None:
    ledger.write(
        scores.update().where(scores.c.name == name, scores.c.judged_by == judged_by).values(_ONE_MORE)
    )


def mark_scores_stale(ledger: Ledger, ids: Collection[str], trace_ids: Iterable[str]) -> None:
    """Of conversations that have just arrived, or that were waiting for one of these traces."""
    if ledger.scalar(sa.select(scores.c.id).limit(1)) is None:
        return
    update, waiting = scores.update().values(_ONE_MORE), scores.c.conversation_id == ""
    any_wait = ledger.scalar(sa.select(scores.c.id).where(waiting).limit(1)) is not None
    traces = [*ids, *trace_ids] if any_wait else []
    ledger.write(
        *(update.where(scores.c.conversation_id.in_(chunk)) for chunk in chunks(ids)),
        *(update.where(waiting, scores.c.turn_key.in_(chunk)) for chunk in chunks(traces)),
    )


def update_scores(ledger: Ledger, changes: Sequence[Mapping[str, Any]]) -> None:
    """Each names the same columns, and its row as `score`."""
    if changes:
        with ledger.begin() as connection:
            connection.execute(scores.update().where(scores.c.id == sa.bindparam("score")), changes)


def mark_scores_fresh(ledger: Ledger, handled: Collection[KeptScore]) -> None:
    unchanged = scores.c.id == sa.bindparam("score"), scores.c.stale == sa.bindparam("was")
    with ledger.begin() as connection:
        values = [{"score": one.id, "was": one.stale} for one in handled]
        connection.execute(scores.update().where(*unchanged).values(stale=0), values)


def pointers_of(ledger: Ledger, ids: Collection[str]) -> dict[str, list[list[str]]]:
    """By the id of the grade row."""
    queries = (pointers.select().where(pointers.c.conversation_id.in_(chunk)) for chunk in chunks(ids))
    return {row["row_id"]: row["pairs"] for query in queries for row in ledger.rows(query)}


def drop_pointers(ledger: Ledger, ids: Collection[str]) -> None:
    """A fingerprint would confirm a guess at what was said."""
    ledger.write(
        pointers.delete().where(pointers.c.conversation_id.in_(ids)),
        scores.update().where(scores.c.conversation_id.in_(ids)).values(quote="", rule=""),
    )


def _id_of(score: Score) -> str:
    """A pointer counts only by being there, since analysts see this."""
    parts = (score.conversation_id, score.key, score.name, score.value, score.graded_at)
    pointed = bool(score.quote), bool(score.rule)
    text = json.dumps([*parts, *pointed], default=datetime.isoformat)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _columns(score: Score, calendar: Calendar) -> dict[str, Any]:
    assert score.graded_at is not None
    return {
        "conversation_id": score.conversation_id,
        "turn_key": score.key,
        "name": score.name,
        "value_json": json.dumps(score.value),
        "graded_at": score.graded_at,
        "day": calendar.day_of(score.graded_at),
        "quote": score.quote,
        "rule": score.rule,
    }


def _find(ledger: Ledger, *conditions: sa.ColumnElement[bool]) -> list[KeptScore]:
    return [KeptScore(**row) for row in ledger.rows(scores.select().where(*conditions).order_by(scores.c.id))]
