"""Sets two sides against each other. A call's turns go wrong together, so they count for less than calls."""

from dataclasses import dataclass
from typing import Literal

from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.odds import Share, beyond_luck, chance_of_rise, interval
from oracle_pipeline.workflows.compare.tally import LOW_TURNS, Count, Measure, Side, behaviour_in

_KINDS = ("all", "check", "cause")


@dataclass(frozen=True, slots=True)
class Rate:
    turns: int
    calls: int
    rate: float
    interval: tuple[float, float]


@dataclass(frozen=True, slots=True)
class Difference:
    measure: Measure
    example: Bundle | None  # of a cause
    before: Rate
    after: Rate
    change: Literal["worse", "better"] | None  # only where luck does not explain it

    @property
    def presence(self) -> Literal["new", "gone"] | None:
        if self.measure == LOW_TURNS:
            return None
        return "new" if not self.before.turns else "gone" if not self.after.turns else None


def compare(before: Side, after: Side) -> list[Difference]:
    """The total, the checks and then the causes, each with the largest rise first."""
    measures = {LOW_TURNS, *before.counts, *after.counts}
    shown = [measure for measure in measures if measure.kind in _KINDS]
    examples = before.examples | after.examples

    def beyond(first: Side, second: Side) -> set[Measure]:
        chances = {measure: _chance_of_rise(measure, first, second) for measure in measures}
        for sig, example in examples.items():  # a fault that only moved between causes is no change
            cause = Measure("cause", sig)
            chances[cause] = max(chances[cause], chances[behaviour_in(example)])
        return beyond_luck({measure: chances[measure] for measure in shown})

    worse, better = beyond(before, after), beyond(after, before)
    differences = [
        Difference(
            measure,
            examples[measure.key] if measure.kind == "cause" else None,
            _rate(measure, before, after),
            _rate(measure, after, before),
            "worse" if measure in worse else "better" if measure in better else None,
        )
        for measure in shown
    ]
    return sorted(
        differences,
        key=lambda one: (_KINDS.index(one.measure.kind), one.before.rate - one.after.rate, one.measure.key),
    )


def _count(measure: Measure, side: Side) -> Count:
    return side.counts.get(measure, Count())


def _clump(*counts: Count) -> float:
    """How many such turns the call of such a turn has, on average: the factor by which they say less."""
    turns = sum(count.turns for count in counts)
    return sum(count.squares for count in counts) / turns if turns else 1


def _rate(measure: Measure, side: Side, other: Side) -> Rate:
    count = _count(measure, side)
    rate, clump = count.turns / side.turns, _clump(count if count.turns else _count(measure, other))
    return Rate(count.turns, count.calls, rate, interval(rate, side.turns / clump))


def _chance_of_rise(measure: Measure, first: Side, second: Side) -> float:
    """By turns, or by calls, since one long loop would otherwise drown a fault that is in many calls."""
    one, other = _count(measure, first), _count(measure, second)
    if other.turns * first.turns <= one.turns * second.turns:
        return 1
    clump = _clump(one, other)
    by_turns = (
        Share(round(one.turns / clump), round(first.turns / clump)),
        Share(round(other.turns / clump), round(second.turns / clump)),
    )
    by_calls = Share(one.calls, first.calls), Share(other.calls, second.calls)
    return min(1, 2 * min(chance_of_rise([by_turns]), chance_of_rise([by_calls])))
