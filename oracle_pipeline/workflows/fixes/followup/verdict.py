"""Whether a merged fix worked."""

import math
from dataclasses import dataclass
from typing import Literal

CHANCE_OF_LUCK = 0.05
# A rate taken from a handful of turns can be 100%, which one clean turn would otherwise refute.
FEWEST_TURNS = 20


@dataclass(frozen=True, slots=True)
class Rates:
    """The speaker's turns on each side of a merge, split by when the conversation began."""

    turns_before: int
    low_before: int  # those with this cause
    turns_after: int
    low_after: int
    unexplained_after: int = 0  # low on the same check, but not diagnosed, so possibly this cause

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
    def verdict(self) -> Literal["verified", "regressed"] | None:
        if self.low_after:
            return "regressed"
        needed = self.turns_needed
        if needed is None or self.turns_after < needed or self.unexplained_after:
            return None
        return "verified"

    def __str__(self) -> str:
        before = _share(self.low_before, self.turns_before)
        return f"{before} before the merge, {_share(self.low_after, self.turns_after)} after"


def _share(low: int, turns: int) -> str:
    return f"{low} of {turns} turns ({low / turns:.1%})" if turns else "no turns"
