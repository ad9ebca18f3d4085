"""Looks for what backs each amount and time."""

from bisect import bisect_right
from dataclasses import replace
from typing import Literal

from oracle_pipeline.analysis.figures.asserted_figures import asserted_figures
from oracle_pipeline.analysis.figures.backing import Backing
from oracle_pipeline.analysis.figures.totals import sums_in, worked_totals
from oracle_pipeline.analysis.statements.statement import subject_of
from oracle_pipeline.analysis.tools.abilities import abilities_of
from oracle_pipeline.analysis.turn_context import TurnContext
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.text.units import SYMBOLS, Figure
from oracle_pipeline.text.vocabulary import PRICING, TIMES

KEY = "figure_unbacked"

_UNSUPPORTED = "stated a figure that nothing in the conversation supports"
WRONG_TOTAL = "stated a total that is not the sum of its parts"
_NEIGHBOURS = 12
_MOST_FINDINGS = 40
_MOST_SUMS = 40  # tried in one message; past that, a figure is left alone


class FigureDetector:
    def __init__(self, conversation: Conversation) -> None:
        self._backing = Backing(conversation)

    def findings(self, context: TurnContext) -> list[Finding]:
        figures = asserted_figures(context)
        if not figures:
            return []
        self._backing.catch_up(context)
        backed = {figure: self._backing.states(figure, context) for figure in figures}
        amounts = [figure for figure in figures if figure.kind != "time"]
        summed, miscounted = sums_in(amounts, context)
        worked = worked_totals(context.said.folded, amounts)
        for total in worked:
            backed[total] = backed[total] and self._backing.states_as_total(total)
        for total, parts in summed.items():
            if not backed[total] and all(backed[part] for part in parts):
                backed[total] = True
                self._backing.derive(total)
        doubted = [figure for figure in figures if not backed[figure] and figure not in miscounted]
        for figure in doubted[_MOST_SUMS:]:
            backed[figure] = True
        # Twice, since a total may be stated before the difference that it includes.
        for figure in doubted[:_MOST_SUMS] * (2 if len(doubted) > 1 else 1):
            backed[figure] = backed[figure] or self._is_implied(figure, backed, figure in worked, context)
        self._backing.accept([self._backing.value_of(f) for f in figures if backed[f] and f.kind != "time"])
        faulty = [figure for figure in figures if figure in miscounted or not backed[figure]]
        totals = miscounted | worked
        found = (
            describe(f, context, WRONG_TOTAL if f in totals else _UNSUPPORTED)
            for f in faulty[:_MOST_FINDINGS]
        )
        return list(dict.fromkeys(found))

    def _is_implied(
        self, figure: Figure, backed: dict[Figure, bool], is_worked: bool, context: TurnContext
    ) -> bool:
        amounts = [other for other, is_backed in backed.items() if is_backed and other.kind != "time"]
        start, end = context.said.span_at(figure.start)
        last = bisect_right(amounts, end, key=lambda other: other.start)
        beside = amounts[max(0, last - _NEIGHBOURS) : last if last > 1 else _NEIGHBOURS]
        has_stated_parts = is_worked and any(start <= other.start < figure.start for other in beside)
        values = [self._backing.value_of(other) for other in beside]
        return self._backing.implies(
            figure, _with_heading(context.said.folded, start, end), values, has_stated_parts, context
        )


def describe(figure: Figure, context: TurnContext, reason: str = _UNSUPPORTED) -> Finding:
    about: Literal["money", "time"] = "time" if figure.kind == "time" else "money"
    sentence = context.said.sentence(context.said.span_at(figure.start))
    topics, able = (_inferred_topics if context.catalog.loose else _declared_topics)(about, sentence, context)
    text = context.said.folded
    has_symbol = text.endswith(tuple(SYMBOLS), 0, figure.start)
    subject, words = subject_of(about, topics), text[figure.start - has_symbol : figure.end]
    found = Finding(KEY, subject, reason, context.followed_by, sentence, topics, None, about, able, words)
    return replace(found, is_wrong_total=reason == WRONG_TOTAL)


def _with_heading(text: str, start: int, end: int) -> str:
    """A line of a list says what its amount is only together with the lines above it."""
    is_listed = text[start:end].lstrip()[:1] in ("-", "*", "|", "•") or text[start : start + 1].isdigit()
    return text[max(0, start - 120) if is_listed else start : min(end, start + 600)]


def _declared_topics(
    about: str, sentence: str, context: TurnContext
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    catalog = context.catalog
    implied = topics_in("price cost" if about == "money" else "hours time", catalog)
    topics = topics_in(sentence, catalog)
    if not topics:
        around = next(context.exchange_topics(), ())
        # An amount that answers "is one available, and what is the rent?" is the rent.
        topics = tuple(topic for topic in around if topic in implied) or around or implied
    labelled = any(tool.topics for tool in catalog.tools.values())
    abilities = [
        ability for ability in abilities_of(catalog).values() if not ability.kind.startswith("transfer")
    ]
    able = [s for s in abilities if not labelled or not set(catalog.tools[s.name].topics).isdisjoint(topics)]
    # An action backs a figure once it has returned, but nobody should book a tour to learn the time.
    names = tuple(s.name for s in able if s.kind == "lookup" or s.name in context.so_far.calls_by_tool)
    return topics or (PRICING if about == "money" else TIMES,), names


def _inferred_topics(
    about: str, sentence: str, context: TurnContext
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Tools known to give such figures; or else lookups on the subject, whose results were never seen."""
    catalog, used = context.catalog, context.so_far.calls_by_tool
    topic = PRICING if about == "money" else TIMES
    abilities = [
        ability for ability in abilities_of(catalog).values() if not ability.kind.startswith("transfer")
    ]
    able = [
        s
        for s in abilities
        if topic in catalog.tools[s.name].topics and (s.kind == "lookup" or s.name in used)
    ]
    if not able:
        answered = {
            name
            for name, calls in used.items()
            if any(c.outcome == "ok" and len(c.record.result or "") > 2 for c in calls)
        }
        unseen = [
            ability for ability in abilities if ability.kind == "lookup" and ability.name not in answered
        ]
        subjects = set(topics_in(sentence, catalog)).union(*context.exchange_topics())
        able = [s for s in unseen if s.subjects & subjects or (s.offers and about == "time")]
    return (topic,), tuple(ability.name for ability in able)
