"""Gives one agent a tool where its source code lists them, and gives it to no other."""

import re
from collections.abc import Iterator

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.named import Named
from oracle_pipeline.catalog.code.tools import CodeTool, declared_tools, equipment_of
from oracle_pipeline.catalog.model import PARSED_ENDINGS, Catalog
from oracle_pipeline.workflows.fixes.drafters.checkout import Checkout, Splice, line_end
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit
from oracle_pipeline.workflows.fixes.drafters.source_imports import import_into, with_item

_Tools = dict[tuple[str, str], list[str]]  # by the file and name of what holds them


def bind_in_source(checkout: Checkout, catalog: Catalog, file: str, name: str, tool_name: str) -> Checkout:
    named = checkout.find(file, name)
    tool = _tool_named(checkout, catalog, named, tool_name)
    before = _tools_of_all(checkout, catalog, named)
    refusal = CannotEdit(f"{file}::{name} gets its tools in a way that cannot be changed for it alone")
    ways = [
        (splice, True) for like in _like_its_neighbours(named, tool) for splice in _ways(named, tool, like)
    ]
    for splice, is_in_scope in (*ways, *((splice, False) for splice in _ways(named, tool))):
        try:
            after = checkout.spliced(splice, *(() if is_in_scope else _imports(checkout, tool, splice[0])))
        except CannotEdit as reason:
            refusal = reason
            continue
        bound = after.find(file, name)
        has_it = sorted(_names(bound)) == sorted([*_names(named), tool_name])
        if has_it and _tools_of_all(after, catalog, bound) == before:
            return after
    raise refusal


def _tool_named(checkout: Checkout, catalog: Catalog, named: Named, name: str) -> CodeTool:
    """As another agent's list has it, or else where it is defined."""
    agents = checkout.agents
    lists = [checkout.find(a.binding.file, a.binding.name) for a in catalog.agents.values() if a.binding]
    equipped = [
        *(each.equipment() for each in lists),
        *(equipment_of(agents, a) for a in agents.everywhere()),
    ]
    tools = [tool for equipment in equipped for tool in equipment.tools]
    takes_plain = named.agent is not None and named.agent.sdk == "adk"
    handler = catalog.tools[name].handler if name in catalog.tools else None
    files = [*checkout.sources, *([handler] if handler and handler.endswith(PARSED_ENDINGS) else [])]
    modules = filter(None, map(agents.project.module, dict.fromkeys(files)))
    tools += [tool for module in modules for tool in declared_tools(agents, module, takes_plain)]
    found = [tool for tool in tools if tool.name == name]
    usable = [t for t in found if t.written and t.written.at.module.is_python == named.module.is_python]
    if len({tool.definition for tool in usable}) > 1:
        raise CannotEdit(f"the repository defines more than one tool named {name}")
    if usable and usable[0].definition is usable[0].written and not usable[0].helper:
        raise CannotEdit(f"{name} is defined inside another agent's list; give it a name that both can list")
    if usable:
        return usable[0]
    if found and found[0].is_hand_off:
        raise CannotEdit(f"{name} is a hand-off, and where calls may go is yours to decide")
    if found:
        raise CannotEdit(f"{name} is a method of another agent; make it a function that both can list")
    raise CannotEdit(f"no definition of {name} was found in the repository")


def _like_its_neighbours(named: Named, tool: CodeTool) -> Iterator[str]:
    """`shop.pay` beside `shop.ask`, and `FunctionTool(shop.pay)` beside its like: neither needs an import."""
    own = tool.definition
    if not isinstance(own, s.Function):
        return
    for other in named.equipment().tools:
        if (
            other.written
            and isinstance(other.definition, s.Function)
            and other.definition.at.module is own.at.module
        ):
            shape = rf"((?:\w+\((?:func=)?)?[\w.]+\.){other.definition.name}(\)?)"
            if found := re.fullmatch(shape, other.written.at.source):
                yield f"{found[1]}{own.name}{found[2]}"


