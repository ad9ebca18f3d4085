"""Builds a day's lines, stores them and posts them."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.conversations import count_without_rows
from oracle_pipeline.storage.ledger.nightly import record_nightly, sent_nightlies
from oracle_pipeline.storage.report_schemas import NIGHTLY
from oracle_pipeline.storage.store import Store
from oracle_pipeline.storage.tables import as_table
from oracle_pipeline.workflows.delivery.courier import Courier, Receipt
from oracle_pipeline.workflows.ingest.graded_conversations import is_test_property
from oracle_pipeline.workflows.ingest.lost_grades import mend_derived_grades
from oracle_pipeline.workflows.ingest.turn_grades import refresh_turn_grades
from oracle_pipeline.workflows.reports.morning import gather_morning
from oracle_pipeline.workflows.reports.nightly_post import post_nightly, post_receipt
from oracle_pipeline.workflows.reports.tallies import Tallies, live_properties, read_tallies
from oracle_pipeline.writing.morning import morning_message
from oracle_pipeline.writing.nightly import BASELINE_DAYS, PropertyDay, Tally, footer, nightly_line


@dataclass(frozen=True)
class NightlyRun:
    table: pa.Table
    lines: list[str]  # the footer is the last
    morning: str
    receipt: Receipt | None  # None if nothing was sent

    @property
    def text(self) -> str:
        return "\n".join([*self.lines, "", self.morning])


def run_nightly(
    store: Store, clock: Clock, catalog: Catalog, courier: Courier, day: date, *, backfill: bool = False
) -> NightlyRun:
    """A day that is still open is never posted. A backfill corrects a post, but never makes one."""
    closed = day < clock.today()
    mend_derived_grades(store, clock, day, BASELINE_DAYS)
    # Rows that arrived just before the day's end may not have reached `turn_grades` yet.
    refresh_turn_grades(store, clock, catalog)
    with store.ledger.lock(f"nightly {day}"):
        tallies = read_tallies(store.tables, day - timedelta(BASELINE_DAYS), day, unmeasured_since=day)
        entries = _property_days(tallies, day, catalog)
        rows = _table_rows(entries, clock.calendar.hours(day), closed)
        table = as_table(NIGHTLY, rows)
        store.tables.replace(NIGHTLY, day, table)
        lines = [*(row["line"] for row in rows), footer(count_without_rows(store.ledger))]
        morning = morning_message(gather_morning(store, clock, catalog, day, entries))
        receipt = None
        if closed and (not backfill or day in sent_nightlies(store.ledger)):
            post_nightly(courier, catalog.nightly_channel, clock.calendar, day, lines, morning)
            record_nightly(store.ledger, day, clock.now())
            receipt = post_receipt(courier, day)
    # As far back as the baseline, in case a night was missed.
    for earlier in (day - timedelta(back) for back in range(BASELINE_DAYS + 1)):
        if earlier < clock.today():
            store.grade_rows.compact(earlier)
    return NightlyRun(table, lines, morning, receipt)


def _property_days(tallies: Tallies, day: date, catalog: Catalog) -> list[PropertyDay]:
    """Every live property, then the turns of no known property. `tallies` are of `day` and its baseline."""
    live = live_properties(catalog, tallies)
    pools = {(owner, is_today): Tally() for owner in (*live, None) for is_today in (True, False)}
    for (its_day, property_id), tally in tallies.items():
        if not is_test_property(property_id, catalog):
            pools[property_id if property_id in live else None, its_day == day] += tally
    tickers = [*((id_, listed.ticker) for id_, listed in live.items()), (None, None)]
    return [PropertyDay(id_, ticker, pools[id_, True], pools[id_, False]) for id_, ticker in tickers]


def _table_rows(entries: list[PropertyDay], hours: int, closed: bool) -> list[dict[str, Any]]:
    shown = [entry for entry in entries if entry.ticker is not None or entry.tally.turns]
    return [
        {
            "position": position,
            "propertyId": entry.property_id,
            "ticker": entry.ticker,
            "hours": hours,
            "closed": closed,
            "turns": entry.tally.turns,
            "average": _number(entry.tally.average),
            "below8": entry.tally.low,
            "baselineTurns": entry.baseline.turns,
            "baselineAverage": _number(entry.baseline.average),
            "delta": _number(entry.delta),
            "unmeasured": entry.tally.unmeasured,
            "rowsOnly": entry.tally.rows_only,
            "line": nightly_line(entry, hours),
        }
        for position, entry in enumerate(shown, start=1)
    ]


def _number(value: Decimal | None) -> float | None:
    return None if value is None else float(value)
