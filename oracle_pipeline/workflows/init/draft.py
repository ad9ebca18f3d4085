"""A first catalog: what `oracle init` has guessed so far, and why."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Catalog, Tool
from oracle_pipeline.model.conversation import Conversation, ToolSpec
from oracle_pipeline.text.vocabulary import PRICING, TIMES, name_words

FROM_CODE = "its code, which is read again on every run"

# Its name gives no topic, yet it is where an agent finds fees and opening hours.
_ANSWERS_ANYTHING = re.compile(r"\b(?:faqs?|knowledge(?:base)?|kb|docs|(?:file|web|google) search)\b")
_INTRODUCTION = re.compile(r"\b(?:You are|You're|Your name is) ([A-Z][a-z]+)[,.]")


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
    is_in_code: bool = False
    binding: str | None = None  # where the prompt does not imply it
    hands_off_to: list[str] = field(default_factory=list)  # keys of the draft's agents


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
    entry: str | None = None  # the key of the agent with which the code starts a call
    files: dict[str, str] = field(default_factory=dict)  # to write beside the catalog: text by path

    def take_name_from(self, prompt: str) -> None:
        if self.agent_name is None and (introduced := _INTRODUCTION.search(prompt)):
            self.agent_name = introduced[1]

    def add_tool(self, spec: ToolSpec, **known: Any) -> None:
        """`known` is what need not be guessed from its name."""
        inferred = catalog_for(Conversation("", (), tools=(spec,)), None)
        summary = spec.description.split(". ")[0]
        tool = inferred.tools[spec.name]
        if tool.kind == "lookup" and _ANSWERS_ANYTHING.search(" ".join(name_words(spec.name))):
            tool = replace(tool, topics=tuple(sorted({*tool.topics, PRICING, TIMES})))
        self.tools.setdefault(spec.name, replace(tool, description=summary, **known))
        self.add_topics(inferred)

    def add_topics(self, inferred: Catalog) -> None:
        self.topics = dict(inferred.topics) | self.topics


def slug_of(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_") or "agent"


def unused(name: str, taken: Collection[str]) -> str:
    candidates = (name, *(f"{name}{number}" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)
