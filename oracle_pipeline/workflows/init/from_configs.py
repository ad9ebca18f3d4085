"""Drafts from the agent and tool configs that the ElevenLabs CLI stores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from oracle_pipeline.catalog.agent_config import (
    PROMPT_POINTER,
    Bindings,
    config_bindings,
    dig,
    workflow_nodes,
)
from oracle_pipeline.catalog.agent_config_json import escape
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.workflows.init.draft import Draft, DraftAgent, slug_of, unused


@dataclass(frozen=True, slots=True)
class AgentFile:
    config: Any
    name: str
    id: str | None
    path: str | None  # relative to the catalog; None where the catalog's repository does not hold it


def add_configs(draft: Draft, agents: Sequence[AgentFile], tools: Mapping[str, ToolSpec]) -> None:
    """`tools` are by id."""
    for tool_id, spec in tools.items():
        draft.add_tool(spec, id=tool_id)
    for file in agents:
        prompt = dig(file.config, *PROMPT_POINTER.split("/")[1:]) or ""
        draft.take_name_from(prompt)
        agent = DraftAgent(file.name, [file.id] if file.id else [], calls_opened=_opens_calls(file, agents))
        _place_prompt(draft, agent, file.path, prompt)
        _bind(draft, agent, config_bindings(file.config), tools)
        draft.agents[unused(file.id or file.name, draft.agents)] = agent
        _add_nodes(draft, file, tools)


def _add_nodes(draft: Draft, file: AgentFile, tools: Mapping[str, ToolSpec]) -> None:
    """A workflow node with a prompt of its own is an agent of its own."""
    for node_id, node in workflow_nodes(file.config).items():
        prompt = node.get("additional_prompt")
        if isinstance(prompt, str) and prompt.strip() and node_id not in draft.agents:
            agent = DraftAgent(str(node.get("label") or node_id), [node_id])
            place = file.path and f"{file.path}#/workflow/nodes/{escape(node_id)}/additional_prompt"
            _place_prompt(draft, agent, place, prompt)
            _bind(draft, agent, config_bindings(file.config, node), tools)
            draft.agents[node_id] = agent


def _place_prompt(draft: Draft, agent: DraftAgent, place: str | None, text: str) -> None:
    agent.prompt, agent.prompt_is_copy = place, place is None
    if place is None:
        stems = [path.removesuffix(".md") for path in draft.files]
        agent.prompt = unused(f"prompts/{slug_of(agent.name)}", stems) + ".md"
        draft.files[agent.prompt] = text + "\n"


def _bind(draft: Draft, agent: DraftAgent, bindings: Bindings, tools: Mapping[str, ToolSpec]) -> None:
    for name, description in bindings.named.items():
        draft.add_tool(ToolSpec(name, description))
    by_id = [tools[tool_id].name for tool_id in bindings.ids if tool_id in tools]
    draft.tools_complete &= not bindings.has_unlisted and len(by_id) == len(bindings.ids)
    agent.tools = list(dict.fromkeys([*by_id, *bindings.named]))
    agent.tools_from = (
        "its config" if agent.prompt_is_copy else "its config, which is read again on every run"
    )


def _opens_calls(file: AgentFile, agents: Sequence[AgentFile]) -> bool:
    """No other agent's config names it as the target of a transfer."""
    return not any(repr(file.id) in repr(other.config) for other in agents if file.id and other is not file)
