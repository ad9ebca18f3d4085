"""What was said and looked up before a call."""

from oracle_pipeline.analysis.turn_context import Call, TurnContext
from oracle_pipeline.analysis.utterance import Utterance, utterances_among
from oracle_pipeline.model.conversation import Speech
from oracle_pipeline.text.lazy import lazy

_MESSAGES = 60  # the latest that are read, so that a call costs the same however long the conversation is


class LeadUp:
    def __init__(self, context: TurnContext, call: Call) -> None:
        self.call = call
        self._context = context
        self._start = max(0, call.position - _MESSAGES)
        self._messages = context.so_far.conversation.messages[self._start : call.position]

    @lazy
    def speeches(self) -> list[Utterance]:
        """Oldest first."""
        heard = (*self._context.so_far.heard[-_MESSAGES:], self._context.said)
        return utterances_among(self._messages, heard)

    @lazy
    def calls(self) -> list[Call]:
        context = self._context
        made = {
            each.position: each for each in (*context.so_far.calls[-2 * _MESSAGES :], *context.owned_calls)
        }
        return [each for at, each in made.items() if self._start <= at < self.call.position]

    @lazy
    def caller_spoke_at(self) -> int:
        messages = enumerate(self._messages, self._start)
        return max((at for at, m in messages if isinstance(m, Speech) and m.role == "caller"), default=-1)

    @lazy
    def exchanges(self) -> list[tuple[str, str]]:
        """The agent's words and then the caller's reply, folded, oldest first. Either may be empty."""
        pairs: list[tuple[str, str]] = []
        for speech in self.speeches:
            if not pairs or (speech.by_agent and pairs[-1][1]):
                pairs.append(("", ""))
            asked, reply = pairs[-1]
            words = f"\n{speech.folded}"
            pairs[-1] = (asked + words, reply) if speech.by_agent else (asked, reply + words)
        return pairs

    @lazy
    def answered(self) -> list[tuple[str, str]]:
        return [pair for pair in self.exchanges if pair[1]]

    @property
    def unanswered(self) -> str:
        """What the agent has said since the caller last spoke."""
        return self.exchanges[-1][0] if self.exchanges and not self.exchanges[-1][1] else ""
