"""Whether an amount follows by plain arithmetic from figures that belong together.

With enough numbers at hand almost any amount can be reached. So the ways of reaching one are tried in
families, narrowest first, and only as many count as would together seldom hit an amount picked at random.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, combinations
from typing import NamedTuple

from oracle_pipeline.analysis.figures.result_amounts import Group

CHANCE = 0.08  # the most that the families may cover of the amounts near the stated one
_FEW = 6  # so few near the amount are never chance
_SUBSETS_OF = 7


class Operands(NamedTuple):
    beside: Sequence[int]  # backed amounts of the same message, in order
    spoken: Sequence[int]  # backed amounts of the exchange
    counts: Sequence[float]
    percents: Sequence[int]  # in hundredths of a percent
    settled: Sequence[int]  # totals and payments on record, against which a price is compared
    shares: Sequence[float]  # into how many the words divide an amount
    margin: int  # how far "about" reaches, in cents


def follows_from_speech(target: int, operands: Operands, is_worked_out: bool) -> bool:
    """`is_worked_out`: the sentence presents it as a total, a difference or the like."""
    if not is_worked_out:
        return _reaches(
            target, operands.margin, (runs(operands.beside), _times(operands.spoken, operands.counts))
        )
    return _reaches(target, operands.margin, _from_speech(operands))


def follows_from_records(
    target: int, operands: Operands, groups: Sequence[Group], is_worked_out: bool
) -> bool:
    records = [group.amounts for group in groups]
    singles = list(dict.fromkeys(amount for record in records for amount in record))
    alike = [sum(group.amounts) for group in groups if group.alike]
    if not is_worked_out:
        return _reaches(target, operands.margin, (alike, _times(singles, operands.counts)))
    return _reaches(target, operands.margin, chain([alike], _from_records(operands, records, singles)))


def _from_speech(operands: Operands) -> Iterator[Iterable[int]]:
    spoken, counts = operands.spoken, operands.counts
    near = spoken[:6]
    sums = runs(operands.beside)
    yield sums
    yield _times(spoken, counts[:1])  # the count said nearest
    yield _pairs(near)
    yield _times(spoken, counts)
    yield _times([*sums, *_pairs(near)], counts)
    yield (part for amount in near for rate in operands.percents for part in _shares(amount, rate))
    yield _split(near, [*counts, *operands.shares])
    yield _pairs(spoken)
    yield runs(spoken)
    yield _signed_sums(near)
    yield _across(_times(near, counts), near)
    yield _across(_times(near, counts), _times(near, counts))
    yield _across(sums, spoken)
    yield _subset_sums(spoken[:9])


def _from_records(
    operands: Operands, records: list[list[int]], singles: list[int]
) -> Iterator[Iterable[int]]:
    counts, settled = operands.counts, operands.settled
    totals = list(dict.fromkeys(sum(record) for record in records if len(record) > 1))
    small = [record for record in records if 1 < len(record) <= _SUBSETS_OF]
    quoted = [*operands.spoken[:4], *runs(operands.beside[-4:])]
    yield (abs(price - paid) for paid in settled[:3] for price in singles)
    yield _times(singles[:12], counts[:1])
    yield _signed_sums([*operands.spoken[:4], *settled[:2]])
    yield totals
    yield runs(settled)
    yield _times([*totals, *singles], counts)
    yield _split(singles, operands.shares)
    yield (total for record in small for total in (*_subset_sums(record), *_pairs(record)))
    yield (part for amount in singles for rate in operands.percents for part in _shares(amount, rate))
    yield _across(quoted, totals)
    yield _across(quoted, singles)
    yield _across([abs(price - paid) for paid in settled[:2] for price in singles], operands.spoken[:3])
    yield _times(list(_across(quoted, [*totals, *singles])), counts)
    yield _across(_times(singles[:12], counts), singles[:12])
    yield _across(_times(singles[:6], counts), _times(singles[:6], counts))
    yield _pairs([*totals[:10], *singles[:80]])
    yield runs(totals[:12])


def _reaches(target: int, margin: int, families: Iterable[Iterable[int]]) -> bool:
    grain = 1 if target % 100 or margin else 100
    low, high = target * 0.75, target * 1.25
    allowed = max(_FEW if target > 5000 else 2, CHANCE * (high - low) / max(grain, 2 * margin))
    covered: set[int] = set()
    for family in families:
        near = {amount for amount in family if low <= amount <= high and amount % grain == 0}
        if len(covered | near) <= allowed:
            if target in near or (margin and any(abs(amount - target) <= margin for amount in near)):
                return True
            covered |= near
    return False


def runs(amounts: Sequence[int]) -> list[int]:
    """The sums of neighbouring amounts."""
    return [
        total for start in range(len(amounts)) for total in list(accumulate(amounts[start : start + 8]))[1:]
    ]


def _pairs(amounts: Sequence[int]) -> list[int]:
    return [value for a, b in combinations(amounts, 2) for value in (a + b, abs(a - b))]


def _across(these: Iterable[int], those: Sequence[int]) -> Iterator[int]:
    return (value for a in these for b in those for value in (a + b, abs(a - b)))


def _times(amounts: Sequence[int], counts: Sequence[float]) -> list[int]:
    return [round(amount * count) for amount in amounts for count in counts]


def _split(amounts: Sequence[int], counts: Sequence[float]) -> list[int]:
    return [round(amount / count) for amount in amounts for count in counts]


def _shares(amount: int, rate: int) -> tuple[int, ...]:
    share = (amount * rate + 5000) // 10_000
    return share, amount + share, amount - share


def _subset_sums(amounts: Sequence[int]) -> set[int]:
    sums = {0}
    for amount in amounts:
        sums |= {total + amount for total in sums}
    return sums


def _signed_sums(amounts: Sequence[int]) -> Iterator[int]:
    for a, b, c in combinations(amounts, 3):
        yield from (a + b + c, abs(a + b - c), abs(a - b + c), abs(a - b - c))
