"""Whether each figure of a turn is backed, disproved or unverified. Only proof accuses."""

import re
from collections import defaultdict, deque
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

from oracle_pipeline.analysis.figures.arithmetic import (
    Operands,
    follows,
    follows_from,
    follows_from_speech,
    may_follow,
)
from oracle_pipeline.analysis.figures.asserted_figures import asserted_figures
from oracle_pipeline.analysis.figures.derived_times import is_converted, is_shifted, may_be_converted
from oracle_pipeline.analysis.figures.rivals import (
    Claim,
    Rival,
    differs_from_listed,
    is_near,
    names_unknown_thing,
    rival_price,
    rival_shown_next,
    rivals_of_working,
)
from oracle_pipeline.analysis.figures.sources import Result, Sources
from oracle_pipeline.analysis.figures.totals import Sum, sums_in
from oracle_pipeline.analysis.figures.wording import is_worked_out_time, wording_of
from oracle_pipeline.analysis.turn_context import RecordSoFar, TurnContext
from oracle_pipeline.text.counts import counts_said
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.units import SYMBOLS, Figure
from oracle_pipeline.text.vocabulary import word_set
from oracle_pipeline.text.words import words_of

# differs: a result holds another amount for it. unsourced: nothing in the record gives it.
Doubt = Literal["differs", "wrong_total", "unsourced", "unverified"]

_ROUGHLY = re.compile(
    r"(?:about|around|roughly|approximately|approx\.?|nearly|almost|close to|under|over|below|above|less than"
    r"|more than|[~≈])[ *]*[$€£]?$"
)
_OR_SO = re.compile(r" ?(?:or so|ish|give or take|or thereabouts)\b")
_DIVIDED = re.compile(
    r"\beach\b|split|\bways\b|payments|instal|average|apiece|\bper\b|/[a-z]|\ba (?:night|head)"
)
_RATED = re.compile(r"tax|discount|interest|\btip|\boff\b|\bvat\b|cover|insur|fee|deposit")
_SUPPOSES = re.compile(r"\bwould\b|'d |\bwill\b|'ll |\btakes? (?:\w+ ){1,3}to\b")
_EXTRAS = word_set("tax vat fee surcharge shipping delivery insurance tip discount credit deposit coupon")
_PAYMENTS = (("amount",), ("total",))
_PERIODS = (("month", 12), ("quarter", 4))  # in a year
_SPOKEN = 16
_MOST_DOUBTED = 40  # in one message; past that, a figure is left alone


class Verdict(NamedTuple):
    figure: Figure
    doubt: Doubt
    held_by: str | None = None  # the tool whose result holds the other amount
    is_of_unknown_thing: bool = False  # no result speaks of what it is for


class FigureJudge:
    """Follows one conversation, and remembers the amounts that the agent has worked out."""

    def __init__(self, so_far: RecordSoFar) -> None:
        self.sources = Sources(so_far)
        self.spoken: deque[int] = deque(maxlen=_SPOKEN)  # the agent's latest amounts, but the disproved
        self.derived: set[int] = set()
        self.unverified: set[int] = set()

    def verdicts(self, context: TurnContext) -> list[Verdict]:
        """On the turn's figures that are not backed, in the order said."""
        figures = asserted_figures(context)
        if not figures:
            return []
        self.sources.catch_up(context)
        return _Message(self, context, figures).verdicts()


