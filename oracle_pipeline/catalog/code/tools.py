"""The tools and the hand-offs that an agent is given in code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.agents import SUB_AGENTS, Agents, CodeAgent, core_of
from oracle_pipeline.catalog.code.project import Namespace, Project, Value, first_argument
from oracle_pipeline.catalog.code.rendering import each_of, items_of, render, text_of
from oracle_pipeline.text.tool_names import sense_of

ADK_TRANSFER = "transfer_to_agent"

_MAKES_A_TOOL = re.compile(r"(?:function_)?tool|(?:LongRunning)?FunctionTool|ai_callable")
_NAME_FIELDS = ("name_override", "name", "tool_name", "toolName")
_DESCRIPTION_FIELDS = ("description_override", "description", "tool_description", "toolDescription")
_SERVERS = ("mcp_servers", "mcpServers")
_HOSTED = re.compile(r"(web_?search|file_?search|code_?interpreter|end_?call)_?tool", re.IGNORECASE)
_READS_AS_A_HAND_OFF = re.compile(r"(?:^|_)(?:to|transfer|hand_?off|switch|route)(?:_|[A-Z]|$)|[a-z]To[A-Z]")
_NAMES_A_DESK = re.compile(r"(?:question|help|support|department|specialist|agent)s?$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class CodeTool:
    name: str
    description: str = ""
    definition: s.Expr | None = None
    written: s.Expr | None = None  # as a list names it; None for a method, or one that the SDK adds
    helper: CodeAgent | None = None  # the agent that it runs
    receivers: tuple[CodeAgent, ...] = ()  # to whom it can hand the call
    is_hand_off: bool = False  # and it does nothing else


@dataclass(frozen=True, slots=True)
class Equipment:
    tools: list[CodeTool]
    is_complete: bool  # False: something in the list cannot be read, such as an MCP server


def equipment_of(agents: Agents, agent: CodeAgent) -> Equipment:
    lists = [*agents.values_of(agent, "tools"), *_of_the_session(agents, agent, "tools")]
    listed = [tool for value in lists for tool in _listed(agents, value)]
    methods = [value for each in agent.classes for value in each.scope.names.values()]
    own = [declared_tool(agents, Value(method)) for method in methods if isinstance(method, s.Function)]
    tools = [_with_receivers(agents, agent, tool) for tool in (*listed, *own) if tool]
    # Python refuses a keyword that is given twice, so `**options` cannot replace a list that is written out.
    is_hidden = None in agent.fields and not (agent.site.expr.at.module.is_python and "tools" in agent.fields)
    servers = [*agents.values_of(agent, *_SERVERS), *_of_the_session(agents, agent, *_SERVERS)]
    is_open = is_hidden or servers
    return Equipment([*tools, *_hand_offs(agents, agent)], None not in listed and not is_open)


def equipment_in(agents: Agents, tool_list: Value) -> Equipment:
    listed = list(_listed(agents, tool_list))
    return Equipment([tool for tool in listed if tool], None not in listed)


def declared_tool(agents: Agents, value: Value, name: str = "") -> CodeTool | None:
    """A function that is decorated as a tool, or a call that makes one. `name` is what holds it."""
    expr = value.expr
    makers = expr.decorators if isinstance(expr, s.Function) else [expr] * isinstance(expr, s.Call)
    maker = next((each for each in makers if _MAKES_A_TOOL.fullmatch(s.last_name(each))), None)
    if maker is None:
        return None
    project = agents.project
    fields = project.keywords(value.to(maker))
    wrapped = fields.get("func") or first_argument(value)
    function = project.resolve(wrapped).expr if wrapped else expr
    plain = _of_function(function) if isinstance(function, s.Function) else CodeTool(name, "", expr)
    return _as_named(project, plain, fields)


def declared_tools(agents: Agents, module: s.Module, with_plain: bool = False) -> Iterator[CodeTool]:
    """Those at the top of a file. ADK takes plain functions too."""
    for name, value in module.scope.names.items():
        plain = _of_function(value) if with_plain and isinstance(value, s.Function) else None
        if tool := declared_tool(agents, Value(value), name) or plain:
            start = module.text.find(name)
            yield replace(tool, written=s.Expr(s.Span(module, start, start + len(name))))


def snake_case(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII).lower()


def _of_the_session(agents: Agents, agent: CodeAgent, *names: str) -> list[Value]:
    """LiveKit gives every agent what its session has. Only an agent's file is sure to be read on each run."""
    if agent.sdk != "livekit":
        return []
    own = agent.origin.at.module
    for module in (own, *(each for each in agents.wiring if agents.within(each))):
        if sessions := [call for call in module.calls if s.last_name(call) == "AgentSession"]:
            fields = agents.project.keywords(Value(sessions[0]))
            return [fields[name] for name in names if name in fields]
    return []


