"""Counts a speaker's turns on each side of a merge, and records the verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.storage.ledger.causes import (
    diagnosed_after,
    sightings_until,
    tally_row,
    turns_after_merge,
)
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.fixes import Fix, merged_fixes, update_fix
from oracle_pipeline.storage.schemas import TURN_GRADES
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.followup.symptoms import ALREADY_FORBIDDEN, recurs, symptom_of
from oracle_pipeline.workflows.fixes.followup.verdict import Rates

BASELINE = timedelta(days=28)
# After this, a fix that has its verdict costs no reading of grades, unless its cause comes back.
RATES_REFRESHED_FOR = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class _Window:
    fix: Fix
    start: datetime
    merged_at: datetime
    low_before: int
    low_after: int
    diagnosed_after: frozenset[tuple[str, str]]


def last_merged(ledger: Ledger) -> list[Fix]:
    return list({fix.cause_sig: fix for fix in merged_fixes(ledger)}.values())


def measure(store: Store, clock: Clock) -> None:
    ledger = store.ledger
    merged = last_merged(ledger)
    forbidden = tally_row(ledger, ALREADY_FORBIDDEN) if merged else {}
    symptoms = {sig: symptom_of(tally.example.bundle) for sig, tally in forbidden.items()}
    windows = [
        _window(ledger, fix, fix.merged_at, recurrences)
        for fix in merged
        if fix.merged_at
        and _is_unsettled(fix, recurrences := _recurrences(ledger, fix, symptoms), clock.now())
    ]
    for window, counted in zip(windows, _count_turns(store, clock, windows), strict=True):
        rates = Rates(
            turns_before=max(counted["before"], window.low_before),
            low_before=window.low_before,
            turns_after=max(counted["after"], window.low_after),
            low_after=window.low_after,
            unexplained_after=counted["unexplained"],
        )
        fix = window.fix
        # A turn that still awaits its diagnosis does not take back a verdict already given.
        verdict = rates.verdict or fix.verdict
        since = clock.now() if verdict != fix.verdict else fix.verdict_at
        update_fix(ledger, fix, counts=asdict(rates), verdict=verdict, verdict_at=since)


def _recurrences(ledger: Ledger, fix: Fix, symptoms: Mapping[str, str]) -> int:
    renamed = [sig for sig, symptom in symptoms.items() if symptom == fix.symptom]
    later = turns_after_merge(ledger, [fix.cause_sig, *renamed], fix)
    return sum(recurs(decision, fix) for decision in later)


def _is_unsettled(fix: Fix, recurrences: int, now: datetime) -> bool:
    if fix.verdict_at is None or fix.counts is None:
        return True
    return recurrences != fix.counts["low_after"] or now - fix.verdict_at < RATES_REFRESHED_FOR


def _window(ledger: Ledger, fix: Fix, merged_at: datetime, recurrences: int) -> _Window:
    """The baseline reaches back from the cause's last sighting, so a late merge still has a rate to beat."""
    sightings = sightings_until(ledger, fix.cause_sig, merged_at)
    diagnosed = diagnosed_after(ledger, merged_at)
    start = max(sightings, default=merged_at) - BASELINE
    return _Window(fix, start, merged_at, sum(seen >= start for seen in sightings), recurrences, diagnosed)


def _count_turns(store: Store, clock: Clock, windows: Sequence[_Window]) -> list[Counter[str]]:
    """One pass, a day at a time. A turn is graded after it is spoken, so earlier days hold none of these."""
    counts = [Counter[str]() for _ in windows]
    if windows:
        first_day = clock.calendar.day_of(min(window.start for window in windows))
        for day in (day for day in store.tables.days(TURN_GRADES) if day >= first_day):
            turns = store.tables.read(TURN_GRADES, day)
            live = turns.filter(pc.invert(pc.fill_null(turns["test"], False)))
            for window, counted in zip(windows, counts, strict=True):
                counted.update(_count_day(live, window))
    return counts


def _count_day(turns: pa.Table, window: _Window) -> dict[str, int]:
    check, _, speaker = window.fix.symptom.split("|", 2)
    if speaker != "-":
        turns = turns.filter(pc.field("speaker") == speaker)
    spoken = turns.filter(pc.field("startedAt") >= window.start)
    after = spoken.filter(pc.field("startedAt") > window.merged_at)
    low = after.filter(pc.field("grade") < LOW_GRADE).select(["conversationId", "turnKey", "findings"])
    unexplained = sum(
        check in row["findings"] and (row["conversationId"], row["turnKey"]) not in window.diagnosed_after
        for row in low.to_pylist()
    )
    return {"before": len(spoken) - len(after), "after": len(after), "unexplained": unexplained}
