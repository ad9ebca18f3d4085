"""Finds the agents that a file builds with the OpenAI Agents SDK, LiveKit Agents, Google ADK or the like."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.project import Namespace, Project, Value
from oracle_pipeline.catalog.code.rendering import Fragment, each_of, is_prose, items_of, render, text_of

Sdk = Literal["openai", "livekit", "adk"]

_SDKS: dict[Sdk, str] = {
    "openai": r"(?:agents|@openai/agents[\w-]*)[./]",
    "livekit": r"@?livekit[./]",
    "adk": r"@?google[./]adk",
}
PROMPT_FIELDS = ("instructions", "instruction", "system_prompt", "systemPrompt")
SUB_AGENTS = ("sub_agents", "subAgents")
_FOR_THE_WHOLE_TREE = ("global_instruction", "globalInstruction")
_AGENT_CLASS = re.compile(r"\b(?:[A-Z]\w*)?Agent$")
_PADDING = re.compile("agent|assistant|system|prompt|instructions?|instr|build|get|node")
_DEEPEST = 8  # of classes and clones


@dataclass(frozen=True, eq=False)
class CodeAgent:
    origin: s.Expr  # the call or the class that makes this agent, and no other
    site: Value  # the call that hands the SDK its fields
    fields: dict[str | None, Value]  # what cannot be read is under None
    sdk: Sdk | None
    classes: tuple[s.Class, ...] = ()  # its own first
    mould: s.Expr | None = None  # the class, or the call in a factory, from which it is made
    key: str = ""  # what follows `::`
    name: str | None = None  # what the SDK calls it

    @property
    def file(self) -> str:
        return self.origin.at.module.file

    @property
    def instructions(self) -> Value | None:
        return next((self.fields[name] for name in PROMPT_FIELDS if name in self.fields), None)


class Agents:
    """`wiring` are the files, besides an agent's own, in which its fields may be changed."""

    def __init__(self, project: Project, wiring: Iterable[s.Module] = ()) -> None:
        self.project = project
        self.wiring = list(wiring)
        self._found: dict[s.Module, list[CodeAgent]] = {}

    def everywhere(self) -> list[CodeAgent]:
        return _without_templates([agent for module in self.wiring for agent in self.within(module)])

    def within(self, module: s.Module) -> list[CodeAgent]:
        if module not in self._found:
            classes = [value for _, value, _ in module.definitions if isinstance(value, s.Class)]
            made = filter(None, map(self._distinct, (*classes, *module.calls)))
            agents = sorted(_without_templates(list(made)), key=lambda agent: agent.origin.at.start)
            self._found[module] = _keyed([self._as_constructed(agent) for agent in agents], module)
        return self._found[module]

    def meant_by(self, value: Value) -> CodeAgent | None:
        """The agent that an expression stands for."""
        for _ in range(2 * _DEEPEST):
            expr = value.expr
            within = self.within(expr.at.module) if isinstance(expr, s.Call | s.Class) else []
            if found := next((agent for agent in within if agent.origin is expr), None):
                return found
            following = self.project.step(value)
            if following is None and isinstance(expr, s.Call):  # an instance of an agent's class
                following = self.project.resolve(value.to(expr.callee))
            if following is None:
                break
            value = following
        return None

    def all_meant_by(self, value: Value) -> list[CodeAgent]:
        return list(filter(None, map(self.meant_by, each_of(self.project, value))))

    def values_of(self, agent: CodeAgent, *names: str) -> list[Value]:
        """What a field was given, and what is added to it or put in its place later."""
        values = [agent.fields[name] for name in names if name in agent.fields]
        for module in dict.fromkeys([agent.origin.at.module, *self.wiring]):
            for change in module.changes:
                if change.field in names and agent in self.all_meant_by(Value(change.owner)):
                    values = [*([] if change.replaces else values), Value(change.value)]
        return values

    def prompt_of(self, agent: CodeAgent) -> list[Fragment]:
        root = self._roots.get(agent, agent)
        before = [root.fields[name] for name in _FOR_THE_WHOLE_TREE if name in root.fields]
        before += self.values_of(agent, "static_instruction")
        fragments = [f for value in before for f in (*render(self.project, value), Fragment("\n\n"))]
        return fragments + [f for v in self.values_of(agent, *PROMPT_FIELDS) for f in render(self.project, v)]

    @cached_property
    def _roots(self) -> dict[CodeAgent, CodeAgent]:
        """For each agent below one whose instruction ADK sends for them all."""
        roots: dict[CodeAgent, CodeAgent] = {}
        for root in (agent for agent in self.everywhere() if agent.fields.keys() & _FOR_THE_WHOLE_TREE):
            tree = [root]
            for agent in tree:
                items = (i for v in self.values_of(agent, *SUB_AGENTS) for i, _ in items_of(self.project, v))
                tree += [below for item in items for below in self.all_meant_by(item) if below not in tree]
            roots |= dict.fromkeys(tree[1:], root)
        return roots

    def _distinct(self, origin: s.Expr) -> CodeAgent | None:
        """A call to a class or a factory is an agent of its own only if it gives it a name or a prompt."""
        agent = self._made_by(Value(origin))
        if agent is None or isinstance(origin, s.Class):
            return agent
        inner = self.project.step(Value(origin))
        while inner and not isinstance(inner.expr, s.Call):
            inner = self.project.step(inner)
        mould = inner.expr if inner else next(iter(agent.classes), None)
        plain = self._made_by(Value(mould)) if mould else None
        if plain is None:
            return agent
        own, general = (self._given(each) for each in (agent, plain))
        is_told = not is_prose(general) or self.project.keywords(Value(origin)).keys() & PROMPT_FIELDS
        is_reworded = text_of(own) != text_of(general) and is_told
        return replace(agent, mould=mould) if agent.name != plain.name or is_reworded else None

    def _given(self, agent: CodeAgent) -> list[Fragment]:
        return render(self.project, agent.instructions) if agent.instructions else []

    def _made_by(self, written: Value, depth: int = 0) -> CodeAgent | None:
        value = self.project.resolve(written)
        if depth > _DEEPEST:
            return None
        if isinstance(value.expr, s.Class) and value.expr is written.expr:
            agent = self._of_class(value.expr, None)
        elif isinstance(value.expr, s.Call):
            agent = self._of_call(value, value.expr, depth)
        else:
            return None
        name = self.project.literal(agent.fields.get("name") or agent.fields.get("id")) if agent else None
        return replace(agent, origin=written.expr, name=name) if agent else None

    def _of_call(self, value: Value, call: s.Call, depth: int) -> CodeAgent | None:
        fields = self.project.keywords(value)
        if isinstance(call.callee, s.Member) and call.callee.name == "clone":
            model = self._made_by(value.to(call.callee.owner), depth + 1)
            return replace(model, site=value, fields=model.fields | fields) if model else None
        callee = self.project.resolve(value.to(call.callee)).expr
        if isinstance(callee, s.Class) and (agent := self._of_class(callee, value)):
            return agent
        dotted = (
            callee.dotted.removesuffix(".create") if isinstance(callee, Namespace) else s.last_name(callee)
        )
        is_of_sdk = _sdk(dotted) and _AGENT_CLASS.search(dotted)  # LiveKit's `defineAgent` makes a worker
        if is_of_sdk or (dotted.endswith("Agent") and fields.keys() & PROMPT_FIELDS):
            if call.at.module.is_python and _sdk(dotted) == "openai" and call.arguments:
                fields.setdefault("name", value.to(call.arguments[0]))
            return CodeAgent(call, value, fields, _sdk(dotted))
        return None

    def _of_class(self, derived: s.Class, call: Value | None) -> CodeAgent | None:
        """Follows the arguments up through each constructor, to the SDK's own."""
        project = self.project
        lineage = project.lineage(derived)
        bases = (project.resolve(Value(base)).expr for each in lineage for base in each.bases)
        dotted = next(
            (b.dotted for b in bases if isinstance(b, Namespace) and b.dotted.endswith("Agent")), None
        )
        if dotted is None:
            return None
        given = {each.this: Value(derived) for each in lineage}
        for each in lineage:
            constructor = each.scope.names.get("__init__") or each.scope.names.get("constructor")
            if isinstance(constructor, s.Function):
                inside = (
                    project.called(Value(constructor, given), call) if call else Value(constructor, given)
                )
                upward = (c for c in s.calls_in(constructor.at) if _is_to_super(c))
                call, given = next(map(inside.to, upward), None), dict(inside.given)
        fields = project.keywords(call) if call else {}
        for name in (*PROMPT_FIELDS, "name"):
            if name not in fields and (attribute := project.member(Value(derived, given), name)):
                fields[name] = attribute
        return CodeAgent(derived, call or Value(derived), fields, _sdk(dotted), tuple(lineage))

    def _as_constructed(self, agent: CodeAgent) -> CodeAgent:
        """A class that its file constructs in one way has that call's arguments."""
        if not isinstance(agent.origin, s.Class):
            return agent
        calls = [call for call in agent.origin.at.module.calls if s.last_name(call) == agent.origin.name]
        made = (
            self._of_class(agent.origin, Value(calls[0])) if len({c.at.source for c in calls}) == 1 else None
        )
        return replace(made, name=agent.name) if made else agent


