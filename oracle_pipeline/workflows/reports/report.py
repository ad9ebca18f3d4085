"""Fills the HTML report from the store: the days' tallies, each low turn, and how each cause stands."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Calendar, Clock
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import IndexEntry, entries_by_id
from oracle_pipeline.storage.ledger.decisions import decisions_by_id
from oracle_pipeline.storage.ledger.explained import explained_turns, explanations
from oracle_pipeline.storage.ledger.marks import verdicts
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.ingest.graded_conversations import is_test_property
from oracle_pipeline.workflows.reports.call_outline import Step, call_outline
from oracle_pipeline.workflows.reports.page_data import LowTurn, PageData, day_number
from oracle_pipeline.workflows.reports.page_file import write_page
from oracle_pipeline.workflows.reports.ranking import awaits_review, fix_note, review_first_now
from oracle_pipeline.workflows.reports.tallies import (
    MeasuredTurns,
    live_properties,
    read_measured,
    read_tallies,
)

NOT_WRITTEN = "Its explanation has not been written yet."


def write_report(
    store: Store, clock: Clock, declared: Catalog | None, path: Path, since: date = date.min
) -> None:
    catalog, now = declared or Catalog(), clock.now()
    tallies = read_tallies(store.tables, since)
    properties = list(live_properties(catalog, tallies).values())
    page = PageData(f"Written {now:%Y-%m-%d %H:%M} UTC", properties, clock.today())
    page.add_tallies(item for item in tallies.items() if not is_test_property(item[0][1], catalog))
    page.add_turns(_low_turns(store, clock.calendar, declared, since))
    causes = list_causes(store.ledger)
    first = review_first_now(store, clock, causes)
    for cause in causes:
        page.describe_cause(
            cause.sig,
            status=cause.status,
            note=fix_note(cause, now) or "no pull request",
            url=cause.url,
            branch=cause.branch if awaits_review(cause) else None,
            reviewFirst=cause is first,
            mergedAt=_place_on_chart(clock.calendar, cause.merged_at) if cause.merged_at else None,
        )
    write_page(page, path)


def _place_on_chart(calendar: Calendar, moment: datetime) -> float:
    day = calendar.day_of(moment)
    return (day_number(day) or 0) + (moment - calendar.start(day)) / timedelta(hours=calendar.hours(day))


def _low_turns(store: Store, calendar: Calendar, declared: Catalog | None, since: date) -> Iterator[LowTurn]:
    """A batch at a time, so that few bundles and conversations are in memory at once."""
    ledger, catalog = store.ledger, declared or Catalog()
    turns = [turn for turn in explained_turns(ledger) if not is_test_property(turn.property_id, catalog)]
    measured, marks = read_measured(store.tables, turns), verdicts(ledger)
    # The day that the nightly counts it on, or for an unmeasured turn the day it was spoken.
    days = {turn.decision_id: measured.day_of(turn) or calendar.day_of(turn.started_at) for turn in turns}
    for ids in chunks([id_ for id_, day in days.items() if day >= since]):
        by_id, texts = {one.id: one for one in decisions_by_id(ledger, ids)}, explanations(ledger, ids)
        entries = entries_by_id(ledger, {decision.conversation_id for decision in by_id.values()})
        outlines = {id_: _outline(store, declared, entry, measured) for id_, entry in entries.items()}
        for decision in (by_id[id_] for id_ in ids if id_ in by_id):
            mark = marks.get((decision.turn_id, decision.digest))
            steps, location = outlines.get(decision.conversation_id, ((), ""))
            yield LowTurn(
                decision.bundle,
                texts.get(decision.id, NOT_WRITTEN),
                days[decision.id],
                decision.property_id,
                steps,
                location=location,
                right=mark.kind == "right" if mark else None,
                should_be=mark.should_be if mark else None,
            )


def _outline(
    store: Store, declared: Catalog | None, entry: IndexEntry, measured: MeasuredTurns
) -> tuple[tuple[Step, ...], str]:
    """The conversation's steps, and where it was read from."""
    try:
        conversation = store.conversations.load(entry)
    except OracleError:
        # One damaged conversation must not cost the whole report. The page says that it could not be read.
        return (), ""
    grades = measured.grades[entry.conversation_id]
    return (
        (call_outline(conversation, declared, grades), conversation.origin.location)
        if conversation
        else ((), "")
    )
