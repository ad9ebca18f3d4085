"""What `file::name` stands for in a catalog, and which name a bare file implies."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.agents import PROMPT_FIELDS, Agents, CodeAgent, core_of
from oracle_pipeline.catalog.code.project import Value
from oracle_pipeline.catalog.code.rendering import Fragment, has_words, is_prose, render, text_of
from oracle_pipeline.catalog.code.tools import Equipment, equipment_in, equipment_of
from oracle_pipeline.catalog.model import Origin, Prompt
from oracle_pipeline.catalog.parse_yaml import suggest
from oracle_pipeline.model.errors import OracleError


@dataclass(frozen=True)
class Named:
    agents: Agents
    module: s.Module
    name: str
    value: Value
    agent: CodeAgent | None  # None: it names a text, or a list of tools

    @classmethod
    def find(cls, agents: Agents, file: str, name: str) -> "Named":
        project = agents.project
        if (module := project.module(file)) is None:
            raise OracleError("no such file")
        within = agents.within(module)
        if agent := next((agent for agent in within if name in (agent.key, agent.name)), None):
            return cls(agents, module, name, Value(agent.origin), agent)
        top, *members = name.split(".")
        local = [value for each, value, _ in module.definitions if each == top]
        defined = project.exported(module, top) or (local[0] if len(local) == 1 else None)
        value = Value(defined) if defined else None
        for member in members:
            value = project.member(project.resolve(value), member) if value else None
        if value is None:
            known = [agent.key for agent in within] or list(_texts(agents, module))
            advice = (
                "the file has a syntax error" if module.is_broken else suggest(name, known) if known else ""
            )
            raise OracleError(f"nothing there is named {name!r}{advice and '; '}{advice}")
        inside = [agent for agent in within if value.expr.at.holds(agent.origin.at)]
        return cls(agents, module, name, value, agents.meant_by(value) or _only(inside))

    def fragments(self) -> list[Fragment]:
        if self.agent:
            return self.agents.prompt_of(self.agent)
        project = self.agents.project
        found = project.resolve(self.value)
        fields = project.keywords(found) if isinstance(found.expr, s.Call) else {}
        held = (fields.get(name) or project.member(found, name) for name in (*PROMPT_FIELDS, "prompt"))
        is_holder = isinstance(found.expr, s.Class | s.Record | s.Call)
        return render(project, next(filter(None, held), self.value) if is_holder else self.value)

    def prompt(self) -> Prompt | None:
        fragments = self.fragments()
        if not has_words(fragments):
            return None
        text = re.sub("[\ud800-\udfff]", "\ufffd", text_of(fragments))
        return Prompt(
            text, self.module.file, self.module.blob, name=self.name, origins=tuple(_origins(fragments))
        )

    def owner(self, among: Iterable[CodeAgent]) -> CodeAgent | None:
        """The agent that it is, or the only one whose prompt holds all of it."""
        if self.agent:
            return self.agent
        own = places_of(self.fragments())
        return _only([agent for agent in among if own and own <= places_of(self.agents.prompt_of(agent))])

    def equipment(self) -> Equipment:
        if self.agent:
            return equipment_of(self.agents, self.agent)
        return equipment_in(self.agents, self.tool_list)

    @property
    def tool_list(self) -> Value:
        """For what is no agent: the list itself, or the `tools` of the settings that it is."""
        project = self.agents.project
        found = project.resolve(self.value)
        return project.keywords(found).get("tools") or project.member(found, "tools") or self.value


def implied_name(agents: Agents, module: s.Module, called: Iterable[str], is_shared: bool) -> str | None:
    """The agent or the text that has one of the names, or else the only one that the file holds."""
    wanted = {core_of(name) for name in called} - {""}
    if within := [agent for agent in agents.within(module) if agent.key and agent.instructions]:
        matching = [a for a in within if wanted & {core_of(a.key), core_of(a.name or "")}]
        agent = _only(matching) or _only(within)
        return agent.key if agent else None
    texts = _texts(agents, module)
    prose = {text for text in module.texts if is_prose(render(agents.project, Value(text)))}
    whole = [name for name, fragments in texts.items() if prose <= {f.literal for f in fragments}]
    matching_texts = [name for name in texts if core_of(name) in wanted] if is_shared else []
    return next(iter(matching_texts if len(matching_texts) == 1 else whole), None)


def choices_in(agents: Agents, module: s.Module) -> list[str]:
    """The names that could each be an agent's prompt."""
    return [agent.key for agent in agents.within(module) if agent.key] or list(_texts(agents, module))


def places_of(fragments: Iterable[Fragment]) -> set[tuple[str, int]]:
    return {(f.at.module.file, f.at.start) for f in fragments if f.at}


def _texts(agents: Agents, module: s.Module) -> dict[str, list[Fragment]]:
    own = {name: value for name, value in module.scope.names.items() if not isinstance(value, s.Import)}
    rendered = {name: render(agents.project, Value(value)) for name, value in own.items()}
    return {name: fragments for name, fragments in rendered.items() if is_prose(fragments)}


def _origins(fragments: list[Fragment]) -> Iterator[Origin]:
    offset = 0
    for fragment in fragments:
        if at := fragment.at:
            yield Origin(offset, at.module.file, at.module.text.count("\n", 0, at.start) + 1)
        offset += len(fragment.words)


def _only(agents: list[CodeAgent]) -> CodeAgent | None:
    return agents[0] if len(agents) == 1 else None