def _ways(named: Named, tool: CodeTool, item: str = "") -> Iterator[Splice]:
    """Best first. Each is read back before it is taken."""
    agent, agents = named.agent, named.agents
    item = item or (tool.written.at.source if tool.written else tool.name)
    entry = item if item == tool.name else f"{tool.name}: {item}"
    values = agents.values_of(agent, "tools") if agent else [named.tool_list]
    for value in values[:1]:
        found = agents.project.resolve(value).expr
        if isinstance(found, s.Items) and found.at.source.startswith("["):
            yield with_item(found.at, [each.at for each in found.items], item)
        elif isinstance(found, s.Record):
            yield with_item(found.at, [each.at for each in found.entries], entry)
        at = value.expr.at
        if agent and isinstance(value.expr, s.Name | s.Member | s.Call | s.Sum):
            spread = f"[*{at.source}, {item}]" if at.module.is_python else f"[...{at.source}, {item}]"
            whole = f"{{ ...{at.source}, {entry} }}" if isinstance(found, s.Record) else spread
            is_shorthand = not at.module.is_python and not at.module.text[: at.start].rstrip().endswith(
                (":", "=")
            )
            yield at, f"tools: {whole}" if is_shorthand else whole
    if agent and not values and None not in agent.fields and isinstance(call := agent.site.expr, s.Call):
        if call.at.module.is_python:
            yield with_item(
                call.at, [each.at for each in (*call.arguments, *call.keywords)], f"tools=[{item}]"
            )
        elif call.arguments and isinstance(options := call.arguments[0], s.Record):
            tools = f"{{ {entry} }}" if agent.sdk == "livekit" else f"[{item}]"
            yield with_item(options.at, [each.at for each in options.entries], f"tools: {tools}")
    yield from _after_both(named, tool, item)


def _after_both(named: Named, tool: CodeTool, item: str) -> Iterator[Splice]:
    """A tool that is defined below its agent is added to it from there."""
    agent, defined = named.agent, tool.definition
    if agent and defined and not agent.classes and defined.at.module is agent.origin.at.module:
        module = defined.at.module
        if module.scope.names.get(agent.key) is agent.origin and defined.at.start > agent.origin.at.end:
            added = (
                f"\n{agent.key}.tools.append({item})"
                if module.is_python
                else f"{agent.key}.tools.push({item});"
            )
            yield line_end(defined.at), f"\n\n{added}"


def _imports(checkout: Checkout, tool: CodeTool, place: s.Span) -> Iterator[Splice]:
    """What makes the names in the tool's entry mean at that place what they mean where it is written."""
    if tool.written is None:
        return
    home = tool.written.at.module
    code = re.sub(r"""(["']).*?\1""", "", tool.written.at.source)
    for name in dict.fromkeys(re.findall(r"(?<![\w.])[A-Za-z_]\w*\b(?!\s*[=:])", code)):
        if checkout.agents.project.exported(home, name):
            yield from import_into(checkout.agents.project, place, home, name)
        elif name not in ("True", "False", "None", "true", "false", "new"):
            raise CannotEdit(f"{tool.name} is made inside a function, so no other agent can list it")


def _tools_of_all(checkout: Checkout, catalog: Catalog, but: Named) -> _Tools:
    bindings = {(a.binding.file, a.binding.name) for a in catalog.agents.values() if a.binding}
    tools = {key: _names(checkout.find(*key)) for key in bindings - {(but.module.file, but.name)}}
    others = [agent for agent in checkout.agents.everywhere() if agent is not but.agent]
    if but.agent is None:
        own = but.agents.project.resolve(but.tool_list).expr
        given = {a: a.fields.get("tools") for a in others}
        users = [a for a, value in given.items() if value and but.agents.project.resolve(value).expr is own]
        others = [agent for agent in others if len(users) > 1 or agent not in users]
    return tools | {(a.file, a.key): [t.name for t in equipment_of(checkout.agents, a).tools] for a in others}


def _names(named: Named) -> list[str]:
    return [tool.name for tool in named.equipment().tools]
