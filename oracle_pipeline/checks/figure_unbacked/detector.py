"""Turns the verdict on each amount and time into a finding, with the tools that bear on it."""

from dataclasses import replace
from typing import Literal

from oracle_pipeline.analysis.figures.verdicts import FigureJudge, Verdict
from oracle_pipeline.analysis.statements.statement import subject_of
from oracle_pipeline.analysis.tools.abilities import abilities_of
from oracle_pipeline.analysis.turn_context import RecordSoFar, TurnContext
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.text.units import SYMBOLS, Figure
from oracle_pipeline.text.vocabulary import PRICING, TIMES

KEY = "figure_unbacked"

_UNSUPPORTED = "stated a figure that nothing in the conversation supports"
_REASONS = {
    "unsourced": _UNSUPPORTED,
    "differs": "stated a figure that differs from a tool's result",
    "wrong_total": "stated a total that is not the sum of its parts",
    "unverified": "stated a figure that could be neither backed nor disproved",
}


class FigureDetector:
    def __init__(self, so_far: RecordSoFar) -> None:
        self._judge = FigureJudge(so_far)

    def findings(self, context: TurnContext) -> list[Finding]:
        verdicts = self._judge.verdicts(context)
        return list(dict.fromkeys(_finding(verdict, context) for verdict in verdicts)) if verdicts else []


def _finding(verdict: Verdict, context: TurnContext) -> Finding:
    # A call that was not recorded may have given any figure, but cannot make a sum right.
    conversation = context.so_far.conversation
    is_unknown = conversation.speech_only and verdict.doubt != "wrong_total"
    is_unknown |= conversation.history_cut and verdict.doubt == "unsourced"
    doubt = "unverified" if is_unknown else verdict.doubt
    found = describe(verdict.figure, context)
    if verdict.is_of_unknown_thing and context.catalog.loose:
        found = replace(found, able=_unused_lookups(found.about, found.sentence, context) or found.able)
    return replace(
        found,
        reason=_REASONS[doubt],
        is_wrong_total=doubt == "wrong_total",
        held_by=verdict.held_by,
        is_unverified=doubt == "unverified",
    )


def describe(figure: Figure, context: TurnContext) -> Finding:
    about: Literal["money", "time"] = "time" if figure.kind == "time" else "money"
    sentence = context.said.sentence(context.said.span_at(figure.start))
    topics, able = (_inferred_topics if context.catalog.loose else _declared_topics)(about, sentence, context)
    text = context.said.folded
    has_symbol = text.endswith(tuple(SYMBOLS), 0, figure.start)
    subject, words = subject_of(about, topics), text[figure.start - has_symbol : figure.end]
    return Finding(
        KEY, subject, _UNSUPPORTED, context.followed_by, sentence, topics, None, about, able, words
    )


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
    able = tuple(
        ability.name
        for ability in abilities_of(catalog).values()
        if topic in catalog.tools[ability.name].topics
        and (ability.kind == "lookup" or (ability.name in used and not ability.kind.startswith("transfer")))
    )
    return (topic,), able or _unused_lookups(about, sentence, context)


def _unused_lookups(about: str | None, sentence: str, context: TurnContext) -> tuple[str, ...]:
    """Those on the subject that have given no answer yet."""
    answered = {
        name
        for name, calls in context.so_far.calls_by_tool.items()
        if any(call.outcome == "ok" and len(call.record.result or "") > 2 for call in calls)
    }
    subjects = set(topics_in(sentence, context.catalog)).union(*context.exchange_topics())
    return tuple(
        ability.name
        for ability in abilities_of(context.catalog).values()
        if ability.kind == "lookup"
        and ability.name not in answered
        and (ability.subjects & subjects or (ability.offers and about == "time"))
    )