def core_of(name: str) -> str:
    """`seat` for SEAT_PROMPT, seatAgent and "Seat Agent" alike."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return "".join(word for word in words if not _PADDING.fullmatch(word))


def _without_templates(agents: list[CodeAgent]) -> list[CodeAgent]:
    """Drops base classes, and each class or factory that is only the mould for other agents."""
    dropped = {mould for agent in agents for mould in (*agent.classes[1:], agent.mould)}
    return [agent for agent in agents if agent.origin not in dropped]


def _keyed(agents: list[CodeAgent], module: s.Module) -> list[CodeAgent]:
    """Each by the first of its names that no other has."""
    names = [list(_names(agent, module)) for agent in agents]
    keys = (next((name for name in own if sum(name in other for other in names) == 1), "") for own in names)
    return [replace(agent, key=key) for agent, key in zip(agents, keys, strict=True)]


def _names(agent: CodeAgent, module: s.Module) -> Iterator[str]:
    holders = [name for name, value, _ in module.definitions if value is agent.origin]
    yield from holders
    if agent.name:
        yield agent.name
    if agent.classes:
        yield agent.classes[0].name
    for name, value, scope in module.definitions:
        if scope is module.scope and value is not agent.origin and value.at.holds(agent.origin.at):
            yield from (name, *(f"{name}.{holder}" for holder in holders))


def _is_to_super(call: s.Call) -> bool:
    pattern = r"super\(.*\)\.__init__" if call.at.module.is_python else "super"
    return re.fullmatch(pattern, call.callee.at.source) is not None


def _sdk(dotted: str) -> Sdk | None:
    return next((sdk for sdk, pattern in _SDKS.items() if re.match(pattern, dotted)), None)
