"""The catalog's topics, tools and agents, which refer to one another."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import cast, get_args

from oracle_pipeline.catalog.agent_config import (
    BUILT_IN_TOOLS,
    Bindings,
    bindings_of,
    dig,
    listed,
    tool_described,
)
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Agent, Binding, Catalog, Prompt, Property, Tool
from oracle_pipeline.catalog.parse_files import Files, read_json
from oracle_pipeline.catalog.parse_yaml import Value, closest, suggest
from oracle_pipeline.model.conversation import Conversation, ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.text.tool_names import ToolKind, sense_of
from oracle_pipeline.text.vocabulary import EVERYDAY_TOPICS

_MISSPELT = 0.8  # how alike two topic names must be for one to pass as a slip for the other
_AGENT_KEYS = ("entry", "ids", "prompt", "binding", "tools", "ticker", "name", "description")


class Fleet:
    """Reads the three sections in order; the later ones add what the earlier ones left unsaid."""

    def __init__(self, topics: Value, tools: Value, files: Files) -> None:
        self._files = files
        self.topics = {name: _words(name, words) for name, words in topics.entries().items()}
        self._declared_topics = tuple(self.topics)
        self.tools: dict[str, Tool] = {}
        self.has_unlisted_tools = False
        self._read_tools(tools)
        self._declared_tools = tuple(self.tools)

    def topic_names(self, value: Value) -> tuple[str, ...]:
        """A topic that `topics` lacks is matched by its name and everyday synonyms."""
        for item in value.items():
            name = item.required_text()
            if name not in self.topics and (near := closest(name, self._declared_topics, _MISSPELT)):
                raise item.mistake(f"{name!r} is not under `topics`; did you mean {near!r}?")
            self.topics.setdefault(name, _usual_words(name))
        return value.texts()

    def agents(self, section: Value, properties: Mapping[str, Property]) -> dict[str, Agent]:
        entries = section.entries()
        agents: dict[str, Agent] = {}
        owners = {slug: slug for slug in entries}
        by_slug = {slug: value.fields(*_AGENT_KEYS) for slug, value in entries.items()}
        users = Counter((fields["prompt"].text() or "").partition("::")[0] for fields in by_slug.values())
        self._files.read_together(fields[key] for fields in by_slug.values() for key in ("prompt", "binding"))
        for slug, fields in by_slug.items():
            for item in fields["ids"].items():
                if (owner := owners.setdefault(item.required_text(), slug)) != slug:
                    raise item.mistake(f"{item.text()!r} already names the agent {owner!r}")
            entry = fields["entry"].flag(False)
            if entry and (first := next((a.slug for a in agents.values() if a.entry), None)):
                raise fields["entry"].mistake(f"{first!r} is already the entry agent; keep one of the two")
            agent = Agent(slug, fields["ids"].texts(), entry, ticker=_ticker(fields["ticker"], properties))
            agents[slug] = self._equipped(
                agent, fields, len(entries) == 1, users[fields["prompt"].text() or ""] > 1
            )
        return agents

    def _read_tools(self, section: Value) -> None:
        for name, value in section.entries().items():
            fields = value.fields("class", "topics", "handler", "description", "id", "confirm")
            description, tool_id = fields["description"].text() or "", fields["id"].text()
            if tool_id and (twin := self._tool_with_id(tool_id)):
                raise fields["id"].mistake(f"{tool_id!r} is already the id of {twin!r}")
            kind = cast(ToolKind | None, fields["class"].choice(get_args(ToolKind)))
            if fields["topics"] or (kind and self._declared_topics):
                topics = self.topic_names(fields["topics"])
            else:
                topics = self._guess_topics(name, description)
            kind = kind or sense_of(name, description).kind
            confirm = fields["confirm"].flag(False) if fields["confirm"].text() else None
            self.tools[name] = Tool(
                name, kind, topics, self._files.path(fields["handler"]), description, tool_id, confirm
            )

    def _equipped(self, agent: Agent, fields: Mapping[str, Value], alone: bool, shares_file: bool) -> Agent:
        place, tools = fields["prompt"], fields["tools"]
        names = [self._listed_tool(item) for item in tools.items()]
        prompt, source = (
            self._files.prompt(place, (agent.slug, *agent.ids), shares_file) if place else (None, None)
        )
        # A bare file leaves the catalog's list in charge, so that its causes keep their signatures.
        code_decides = bool(fields["binding"]) or "::" in (place.text() or "")
        binding = self._binding(fields["binding"], place, prompt, code_decides)
        listed_here = tuple(names) if tools else None
        if binding and code_decides:
            names = [name for name in names if self._may_be_bound(name, binding)] + list(binding.tools)
        elif prompt and source and prompt.pointer and (bound := bindings_of(source.text, prompt.pointer)):
            # The config is what runs, so it decides about every tool that it could name by id.
            names = [name for name in names if self.tools[name].id is None]
            names += self._bound_tools(bound, prompt.file or "")
        elif alone and not tools:
            names = list(self.tools)
        if binding:
            binding = replace(binding, listed=listed_here if code_decides else tuple(names))
        return replace(agent, prompt=prompt, tools=tuple(dict.fromkeys(names)), binding=binding)

    def _binding(self, value: Value, place: Value, prompt: Prompt | None, decides: bool) -> Binding | None:
        if value:
            file, name, _ = self._files.source(value.required_text(), value)
            if name is None:
                raise value.mistake("expected file::name, where the name is of an agent or its list of tools")
        elif prompt and prompt.file and prompt.name:
            file, name = prompt.file, prompt.name
        else:
            return None
        try:
            found = self._files.code.binding(file, name, is_of_prompt=not value)
        except OracleError as error:
            raise (value or place).mistake(f"{file}: {error}") from None
        if found is None:
            return None
        binding, tools = found
        if decides:
            self.has_unlisted_tools |= not binding.is_complete
            for tool in tools:
                if tool.is_hand_off:
                    self.tools.setdefault(tool.name, Tool(tool.name, "transfer_agent"))
                self._known(tool.name, tool.description)
        return binding

    def _may_be_bound(self, name: str, binding: Binding) -> bool:
        """Hand-offs are often wired up in another file."""
        return not binding.is_complete or self.tools[name].kind == "transfer_agent"

    def _listed_tool(self, item: Value) -> str:
        name = item.required_text()
        if name not in self.tools and self._declared_tools and name not in BUILT_IN_TOOLS:
            near = closest(name, self._declared_tools)
            advice = f"did you mean {near!r}?" if near else "add it there, with its class"
            raise item.mistake(f"{name!r} is not under `tools`; {advice}")
        return self._known(name, "")

    def _bound_tools(self, bindings: Bindings, config_path: str) -> list[str]:
        by_id = [self._tool_with_id(i) or self._registered_tool(i, config_path) for i in bindings.ids]
        self.has_unlisted_tools |= bindings.has_unlisted or None in by_id
        return [*filter(None, by_id), *(self._known(*named) for named in bindings.named.items())]

    def _registered_tool(self, tool_id: str, config_path: str) -> str | None:
        """Looks the id up in the tools.json that the ElevenLabs CLI keeps above its agent_configs folder."""
        project = posixpath.dirname(posixpath.dirname(config_path))
        for entry in listed(read_json(self._files.read, posixpath.join(project, "tools.json")), "tools"):
            if dig(entry, "id") == tool_id:
                config = read_json(self._files.read, posixpath.join(project, str(dig(entry, "config"))))
                if described := tool_described(config):
                    name = self._known(*described)
                    self.tools[name] = replace(self.tools[name], id=tool_id)
                    return name
        return None

    def _tool_with_id(self, tool_id: str) -> str | None:
        return next((tool.name for tool in self.tools.values() if tool.id == tool_id), None)

    def _known(self, name: str, description: str) -> str:
        if name not in self.tools:
            kind, topics = sense_of(name, description).kind, self._guess_topics(name, description)
            self.tools[name] = Tool(name, kind, topics, description=description)
        return name

    def _guess_topics(self, name: str, description: str) -> tuple[str, ...]:
        """From among the catalog's own topics, if it has any."""
        declared = Catalog(topics={topic: self.topics[topic] for topic in self._declared_topics})
        offered = Conversation("", (), tools=(ToolSpec(name, description),))
        guessed = catalog_for(offered, declared).tools[name].topics
        if self._declared_topics:
            return tuple(topic for topic in guessed if topic in self._declared_topics)
        self.topics.update({topic: _usual_words(topic) for topic in guessed})
        return guessed


def _words(topic: str, words: Value) -> tuple[str, ...]:
    return tuple(word.lower() for word in words.texts()) or _usual_words(topic)


def _usual_words(topic: str) -> tuple[str, ...]:
    return EVERYDAY_TOPICS.get(topic) or (topic.lower().replace("_", " "),)


def _ticker(value: Value, properties: Mapping[str, Property]) -> str | None:
    ticker, tickers = value.text(), [p.ticker for p in properties.values()]
    if ticker and ticker not in tickers:
        advice = suggest(ticker, tickers) if tickers else "list it under `properties`"
        raise value.mistake(f"no property has the ticker {ticker!r}; {advice}")
    return ticker
