"""Counts a behaviour and its chances on each side of a change going live, and records the verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any

import pyarrow.compute as pc

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.storage.ledger.causes import (
    Tally,
    diagnosed_since,
    last_sighting,
    tally_causes,
    turns_since,
)
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.fixes import Fix, merged_fixes, update_fix
from oracle_pipeline.storage.ledger.readings import Reading, keep_only_readings_of
from oracle_pipeline.storage.schemas import TURN_GRADES
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.followup.behaviour import Behaviour, behaviour_of
from oracle_pipeline.workflows.fixes.followup.chances import Chances
from oracle_pipeline.workflows.fixes.followup.going_live import prompt_change, with_going_live
from oracle_pipeline.workflows.fixes.followup.last_count import (
    days_since,
    is_counted,
    mark_counted,
    sources_of_count,
)
from oracle_pipeline.workflows.fixes.followup.reading import read_conversations
from oracle_pipeline.workflows.fixes.followup.verdict import Rates, Recount, next_verdict

BASELINE = timedelta(days=28)
# After this, a fix that has its verdict costs no reading of grades, unless its check fires again.
RATES_REFRESHED_FOR = timedelta(days=30)
MEASURING = "measure-fixes"  # the lock on a merged fix's verdict and on when it went live

_COLUMNS = ["conversationId", "turnKey", "turn", "startedAt", "grade", "findings"]


@dataclass(frozen=True, slots=True)
class _Window:
    fix: Fix
    behaviour: Behaviour
    causes: Mapping[str, Tally]  # those under which the behaviour may be filed
    start: datetime
    turns: list[dict[str, Any]] = field(default_factory=list)  # the speaker's, from `turn_grades`

    @property
    def sightings(self) -> int:
        return sum(tally.turns for tally in self.causes.values())


def last_merged(ledger: Ledger) -> list[Fix]:
    return list({fix.cause_sig: fix for fix in merged_fixes(ledger)}.values())


def measure(store: Store, clock: Clock, pinned: Pinned) -> None:
    ledger = store.ledger
    with ledger.lock(MEASURING):
        merged = last_merged(ledger)
        tallies = tally_causes(ledger)
        every = filter(None, (_window(ledger, fix, tallies) for fix in merged))
        windows = [window for window in every if _is_unsettled(window, clock.now())]
        if windows:
            _judge_if_changed(store, clock, pinned, windows)
        keep_only_readings_of(ledger, [window.fix.claim_key for window in windows])


def _judge_if_changed(store: Store, clock: Clock, pinned: Pinned, windows: Sequence[_Window]) -> None:
    start = min(window.start for window in windows)
    # Taken before the count, so that what is written during it is counted the next time.
    sources = [
        sources_of_count(store, clock, pinned.catalog, start),
        [(window.fix.claim_key, window.start, window.sightings) for window in windows],
    ]
    if is_counted(store.ledger, sources):
        return
    _gather_turns(store, days_since(store, clock, start), windows)
    for window in windows:
        _judge(store, clock, pinned, window)
    mark_counted(store.ledger, sources)


def _window(ledger: Ledger, fix: Fix, tallies: Mapping[str, Tally]) -> _Window | None:
    """The baseline reaches back from the cause's last sighting, so a late merge still has a rate to beat."""
    behaviour = behaviour_of(ledger, fix.cause_sig)
    if behaviour is None or fix.merged_at is None:
        return None
    causes = {sig: tally for sig, tally in tallies.items() if behaviour.may_be_under(tally.example.bundle)}
    start = (last_sighting(ledger, fix.cause_sig, fix.merged_at) or fix.merged_at) - BASELINE
    return _Window(fix, behaviour, causes, start)


def _is_unsettled(window: _Window, now: datetime) -> bool:
    fix = window.fix
    if fix.verdict is None or fix.verdict_at is None or fix.counts is None:
        return True
    is_as_counted = (fix.counts.get("sightings"), fix.counts.get("since")) == (window.sightings, _since(fix))
    return not is_as_counted or now - fix.verdict_at < RATES_REFRESHED_FOR


