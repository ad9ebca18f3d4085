"""Counts a speaker's turns on each side of a merge, and records the verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.causes import tally_causes
from oracle_pipeline.storage.ledger.decisions import current_decisions, decisions
from oracle_pipeline.storage.ledger.fixes import Fix, find_fixes, fixes, update_fix
from oracle_pipeline.storage.schemas import TURN_GRADES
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


def last_merged(runtime: Runtime) -> list[Fix]:
    return list(
        {fix.cause_sig: fix for fix in find_fixes(runtime.ledger, fixes.c.state == "merged")}.values()
    )


def measure(runtime: Runtime) -> None:
    merged = last_merged(runtime)
    forbidden = tally_causes(runtime.ledger, decisions.c.row == ALREADY_FORBIDDEN) if merged else {}
    symptoms = {sig: symptom_of(tally.example.bundle) for sig, tally in forbidden.items()}
    windows = [
        _window(runtime, fix, fix.merged_at, recurrences)
        for fix in merged
        if fix.merged_at
        and _is_unsettled(fix, recurrences := _recurrences(runtime, fix, symptoms), runtime.clock.now())
    ]
    for window, counted in zip(windows, _count_turns(runtime, windows), strict=True):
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
        since = runtime.clock.now() if verdict != fix.verdict else fix.verdict_at
        update_fix(runtime.ledger, fix, counts=asdict(rates), verdict=verdict, verdict_at=since)


def _recurrences(runtime: Runtime, fix: Fix, symptoms: Mapping[str, str]) -> int:
    renamed = [sig for sig, symptom in symptoms.items() if symptom == fix.symptom]
    alike = decisions.c.cause_sig.in_([fix.cause_sig, *renamed])
    later = current_decisions(runtime.ledger, decisions.c.started_at > fix.merged_at, alike)
    return sum(recurs(decision, fix) for decision in later)


def _is_unsettled(fix: Fix, recurrences: int, now: datetime) -> bool:
    if fix.verdict_at is None or fix.counts is None:
        return True
    return recurrences != fix.counts["low_after"] or now - fix.verdict_at < RATES_REFRESHED_FOR


def _window(runtime: Runtime, fix: Fix, merged_at: datetime, recurrences: int) -> _Window:
    """The baseline reaches back from the cause's last sighting, so a late merge still has a rate to beat."""
    column = decisions.c
    of_cause = (column.current, column.cause_sig == fix.cause_sig, column.started_at <= merged_at)
    later = sa.select(column.conversation_id, column.turn_key).where(column.started_at > merged_at)
    with runtime.ledger.read() as connection:
        sightings = connection.execute(sa.select(column.started_at).where(*of_cause)).scalars().all()
        diagnosed = frozenset((row.conversation_id, row.turn_key) for row in connection.execute(later))
    start = max(sightings, default=merged_at) - BASELINE
    return _Window(fix, start, merged_at, sum(seen >= start for seen in sightings), recurrences, diagnosed)


def _count_turns(runtime: Runtime, windows: Sequence[_Window]) -> list[Counter[str]]:
    """One pass, a day at a time. A turn is graded after it is spoken, so earlier days hold none of these."""
    counts = [Counter[str]() for _ in windows]
    if windows:
        first_day = runtime.clock.calendar.day_of(min(window.start for window in windows))
        for day in (day for day in runtime.store.tables.days(TURN_GRADES) if day >= first_day):
            turns = runtime.store.tables.read(TURN_GRADES, day)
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
