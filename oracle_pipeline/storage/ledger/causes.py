"""Queries on the decisions of a cause. The ledger does the counting, so only one bundle a cause is parsed."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.model.grade_row import BEST_GRADE
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.decisions import Decision, current_decisions, decisions, decisions_by_id
from oracle_pipeline.storage.ledger.fixes import Fix


@dataclass(frozen=True, slots=True)
class Tally:
    example: Decision  # the first, of the row that most of the turns matched
    turns: int
    points_lost: int
    first_seen: datetime
    last_seen: datetime
    first_decided: datetime
    properties: tuple[str, ...]


def tally_causes(ledger: Ledger, sigs: Collection[str] | None = None) -> dict[str, Tally]:
    """By signature: of these causes, or of all."""
    return _tallies(ledger, sa.true() if sigs is None else decisions.c.cause_sig.in_(sigs))


def tally_fixable(ledger: Ledger) -> dict[str, Tally]:
    return _tallies(ledger, decisions.c.pr)


def causes_diagnosed_since(ledger: Ledger, moment: datetime) -> dict[str, Tally]:
    return _tallies(ledger, decisions.c.decided_at >= moment)


def fixable_turns(ledger: Ledger, cause_sig: str, merged: Iterable[Fix]) -> list[Decision]:
    """The cause's turns that ask for a pull request and began after all of these merges, oldest first."""
    since = [decisions.c.started_at > fix.merged_at for fix in merged]
    return current_decisions(ledger, decisions.c.cause_sig == cause_sig, decisions.c.pr, *since)


def turns_since(ledger: Ledger, sigs: Collection[str], start: datetime) -> list[Decision]:
    return current_decisions(ledger, decisions.c.started_at >= start, decisions.c.cause_sig.in_(sigs))


def latest_turns(ledger: Ledger, cause_sig: str, most: int) -> list[Decision]:
    """Newest first."""
    of_cause = sa.select(decisions.c.id).where(decisions.c.current, decisions.c.cause_sig == cause_sig)
    latest = of_cause.order_by(decisions.c.id.desc()).limit(most).correlate(None)
    return current_decisions(ledger, decisions.c.id.in_(latest))[::-1]


def last_sighting(ledger: Ledger, cause_sig: str, until: datetime) -> datetime | None:
    """When the last of the cause's conversations up to then began."""
    of_cause = (decisions.c.current, decisions.c.cause_sig == cause_sig, decisions.c.started_at <= until)
    return ledger.scalar(sa.select(sa.func.max(decisions.c.started_at)).where(*of_cause))


def diagnosed_since(ledger: Ledger, start: datetime) -> frozenset[tuple[str, str]]:
    """The conversation id and turn key of each diagnosed turn whose conversation began no earlier."""
    query = sa.select(decisions.c.conversation_id, decisions.c.turn_key).where(
        decisions.c.started_at >= start
    )
    with ledger.read() as connection:
        return frozenset((row.conversation_id, row.turn_key) for row in connection.execute(query))


def decision_ids_since(ledger: Ledger, start: datetime) -> list[tuple[int, bool]]:
    """Of conversations that began no earlier, each with whether it is current."""
    query = sa.select(decisions.c.id, decisions.c.current).where(decisions.c.started_at >= start)
    with ledger.read() as connection:
        return list(connection.execute(query.order_by(decisions.c.id)).tuples())


def _tallies(ledger: Ledger, *conditions: sa.ColumnElement[bool]) -> dict[str, Tally]:
    column = decisions.c
    query = (
        sa.select(
            column.cause_sig,
            column.row,
            column.property_id,
            sa.func.count().label("turns"),
            sa.func.coalesce(sa.func.sum(BEST_GRADE - column.grade), 0).label("points_lost"),
            sa.func.min(column.started_at).label("first_seen"),
            sa.func.max(column.started_at).label("last_seen"),
            sa.func.min(column.decided_at).label("first_decided"),
            sa.func.min(column.id).label("first_id"),
        )
        .where(column.current, *conditions)
        .group_by(column.cause_sig, column.row, column.property_id)
        .order_by(column.cause_sig)
    )
    with ledger.read() as connection:
        causes = [list(parts) for _, parts in groupby(connection.execute(query), lambda part: part.cause_sig)]
    examples = {one.cause_sig: one for one in decisions_by_id(ledger, list(map(_example_id, causes)))}
    return {parts[0].cause_sig: _tally(parts, examples[parts[0].cause_sig]) for parts in causes}


def _example_id(parts: list[sa.Row[Any]]) -> int:
    turns = Counter[str]()
    for part in parts:
        turns[part.row] += part.turns
    return int(min(parts, key=lambda part: (-turns[part.row], part.first_id)).first_id)


def _tally(parts: list[sa.Row[Any]], example: Decision) -> Tally:
    return Tally(
        example=example,
        turns=sum(part.turns for part in parts),
        points_lost=sum(part.points_lost for part in parts),
        first_seen=min(part.first_seen for part in parts),
        last_seen=max(part.last_seen for part in parts),
        first_decided=min(part.first_decided for part in parts),
        properties=tuple(sorted({part.property_id for part in parts if part.property_id})),
    )
