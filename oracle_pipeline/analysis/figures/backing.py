"""What supports a figure at a given point of a conversation."""

import re
from collections import deque
from itertools import islice
from typing import NamedTuple

from oracle_pipeline.analysis.figures.arithmetic import Operands, follows_from_records, follows_from_speech
from oracle_pipeline.analysis.figures.derived_times import is_converted, is_shifted
from oracle_pipeline.analysis.figures.known_figures import KnownFigures, briefings_of, prompt_known
from oracle_pipeline.analysis.figures.result_amounts import Group, counts_in, groups_in, parsed
from oracle_pipeline.analysis.turn_context import Call, TurnContext
from oracle_pipeline.analysis.utterance import Utterance
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.tool_outcomes import FAULTS
from oracle_pipeline.text.counts import counts_said
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.units import Figure
from oracle_pipeline.text.words import fold, words_of

_WORKED_OUT = re.compile(
    r"total|altogether|in all|all in|\bsum\b|combined|together|comes? (?:out )?to|works? out|adds? up"
    r"|bring|makes?\b"
    r"|differen|\bmore\b|\bless\b|cheaper|lower|higher|extra|addition|sav(?:e|ing)|refund|credit|remain"
    r"|left|to go|prorat|leaves? (?:you|a |[$€£])|balance|\bdue\b|\bowe"
    r"|charge|\bpay|paid|collect|\bplus\b|minus|includ|\bafter\b|\bwith\b|discount|\boff\b|\btax|\btip\b"
    r"|upgrad|short\b"
    r"|\beach\b|\bper (?:person|passenger)|split|increase|\bnet\b|both|cover|=|\+|(?:that|it)(?:'s|'ll"
    r"| is| will| would)"
)
_ROUGHLY = re.compile(
    r"(?:about|around|roughly|approximately|approx\.?|nearly|almost|close to|under|over|below|above|less than"
    r"|more than|~) ?[$€£]?$"
)
_DIVIDED = re.compile(
    r"\beach\b|split|\bways\b|payments|instal|average|apiece|(?:per|a) (?:person|night|head)"
)
_OR_SO = re.compile(r" ?(?:or so|ish|give or take|or thereabouts)\b")
_SPOKEN = 16
_RESULTS = 12
_GROUPS = 240


class _Study(NamedTuple):
    groups: list[Group]
    counts: list[int]


