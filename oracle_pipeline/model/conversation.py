"""A conversation, whatever format it came in. Everything here but the ids is private to the store."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from oracle_pipeline.model.score import Score


@dataclass(frozen=True, slots=True)
class Speech:
    """Something said or written. The text is never blank."""

    role: Literal["agent", "caller"]
    text: str
    id: str | None = None
    agent: str | None = None  # the agent's id, where the record states it
    node: str | None = None  # a workflow node's id, where the record states it
    interrupted: bool = False
    used_knowledge_base: bool = False


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call joined to its result. Input and result stay text, since most are never looked into."""

    name: str
    input: str = ""
    result: str | None = None  # None: no result was recorded
    error: str | None = None  # set, even if empty, when the record flags the call as an error
    interrupted: bool = False  # abandoned because the caller spoke
    by_caller: bool = False  # run by the caller on their own device, out of the agent's sight
    handoff_to: str | None = None  # the agent or node that the record says took over
    agent: str | None = None
    node: str | None = None
    failed: bool = False  # its status says so. Kept apart from `error`, which derived ids are made from


Message = Speech | ToolCall


# Entries of a tool list that stand for tools which it may not name.
TOOL_GROUPS = frozenset(("mcp", "mcp_toolset", "namespace", "tool_search", "additional_tools"))


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool that the agent was offered."""

    name: str
    description: str = ""
    schema: str = ""  # of its input, as JSON text; empty where the record has none


@dataclass(frozen=True, slots=True)
class Anchor:
    """A Slack thread. `root_ts` is text: as a number it would lose digits."""

    channel: str | None = None
    root_ts: str | None = None


@dataclass(frozen=True, slots=True)
class Origin:
    """How a conversation was read. It is no part of what the conversation is, so never counts as a change."""

    format: str = ""
    skipped: tuple[tuple[str, int], ...] = ()  # each kind of part that was not understood, and how many
    is_id_derived: bool = False
    says_calls_are_recorded: bool = False  # by a tool list, or in so many words
    snapshot_of: str | None = None  # names the call, where other records may tell of it more fully
    is_repeated: bool = False  # a later record may repeat it and go on, as in a log of a model's requests
    reply_id: str | None = None  # of the response that it ends in, where the provider keeps the history
    follows: str | None = None  # the response that it goes on from
    # Where it was found. The file's name is as private as an id.
    file: str = ""
    place: str = ""

    @property
    def location(self) -> str:
        return f"{self.file}: {self.place}" if self.file else ""


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str  # safe to show: readers hash an id that looks like a phone number or an email
    messages: tuple[Message, ...]
    property_id: str | None = None
    channel: str | None = None  # voice, text, ...
    started_at: datetime | None = None  # in UTC
    agent_id: str | None = None  # the agent that answered, where the record states it
    people: tuple[Mapping[str, Any], ...] = ()  # known details of the callers: name, phone, ...
    briefing: Mapping[str, Any] | None = None  # None: not recorded; {}: recorded and empty
    system_prompt: str | None = None  # both prompt and briefing
    tools: tuple[ToolSpec, ...] | None = None  # None: no list, so no tool is known to be missing
    anchor: Anchor = Anchor()
    test: bool = False
    speech_only: bool = False  # tool calls were not recorded, so that none was made is unknown
    history_cut: bool = False  # earlier speech or calls are missing, so what came before is unknown
    ended_by: Literal["agent", "caller"] | None = None  # where the record states it
    agent_version: str | None = None  # the platform's id for the version that took the call
    scores: tuple[Score, ...] = ()  # the platform's own verdicts, where the record carries them
    origin: Origin = field(default=Origin(), compare=False, repr=False)


def with_changes(conversation: Conversation, **fields: Any) -> Conversation:
    """The conversation itself where it already has these values, since a copy is slow to make."""
    if all(getattr(conversation, name) == value for name, value in fields.items()):
        return conversation
    return replace(conversation, **fields)


def turn_key(conversation_id: str, number: int) -> str:
    return f"{conversation_id}#t{number}"


def call_key(conversation_id: str) -> str:
    """Stands where a turn's key would, for a reply about the whole conversation."""
    return f"{conversation_id}#call"
