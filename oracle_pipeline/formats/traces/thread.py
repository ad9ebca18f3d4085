"""A conversation as it is pieced together from model calls, each of which repeats some of its history."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache

from oracle_pipeline.formats.traces.payloads import decoded
from oracle_pipeline.formats.values import payload_of
from oracle_pipeline.model.conversation import Message, Speech, ToolCall
from oracle_pipeline.model.framework_outcomes import stated_by_framework

Key = tuple[str, str]


def is_caller(message: Message) -> bool:
    return isinstance(message, Speech) and message.role == "caller"


def words_of(messages: Sequence[Message], role: str) -> list[str]:
    return [key_of(m)[1] for m in messages if isinstance(m, Speech) and m.role == role]


def key_of(message: Message) -> Key:
    """The same for a message however its spaces or its arguments were written."""
    if isinstance(message, Speech):
        return message.role, " ".join(message.text.split())
    return f"{message.name}()", _arguments(message.input)


@lru_cache(maxsize=1024)
def _arguments(text: str) -> str:
    return payload_of(decoded(text) or None)


class Thread:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.trace_start = 0  # where the present trace began
        self._keys: list[Key] = []
        self._ran: set[int] = set()  # calls that a tool's span has answered
        self._shown: set[int] = set()  # calls whose result a model has been shown
        self._inner: dict[int, list[Message]] = {}  # the calls made inside a call

    def add(self, message: Message) -> None:
        self.messages.append(message)
        self._keys.append(key_of(message))

    def revise(self, place: int, message: Message) -> None:
        self.messages[place], self._keys[place] = message, key_of(message)

    def whole(self) -> list[Message]:
        return [m for place, outer in enumerate(self.messages) for m in (outer, *self._inner.get(place, ()))]

    def recall(self, history: Sequence[Message]) -> None:
        """Adds what is new in a history, which may be whole, a window, or only the latest words."""
        history = self._without_loose_results(history)
        asked_from = len(history)
        while asked_from and is_caller(history[asked_from - 1]):
            asked_from -= 1
        pairs = self._aligned([key_of(message) for message in history[:asked_from]])
        for place, number in pairs:
            self._learn(place, history[number])
        place, number = pairs[-1] if pairs else (self.trace_start - 1, -1)
        for message in history[number + 1 : asked_from]:
            place = self._place_after(place, message, is_anchored=bool(pairs))
        if (
            not asked_from
            and len(history) > 1
            and words_of(self.messages, "caller")[:1] == [key_of(history[0])[1]]
        ):
            place = -1  # an agent that took over is shown the caller's side alone, from the start
        for number, message in enumerate(history[asked_from:], start=asked_from + 1):
            if number < len(history) and key_of(message) in self._keys[place + 1 :]:
                place = self._keys.index(key_of(message), place + 1)  # it is shown without its answer
                continue
            # The same words in an earlier trace, with an answer after them, were said on another occasion.
            answered = any(not is_caller(m) for m in self.messages[place + 1 : self.trace_start])
            place = self._place_after(self.trace_start - 1 if answered else place, message, is_anchored=False)

    def run(self, call: ToolCall, inner: list[Message]) -> None:
        """Gives a tool span's outcome to the call that asked for it, or adds a call that none asked for."""
        waiting = [
            place
            for place, message in enumerate(self.messages)
            if isinstance(message, ToolCall)
            and message.name == call.name
            and place not in self._ran
            and (message.result is None or (place >= self.trace_start and self._keys[place] == key_of(call)))
        ]
        recent = [place for place in waiting if place >= self.trace_start] or waiting[-1:]
        place = next((p for p in recent if self._keys[p] == key_of(call)), recent[0] if recent else None)
        if place is None:
            place = len(self.messages)
            self.add(call)
        else:
            self._settle(place, call)
        self._ran.add(place)
        self._inner[place] = inner

    def _aligned(self, keys: list[Key]) -> list[tuple[int, int]]:
        """Pairs of places, here and in the history. Of equal matches the latest is taken."""
        shared = min(len(keys), len(self._keys))
        if len(keys) >= len(self._keys) and keys[:shared] == self._keys:
            return [(place, place) for place in range(shared)]
        blocks = SequenceMatcher(None, self._keys[::-1], keys[::-1], autojunk=False).get_matching_blocks()
        here, there = len(self._keys) - 1, len(keys) - 1
        return sorted((here - a - n, there - b - n) for a, b, size in blocks for n in range(size))

    def _place_after(self, after: int, message: Message, *, is_anchored: bool) -> int:
        """Where the message already stands, perhaps reworded or cut by the app, or else where it is added."""
        kind, text = key_of(message)
        for place in range(after + 1, len(self.messages)):
            known_kind, known = self._keys[place]
            if known_kind != kind or not (is_anchored or known == text):
                continue
            spoken = self.messages[place]
            if kind == "agent" and isinstance(spoken, Speech) and known != text and known.startswith(text):
                self.revise(place, replace(spoken, text=text, interrupted=True))
            self._learn(place, message)
            return place
        self.add(message)
        return len(self.messages) - 1

    def _without_loose_results(self, history: Sequence[Message]) -> Sequence[Message]:
        """Where the provider keeps the history, a model is sent results without their calls."""
        kept = []
        for message in history:
            if not (isinstance(message, ToolCall) and message.name == "unnamed" and self.messages):
                kept.append(message)
                continue
            first = self.trace_start  # or the calls that ended the last trace, where each model call is one
            while first and isinstance(self.messages[first - 1], ToolCall):
                first -= 1
            places = range(first, len(self.messages))
            calls = (p for p in places if isinstance(self.messages[p], ToolCall) and p not in self._shown)
            if (place := next(calls, None)) is not None:
                self._learn(place, message)
        return kept

    def _learn(self, place: int, message: Message) -> None:
        """The result that a model was first shown outranks a tool's own, and any later abridgement."""
        if message.agent and not self.messages[place].agent:
            self.messages[place] = replace(self.messages[place], agent=message.agent)
        if isinstance(message, ToolCall) and message.result is not None and place not in self._shown:
            self._settle(place, message)
            self._shown.add(place)

    def _settle(self, place: int, outcome: ToolCall) -> None:
        call = self.messages[place]
        if isinstance(call, ToolCall):
            error = call.error if outcome.error is None else outcome.error
            result = call.result if outcome.result is None or place in self._shown else outcome.result
            if error and result and stated_by_framework(result):  # which says more than a span's status
                error = result
            self.messages[place] = replace(
                call,
                result=result,
                error=error,
                failed=call.failed or outcome.failed,
                handoff_to=None if error is not None else outcome.handoff_to,
            )
