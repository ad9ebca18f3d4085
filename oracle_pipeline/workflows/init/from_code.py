"""Drafts from an app's source: its agents, their prompts and tools, and who hands off to whom."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from oracle_pipeline.adapters.catalog_source import read_source
from oracle_pipeline.adapters.git import top_folder
from oracle_pipeline.adapters.source_tree import agent_sources
from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.agents import Agents, CodeAgent
from oracle_pipeline.catalog.code.project import Project, Value
from oracle_pipeline.catalog.code.rendering import has_words, text_of
from oracle_pipeline.catalog.code.tools import (
    ADK_TRANSFER,
    CodeTool,
    Equipment,
    declared_tools,
    equipment_of,
    snake_case,
)
from oracle_pipeline.catalog.model import PARSED_ENDINGS
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.init.draft import FROM_CODE, Draft, DraftAgent, unused

_STARTS_A_CALL = re.compile(r"run|run_sync|run_streamed|start|App|\w*Runner|\w*Session|\w*Workflow")
_FIRST_AGENT = ("starting_agent", "agent", "root_agent")
_SOUNDS_FIRST = re.compile("triage|greet|router|root|front|main|intro|recept|orchestr", re.IGNORECASE)
_ANSWERS_IN_DATA = {"output_type", "outputType", "output_schema"}

_Fleet = dict[CodeAgent, Equipment]


def add_code(draft: Draft, path: Path, catalog_folder: Path) -> bool:
    """Whether the folder or file builds any agent."""
    path = path.resolve()
    if not (path.is_dir() or path.suffix in PARSED_ENDINGS):
        return False
    project = Project(lambda file: read_source(catalog_folder / file))
    agents = Agents(project, filter(None, map(project.module, agent_sources(path, catalog_folder))))
    everyone = {agent: equipment_of(agents, agent) for agent in agents.everywhere()}
    if not (fleet := _speakers(agents, everyone)):
        return False
    if (top := top_folder(catalog_folder)) and not path.is_relative_to(top):
        raise OracleError(
            f"{path} is outside the catalog's repository; run `oracle init` there, or use --config"
        )
    entry = _entry(agents, fleet, everyone)
    keys = {}
    for agent in sorted(fleet, key=lambda agent: agent is not entry):
        keys[agent] = unused(f"{agent.file}::{agent.key}", draft.agents)
        draft.agents[keys[agent]] = _drafted(draft, agents, agent, fleet)
    for agent, key in keys.items():
        draft.agents[key].hands_off_to = [keys[each] for each in _receivers(agent, everyone) if each in keys]
    # A tool that no agent has yet is one that a fix could bind.
    in_use = {tool.definition for equipment in everyone.values() for tool in equipment.tools}
    declared = [tool for module in agents.wiring for tool in declared_tools(agents, module)]
    for tool in (*declared, *_spare_functions(agents, everyone)):
        if tool.definition not in in_use:
            _add_tool(draft, tool)
    draft.entry = draft.entry or keys[entry]
    return True


def _spare_functions(agents: Agents, everyone: _Fleet) -> Iterator[CodeTool]:
    """ADK's tools are plain functions. One beside them that is described, and named nowhere, is one too."""
    tools = [tool for agent, has in everyone.items() if agent.sdk == "adk" for tool in has.tools]
    for home in dict.fromkeys(tool.definition.at.module for tool in tools if tool.definition):
        words = Counter(w for module in {home, *agents.wiring} for w in re.findall(r"\w+", module.text))
        for tool in declared_tools(agents, home, with_plain=True):
            if tool.description and words[tool.name] == 1 and not re.search("^_|callback", tool.name):
                yield tool


def _speakers(agents: Agents, everyone: _Fleet) -> _Fleet:
    """Leaves out what no caller hears: guardrails, agents that are run as tools, and mere sequences."""
    tools = [tool for equipment in everyone.values() for tool in equipment.tools]
    handed_to = {receiver for tool in tools for receiver in tool.receivers}
    helpers = {tool.helper for tool in tools}
    helpers |= {each for helper in helpers if helper for each in _receivers(helper, everyone)}
    guards = {agent for agent, call in _started(agents) if _is_in_a_guardrail(call)}
    speakers = {}
    for agent, equipment in everyone.items():
        hands_off = any(tool.receivers for tool in equipment.tools)
        is_backstage = agent in helpers | guards or agent.fields.keys() & _ANSWERS_IN_DATA
        is_heard = hands_off or agent in handed_to or not is_backstage
        is_sequence = agent.instructions is None and agent.sdk == "adk"
        if agent.key and is_heard and not is_sequence and not _only_helps(agent, helpers, everyone):
            speakers[agent] = equipment
    rooted = {agent: equipment for agent, equipment in everyone.items() if agent.key and agent.instructions}
    return speakers or rooted


