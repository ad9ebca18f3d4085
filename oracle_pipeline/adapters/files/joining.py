"""Records that are whole only once all the input is in: a session's spans, and a call told of many times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from oracle_pipeline.adapters.files.refusal import Refusal
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.repeats import chained, repeated
from oracle_pipeline.formats.traces.session import conversation_of, sessions_in, united
from oracle_pipeline.formats.values import Invalid
from oracle_pipeline.model.conversation import Conversation, Message
from oracle_pipeline.model.errors import describe
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.score import Score
from oracle_pipeline.model.span import Span

_NO_AGENT = "no span is a model call, a tool call or an agent's: trace the agent with GenAI or OpenInference"


class FoundSpan(NamedTuple):
    file: str
    place: str
    span: Span


Record = Conversation | GradeRow | Score | Refusal
Part = Record | FoundSpan


@dataclass(frozen=True)
class Session:
    id: str  # as the source has it
    spans: tuple[Span, ...]
    file: str  # where it was first met
    place: str

    def after(self, earlier: Sequence[Span]) -> "Session":
        return replace(self, spans=united([*earlier, *self.spans])) if earlier else self

    def read(self, defaults: Defaults) -> Conversation | Refusal | None:
        """None for spans that are only the scaffolding around a conversation."""
        try:
            conversation = conversation_of(self.id, self.spans, defaults)
        except Invalid as error:
            return Refusal(self.file, self.place, error.read_as(self.spans[0].format).reason)
        except Exception as error:  # one session must not stop the others, nor be quoted in a traceback
            return Refusal(self.file, self.place, f"could not be read: {describe(error)}")
        if conversation is None:
            return None
        return replace(conversation, origin=replace(conversation.origin, file=self.file, place=self.place))


@dataclass
class Waiting:
    """Holds such records back, and gives each conversation once."""

    _spans: list[FoundSpan] = field(default_factory=list)
    _snapshots: dict[str, tuple[str, Conversation]] = field(default_factory=dict)
    _messages: dict[Message, Message] = field(default_factory=dict)  # so that repeated history is held once

    def sift(self, parts: Iterable[Part], source: str = "") -> Iterator[Record]:
        """The records that are whole already."""
        for part in parts:
            if isinstance(part, FoundSpan):
                given = self._once(part.span.given)
                self._spans.append(part._replace(span=replace(part.span, given=given)))
            elif isinstance(part, Conversation) and (key := part.origin.snapshot_of):
                held = self._snapshots.get(key)
                if part.origin.is_repeated:
                    part = replace(part, messages=self._once(part.messages))
                if held is None or _fullness(part) >= _fullness(held[1]):
                    self._snapshots[key] = source, part
            else:
                yield part

    def _once(self, messages: Iterable[Message]) -> tuple[Message, ...]:
        return tuple(self._messages.setdefault(message, message) for message in messages)

    def merge(self, later: "Waiting") -> None:
        list(self.sift([*later._spans, *(one for _, one in later._snapshots.values())]))

    def snapshots(self) -> Iterable[tuple[str, Conversation]]:
        """The fullest of each call's, with its source."""
        found = list(self._snapshots.values())
        held = [(found[at][0], one) for at, one in chained([conversation for _, conversation in found])]
        dropped = repeated([conversation for _, conversation in held])
        return [one for at, one in enumerate(held) if at not in dropped]

    def sessions(self) -> Iterator[Session]:
        first = {found.span.trace_id: found for found in reversed(self._spans)}
        for session_id, spans in sessions_in(found.span for found in self._spans).items():
            file, place, _ = first[spans[0].trace_id]
            yield Session(session_id, united(spans), file, place)

    def refusals(self) -> Iterator[Refusal]:
        """For the files whose spans have nothing to do with an agent."""
        useful = {s.trace_id for _, _, s in self._spans if s.kind or s.session_id or s.given or s.produced}
        files = {found.file for found in self._spans if found.span.trace_id in useful}
        for file, title in {found.file: found.span.format for found in self._spans}.items():
            if file not in files:
                yield Refusal(file, "", Invalid(_NO_AGENT).read_as(title).reason)

    def records(self, defaults: Defaults) -> Iterator[Record]:
        yield from (conversation for _, conversation in self.snapshots())
        yield from filter(None, (session.read(defaults) for session in self.sessions()))
        yield from self.refusals()


def joined(parts: Iterable[Part], defaults: Defaults) -> Iterator[Record]:
    waiting = Waiting()
    yield from waiting.sift(parts)
    yield from waiting.records(defaults)


def _fullness(conversation: Conversation) -> tuple[int, int, bool]:
    return len(conversation.messages), len(conversation.scores), conversation.ended_by is not None
