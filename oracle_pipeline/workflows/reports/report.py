"""The report on what is stored."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path

from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import IndexEntry, entries_by_id
from oracle_pipeline.storage.ledger.decisions import all_decisions, decisions
from oracle_pipeline.storage.ledger.marks import verdicts
from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.ingest.graded_conversations import is_test_property
from oracle_pipeline.workflows.reports.explained import Explained, explained_turns, explanations
from oracle_pipeline.workflows.reports.page_data import LowTurn, PageData, day_number
from oracle_pipeline.workflows.reports.page_file import write_page
from oracle_pipeline.workflows.reports.properties import live_properties
from oracle_pipeline.workflows.reports.ranking import awaits_review, fix_note
from oracle_pipeline.workflows.reports.review_first import review_first_now
from oracle_pipeline.workflows.reports.skeleton import Step, skeleton
from oracle_pipeline.workflows.reports.tallies import Measured, read_measured, read_tallies

NOT_WRITTEN = "Its explanation has not been written yet."


def write_report(runtime: Runtime, path: Path, since: date = date.min) -> None:
    catalog = runtime.catalog
    tallies = read_tallies(runtime.store.tables, since)
    properties = live_properties(catalog, (property_id for _, property_id in tallies))
    page = PageData(
        f"Written {runtime.clock.now():%Y-%m-%d %H:%M} UTC", list(properties.values()), runtime.clock.today()
    )
    page.add_tallies(item for item in tallies.items() if not is_test_property(item[0][1], catalog))
    page.add_turns(_low_turns(runtime, since))
    causes = list_causes(runtime.ledger)
    first = review_first_now(runtime, causes)
    for cause in causes:
        page.describe_cause(
            cause.sig,
            status=cause.status,
            note=fix_note(cause, runtime.clock.now()) or "no pull request",
            url=cause.url,
            branch=cause.branch if awaits_review(cause) else None,
            reviewFirst=cause is first,
            mergedAt=_place_on_chart(runtime.clock.calendar, cause.merged_at) if cause.merged_at else None,
        )
    write_page(page, path)


def _place_on_chart(calendar: Calendar, moment: datetime) -> float:
    day = calendar.day_of(moment)
    return (day_number(day) or 0) + (moment - calendar.start(day)) / timedelta(hours=calendar.hours(day))


def _low_turns(runtime: Runtime, since: date) -> Iterator[LowTurn]:
    """A batch at a time, so that few bundles and conversations are in memory at once."""
    ledger = runtime.ledger
    turns = [one for one in explained_turns(ledger) if not is_test_property(one.property_id, runtime.catalog)]
    measured = read_measured(runtime.store.tables, {turn.conversation_id for turn in turns})
    days = {turn.decision_id: _day(runtime, measured, turn) for turn in turns}
    marks = {(mark.turn_id, mark.digest): mark for mark in verdicts(ledger)}
    for batch in chunks([turn for turn in turns if days[turn.decision_id] >= since]):
        in_batch = decisions.c.id.in_([turn.decision_id for turn in batch])
        texts, skeletons = explanations(ledger, in_batch), _skeletons(runtime, measured, batch)
        by_id = {decision.id: decision for decision in all_decisions(ledger, in_batch)}
        for decision in (by_id[turn.decision_id] for turn in batch if turn.decision_id in by_id):
            mark = marks.get((decision.turn_id, decision.digest))
            yield LowTurn(
                decision.bundle,
                texts.get(decision.id, NOT_WRITTEN),
                days[decision.id],
                decision.property_id,
                skeletons.get(decision.conversation_id, ()),
                right=mark.kind == "right" if mark else None,
                should_be=mark.should_be if mark else None,
            )


def _day(runtime: Runtime, measured: Measured, turn: Explained) -> date:
    """The day that the nightly counts it on, or for an unmeasured turn the day it was spoken."""
    graded = measured.day_of(turn.conversation_id, turn.turn_key, turn.turn)
    return graded or runtime.clock.calendar.day_of(turn.started_at)


def _skeletons(
    runtime: Runtime, measured: Measured, turns: Sequence[Explained]
) -> dict[str, tuple[Step, ...]]:
    entries = entries_by_id(runtime.ledger, {turn.conversation_id for turn in turns})
    return {id_: _skeleton(runtime, entry, measured) for id_, entry in entries.items()}


def _skeleton(runtime: Runtime, entry: IndexEntry, measured: Measured) -> tuple[Step, ...]:
    try:
        conversation = runtime.store.conversations.load(entry)
    except OracleError:
        # One damaged conversation must not cost the whole report. The page says that it could not be read.
        return ()
    grades = measured.grades[entry.conversation_id]
    return skeleton(conversation, runtime.pinned.catalog, grades) if conversation else ()
