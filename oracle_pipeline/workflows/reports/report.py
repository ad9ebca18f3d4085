"""Fills the HTML report from the store: the days' tallies, each low turn, and how each cause stands."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Calendar, Clock
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.payload import turn_id
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import IndexEntry, count_without_rows, entries_by_id
from oracle_pipeline.storage.ledger.decisions import decisions_by_id
from oracle_pipeline.storage.ledger.explained import ExplainedTurn, explained_turns, explanations
from oracle_pipeline.storage.ledger.marks import missed_faults, verdicts
from oracle_pipeline.storage.ledger.scores import score_days
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.ingest.graded_conversations import is_test_property
from oracle_pipeline.workflows.reports.call_outline import Step, call_outline, source_of
from oracle_pipeline.workflows.reports.page_data import LowTurn, PageData, day_number
from oracle_pipeline.workflows.reports.page_file import write_page
from oracle_pipeline.workflows.reports.ranking import awaits_review, fix_note, rank, review_first_now
from oracle_pipeline.workflows.reports.score_counts import score_counts
from oracle_pipeline.workflows.reports.tallies import (
    MeasuredTurns,
    live_properties,
    read_faults,
    read_measured,
    read_tallies,
    read_unmeasured_again,
)
from oracle_pipeline.writing.nightly import BASELINE_DAYS, footer

NOT_WRITTEN = "Its explanation has not been written yet."


def write_report(
    store: Store, clock: Clock, declared: Catalog | None, path: Path, since: date = date.min
) -> None:
    catalog, baseline = declared or Catalog(), timedelta(BASELINE_DAYS)
    # The first day is compared with the same week as in its nightly.
    tallies = read_tallies(store.tables, max(since, date.min + baseline) - baseline, unmeasured_since=since)
    properties = list(live_properties(catalog, tallies).values())
    without_rows = count_without_rows(store.ledger)
    notes = [footer(without_rows)] if without_rows else []
    written = f"Written {clock.now():%Y-%m-%d %H:%M} UTC"
    page = PageData(written, properties, clock.calendar, clock.today(), since, notes)
    page.add_tallies(
        (item for item in tallies.items() if not is_test_property(item[0][1], catalog)),
        read_unmeasured_again(store.tables, since),
    )
    faults = read_faults(store.tables, since)
    page.add_faults(item for item in faults.items() if not is_test_property(item[0][1], catalog))
    turns = [one for one in explained_turns(store.ledger) if not is_test_property(one.property_id, catalog)]
    page.add_turns(_low_turns(store, clock.calendar, declared, turns, since))
    _add_scores(page, store, catalog, since)
    _add_fixes(page, store, clock, turns, since)
    _add_missed(page, store, clock.calendar, since)
    write_page(page, path)


def _add_fixes(
    page: PageData, store: Store, clock: Clock, turns: Sequence[ExplainedTurn], since: date
) -> None:
    """A fix that works has no turns, so its cause is also shown for what happened to the fix."""
    causes, calendar = list_causes(store.ledger), clock.calendar
    first = review_first_now(store, clock, causes)
    for ranked in rank(store.ledger, causes, turns):
        cause = ranked.cause
        moments = (cause.merged_at, cause.status_since) if cause.fix_state else ()
        news = sorted({day for at in moments if at and (day := calendar.day_of(at)) >= since})
        if not (page.has_cause(cause.sig) or news or awaits_review(cause)):
            continue
        page.add_cause(ranked.example)
        page.describe_cause(
            cause.sig,
            {turn.property_id for turn in ranked.turns},
            status=cause.status,
            statusDay=cause.status_since and day_number(calendar.day_of(cause.status_since)),
            newsDays=list(map(day_number, news)),
            note=fix_note(cause, clock.now()) or "no pull request",
            url=cause.url,
            branch=cause.branch if awaits_review(cause) else None,
            doubt=cause.opinions.note,
            waits=awaits_review(cause),
            reviewFirst=cause is first,
            mergedAt=_place_on_chart(calendar, cause.merged_at) if cause.merged_at else None,
        )


def _add_scores(page: PageData, store: Store, catalog: Catalog, since: date) -> None:
    """Each day is counted by itself, as its morning message counts it."""
    days = sorted(day for day in score_days(store.ledger) if day >= since)
    daily = (count for day in days for count in score_counts(store.ledger, catalog, day, day))
    page.add_scores(daily, score_counts(store.ledger, catalog, since, date.max))


def _add_missed(page: PageData, store: Store, calendar: Calendar, since: date) -> None:
    """On the day of the mark, as in the morning message. Its note stays with the conversation."""
    marks = missed_faults(store.ledger)
    entries = entries_by_id(store.ledger, {mark.conversation_id or "" for mark in marks})
    for mark in sorted(marks, key=lambda mark: mark.marked_at, reverse=True):
        call, day = mark.conversation_id or "", calendar.day_of(mark.marked_at)
        if day < since:
            continue
        key = mark.turn_id and mark.turn_id.removeprefix(turn_id(call, ""))
        turn = key and key.removeprefix(f"{call}#t")
        property_id = entries[call].property_id if call in entries else None
        page.add("missed", day, property_id, call=call, turn=turn, shouldBe=mark.should_be)


def _place_on_chart(calendar: Calendar, moment: datetime) -> float:
    day = calendar.day_of(moment)
    return (day_number(day) or 0) + (moment - calendar.start(day)) / timedelta(hours=calendar.hours(day))


def _low_turns(
    store: Store, calendar: Calendar, declared: Catalog | None, turns: Sequence[ExplainedTurn], since: date
) -> Iterator[LowTurn]:
    """A batch at a time, so that few bundles and conversations are in memory at once."""
    ledger = store.ledger
    measured, marks = read_measured(store.tables, turns), verdicts(ledger)
    # The day that the nightly counts it on, or for an unmeasured turn the day it was spoken.
    days = {turn.decision_id: measured.day_of(turn) or calendar.day_of(turn.started_at) for turn in turns}
    for ids in chunks([id_ for id_, day in days.items() if day >= since]):
        by_id, texts = {one.id: one for one in decisions_by_id(ledger, ids)}, explanations(ledger, ids)
        entries = entries_by_id(ledger, {decision.conversation_id for decision in by_id.values()})
        outlines = {id_: _outline(store, declared, entry, measured) for id_, entry in entries.items()}
        tests = {id_ for id_, entry in entries.items() if entry.test}
        for decision in (by_id[id_] for id_ in ids if id_ in by_id):
            if decision.conversation_id in tests:
                continue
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
        (call_outline(conversation, declared, grades), source_of(conversation)) if conversation else ((), "")
    )