def _gather_turns(store: Store, days: Sequence[date], windows: Sequence[_Window]) -> None:
    """One pass, a day at a time."""
    for day in days:
        turns = store.tables.read(TURN_GRADES, day)
        live = turns.filter(pc.invert(pc.fill_null(turns["test"], False)))
        for window in windows:
            own = live.filter(pc.field("startedAt") >= window.start)
            if speaker := window.behaviour.speaker:
                own = own.filter(pc.field("speaker") == speaker)
            window.turns.extend(own.select(_COLUMNS).to_pylist())


def _judge(store: Store, clock: Clock, pinned: Pinned, window: _Window) -> None:
    before = window.fix
    chances = Chances(window.behaviour, pinned.catalog or Catalog())
    change = prompt_change(pinned, before, window.behaviour.speaker)
    began = {turn["conversationId"]: turn["startedAt"] for turn in window.turns}
    readings = read_conversations(store, pinned.catalog, before.claim_key, chances, change, began)
    fix = with_going_live(before, change, began, readings.values())
    rates = _count(store.ledger, replace(window, fix=fix), readings)
    counted_since = (before.counts or {}).get("since")
    is_recount = counted_since != _since(fix)
    recount: Recount = "new time" if counted_since else "new rule"
    verdict = next_verdict(before.verdict, rates, recount if is_recount else None)
    update_fix(
        store.ledger,
        fix,
        counts=rates.counts | {"whose": str(chances), "sightings": window.sightings, "since": _since(fix)},
        live_by=fix.live_by,
        live_at=fix.live_at,
        not_live_in=fix.not_live_in,
        verdict=verdict,
        verdict_at=clock.now() if verdict != before.verdict else before.verdict_at,
        corrections=before.corrections + _is_correction(before, verdict, is_recount),
    )


def _is_correction(before: Fix, verdict: str | None, is_recount: bool) -> bool:
    """A fault that comes back after a sound "verified" is news, and corrects nothing."""
    if before.verdict in (None, verdict):
        return False
    return is_recount or before.verdict == "regressed"


def _since(fix: Fix) -> str:
    """What the counts were split by. Counts that lack it are of all the speaker's turns."""
    return f"{fix.live_by} {fix.live_at and fix.live_at.timestamp()}"


def _count(ledger: Ledger, window: _Window, readings: Mapping[str, Reading]) -> Rates:
    fix, behaviour = window.fix, window.behaviour
    faults: Counter[bool] = Counter()  # as are the others, by whether the change was live
    clean: Counter[bool] = Counter()
    unread: Counter[bool] = Counter()
    unexplained: Counter[bool] = Counter()
    is_fault = {}  # where a diagnosis says
    for decision in turns_since(ledger, window.causes, window.start):
        turn = (decision.conversation_id, decision.turn_key)
        if decision.cause_sig == fix.cause_sig or behaviour.decided(decision.bundle):
            is_fault[turn] = True
            faults[fix.was_live_for(decision.conversation_id, decision.started_at)] += 1
        elif behaviour.by_grader or decision.bucket == "grader gap":
            is_fault[turn] = False
    diagnosed = diagnosed_since(ledger, window.start)
    for row in window.turns:
        turn, number = (row["conversationId"], row["turnKey"]), row["turn"]
        reading, is_live = readings.get(turn[0]), fix.was_live_for(turn[0], row["startedAt"])
        if is_fault.get(turn):
            continue
        suspect = behaviour.check in row["findings"] and turn not in is_fault
        awaits_diagnosis = row["grade"] < LOW_GRADE and turn not in diagnosed
        if suspect and awaits_diagnosis and not (reading and number in reading.other_faults):
            unexplained[is_live] += 1
            clean[is_live] += not is_live
        elif reading is None:
            unread[is_live] += 1
        elif suspect and number in reading.faults and not behaviour.by_grader:
            faults[is_live] += 1  # too light to be explained, or a heavier fault decided the turn
        else:
            clean[is_live] += number in reading.chances
    return Rates(
        turns_before=faults[False] + clean[False] + unread[False],
        low_before=faults[False],
        turns_after=faults[True] + clean[True],
        low_after=faults[True],
        unexplained_after=unexplained[True],
        unread_before=unread[False],
        unread_after=unread[True],
    )
