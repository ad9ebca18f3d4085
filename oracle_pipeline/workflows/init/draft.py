"""A first catalog: what `oracle init` has guessed so far, and why."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from oracle_pipeline.catalog.model import Catalog, Tool


@dataclass
class DraftAgent:
    """Keyed in the draft by its id, or by "" where the record names no agent."""

    name: str
    ids: list[str] = field(default_factory=list)
    calls_opened: int = 0
    prompt: str | None = None  # as the catalog names it
    prompt_is_copy: bool = False
    tools: list[str] = field(default_factory=list)
    tools_from: str = "the calls that it made; add the rest"


@dataclass
class Draft:
    agent_name: str | None = None
    conversations: int = 0
    checks_rows: int = 0
    properties: dict[str, Counter[str]] = field(default_factory=dict)  # id to the channels of its threads
    topics: dict[str, tuple[str, ...]] = field(default_factory=dict)
    agents: dict[str, DraftAgent] = field(default_factory=dict)
    tools: dict[str, Tool] = field(default_factory=dict)
    tools_complete: bool = True
    files: dict[str, str] = field(default_factory=dict)  # to write beside the catalog: text by path

    def add_topics(self, inferred: Catalog) -> None:
        self.topics = dict(inferred.topics) | self.topics


def slug_of(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_") or "agent"


def unused(name: str, taken: Collection[str]) -> str:
    candidates = (name, *(f"{name}{number}" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)