def _only_helps(agent: CodeAgent, helpers: set[CodeAgent | None], everyone: _Fleet) -> bool:
    senders = [other for other in everyone if agent in _receivers(other, everyone)]
    return agent in helpers and all(sender in helpers for sender in senders)


def _entry(agents: Agents, fleet: _Fleet, everyone: _Fleet) -> CodeAgent:
    roots = [Value(m.scope.names["root_agent"]) for m in agents.wiring if "root_agent" in m.scope.names]
    started = [*filter(None, map(agents.meant_by, roots)), *(agent for agent, _ in _started(agents))]
    started = [
        first
        for agent in started
        for first in ([agent] if agent in fleet else _receivers(agent, everyone)[:1])
    ]
    handed_to = {receiver for agent in fleet for receiver in _receivers(agent, everyone)}
    return max(
        fleet,
        key=lambda agent: (
            len(_reached_from(agent, everyone)),
            agent in started,
            agent not in handed_to,
            bool(_SOUNDS_FIRST.search(f"{agent.key} {agent.name}")),
            len(_receivers(agent, everyone)),
        ),
    )


def _started(agents: Agents) -> Iterator[tuple[CodeAgent, s.Call]]:
    for call in (
        c for module in agents.wiring for c in module.calls if _STARTS_A_CALL.fullmatch(s.last_name(c))
    ):
        named = agents.project.keywords(Value(call))
        values = [*map(Value, call.arguments[:1]), *(named[k] for k in _FIRST_AGENT if k in named)]
        yield from ((agent, call) for agent in map(agents.meant_by, values) if agent)


def _is_in_a_guardrail(call: s.Call) -> bool:
    return any(
        value.at.holds(call.at) and "guardrail" in f"{name} {decorators}".lower()
        for name, value, _ in call.at.module.definitions
        for decorators in [[*map(s.last_name, value.decorators)] if isinstance(value, s.Function) else []]
    )


def _receivers(agent: CodeAgent, everyone: _Fleet) -> list[CodeAgent]:
    """A sequence of ADK's stands for the agents in it."""
    tools = everyone[agent].tools if agent in everyone else []
    found = list(dict.fromkeys(each for tool in tools for each in tool.receivers))
    for each in found:
        if each.instructions is None and each in everyone:
            found += [r for tool in everyone[each].tools for r in tool.receivers if r not in found]
    return found


def _reached_from(agent: CodeAgent, everyone: _Fleet) -> list[CodeAgent]:
    reached = [agent]
    for each in reached:
        reached += [receiver for receiver in _receivers(each, everyone) if receiver not in reached]
    return reached


def _drafted(draft: Draft, agents: Agents, agent: CodeAgent, fleet: _Fleet) -> DraftAgent:
    place, equipment = f"{agent.file}::{agent.key}", fleet[agent]
    plain = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", agent.name or agent.key)
    drafted = DraftAgent(re.sub(r"(?i)(?<=\w)[ _]agent$", "", plain), is_in_code=True)
    taken = {known for other in draft.agents.values() for known in other.ids}
    names = [agent.name, snake_case(agent.name)] if agent.name else [agent.key, snake_case(plain)]
    if [each for each in fleet if _is_livekits_default(each)] == [agent]:
        names.append("default_agent")
    drafted.ids = [name for name in dict.fromkeys(names) if name not in taken]
    fragments = agents.prompt_of(agent)
    files = {f.at.module.file for f in fragments if f.at and f.words.strip()}
    is_filled_in = any(f.at and f.words.strip() and f.words != f.at.source for f in fragments)
    if len(files) == 1 and not (is_filled_in or min(files).endswith(PARSED_ENDINGS)):
        drafted.prompt = min(files)
    elif has_words(fragments):
        drafted.prompt = place
    drafted.binding = None if drafted.prompt == place else place
    draft.take_name_from(text_of(fragments))
    tools = list(equipment.tools)
    if agent.sdk == "adk" and len(fleet) > 1:  # a sub-agent can hand the call back
        tools.append(CodeTool(ADK_TRANSFER, is_hand_off=True))
    for tool in tools:
        _add_tool(draft, tool)
    drafted.tools = list(dict.fromkeys(tool.name for tool in tools))
    drafted.tools_from = FROM_CODE if equipment.is_complete else "its code, which lists more than can be read"
    draft.tools_complete &= equipment.is_complete
    return drafted


def _is_livekits_default(agent: CodeAgent) -> bool:
    """LiveKit records an agent by its id or its class, and by one fixed name if it has neither."""
    return agent.sdk == "livekit" and not (agent.name or agent.classes)


def _add_tool(draft: Draft, tool: CodeTool) -> None:
    if tool.is_hand_off:
        draft.add_tool(ToolSpec(tool.name), kind="transfer_agent", topics=())
    else:
        handler = tool.definition.at.module.file if tool.definition else None
        draft.add_tool(ToolSpec(tool.name, tool.description), handler=handler)
