"""A stated total must equal its stated parts, whatever a tool returned."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, product
from typing import NamedTuple

from oracle_pipeline.analysis.figures.total_parts import TAKES_AWAY, TAKES_IN_MORE, is_total, parts_of
from oracle_pipeline.analysis.turn_context import TurnContext
from oracle_pipeline.text.units import Figure

_ADDS = re.compile(r"\bplus\b|\+|on top of")
_IS_TAKEN_AWAY = re.compile(
    r"(?:\bminus(?: [a-z]+){0,3} |(?<!after )(?<!with )discount\W{1,6}|[:|] \**-)[$€£]?$"
)
_COUNT_TIMES = re.compile(r"(?: [a-z]+){0,2} (?:at|x|×|\*|@) [$€£]?")
_EACH_MAKES = re.compile(
    r"(?: each| apiece| (?:a|per) [a-z]+)?,? "
    r"(?:=|is|comes? to|makes|(?:for a|so the|so your) total (?:of|is)) \**[$€£]?"
)
_OLD_AND_NEW = re.compile(
    r"\b(?:old|original|paid|current|was)\b.{0,120}\bnew\b.{0,120}difference (?:is|of) \**[$€£]?$"
)
_CUES = ("total", "altogether", "in all", " to ", "=", "difference", "insgesamt", " each ")
_MOST_PARTS = 6


class Sums(NamedTuple):
    right: dict[Figure, Sequence[Figure]]  # each total with its parts
    wrong: set[Figure]


def sums_in(amounts: list[Figure], context: TurnContext) -> Sums:
    text, sums = context.said.folded, Sums({}, set())
    if len(amounts) < 2 or not any(map(text.__contains__, _CUES)):
        return sums
    seen = 0
    for (start, _), group in groupby(amounts, key=lambda figure: context.said.span_at(figure.start)):
        together = list(group)
        if _is_wrong_product(together, start, context) or _is_wrong_difference(together, start, context):
            sums.wrong.add(together[-1])
        for total in (figure for figure in {together[0], together[-1]} if is_total(text, figure)):
            parts = parts_of(
                text, total, together, amounts[max(0, seen - 16) : seen], amounts[seen + 1 : seen + 9]
            )
            if not 1 < len(parts) <= _MOST_PARTS:
                continue
            if _adds_up(text, total, parts, context.counts):
                sums.right[total] = parts
            else:
                sums.wrong.add(total)
        seen += len(together)
    return sums


def _is_wrong_product(amounts: list[Figure], start: int, context: TurnContext) -> bool:
    """As in "3 tickets at $40 each comes to $130"."""
    text = context.said.folded
    if len(amounts) != 2 or not _EACH_MAKES.fullmatch(text, amounts[0].end, amounts[1].start):
        return False
    price, total = amounts
    figures = context.said.figures
    first, last = (bisect_left(figures, at, key=lambda figure: figure.start) for at in (start, price.start))
    counts = [figure for figure in figures[first:last] if figure.cents]
    if len(counts) != 1 or not _COUNT_TIMES.fullmatch(text, counts[0].end, price.start):
        return False
    products = {round(cents * counts[0].cents[0] / 100) for cents in price.cents}
    return not TAKES_IN_MORE.search(text, total.end, total.end + 24) and not _is_multiple(
        total, products, context
    )


def _is_wrong_difference(amounts: list[Figure], start: int, context: TurnContext) -> bool:
    """As in "the old fare was $300 and the new one is $380, so the difference is $90"."""
    text = context.said.folded
    if len(amounts) != 3 or "fee" in text[start : amounts[2].start]:
        return False
    old, new, difference = amounts
    differences = {abs(a - b) for a in old.cents for b in new.cents}
    is_stated = (
        "difference" in text[new.end : difference.start]
        and _OLD_AND_NEW.search(text, max(start, old.start - 60), difference.start) is not None
    )
    return is_stated and not _is_multiple(difference, differences, context)


def _is_multiple(stated: Figure, values: set[int], context: TurnContext) -> bool:
    return any(round(value * count) in stated.cents for value in values for count in (1, *context.counts))


def worked_totals(text: str, amounts: Sequence[Figure]) -> set[Figure]:
    """The totals that the message arrives at by adding amounts that it has stated."""
    if len(amounts) < 3 or "total" not in text:
        return set()
    return {
        figure
        for at, figure in enumerate(amounts[2:], start=2)
        if is_total(text, figure)
        and _ADDS.search(text, max(0, figure.start - 400), figure.start)
        and all(other.cents != figure.cents for other in amounts[max(0, at - 12) : at])
    }


def _adds_up(text: str, total: Figure, parts: Sequence[Figure], counts: Sequence[float]) -> bool:
    """A part may be taken away where the words allow it, or be the price of each of several."""
    span = text[max(0, min(total.start, parts[0].start) - 40) : max(total.end, parts[-1].end) + 24]
    factors = [1, *counts[: 3 if len(parts) < 5 else 1], *([-1] if TAKES_AWAY.search(span) else [])]
    terms = [
        {round(cents * factor) for cents in part.cents for factor in _signed(text, part, factors)}
        for part in parts
    ]
    terms[0] = {term for term in terms[0] if term > 0} or terms[0]  # what the others are taken from
    sums = {abs(sum(choice)) for choice in product(*terms)}
    return any(round(value * factor) in total.cents for value in sums for factor in (1, *counts))


def _signed(text: str, part: Figure, factors: list[float]) -> list[float]:
    is_taken_away = _IS_TAKEN_AWAY.search(text, max(0, part.start - 32), part.start)
    return [-abs(factor) for factor in factors] if is_taken_away else factors
