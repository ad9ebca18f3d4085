"""Drafts from conversations and grade rows.

The draft is committed, so it takes only ids, tool names and tool descriptions. It takes nothing that was
said or returned, and no system message, which may brief the agent on the caller.
"""

import re
from collections import Counter
from dataclasses import replace

from oracle_pipeline.catalog.code.agents import core_of
from oracle_pipeline.catalog.infer import INFERRED_AGENT, catalog_for, is_complete
from oracle_pipeline.catalog.model import Tool
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.privacy.quotes import safe_description
from oracle_pipeline.workflows.init.draft import FROM_CODE, Draft, DraftAgent

_NAME = re.compile(r"[\w.:/ -]{1,128}")


def add_row(draft: Draft, row: GradeRow) -> None:
    draft.checks_rows += row.kind == "checks"
    if row.property_id:
        draft.properties.setdefault(row.property_id, Counter())


def add_conversation(draft: Draft, conversation: Conversation) -> None:
    draft.conversations += 1
    if conversation.property_id:
        channels = draft.properties.setdefault(conversation.property_id, Counter())
        channels.update(filter(None, [conversation.anchor.channel]))
    calls = [m for m in conversation.messages if isinstance(m, ToolCall) and not m.by_caller]
    inferred = catalog_for(conversation, None)
    made_up = {c.name for c in calls if conversation.tools is None and outcome_of(c) == "unknown_tool"}
    hand_offs = {call.name for call in calls if call.handoff_to}
    for tool in inferred.tools.values():
        if tool.name not in made_up and _is_safe_name(tool.name):
            seen = replace(tool, kind="transfer_agent") if tool.name in hand_offs else tool
            _add_tool(draft, seen, conversation)
    draft.add_topics(inferred)
    _add_agents(draft, conversation, {call.handoff_to for call in calls})


def _add_tool(draft: Draft, tool: Tool, conversation: Conversation) -> None:
    if known := draft.tools.get(tool.name):
        kind = tool.kind if tool.kind == "transfer_agent" else known.kind
        topics = tuple(sorted({*known.topics, *tool.topics}))
        draft.tools[tool.name] = replace(known, kind=kind, topics=topics)
    else:
        # A description can be filled in for each caller, as a prompt can.
        summary = safe_description(tool.description.split(". ")[0], conversation)
        draft.tools[tool.name] = replace(tool, description=summary or "")


def _add_agents(draft: Draft, conversation: Conversation, receivers: set[str | None]) -> None:
    """A workflow node counts as an agent only where a call was handed to it."""
    first = conversation.messages[0].agent if conversation.messages else None
    current = _agent(draft, conversation.agent_id or first, conversation, opens=True)
    current.calls_opened += 1
    current_node = None
    for message in conversation.messages:
        if message.node and (message.node in receivers or message.node in draft.agents):
            current, current_node = _agent(draft, message.node, conversation), message.node
        elif message.agent and (message.node or not current_node):
            current, current_node = _agent(draft, message.agent, conversation), None
        if isinstance(message, ToolCall) and not message.by_caller:
            _bind(draft, current, message.name)
            if message.handoff_to:
                current = _agent(draft, message.handoff_to, conversation)


def _agent(draft: Draft, agent_id: str | None, conversation: Conversation, opens: bool = False) -> DraftAgent:
    key = agent_id if agent_id and _is_safe_name(agent_id) else ""
    name = re.sub("^(agent|node)[_-]", "", key) or INFERRED_AGENT
    # `agent_leasing` and `node_leasing` are most likely one agent.
    namesake = next((a for a in draft.agents.values() if key and (key in a.ids or a.name == name)), None)
    in_code = (
        a for a in draft.agents.values() if a.is_in_code and core_of(key) in map(core_of, [a.name, *a.ids])
    )
    # The code says who speaks first, so another id at the start of a call is the app's own.
    entry = draft.agents[draft.entry] if draft.entry and (opens or not key) else None
    agent = (
        namesake
        or (next(in_code, None) if key else None)
        or entry
        or draft.agents.setdefault(key, DraftAgent(name))
    )
    if key and key not in agent.ids:
        agent.ids.append(key)
    if agent.prompt is None and not agent.is_in_code:
        draft.tools_complete &= is_complete(conversation.tools)
        if conversation.tools is not None:
            agent.tools_from = "the conversations' tool lists"
        for spec in conversation.tools or ():
            _bind(draft, agent, spec.name)
    return agent


def _bind(draft: Draft, agent: DraftAgent, tool: str) -> None:
    if tool in draft.tools and tool not in agent.tools and agent.tools_from != FROM_CODE:
        agent.tools.append(tool)


def _is_safe_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name == name.strip() == Pseudonyms().of(name)
