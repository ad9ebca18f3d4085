"""Which turns were a chance for a behaviour. Unless its check says, its tools and topics tell."""

from dataclasses import dataclass
from functools import cached_property

from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.analysis.turn_context import RecordSoFar
from oracle_pipeline.analysis.turns import Turn, kind_of_call
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.checks.kit.check import Occasion
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.privacy.guard import check_published
from oracle_pipeline.text.vocabulary import EVERYDAY_TOPICS, PRICING, TIMES
from oracle_pipeline.workflows.fixes.followup.behaviour import Behaviour
from oracle_pipeline.workflows.fixes.problem import in_words, topic_words

# What a finding with no topic is about still says which words or calls it takes.
_TOPICS = {"money": PRICING, "time": TIMES}
_KINDS = {"lookup": {"lookup"}, "action": {"book", "record"}, "transfer": {"transfer_number"}}
_EVERYDAY = Catalog(topics={topic: EVERYDAY_TOPICS[topic] for topic in _TOPICS.values()})


@dataclass(frozen=True)
class Chances:
    """A turn of the speaker is one if it has any of `tools` or `topics`, or if both are empty."""

    behaviour: Behaviour
    catalog: Catalog

    @cached_property
    def tools(self) -> frozenset[str]:
        behaviour = self.behaviour
        if behaviour.tools or self.topics:
            return behaviour.tools
        kinds = {kind for about in behaviour.about for kind in _KINDS.get(about, ())}
        tools = self.catalog.tools
        return frozenset(name for name in self._bound if name in tools and tools[name].kind in kinds)

    @cached_property
    def topics(self) -> frozenset[str]:
        behaviour = self.behaviour
        if not behaviour.is_a_call:
            return behaviour.topics or frozenset(_TOPICS[one] for one in behaviour.about if one in _TOPICS)
        if self._can_call:
            return frozenset()
        return behaviour.topics or frozenset(topics_in(topic_words(sorted(self.tools)), self.catalog))

    def among(self, transcript: Transcript) -> list[int]:
        """The turns' numbers."""
        speaker = self.behaviour.speaker
        own = [turn for turn in transcript.turns if speaker in (None, turn.speaker and turn.speaker.slug)]
        if self._occasion is None:
            return [turn.number for turn in own if self._includes(transcript, turn)]
        so_far = RecordSoFar(transcript.conversation, transcript.catalog, transcript.turns)
        return sorted({turn.number for turn in own}.intersection(self._occasion.turns(so_far)))

    def _includes(self, transcript: Transcript, turn: Turn) -> bool:
        calls = _calls_of(turn, transcript)
        if self._is_any_turn or any(call.name in self.tools for call in calls):
            return True
        asked, catalog = transcript.inbound(turn), transcript.catalog
        if asked is None:  # a greeting may list what the agent can help with
            return False
        text = f"{asked}\n{turn.speech.text}"
        raised = {*topics_in(text, catalog), *(() if self.behaviour.topics else topics_in(text, _EVERYDAY))}
        for call in calls:
            if call.name in catalog.tools and not kind_of_call(call, catalog).startswith("transfer"):
                raised.update(catalog.tools[call.name].topics)
        return not raised.isdisjoint(self.topics)

    def __str__(self) -> str:
        speaker = self.behaviour.speaker
        kinds = [f"about {topic_words(sorted(self.topics), 'or')}"] if self.topics else []
        kinds += [f"with a call to {in_words(sorted(self.tools), 'or')}"] if self.tools else []
        turns = f"{in_words([speaker])}'s turns".replace("s's ", "s' ") if speaker else "any agent's turns"
        text = f"all of {turns}" if self._is_any_turn else f"{turns} {', or '.join(kinds)}"
        if self._occasion:
            text = f"{turns} {self._occasion.words}"
        return "the agent's turns in which it could have happened" if check_published(text) else text

    @cached_property
    def _occasion(self) -> Occasion | None:
        remedy = CHECKS[self.behaviour.check].remedy if self.behaviour.check in CHECKS else None
        return remedy.occasion(self.behaviour.rule) if remedy and remedy.occasion else None

    @property
    def _bound(self) -> tuple[str, ...]:
        agent = self.catalog.agents.get(self.behaviour.speaker or "")
        return agent.tools if agent else ()

    @property
    def _can_call(self) -> bool:
        """A fix for calling a tool that the agent lacks works by that call's absence."""
        return not self._bound or not self.tools.isdisjoint(self._bound)

    @property
    def _is_any_turn(self) -> bool:
        return not self.topics and not (self.tools and self._can_call)


def _calls_of(turn: Turn, transcript: Transcript) -> list[ToolCall]:
    """A call belongs to the next turn, or to the last if none follows, and so is one chance."""
    turns = transcript.turns
    start = turns[turn.number - 2].position if turn.number > 1 else 0
    messages = transcript.conversation.messages[start : turn.position if turn.number < len(turns) else None]
    return [call for call in messages if isinstance(call, ToolCall) and not call.by_caller]
