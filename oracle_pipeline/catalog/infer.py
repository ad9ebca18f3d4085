"""Builds a catalog from a conversation's own tool list and system message.

Topic names leave the store. They come from tool names and from a fixed list, never from speech or from a
result: a result's keys, which may be people's names, only select among the fixed topics.
"""

import re
from dataclasses import replace
from functools import lru_cache

from oracle_pipeline.catalog.model import Agent, Catalog, Prompt, Tool
from oracle_pipeline.catalog.receivers import receivers_in
from oracle_pipeline.model.conversation import TOOL_GROUPS, Conversation, ToolCall, ToolSpec
from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.text.vocabulary import (
    EVERYDAY_TOPICS,
    MONEY_NOUNS,
    PRICING,
    TIMES,
    concept,
    name_words,
    singular,
)

INFERRED_AGENT = "agent"

_SAMPLE = 1000  # characters of a result: lists repeat their keys
_KEY = re.compile(r"\w+")
_CLOCK = re.compile(r":(?<=\d:)[0-5]\d")
_MERIDIEMS = (" AM", " PM", " pm", "0am", "0pm", 'pm"')
_NO_CATALOG = Catalog()

_Seen = tuple[tuple[str, frozenset[str]], ...]  # each tool in use, with the topics that its results show


def catalog_for(conversation: Conversation, declared: Catalog | None) -> Catalog:
    """The declared catalog, with any agents, tools or prompts that it lacks taken from the conversation."""
    if declared is not None and declared.agents:
        return _completed(declared, conversation)
    recorded = conversation.agent_id or next((m.agent for m in conversation.messages if m.agent), None)
    base = declared or _NO_CATALOG
    catalog = _infer(
        base, conversation.tools, conversation.system_prompt, recorded, _tools_seen(conversation)
    )
    receivers = receivers_in(conversation, catalog.agents[INFERRED_AGENT])
    return _with_agents(catalog, receivers) if receivers else catalog


@lru_cache(maxsize=512)
def _with_agents(catalog: Catalog, agents: tuple[Agent, ...]) -> Catalog:
    return replace(catalog, agents={**catalog.agents, **{agent.slug: agent for agent in agents}})


def _completed(declared: Catalog, conversation: Conversation) -> Catalog:
    catalog = declared
    if not declared.tools and ((seen := _tools_seen(conversation)) or conversation.tools):
        catalog = _with_tools(declared, conversation.tools, seen)
    if conversation.system_prompt and any(agent.prompt is None for agent in catalog.agents.values()):
        catalog = _with_prompt(catalog, conversation.system_prompt)
    return catalog


@lru_cache(maxsize=512)
def _with_tools(declared: Catalog, listed: tuple[ToolSpec, ...] | None, seen: _Seen) -> Catalog:
    inferred = _infer(declared, listed, None, None, seen)
    agents = {slug: replace(a, tools=a.tools or tuple(inferred.tools)) for slug, a in declared.agents.items()}
    return replace(inferred, agents=agents)


@lru_cache(maxsize=512)
def _with_prompt(catalog: Catalog, text: str) -> Catalog:
    agents = {slug: replace(a, prompt=a.prompt or Prompt(text)) for slug, a in catalog.agents.items()}
    return replace(catalog, agents=agents)


def is_complete(listed: tuple[ToolSpec, ...] | None) -> bool:
    return listed is not None and TOOL_GROUPS.isdisjoint(spec.name for spec in listed)


def _tools_seen(conversation: Conversation) -> _Seen:
    seen: dict[str, frozenset[str]] = {}
    for call in conversation.messages:
        if isinstance(call, ToolCall) and not call.by_caller and not seen.get(call.name):
            seen[call.name] = _result_topics(call.result[:_SAMPLE]) if call.result else frozenset()
    listed = is_complete(conversation.tools)
    return tuple(sorted((name, topics) for name, topics in seen.items() if topics or not listed))


def _result_topics(sample: str) -> frozenset[str]:
    keys = {piece.rpartition('"')[2] for piece in sample.replace("'", '"').split('":')[:-1]}
    topics = set[str]().union(*map(_key_topics, keys))
    if "$" in sample or "€" in sample or "£" in sample or sample.replace(".", "").isdigit():
        topics.add(PRICING)
    if _CLOCK.search(sample) or any(map(sample.__contains__, _MERIDIEMS)):
        topics.add(TIMES)
    return frozenset(topics)


@lru_cache(maxsize=4096)
def _key_topics(key: str) -> frozenset[str]:
    words = [singular(word) for word in name_words(key)] if _KEY.fullmatch(key) else []
    topics = {concept(word) for word in words}.intersection(EVERYDAY_TOPICS)
    return frozenset(topics | {PRICING} if MONEY_NOUNS.intersection(words[-2:]) else topics)


@lru_cache(maxsize=512)
def _infer(
    base: Catalog, listed: tuple[ToolSpec, ...] | None, prompt: str | None, agent_id: str | None, seen: _Seen
) -> Catalog:
    shown = dict(seen)
    named = {spec.name: spec for spec in listed or () if spec.name not in TOOL_GROUPS}
    used = () if is_complete(listed) else (ToolSpec(name) for name in shown if name not in named)
    specs = (*named.values(), *used)
    topics = _topics(base, specs)
    tools = {spec.name: _tool(base, spec, shown.get(spec.name, frozenset())) for spec in specs}
    tools.update(base.tools)
    agent = Agent(
        INFERRED_AGENT,
        ids=(agent_id,) if agent_id else (),
        entry=True,
        prompt=Prompt(prompt) if prompt else None,
        tools=tuple(spec.name for spec in specs),
    )
    return replace(
        base,
        agents={agent.slug: agent},
        tools=tools,
        topics=topics,
        tools_complete=is_complete(listed),
        inferred=True,
    )


@lru_cache(maxsize=128)
def _topics(base: Catalog, specs: tuple[ToolSpec, ...]) -> dict[str, tuple[str, ...]]:
    senses = [sense_of(spec.name, spec.description) for spec in specs]
    nouns = {n for s in senses if not s.inert and not s.kind.startswith("transfer") for n in s.nouns}
    return {noun: (noun,) for noun in sorted(nouns)} | EVERYDAY_TOPICS | dict(base.topics)


@lru_cache(maxsize=4096)
def _tool(base: Catalog, spec: ToolSpec, shown: frozenset[str]) -> Tool:
    sense = sense_of(spec.name, spec.description)
    if sense.inert or sense.kind.startswith("transfer"):
        return Tool(spec.name, sense.kind, description=spec.description)
    concepts = sense.nouns | sense.described
    declared = {t for t, terms in base.topics.items() if concepts.intersection(map(concept, (t, *terms)))}
    # What an action returns says nothing of what it does, except that it can back a figure.
    shown = shown if sense.kind == "lookup" else shown & {PRICING, TIMES}
    topics = sense.nouns | sense.described.intersection(EVERYDAY_TOPICS) | shown | declared
    return Tool(spec.name, sense.kind, tuple(sorted(topics)), description=spec.description)
