"""What reports read from `turn_grades` and `coverage`, reduced by DuckDB so that little is held in memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from typing import Any

import pyarrow as pa

from oracle_pipeline.catalog.model import Catalog, Property
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.storage.engine import open_engine
from oracle_pipeline.storage.ledger.explained import ExplainedTurn
from oracle_pipeline.storage.schemas import COVERAGE, TURN_GRADES, TableSchema
from oracle_pipeline.storage.snapshot import snapshot
from oracle_pipeline.storage.table_faults import naming_damage
from oracle_pipeline.storage.tables import Tables
from oracle_pipeline.writing.nightly import Tally

Tallies = dict[tuple[date, str | None], Tally]
Faults = dict[tuple[date | None, str | None, str], int]  # turns, by day, property and check

_LIVE = "FROM read_parquet(?, hive_partitioning = true, hive_types = {'day': DATE}) WHERE test IS NOT TRUE"
_MEASURED = f"""
    SELECT day, propertyId, count(*), sum(grade), count(*) FILTER (grade < {LOW_GRADE})
    {_LIVE} AND grade IS NOT NULL GROUP BY ALL"""
_UNMEASURED = f"SELECT day, propertyId, sum(unmeasured), bool_or(rowsOnly) {_LIVE} GROUP BY ALL"
_FAULTS = f"""
    SELECT day, propertyId, key, count(*)
    FROM (SELECT day, propertyId, unnest(findings) AS key {_LIVE} AND grade IS NOT NULL)
    GROUP BY ALL ORDER BY ALL"""
_UNMEASURED_AGAIN = f"""
    SELECT day, propertyId, sum(unmeasured) FROM (
        SELECT * {_LIVE} AND unmeasured > 0 QUALIFY day < max(day) OVER (PARTITION BY conversationId)
    ) GROUP BY ALL"""
_OF_CONVERSATIONS = (
    f"SELECT conversationId, turnKey, turn, grade, day {_LIVE} AND conversationId IN (FROM wanted)"
)


class MeasuredTurns:
    """The grades of some conversations' turns, and the days on which they count."""

    def __init__(self, rows: Iterable[tuple[str, str, int | None, int, date]]) -> None:
        self.grades: dict[str, dict[int | None, int]] = defaultdict(dict)  # by conversation, then number
        self._days: dict[tuple[str, str | int], date] = {}
        for conversation_id, turn_key, number, grade, day in rows:
            self.grades[conversation_id][number] = grade
            self._days[conversation_id, turn_key] = self._days[conversation_id, number or turn_key] = day

    def day_of(self, turn: ExplainedTurn) -> date | None:
        """A turn can have two keys, so its number is tried too."""
        by_key = self._days.get((turn.conversation_id, turn.turn_key))
        return by_key or self._days.get((turn.conversation_id, turn.turn or 0))


def read_tallies(
    tables: Tables, since: date = date.min, until: date = date.max, unmeasured_since: date = date.min
) -> Tallies:
    """Test conversations are left out."""
    tallies: Tallies = defaultdict(Tally)
    for day, property_id, turns, points, low in _select(tables, TURN_GRADES, _MEASURED, since, until):
        tallies[day, property_id] = Tally(turns, points, low)
    coverage = _select(tables, COVERAGE, _UNMEASURED, max(since, unmeasured_since), until)
    for day, property_id, unmeasured, rows_only in coverage:
        tallies[day, property_id] += Tally(unmeasured=unmeasured or 0, rows_only=bool(rows_only))
    return dict(tallies)


def read_unmeasured_again(tables: Tables, since: date) -> dict[tuple[date | None, str | None], int]:
    """Those that a later day counts too, as their conversation has rows on both. A total takes them once."""
    rows = _select(tables, COVERAGE, _UNMEASURED_AGAIN, since, date.max)
    return {(day, property_id): turns for day, property_id, turns in rows}


def read_faults(tables: Tables, since: date) -> Faults:
    """Over the turns that the tallies count, low or not."""
    rows = _select(tables, TURN_GRADES, _FAULTS, since, date.max)
    return {(day, property_id, key): turns for day, property_id, key, turns in rows}


def live_properties(catalog: Catalog, tallies: Tallies) -> dict[str, Property]:
    """By id, in the catalog's order. Where it lists none, each id that was seen is its own ticker."""
    if not catalog.properties:
        return {id_: Property(id_, id_) for id_ in sorted({id_ for _, id_ in tallies if id_})}
    return {id_: listed for id_, listed in catalog.properties.items() if not listed.test}


def read_measured(
    tables: Tables, turns: Collection[ExplainedTurn], since: date = date.min, until: date = date.max
) -> MeasuredTurns:
    """Of the conversations that these turns are in."""
    if not turns:
        return MeasuredTurns([])
    wanted = pa.table({"id": list({turn.conversation_id for turn in turns})})
    return MeasuredTurns(_select(tables, TURN_GRADES, _OF_CONVERSATIONS, since, until, wanted=wanted))


def _select(
    tables: Tables, schema: TableSchema, query: str, since: date, until: date, **others: pa.Table
) -> list[Any]:
    with open_engine() as (engine, folder), naming_damage(tables, [schema]):
        for name, other in others.items():
            engine.register(name, other)
        paths = snapshot(tables, schema, folder, since, until)
        return engine.execute(query, [paths]).fetchall() if paths else []
