"""What stands around an amount: its words, and the amounts, counts and rates that it may be made from."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from oracle_pipeline.analysis.figures.arithmetic import Operands
from oracle_pipeline.analysis.figures.recorded_amounts import Claim
from oracle_pipeline.analysis.figures.sources import Result, Sources
from oracle_pipeline.analysis.figures.wording import wording_of
from oracle_pipeline.analysis.turn_context import TurnContext
from oracle_pipeline.text.counts import counts_said
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.units import Figure
from oracle_pipeline.text.vocabulary import word_set
from oracle_pipeline.text.words import words_of

_DIVIDED = re.compile(
    r"\beach\b|split|\bways\b|payments|instal|average|apiece|\bper\b|/[a-z]|\ba (?:night|head)"
)
_RATED = re.compile(r"tax|discount|interest|\btip|\boff\b|\bvat\b|cover|insur|fee|deposit")
_SUPPOSES = re.compile(r"\bwould\b|'d |\bwill\b|'ll |\btakes? (?:\w+ ){1,3}to\b")
_EXTRAS = word_set("tax vat fee surcharge shipping delivery insurance tip discount credit deposit coupon")
_MAY_BE_MONEY = ("money", "number", "count")
_PAYMENTS = (("amount",), ("total",))
_PERIODS = (("month", 12), ("quarter", 4), (" day", 30), (" day", 31))  # in a year, or in a month
SPOKEN = 16


class Surroundings:
    """For one message. `earlier`: the agent's amounts before it. `stands`: whether one may be built on."""

    def __init__(
        self,
        context: TurnContext,
        sources: Sources,
        amounts: list[Figure],
        earlier: Sequence[int],
        stands: Callable[[Figure], bool],
    ) -> None:
        self._context, self._sources, self._text = context, sources, context.said.folded
        self._amounts, self._earlier, self._stands = amounts, earlier, stands

    def claim(self, figure: Figure) -> Claim:
        at = self.places[figure]
        before, after = self._amounts[max(0, at - 1) : at], self._amounts[at + 1 : at + 2]
        wording = wording_of(figure, next(iter(before), None), next(iter(after), None), self._context.said)
        message = self._text[max(0, figure.start - 400) : figure.end + 200]
        return Claim(
            figure.cents[0], wording, self.sentence(figure), message, self._said, self._context.since
        )

    def operands(self, figure: Figure) -> Operands:
        context, sentence, at = self._context, self.sentence(figure), self.places[figure]
        start, end = context.said.span_at(figure.start)
        earlier = list(filter(self._stands, self._amounts[max(0, at - SPOKEN) : at]))[::-1]
        later = list(filter(self._stands, self._amounts[at + 1 : at + 1 + SPOKEN]))
        beside = [other for other in (*earlier, *later) if start <= other.start < end]
        nearest = [
            self.value(other)
            for other in dict.fromkeys([*beside, *earlier[:2], *later[:1], *earlier, *later])
        ]
        spoken = [*nearest, *_callers_amounts(context), *reversed(self._earlier)]
        wording = self.claim(figure).wording
        label = f"\n{sentence} {wording.heading}"
        counts = counts_said(label, figures_in(label, words_of(label)))
        counts += [count for reply in context.replies[-3:] for count in reply.counts[:4]]
        held = [result.holds for result in self.results] + [self._sources.briefing]
        all_counts = [*counts, *context.counts, *(count for each in held for count in each.counts)]
        all_counts = list(dict.fromkeys(all_counts))[:6]
        put_forward = _callers_amounts(context)[:2] if _SUPPOSES.search(sentence) else []
        return Operands(
            spoken=[*nearest, *(cents for cents in dict.fromkeys(spoken) if cents not in nearest)][:SPOKEN],
            beside=[self.value(other) for other in beside],
            named=self._named_in(sentence),
            recorded=list(dict.fromkeys([*self._recorded[:12], *self._in_prompts])),
            payments=[a.cents for each in held for a in each.amounts if a.key[-1:] in _PAYMENTS][:10],
            records=[record for each in held for record in each.records],
            columns=[column for each in held for column in each.columns][:120],
            alike=self._alike,
            listed=self._in_prompts,
            adjusted=[(held, said) for said in put_forward for held in self._recorded[:6]],
            counts=list(dict.fromkeys(counts))[:4],
            all_counts=all_counts,
            shares=[
                *(all_counts if _DIVIDED.search(label) else ()),
                *(n for word, n in _PERIODS if word in label),
            ],
            is_a_price=wording.names_a_price,
            percents=self._percents(sentence),
            known_percents=self._known_percents,
        )

    def numbers_said(self, figure: Figure) -> list[int]:
        """Speech leaves units out: "seventy for the cats and sixty for parking". None if all have theirs."""
        start, end = self._context.said.span_at(figure.start)
        start = self._context.said.span_at(max(0, start - 1))[0]  # the parts may have a sentence of their own
        beside = [f for f in self._context.said.figures if start <= f.start < end and f.start != figure.start]
        heard = [f for reply in self._context.replies[-1:] for f in reply.figures]
        numbers = [f for f in (*beside, *heard) if f.kind in _MAY_BE_MONEY and f.cents[0] >= 1000]
        return [f.cents[0] for f in numbers] if any(f.kind != "money" for f in numbers) else []

    def quantities_and_rates(self) -> tuple[list[int], set[int]]:
        """The numbers lately said that are too large to be counts, and all that they may be priced at."""
        said = [f for m in (self._context.said, *self._context.exchange[:2]) for f in m.figures[:40]]
        quantities = [f.cents[0] for f in said if f.kind in ("number", "count") and f.cents[0] > 3100]
        known = [each.cents for each in self._sources.known()] if quantities else []
        return quantities, {cents for figure in said for cents in figure.cents}.union(*known)

    def _named_in(self, sentence: str) -> list[list[int]]:
        by_key: dict[tuple[str, ...], dict[int, None]] = defaultdict(dict)
        for result in self.results:
            for amount in result.holds.amounts:
                is_one_of_them = any(
                    f"{word}s " in sentence for word in amount.under[-2:]
                )  # "your gift cards"
                if is_one_of_them or any(name in sentence for name in amount.names):
                    by_key[amount.key][amount.cents] = None
        return [list(prices)[:6] for prices in by_key.values()][:8]

    def _percents(self, sentence: str) -> list[int]:
        messages = (self._context.said, *self._context.exchange[:2])
        percents = [f.cents[0] for message in messages for f in message.figures[:200] if f.kind == "percent"]
        if _RATED.search(sentence):
            percents += sorted(rate for known in self._sources.known() for rate in known.percents)[:6]
        return percents[:8]

    @cached_property
    def _known_percents(self) -> list[int]:
        """The prompt's and the briefing's. A result's small numbers would match too much."""
        return sorted({rate for known in self._sources.known()[1:] for rate in known.percents})[:3]

    def value(self, figure: Figure) -> int:
        """Of its readings, the one that a source gives."""
        held = (cents for cents in figure.cents if self._sources.hold(figure._replace(cents=(cents,))))
        return next(held, figure.cents[0]) if len(figure.cents) > 1 else figure.cents[0]

    def sentence(self, figure: Figure) -> str:
        start, end = self._context.said.span_at(figure.start)
        return self._text[max(start, figure.start - 400) : min(end, figure.end + 200)]

    @cached_property
    def results(self) -> list[Result]:
        return self._sources.results()

    @cached_property
    def _recorded(self) -> list[int]:
        held = (*(result.holds for result in self.results), self._sources.briefing)
        return list(dict.fromkeys(amount.cents for each in held for amount in each.amounts))

    @cached_property
    def _alike(self) -> list[list[int]]:
        by_key: dict[tuple[int, tuple[str, ...]], list[int]] = defaultdict(list)
        for result in self.results[:6]:
            for amount in result.holds.amounts:
                by_key[result.call.position, amount.key].append(amount.cents)
        return [amounts[:8] for amounts in by_key.values() if len(amounts) > 1][:8]

    @cached_property
    def extras(self) -> list[int]:
        """Recorded amounts that go on top of a price or come off it."""
        held = (amount for result in self.results for amount in result.holds.amounts)
        return [*(amount.cents for amount in held if not _EXTRAS.isdisjoint(amount.key)), *self._in_prompts]

    @cached_property
    def _in_prompts(self) -> list[int]:
        return [cents for known in self._sources.known()[2:] for cents in sorted(known.amounts)[:20]]

    @cached_property
    def places(self) -> dict[Figure, int]:
        return {figure: at for at, figure in enumerate(self._amounts)}

    @cached_property
    def _said(self) -> set[int]:
        return {cents for figure in self._amounts for cents in figure.cents}


def _callers_amounts(context: TurnContext) -> list[int]:
    return [
        figure.cents[0]
        for message in context.exchange
        if not message.by_agent
        for figure in message.figures[-4:]
        if figure.cents
        and (figure.kind == "money" or (figure.kind in ("number", "count") and figure.cents[0] > 6000))
    ][:4]