def _listed(agents: Agents, value: Value) -> Iterator[CodeTool | None]:
    """None for each item that cannot be read."""
    project = agents.project
    found = project.resolve(value)
    if isinstance(found.expr, s.Record):  # LiveKit for Node names each tool by its key
        for key, item in project.entries(found).items():
            tool = _tool(agents, item) or CodeTool("")
            yield replace(tool, name=key, written=item.expr) if key else None
        return
    for item in (each for listed, _ in items_of(project, value) for each in each_of(project, listed)):
        named = _tool(agents, item)
        yield replace(named, written=item.expr) if named and named.name else None


def _tool(agents: Agents, written: Value) -> CodeTool | None:
    project = agents.project
    value = project.resolve(written)
    if tool := declared_tool(agents, value, s.last_name(written.expr) * (value.expr is not written.expr)):
        return tool
    match expr := value.expr:
        case s.Function():
            return _of_function(expr)
        case Namespace() if expr.dotted.startswith("google."):  # one of ADK's own, such as google_search
            return CodeTool(expr.dotted.rpartition(".")[2])
        case s.Call() if hosted := _HOSTED.fullmatch(s.last_name(expr)):
            return CodeTool(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", hosted[1]).lower())
        case s.Call() if s.last_name(expr) in ("as_tool", "asTool", "AgentTool"):
            fields = project.keywords(value)
            is_method = isinstance(expr.callee, s.Member) and expr.callee.name != "AgentTool"
            owner = value.to(expr.callee.owner) if isinstance(expr.callee, s.Member) and is_method else None
            run = owner or fields.get("agent") or first_argument(value)
            if helper := agents.meant_by(run) if run else None:
                about = project.literal(helper.fields.get("description")) or ""
                plain = CodeTool(snake_case(helper.name or helper.key), about, expr, helper=helper)
                return _as_named(project, plain, fields)
    return None


def _of_function(function: s.Function) -> CodeTool:
    return CodeTool(function.name, " ".join(re.split(r"\n\s*\n", function.doc.strip())[0].split()), function)


def _as_named(project: Project, tool: CodeTool, fields: dict[str | None, Value]) -> CodeTool:
    name = next(filter(None, (project.literal(fields.get(key)) for key in _NAME_FIELDS)), tool.name)
    described = next(filter(None, map(fields.get, _DESCRIPTION_FIELDS)), None)
    description = " ".join(text_of(render(project, described)).split()) if described else tool.description
    return replace(tool, name=name, description=description)


def _with_receivers(agents: Agents, agent: CodeAgent, tool: CodeTool) -> CodeTool:
    """LiveKit hands off when a tool returns an agent, which it builds or looks up by name."""
    if agent.sdk != "livekit" or tool.definition is None:
        return tool
    body = tool.definition.at
    built = [agents.meant_by(Value(call)) for call in s.calls_in(body)]
    does_nothing_else = any(built) and (sense_of(tool.name).verb is None or _NAMES_A_DESK.search(tool.name))
    reads_so = bool(does_nothing_else or _READS_AS_A_HAND_OFF.search(tool.name))
    words = {core_of(text.at.source) for text in body.module.texts if body.holds(text.at)} - {""}
    named = [a for a in (*agents.within(body.module), *agents.everywhere()) if core_of(a.key) in words]
    receivers = tuple(dict.fromkeys(each for each in (*built, *named) if each and each is not agent))
    return replace(tool, receivers=receivers, is_hand_off=reads_so and bool(receivers))


def _hand_offs(agents: Agents, agent: CodeAgent) -> Iterator[CodeTool]:
    project = agents.project
    for value in agents.values_of(agent, "handoffs", *SUB_AGENTS):
        for item, _ in items_of(project, value):
            found, name = project.resolve(item), None
            if s.last_name(found.expr) in ("handoff", "realtime_handoff"):
                fields = project.keywords(found)
                for options in found.expr.arguments[1:2] if isinstance(found.expr, s.Call) else ():
                    fields |= project.entries(project.resolve(found.to(options)))
                name = project.literal(fields.get("tool_name_override") or fields.get("toolNameOverride"))
                item = fields.get("agent") or first_argument(found) or item
            for receiver in agents.all_meant_by(item):
                called = receiver.name or receiver.key
                # The TypeScript SDK keeps the name's capitals.
                suffix = snake_case(called) if item.expr.at.module.is_python else re.sub(r"\W", "_", called)
                tool = ADK_TRANSFER if agent.sdk == "adk" else name or f"transfer_to_{suffix}"
                yield CodeTool(tool, receivers=(receiver,), is_hand_off=True)
