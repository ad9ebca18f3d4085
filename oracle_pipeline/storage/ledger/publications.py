"""Which turns the analysts' tables should hold, so that a lost file shows and can be written again."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.decisions import decisions
from oracle_pipeline.storage.ledger.scores import scores
from oracle_pipeline.storage.ledger.turns import turns


def published_days(ledger: Ledger) -> set[date]:
    return {row["day"] for row in ledger.rows(sa.select(turns.c.day).distinct())}


def published_turns(ledger: Ledger, day: date) -> tuple[set[str], set[str]]:
    """The ids of the day's turns, and of those among them that have a decision."""
    decided = sa.exists().where(decisions.c.turn_id == turns.c.turn_id, decisions.c.current).label("decided")
    rows = ledger.rows(
        sa.select(turns.c.turn_id, decided).where(turns.c.day == day, turns.c.unpublished == 0)
    )
    return {row["turn_id"] for row in rows}, {row["turn_id"] for row in rows if row["decided"]}


def mark_day_unpublished(ledger: Ledger, day: date) -> None:
    ledger.write(turns.update().where(turns.c.day == day).values(unpublished=turns.c.unpublished + 1))


def count_states(ledger: Ledger) -> dict[str, int]:
    query = sa.select(turns.c.state, sa.func.count().label("turns")).group_by(turns.c.state)
    return {row["state"]: row["turns"] for row in ledger.rows(query.order_by(turns.c.state))}


def count_decided(ledger: Ledger) -> int:
    return ledger.scalar(sa.select(sa.func.count(decisions.c.turn_id.distinct()))) or 0


def count_scores(ledger: Ledger) -> list[dict[str, Any]]:
    """For each name, its rows and how many of the current ones fail."""
    failing = sa.func.count().filter(scores.c.current & scores.c.failed).label("failing")
    query = sa.select(scores.c.name.label("score"), sa.func.count().label("rows"), failing)
    return ledger.rows(query.group_by(scores.c.name).order_by(scores.c.name))
