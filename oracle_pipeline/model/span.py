"""One step of a trace, whichever tool recorded it. Like a conversation, it is private to the store."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from oracle_pipeline.model.conversation import Message, ToolSpec
from oracle_pipeline.model.score import Score

# A voice pipeline records what was really heard and said (`turn`), apart from what its model wrote (`draft`).
SpanKind = Literal["model", "tool", "agent", "retrieval", "turn", "draft"]


@dataclass(frozen=True, slots=True)
class Span:
    format: str  # its title
    trace_id: str
    id: str
    parent_id: str | None = None
    session_id: str | None = None
    tracer: str | None = None  # the instrumentation that recorded it
    kind: SpanKind | None = None
    start: float = 0  # Unix seconds, like the end; 0 where it is not recorded
    end: float = 0
    agent: str | None = None
    agent_version: str | None = None
    prompt: str | None = None
    given: tuple[Message, ...] = ()  # for a model, the history that it was shown
    produced: tuple[Message, ...] = ()  # for a tool, the one call with its result
    tools: tuple[ToolSpec, ...] | None = None
    variables: Mapping[str, Any] | None = None
    people: tuple[Mapping[str, Any], ...] = ()
    scores: tuple[Score, ...] = ()  # of its trace; they name no conversation yet
    ended_by: Literal["agent", "caller"] | None = None
    history_cut: bool = False  # the model knew of earlier turns that `given` lacks
    skipped: tuple[tuple[str, int], ...] = ()  # as in `Origin`
