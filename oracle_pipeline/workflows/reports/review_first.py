"""Which waiting fix to read first. The morning message, the report and `oracle causes` all ask here."""

from collections.abc import Sequence
from datetime import date, timedelta

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.decisions import decisions
from oracle_pipeline.workflows.fixes.followup.causes import Cause
from oracle_pipeline.workflows.reports.explained import Explained, explained_turns
from oracle_pipeline.workflows.reports.ranking import RankedCause, awaits_review, rank
from oracle_pipeline.workflows.reports.schedule import last_closed_day
from oracle_pipeline.workflows.reports.tallies import read_measured


def review_first(causes: Sequence[Cause], of_the_day: Sequence[RankedCause]) -> Cause | None:
    """The day's causes come first, then the others by all their turns."""
    in_order = (*(one.cause for one in of_the_day), *causes)
    return next((cause for cause in in_order if awaits_review(cause) and cause.status != "muted"), None)


def review_first_now(runtime: Runtime, causes: Sequence[Cause]) -> Cause | None:
    """The one that the message about the last closed day names."""
    day = last_closed_day(runtime.clock.calendar, runtime.clock.now())
    return review_first(causes, causes_of_day(runtime, causes, day))


def causes_of_day(runtime: Runtime, causes: Sequence[Cause], day: date) -> list[RankedCause]:
    return rank(runtime.ledger, causes, _turns_of_day(runtime, day))


def _turns_of_day(runtime: Runtime, day: date) -> list[Explained]:
    """The same turns as the lines count: those first graded that day."""
    # None was decided before it was graded. A day's slack allows for a grader whose clock is ahead.
    since = runtime.clock.calendar.start(day - timedelta(days=1))
    candidates = explained_turns(runtime.ledger, decisions.c.decided_at >= since)
    measured = read_measured(runtime.store.tables, {turn.conversation_id for turn in candidates}, day, day)
    return [turn for turn in candidates if measured.day_of(turn.conversation_id, turn.turn_key, turn.turn)]
