"""A conversation, indexed once, so that explaining many of its turns takes linear time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from oracle_pipeline.analysis.figures.known_figures import briefings_of
from oracle_pipeline.analysis.handoff_delivery import Deliveries
from oracle_pipeline.analysis.turns import Turn, split_turns
from oracle_pipeline.analysis.wrappers import unwrapped
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Agent, Catalog, Prompt
from oracle_pipeline.model.bundle import BriefingSource
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall
from oracle_pipeline.text.lazy import lazy


class Transcript:
    def __init__(self, conversation: Conversation, declared: Catalog | None) -> None:
        self.conversation = unwrapped(conversation)
        self.catalog = catalog_for(conversation, declared)

    @lazy
    def turns(self) -> list[Turn]:
        return split_turns(self.conversation, self.catalog)

    @property
    def briefing_source(self) -> BriefingSource:
        if self.conversation.briefing is not None:
            return "briefing"
        return "system_message" if self.conversation.system_prompt else "not_recorded"

    @lazy
    def briefing_figures(self) -> int:
        return sum(known.size for known in briefings_of(self.conversation))

    @lazy
    def deliveries(self) -> Deliveries:
        return Deliveries(self.conversation, self.catalog, self.turns)

    def turn_named(self, key: str) -> Turn | None:
        return self._turns_by_key.get(key)

    def speaker_of(self, turn: Turn) -> Agent | None:
        return self.catalog.agents.get(turn.speaker.slug) if turn.speaker else None

    def prompt_of(self, agent: Agent | None) -> Prompt | None:
        """The catalog's, which is the system message for an agent that may have had it."""
        return agent.prompt if agent else None

    def latest_calls(self, names: Iterable[str], turn: Turn) -> list[ToolCall]:
        """The last call of each of these tools before the turn, oldest first."""
        messages = self.conversation.messages
        latest = [_last_before(self._call_positions.get(name, []), turn.position) for name in names]
        calls = (messages[position] for position in sorted(p for p in latest if p is not None))
        return [call for call in calls if isinstance(call, ToolCall)]

    def inbound(self, turn: Turn) -> str | None:
        """What the caller last said before the turn. Private."""
        position = _last_before(self._caller_positions, turn.position)
        if position is None:
            return None
        said: list[str] = []
        for earlier in range(position, -1, -1):
            message = self.conversation.messages[earlier]
            if isinstance(message, Speech):
                if message.role == "agent":
                    break
                said.append(message.text)
        return " ".join(reversed(said))

    def said_before_handoff(self, turn: Turn) -> str:
        """What the caller said between the turn and its hand-off. Private."""
        said = []
        for position in range(turn.position + 1, len(self.conversation.messages)):
            message = self.conversation.messages[position]
            if message is turn.handoff:
                break
            if isinstance(message, Speech):
                said.append(message.text)
        return " ".join(said)

    def anyone_speaks_after(self, turn: Turn) -> bool:
        return turn.number < len(self.turns) or max(self._caller_positions[-1:], default=0) > turn.position

    def calls_after(self, turn: Turn) -> set[str]:
        """The names of the tools that were called after the turn."""
        return {name for name, positions in self._call_positions.items() if positions[-1] > turn.position}

    def consulted_knowledge_base(self, turn: Turn) -> bool:
        return self._first_knowledge_base_use <= turn.position

    @lazy
    def _turns_by_key(self) -> dict[str, Turn]:
        by_message_id = {turn.speech.id: turn for turn in reversed(self.turns) if turn.speech.id}
        return by_message_id | {turn.key: turn for turn in self.turns}

    @lazy
    def _call_positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, message in enumerate(self.conversation.messages):
            if isinstance(message, ToolCall) and not message.by_caller:
                positions[message.name].append(position)
        return positions

    @lazy
    def _caller_positions(self) -> list[int]:
        messages = enumerate(self.conversation.messages)
        return [position for position, m in messages if isinstance(m, Speech) and m.role == "caller"]

    @lazy
    def _first_knowledge_base_use(self) -> int:
        messages = self.conversation.messages
        uses = (
            position for position, m in enumerate(messages) if isinstance(m, Speech) and m.used_knowledge_base
        )
        return next(uses, len(messages))


def _last_before(positions: list[int], position: int) -> int | None:
    index = bisect_left(positions, position)
    return positions[index - 1] if index else None
