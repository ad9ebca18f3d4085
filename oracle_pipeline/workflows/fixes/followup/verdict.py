"""Whether a merged fix worked."""

import math
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Literal

from oracle_pipeline.model.odds import CHANCE_OF_LUCK
from oracle_pipeline.storage.ledger.fixes import Fix, LiveBy, Verdict

# A rate taken from a handful of turns can be 100%, which one clean turn would otherwise refute.
FEWEST_TURNS = 20

# Why counts are made afresh: they were of all the speaker's turns, or were split at another time.
Recount = Literal["new rule", "new time"]

_SIGNS = {"prompt": "system prompt", "version": "agent version"}


@dataclass(frozen=True, slots=True)
class Rates:
    """The chances for a behaviour on each side of a change going live, by when the conversation began."""

    turns_before: int
    low_before: int  # those with the behaviour
    turns_after: int
    low_after: int
    unexplained_after: int = 0  # low on the same check, but not diagnosed, so possibly this behaviour
    # Turns whose conversation is gone are taken the way that asks more of the fix: as chances only before.
    unread_before: int = 0
    unread_after: int = 0
    whose: str = field(default="all of the speaker's turns", compare=False)
    live_by: LiveBy = field(default="merge", compare=False)
    live_at: datetime | None = field(default=None, compare=False)

    @classmethod
    def of(cls, fix: Fix) -> "Rates | None":
        if not fix.counts:
            return None
        stored = {one.name: fix.counts[one.name] for one in fields(cls) if one.name in fix.counts}
        return cls(**stored, live_by=fix.live_by or "merge", live_at=fix.live_at)

    @property
    def counts(self) -> dict[str, object]:
        return {one.name: getattr(self, one.name) for one in fields(self) if one.compare}

    @property
    def before(self) -> float | None:
        return self.low_before / self.turns_before if self.turns_before else None

    @property
    def after(self) -> float | None:
        return self.low_after / self.turns_after if self.turns_after else None

    @property
    def turns_needed(self) -> int | None:
        """The least n for which (1 - old rate) ** n is at most CHANCE_OF_LUCK."""
        if not self.before:
            return None
        if self.before >= 1:
            return FEWEST_TURNS
        return max(FEWEST_TURNS, math.ceil(math.log(CHANCE_OF_LUCK) / math.log1p(-self.before)))

    @property
    def verdict(self) -> Verdict | None:
        if self.low_after:
            return "regressed"
        needed = self.turns_needed
        if needed is None or self.turns_after < needed or self.unexplained_after:
            return None
        return "verified"

    def __str__(self) -> str:
        before, after = _share(self.low_before, self.turns_before), _share(self.low_after, self.turns_after)
        if self.live_by == "merge":
            return (
                f"{before} before the merge, {after} after, counting {self.whose}; "
                "the merge time was used, as nothing shows when the change went live"
            )
        sign = _SIGNS.get(self.live_by)
        if self.live_at is None:
            return (
                f"{before} so far, counting {self.whose}; "
                f"the change is not live, as later calls still have the old {sign}"
            )
        source = f"by the calls' {sign}" if sign else "as a person marked it"
        return (
            f"{before} before the change went live, {after} after, counting {self.whose}; "
            f"live since {self.live_at:%Y-%m-%d %H:%M} UTC, {source}"
        )


def next_verdict(given: Verdict | None, rates: Rates, recount: Recount | None) -> Verdict | None:
    """Only a recount takes back a "verified" with no recurrence, and never for what cannot be known."""
    if rates.verdict or given != "verified":
        return rates.verdict
    at_best = rates.turns_after + rates.unread_after + rates.unexplained_after
    if recount == "new time":
        return Rates(rates.turns_before - rates.unread_before, rates.low_before, at_best, 0).verdict
    # Falling a few chances short of a stricter rule disproves nothing; having had hardly any does.
    return None if recount and at_best < FEWEST_TURNS else given


def _share(low: int, turns: int) -> str:
    return f"{low} of {turns} turns ({low / turns:.1%})" if turns else "no turns"
