"""The catalog as the core sees it: already read, with its prompts, at one commit."""

import json
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from oracle_pipeline.text.tool_names import ToolKind

SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs")
PARSED_ENDINGS = (".py", *SCRIPT_ENDINGS)  # the files in which `file::name` can be followed


@dataclass(frozen=True, slots=True)
class Property:
    id: str
    ticker: str
    name: str | None = None
    channel: str | None = None
    test: bool = False


class Origin(NamedTuple):
    offset: int  # into a prompt's text
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str  # the whole file; or where `pointer` or `name` is set, only what the model gets
    file: str | None = None  # relative to the catalog; None for a conversation's system message
    blob: str | None = None  # git's id of the file's content
    pointer: str | None = None  # a JSON pointer, for a prompt held in a JSON config
    line: int = 1  # the line of the file on which the text starts
    name: str | None = None  # what holds it in a source file
    origins: tuple[Origin, ...] = field(default=(), hash=False)  # where each part of a named one is written

    @property
    def is_whole_file(self) -> bool:
        return self.pointer is None and self.name is None

    def place_of(self, offset: int) -> tuple[str | None, int]:
        """The file and the line of a character of the text."""
        if self.pointer is not None:  # a string of a JSON file is on one line of it, however many it holds
            return self.file, self.line
        before = self.origins[: bisect_right(self.origins, offset, key=lambda origin: origin.offset)]
        start, file, line = before[-1] if before else (0, self.file, self.line)
        return file, line + self.text.count("\n", start, offset)


@dataclass(frozen=True, slots=True)
class Binding:
    """Where source code gives an agent its tools."""

    file: str
    name: str
    tools: tuple[str, ...]  # hand-offs too
    is_complete: bool  # False: some of the list cannot be read without running it
    listed: tuple[str, ...] | None = None  # what the catalog says, if it says


@dataclass(frozen=True, slots=True)
class Agent:
    slug: str
    ids: tuple[str, ...] = ()
    entry: bool = False
    prompt: Prompt | None = None
    tools: tuple[str, ...] = ()
    ticker: str | None = None  # set where the agent serves one property only
    binding: Binding | None = None
    tools_known: bool = True  # False: `tools` are only those that it was seen to use


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    kind: ToolKind  # `class` in the catalog file
    topics: tuple[str, ...] = ()
    handler: str | None = None
    description: str = ""
    id: str | None = None  # what a JSON config binds it by
    confirm: bool | None = field(default=None, repr=False)  # None: the prompt decides


@dataclass(frozen=True, slots=True)
class Rubric:
    follow_handoffs: bool = True
    detector: str | None = None
    checks: Mapping[str, int | None] = field(default_factory=dict)  # what each takes; None: it is off


@dataclass(frozen=True, slots=True)
class Offer:
    topic: str
    words: tuple[str, ...]
    above: int | None  # in cents; None: nothing on the topic may be offered


@dataclass(frozen=True, slots=True)
class TeamRule:
    """Exactly one of `calling`, `must_say`, `never_say` and `never_offer` is set."""

    id: str
    says: str
    takes: int | None = None
    agents: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()  # by id
    calling: tuple[str, ...] = ()
    only_after: tuple[str, ...] = ()  # any one
    only_if: str | None = None
    must_say: tuple[str, ...] = ()  # any one
    by_turn: int | None = None
    never_say: tuple[str, ...] = ()
    never_offer: Offer | None = None


@dataclass(frozen=True, slots=True)
class Direction:
    """When a score fails."""

    below: float | None = None
    above: float | None = None
    fail: tuple[str, ...] = ()  # values, as they were typed
    is_off: bool = False


@dataclass(frozen=True, slots=True)
class FixSettings:
    branch_prefix: str = "smith-fix/"
    base_branch: str | None = None  # None: the branch that the pinned ref names
    max_per_day: int = 5
    drafter_command: tuple[str, ...] = ()  # empty: the built-in drafter
    drafter_env: tuple[str, ...] = ()
    drafter_minutes: float = 90
    eval_dir: str = "evals"
    model_url: str | None = None  # an OpenAI-compatible endpoint
    model_name: str | None = None
    model_key_env: str | None = None
    model_samples: int = 5
    max_requests: int = 600  # to the model, in one replay or sampling
    replay: bool = False  # callers' words may be sent to the model
    replay_turns: int = 10  # good turns of each agent


@dataclass(frozen=True, eq=False)
class Catalog:
    """Compared and hashed by identity, so that what is derived from one can be cached cheaply."""

    agent_name: str | None = None
    grader: Literal["builtin", "external", "both"] = "builtin"
    quotes: Literal["filtered", "none"] = "filtered"
    quote_words: tuple[str, ...] = ()  # may be quoted, besides the language of service
    github: str | None = None
    nightly_channel: str | None = None
    fix_channel: str | None = None
    default_channel: str | None = None  # for conversations of no known property
    rubric: Rubric = Rubric()
    fixes: FixSettings = FixSettings()
    properties: Mapping[str, Property] = field(default_factory=dict)  # by id
    property_variable: str = "property_id"  # the briefing variable that names the property
    property_by_agent: Mapping[str, str] = field(default_factory=dict)  # agent id to property id
    topics: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    briefing_topics: tuple[str, ...] = ()
    briefing_file: str | None = None
    agents: Mapping[str, Agent] = field(default_factory=dict)  # by slug
    tools: Mapping[str, Tool] = field(default_factory=dict)  # by name
    rules: Mapping[str, TeamRule] = field(default_factory=dict)  # by id
    scores: Mapping[str, Direction] = field(default_factory=dict)  # by name
    check_names: Mapping[str, str] = field(default_factory=dict)  # the team's, to a check or a rule
    tools_complete: bool = True  # False: a tool that is not listed may still exist
    inferred: bool = False  # the agents and tools come from a conversation, not from a file
    topics_guessed: bool = False  # drafted by `oracle init`, and not yet checked by a person
    file: str | None = None  # the catalog's own name; its other paths are relative to its folder
    commit: str | None = None  # None outside git, and for the working tree

    @property
    def entry_agent(self) -> Agent | None:
        agents = list(self.agents.values())
        return agents[0] if len(agents) == 1 else next((a for a in agents if a.entry), None)

    @property
    def loose(self) -> bool:
        """Nobody has vouched for the tools' topics, so a topic that does not match proves little."""
        return self.inferred or self.topics_guessed

    def agent_with_id(self, agent_id: str | None) -> Agent | None:
        if agent_id is None:
            return None
        return next((a for a in self.agents.values() if agent_id == a.slug or agent_id in a.ids), None)


@dataclass(frozen=True, slots=True)
class History:
    """The repository as it was when a conversation began."""

    commit: str | None = None  # None: outside git, or older than the first commit
    prompts: Mapping[str, Prompt] = field(default_factory=dict)  # by agent slug


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file of the team's repository, as it is stored."""

    data: bytes
    blob: str  # git's id of the content

    @property
    def text(self) -> str:
        """Keeps a UTF-8 file's byte-order mark, line ends and stray bytes, so that edits stay small."""
        return self.data.decode(json.detect_encoding(self.data).removesuffix("-sig"), "surrogateescape")
