"""Intervals for a rate, and whether a difference between two rates is more than luck."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")

CHANCE_OF_LUCK = 0.05
_Z = 1.96  # for 95%


class Share(NamedTuple):
    hits: int
    of: int


def interval(rate: float, size: float) -> tuple[float, float]:
    """Wilson's, at 95%."""
    spread = _Z * math.sqrt(rate * (1 - rate) / size + (_Z / size / 2) ** 2)
    middle, scale = rate + _Z**2 / size / 2, 1 + _Z**2 / size
    return max(0.0, (middle - spread) / scale), min(1.0, (middle + spread) / scale)


def chance_of_rise(pairs: Iterable[tuple[Share, Share]]) -> float:
    """That the second shares would hold this many or more, if within each pair both had one rate.

    It is exact: Fisher's test for one pair, and for several the same test stratified.
    """
    odds, seen = [1.0], 0
    for first, second in pairs:
        total = first.hits + second.hits
        least = max(0, total - first.of)
        ways = _log_ways(first.of + second.of, total)
        own = [
            math.exp(_log_ways(second.of, count) + _log_ways(first.of, total - count) - ways)
            for count in range(least, min(total, second.of) + 1)
        ]
        summed = [0.0] * (len(odds) + len(own) - 1)
        for so_far, chance in enumerate(odds):
            for count, other in enumerate(own):
                summed[so_far + count] += chance * other
        odds, seen = summed, seen + second.hits - least
    return min(1.0, sum(odds[seen:]))


def beyond_luck(chances: Mapping[Key, float]) -> set[Key]:
    """Holm's method: however many are tested, luck puts any here at most CHANCE_OF_LUCK of the time."""
    found = set()
    for place, key in enumerate(sorted(chances, key=chances.__getitem__)):
        if round(chances[key] * (len(chances) - place), 9) > CHANCE_OF_LUCK:
            break
        found.add(key)
    return found


def _log_ways(items: int, chosen: int) -> float:
    return math.lgamma(items + 1) - math.lgamma(chosen + 1) - math.lgamma(items - chosen + 1)