class Backing:
    """Reads a source only when a stated figure is not in those already read, and reads it once."""

    def __init__(self, conversation: Conversation) -> None:
        self._known = KnownFigures()
        self._unread: list[Call | Utterance] = []
        self._calls_seen = self._heard_seen = 0
        self._standing = list(briefings_of(conversation))
        self._prompts: set[str] = set()
        self._accepted: deque[int] = deque(maxlen=_SPOKEN)  # amounts that the agent said and that were backed
        self._derived: set[int] = set()
        self._studies: dict[int, _Study] = {}  # of the latest results, by position

    def catch_up(self, context: TurnContext) -> None:
        so_far, speaker = context.so_far, context.turn.speaker
        self._unread += [message for message in so_far.heard[self._heard_seen :] if not message.by_agent]
        self._unread += [
            call for call in so_far.calls[self._calls_seen :] if not call.kind.startswith("transfer")
        ]
        self._calls_seen, self._heard_seen = len(so_far.calls), len(so_far.heard)
        for agent in [context.catalog.agents[speaker.slug]] if speaker else context.catalog.agents.values():
            if agent.prompt and agent.prompt.text not in self._prompts:
                self._prompts.add(agent.prompt.text)
                self._standing.append(prompt_known(agent.prompt.text))

    def states(self, figure: Figure, context: TurnContext) -> bool:
        """Whether a source gives this very figure, or the agent has already worked it out."""
        if self._known.holds(figure) or any(known.holds(figure) for known in self._standing):
            return True
        while self._unread:
            self._read(self._unread.pop())
            if self._known.holds(figure):
                return True
        if not self._derived.isdisjoint(figure.cents):
            return True
        margin = _margin(figure, context.said.folded)
        return bool(margin) and any(
            abs(cents - figure.cents[0]) <= margin for known in self._sources() for cents in known.cents
        )

    def states_as_total(self, figure: Figure) -> bool:
        """A worked-out total is not backed by some other thing's happening to cost the same."""
        known = (self._derived, self._accepted, *(source.totals for source in self._sources()))
        return any(cents in amounts for amounts in known for cents in figure.cents)

    def implies(
        self, figure: Figure, sentence: str, beside: list[int], has_stated_parts: bool, context: TurnContext
    ) -> bool:
        """Whether plain arithmetic gives it. `beside`: the backed amounts of the same message.

        Where the sentence says what it is adding, only what was spoken may go into the sum.
        """
        if figure.kind == "time":
            sources = self._sources()
            return is_shifted(figure, sources, context) or is_converted(figure, sources, context)
        if not self._derived.isdisjoint(figure.cents):
            return True
        is_worked_out = _WORKED_OUT.search(sentence) is not None
        counts = context.counts if is_worked_out else _counts_in_reply(sentence, context)
        operands = Operands(
            beside,
            self._spoken(beside, context),
            counts,
            self._percents(sentence, context),
            list(islice(reversed(self._known.settled), 16)),
            _shares(sentence, counts),
            _margin(figure, context.said.folded),
        )
        for reading in (operands._replace(margin=0), operands) if operands.margin else (operands,):
            for target in figure.cents:
                if follows_from_speech(target, reading, is_worked_out) or (
                    not has_stated_parts and self._from_records(target, reading, is_worked_out, context)
                ):
                    self._derived.add(target)
                    return True
        return False

    def derive(self, figure: Figure) -> None:
        self._derived.add(figure.cents[0])

    def accept(self, amounts: list[int]) -> None:
        self._accepted.extend(amounts)

    def value_of(self, figure: Figure) -> int:
        """The reading that a source or a sum confirmed."""
        return next(
            (c for c in figure.cents if c in self._known.cents or c in self._derived), figure.cents[0]
        )

    def _sources(self) -> list[KnownFigures]:
        for source in self._unread:
            self._read(source)
        self._unread.clear()
        return [self._known, *self._standing]

    def _read(self, source: Call | Utterance) -> None:
        if isinstance(source, Utterance):
            self._known.add_figures(source.figures, any_number=True)
            return
        for text in dict.fromkeys((source.record.result, source.record.error)):
            if text and source.outcome in FAULTS:  # its bare numbers are status codes and line numbers
                figures = figures_in(folded := fold(text), words_of(folded))
                self._known.add_figures([figure for figure in figures if figure.kind in ("money", "time")])
            elif text:
                self._known.add_value(parsed(text))

    def _percents(self, sentence: str, context: TurnContext) -> list[int]:
        messages = (context.said, *context.exchange[:2])
        percents = [f.cents[0] for message in messages for f in message.figures if f.kind == "percent"]
        if re.search(r"tax|discount|interest|\btip|\boff\b|\bvat\b", sentence):
            percents += sorted(rate for known in self._sources() for rate in known.percents)[:6]
        return percents

    def _spoken(self, beside: list[int], context: TurnContext) -> list[int]:
        callers = [
            figure.cents[0]
            for message in context.exchange[:3]
            if not message.by_agent
            for figure in message.figures
            if figure.cents and (figure.kind == "money" or (figure.kind != "time" and figure.cents[0] > 6000))
        ]
        return list(dict.fromkeys([*reversed(beside), *callers[-4:], *reversed(self._accepted)]))[:_SPOKEN]

    def _studied(self, call: Call) -> _Study:
        if call.position not in self._studies:
            if len(self._studies) > 2 * _RESULTS:
                del self._studies[min(self._studies)]
            self._studies[call.position] = _study(parsed(call.record.result or ""))
        return self._studies[call.position]

    def _from_records(
        self, target: int, operands: Operands, is_worked_out: bool, context: TurnContext
    ) -> bool:
        results = [
            self._studied(call) for call in reversed(context.so_far.calls[-_RESULTS:]) if call.record.result
        ]
        results.append(_study(dict(context.so_far.conversation.briefing or {})))
        groups = list(islice((group for result in results for group in result.groups), _GROUPS))
        in_prompts = {cents for known in self._standing[1:] for cents in known.cents}
        groups += [Group([cents], alike=False) for cents in sorted(in_prompts)[-20:]]
        if is_worked_out:
            counts = [count for result in results for count in result.counts]
            operands = operands._replace(counts=list(dict.fromkeys([*operands.counts, *counts]))[:8])
        return follows_from_speech(target, operands, is_worked_out) or follows_from_records(
            target, operands, groups, is_worked_out
        )


def _counts_in_reply(sentence: str, context: TurnContext) -> list[float]:
    """Those of the sentence itself and of the words that it answers."""
    asked = [count for reply in context.replies for count in reply.counts]
    return counts_said(sentence, figures_in(sentence, words_of(sentence))) + asked


def _shares(sentence: str, counts: list[float]) -> list[float]:
    if "month" in sentence:
        return [*counts, 12]
    return counts if _DIVIDED.search(sentence) else []


def _study(value: object) -> _Study:
    if isinstance(value, str):
        known = KnownFigures()
        known.add_text(value[:2000])
        return _Study([Group(sorted(known.cents), alike=False)], [])
    return _Study(
        list(islice(groups_in(value), _GROUPS)), [count for count in counts_in(value) if 1 < count < 100]
    )


def _margin(figure: Figure, text: str) -> int:
    """How many cents the amount may be out by, as it was worded."""
    if figure.kind == "time":
        return 0
    is_rough = _ROUGHLY.search(text, max(0, figure.start - 18), figure.start) or _OR_SO.match(
        text, figure.end
    )
    return max(figure.step // 2, _rounding(figure.cents[0]) if is_rough else 0)


def _rounding(cents: int) -> int:
    """How far "about" reaches: to the last digit that is not a zero, and 5% at most."""
    step = 100
    while cents and cents % (step * 10) == 0:
        step *= 10
    return 0 if cents % 100 else max(99, min(step, cents // 20))
