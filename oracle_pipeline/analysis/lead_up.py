"""What was said and looked up before a call."""

from functools import cached_property

from oracle_pipeline.analysis.turn_context import Call, TurnContext
from oracle_pipeline.analysis.utterance import Utterance
from oracle_pipeline.model.conversation import Speech

_MESSAGES = 60  # the latest that are read, so that a call costs the same however long the conversation is


class LeadUp:
    def __init__(self, context: TurnContext, call: Call) -> None:
        self.call = call
        self.speeches: list[Utterance] = []  # oldest first
        self.calls: list[Call] = []
        self.caller_spoke_at = -1
        so_far = context.so_far
        known = {id(each.speech): each for each in (*so_far.heard[-_MESSAGES:], context.said)}
        made = {each.position: each for each in (*so_far.calls[-2 * _MESSAGES :], *context.owned_calls)}
        for at in range(max(0, call.position - _MESSAGES), call.position):
            message = so_far.conversation.messages[at]
            if isinstance(message, Speech):
                self.speeches.append(known.get(id(message)) or Utterance(message))
                self.caller_spoke_at = at if message.role == "caller" else self.caller_spoke_at
            elif at in made:
                self.calls.append(made[at])

    @cached_property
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

    @property
    def answered(self) -> list[tuple[str, str]]:
        return [pair for pair in self.exchanges if pair[1]]

    @property
    def unanswered(self) -> str:
        """What the agent has said since the caller last spoke."""
        return self.exchanges[-1][0] if self.exchanges and not self.exchanges[-1][1] else ""