class _Message:
    def __init__(self, judge: FigureJudge, context: TurnContext, figures: list[Figure]) -> None:
        self._judge, self._sources, self._context = judge, judge.sources, context
        self._text = context.said.folded
        self._figures = figures
        self._amounts = [figure for figure in figures if figure.kind == "money"]
        self._doubts: dict[Figure, Verdict] = {}

    def verdicts(self) -> list[Verdict]:
        unheld = (figure for figure in self._figures if not self._is_held(figure))
        doubted = [figure for figure, _ in zip(unheld, range(_MOST_DOUBTED), strict=False)]
        self._doubts = {figure: Verdict(figure, "unsourced") for figure in doubted}
        sums = {each.total: each for each in sums_in(self._amounts, self._context)}
        # Twice, since a total may be stated before the difference that it includes.
        for figure in doubted * (2 if len(doubted) > 1 else 1):
            if figure in self._doubts:
                self._settle(figure, sums.get(figure))
        for each in sums.values():
            if self._is_miscounted(each):
                self._doubts[each.total] = Verdict(each.total, "wrong_total")
        unverified = (verdict.figure for verdict in self._doubts.values() if verdict.doubt == "unverified")
        self._judge.unverified.update(cents for figure in unverified for cents in figure.cents)
        self._judge.spoken.extend(map(self._value, filter(self._stands, self._amounts[-_SPOKEN:])))
        return sorted(self._doubts.values(), key=lambda verdict: verdict.figure.start)

    def _is_held(self, figure: Figure) -> bool:
        if self._sources.hold(figure) or not self._judge.derived.isdisjoint(figure.cents):
            return True
        is_whole = figure.kind == "money" and figure.cents[0] >= 2000 and not figure.cents[0] % 100
        # It may leave off the cents, unless it writes them.
        margin = max(_margin(figure, self._text), 99 * (is_whole and "." not in self._words(figure)))
        return margin > 1 and any(
            abs(cents - figure.cents[0]) <= margin for known in self._sources.known() for cents in known.cents
        )

    def _settle(self, figure: Figure, stated_sum: Sum | None) -> None:
        if self._sources.confirm_later(figure, self._context.turn.position):
            verdict = None
        elif figure.kind == "time":
            verdict = self._on_time(figure)
        elif stated_sum and stated_sum.is_right and all(map(self._stands, stated_sum.parts)):
            verdict = None
        else:
            verdict = self._on_amount(figure)
        if verdict is None:
            del self._doubts[figure]
            self._judge.derived.update(figure.cents if figure.kind == "money" else ())
        else:
            self._doubts[figure] = verdict

    def _on_time(self, figure: Figure) -> Verdict | None:
        known, context = self._sources.known(), self._context
        if is_shifted(figure, known, context) or is_converted(figure, known, context):
            return None
        is_worked_out = any(each.minutes for each in known) and is_worked_out_time(figure, context.said)
        if is_worked_out or may_be_converted(figure, known, context):
            return Verdict(figure, "unverified")
        is_unknown = names_unknown_thing(self._sentence(figure), self._results)
        return Verdict(figure, "unsourced", is_of_unknown_thing=is_unknown)

    def _on_amount(self, figure: Figure) -> Verdict | None:
        if not self._judge.derived.isdisjoint(figure.cents) or self._is_an_id(figure):
            return None
        if not self._judge.unverified.isdisjoint(figure.cents) or self._is_unverified_elsewhere(figure):
            return Verdict(figure, "unverified")
        claim, operands = self._claim(figure), self._operands(figure)
        is_worked_out, margin = claim.wording.is_worked_out, _margin(figure, self._text)
        rivals = rivals_of_working(claim, self._results) if is_worked_out else []
        # A long search hits on a round amount by chance, so a result's own amount is weighed before it.
        is_rivalled = any(rival.is_sure for rival in rivals)
        is_long = bool(claim.cents % 100) or (
            not is_rivalled and (is_worked_out or claim.wording.may_conclude)
        )
        if any(follows(cents, margin, operands, is_long) for cents in figure.cents):
            return None
        if is_worked_out and (rivals := rivals or self._rivals_shown_next(claim)):
            is_derived = follows_from_speech(claim.cents, margin, operands) or any(
                follows_from(claim.cents, margin, rival.cents, operands) for rival in rivals[:4]
            )
            if is_derived:
                return None
            if (
                not is_rivalled
                and not is_near(claim.cents, rivals[0].cents)
                and may_follow(claim.cents, margin, operands)
            ):
                return Verdict(figure, "unverified")
            return Verdict(figure, "differs", rivals[0].tool)
        is_unknown = names_unknown_thing(claim.sentence, self._results)
        if not is_worked_out:
            rival = rival_price(claim, self._results)
            is_plain = is_unknown or operands.is_a_price or bool(rival and rival.is_sure)
            is_plain = is_plain or differs_from_listed(claim, self._sources.listed())
            if not is_plain and may_follow(claim.cents, margin, operands):
                return Verdict(figure, "unverified")
            if rival:
                return Verdict(figure, "differs", rival.tool)
        if is_worked_out and not is_unknown and (operands.spoken or operands.recorded):
            return Verdict(figure, "unverified")
        return Verdict(figure, "unsourced", is_of_unknown_thing=is_unknown)

    def _is_unverified_elsewhere(self, figure: Figure) -> bool:
        """The message gives the same amount in another place, as worked out."""
        others = (verdict for other, verdict in self._doubts.items() if other != figure)
        return any(each.doubt == "unverified" and each.figure.cents == figure.cents for each in others)

    def _rivals_shown_next(self, claim: Claim) -> list[Rival]:
        """Only where the message asks about one amount, since the caller may choose among several."""
        action = self._sources.next_action(self._context.turn.position)
        open_amounts = {figure.cents for figure in self._doubts if figure.kind == "money"}
        if action is None or len(open_amounts) > 1:
            return []
        rival = rival_shown_next(claim, action, self._sources.known()[0].cents)
        return [rival] if rival else []

    def _is_miscounted(self, stated: Sum) -> bool:
        """A total may take in a recorded amount that the message leaves unsaid, such as a tax."""
        total, margin = stated.total.cents[0], _margin(stated.total, self._text)
        if abs(total - stated.expected) <= margin or stated.is_right:
            return False
        if any(self._doubts[part].doubt == "differs" for part in stated.parts if part in self._doubts):
            return False  # the fault is that part's
        if stated.form == "exhaustive":
            return True
        operands = self._operands(stated.total)
        if stated.form == "layout" and (
            not is_near(total, stated.expected) or follows_from_speech(total, margin, operands)
        ):
            return False
        parts = {cents for part in stated.parts for cents in part.cents}
        extras = [cents for cents in dict.fromkeys(self._extras) if cents not in parts][:10]
        extras += [cents for cents in operands.spoken if cents not in parts][:4]
        gaps = {round(extra * count) for extra in extras for count in (1, *operands.all_counts[:2])}
        gaps |= {abs(a + sign * b) for a, b in combinations(extras[:4], 2) for sign in (1, -1)}
        gaps |= {
            cents for cents in operands.recorded if cents % 100 and cents not in parts
        }  # a line left out
        gaps |= {round(stated.expected * rate / 10_000) for rate in operands.percents}
        return not any(abs(abs(total - stated.expected) - gap) <= margin for gap in gaps)

    def _is_an_id(self, figure: Figure) -> bool:
        """Digits with no currency, which a result has in an id or a code."""
        digits = self._words(figure)
        if not digits.isdigit() or self._text.endswith(tuple(SYMBOLS), 0, figure.start) or len(digits) < 4:
            return False
        return any(digits in (result.call.record.result or "") for result in self._results)

    def _claim(self, figure: Figure) -> Claim:
        at = self._places[figure]
        before, after = self._amounts[max(0, at - 1) : at], self._amounts[at + 1 : at + 2]
        wording = wording_of(figure, next(iter(before), None), next(iter(after), None), self._context.said)
        message = self._text[max(0, figure.start - 400) : figure.end + 200]
        return Claim(
            figure.cents[0], wording, self._sentence(figure), message, self._said, self._context.since
        )

    def _operands(self, figure: Figure) -> Operands:
        context, sentence, at = self._context, self._sentence(figure), self._places[figure]
        start, end = context.said.span_at(figure.start)
        earlier = list(filter(self._stands, self._amounts[max(0, at - _SPOKEN) : at]))[::-1]
        later = list(filter(self._stands, self._amounts[at + 1 : at + 1 + _SPOKEN]))
        beside = [other for other in (*earlier, *later) if start <= other.start < end]
        nearest = [
            self._value(other)
            for other in dict.fromkeys([*beside, *earlier[:2], *later[:1], *earlier, *later])
        ]
        spoken = [*nearest, *_callers_amounts(context), *reversed(self._judge.spoken)]
        wording = self._claim(figure).wording
        label = f"\n{sentence} {wording.heading}"
        counts = counts_said(label, figures_in(label, words_of(label)))
        counts += [count for reply in context.replies[-3:] for count in reply.counts[:4]]
        held = [result.holds for result in self._results] + [self._sources.briefing]
        all_counts = [*counts, *context.counts, *(count for each in held for count in each.counts)]
        all_counts = list(dict.fromkeys(all_counts))[:6]
        put_forward = _callers_amounts(context)[:2] if _SUPPOSES.search(sentence) else []
        return Operands(
            spoken=[*nearest, *(cents for cents in dict.fromkeys(spoken) if cents not in nearest)][:_SPOKEN],
            beside=[self._value(other) for other in beside],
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
        )

    def _named_in(self, sentence: str) -> list[list[int]]:
        by_key: dict[tuple[str, ...], dict[int, None]] = defaultdict(dict)
        for result in self._results:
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

    def _stands(self, figure: Figure) -> bool:
        return figure not in self._doubts or self._doubts[figure].doubt == "unverified"

    def _value(self, figure: Figure) -> int:
        """Of its readings, the one that a source gives."""
        held = (cents for cents in figure.cents if self._sources.hold(figure._replace(cents=(cents,))))
        return next(held, figure.cents[0]) if len(figure.cents) > 1 else figure.cents[0]

    def _words(self, figure: Figure) -> str:
        return self._text[figure.start : figure.end]

    def _sentence(self, figure: Figure) -> str:
        start, end = self._context.said.span_at(figure.start)
        return self._text[max(start, figure.start - 400) : min(end, figure.end + 200)]

    @cached_property
    def _results(self) -> list[Result]:
        return self._sources.results()

    @cached_property
    def _recorded(self) -> list[int]:
        held = (*(result.holds for result in self._results), self._sources.briefing)
        return list(dict.fromkeys(amount.cents for each in held for amount in each.amounts))

    @cached_property
    def _alike(self) -> list[list[int]]:
        by_key: dict[tuple[int, tuple[str, ...]], list[int]] = defaultdict(list)
        for result in self._results[:6]:
            for amount in result.holds.amounts:
                by_key[result.call.position, amount.key].append(amount.cents)
        return [amounts[:8] for amounts in by_key.values() if len(amounts) > 1][:8]

    @cached_property
    def _extras(self) -> list[int]:
        """Recorded amounts that go on top of a price or come off it."""
        held = (amount for result in self._results for amount in result.holds.amounts)
        return [*(amount.cents for amount in held if not _EXTRAS.isdisjoint(amount.key)), *self._in_prompts]

    @cached_property
    def _in_prompts(self) -> list[int]:
        return [cents for known in self._sources.known()[2:] for cents in sorted(known.amounts)[:20]]

    @cached_property
    def _places(self) -> dict[Figure, int]:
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


def _margin(figure: Figure, text: str) -> int:
    """How many cents the amount may be out by, as it was worded."""
    if figure.kind == "time":
        return 0
    cents = figure.cents[0]
    if cents % 100:
        return 1
    is_rough = _ROUGHLY.search(text, max(0, figure.start - 20), figure.start) or _OR_SO.match(
        text, figure.end
    )
    if not is_rough:
        return figure.step // 2
    step = 100  # "about" reaches to the last digit that is not a zero, and 5% at most
    while cents % (step * 10) == 0 and step < cents:
        step *= 10
    return max(figure.step // 2, 99, min(step, cents // 20))
