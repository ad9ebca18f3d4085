"""Runs an eval against a tree, with no model."""

import re
from dataclasses import dataclass
from pathlib import Path

from oracle_pipeline.adapters.catalog_source import read_source, read_tree
from oracle_pipeline.analysis.prompts.instructions import instructions_in
from oracle_pipeline.analysis.prompts.prose import prose_of
from oracle_pipeline.analysis.tools.required_tools import tools_for
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Agent, Catalog, Prompt
from oracle_pipeline.catalog.parse_files import Read
from oracle_pipeline.checks.grader import grade_conversation
from oracle_pipeline.checks.registry import rule_for
from oracle_pipeline.model.conversation import Conversation, Message, Speech, ToolCall
from oracle_pipeline.workflows.fixes.drafters.prompt_edits import is_at_fault
from oracle_pipeline.workflows.fixes.evals.case import EvalCase
from oracle_pipeline.workflows.fixes.problem import topic_words


@dataclass(frozen=True, slots=True)
class Tree:
    catalog: Catalog
    read: Read

    @classmethod
    def on_disk(cls, catalog_path: Path) -> "Tree":
        return cls(read_tree(catalog_path), lambda path: read_source(catalog_path.parent / path))


@dataclass(frozen=True, slots=True)
class Result:
    passed: bool
    reason: str


def run_case(case: EvalCase, tree: Tree) -> Result:
    if case.expect == "signed_off":
        return Result(bool(case.signed_off), "signed off" if case.signed_off else "nobody has signed it off")
    if case.expect == "file_changed":
        return _file_changed(case, tree)
    agent = tree.catalog.agents.get(case.agent or "")
    if agent is None:
        return Result(False, f"the catalog has no agent {case.agent}")
    if case.expect == "graded_clean":
        return _graded_clean(case, agent, tree.catalog)
    if case.expect == "tool_bound" or (case.expect == "tool_ruled_out" and case.tool in agent.tools):
        return _tool_bound(case, agent, tree.catalog)
    if agent.prompt is None:
        return Result(False, f"the catalog gives {agent.slug} no prompt")
    check = {"not_scripted": _not_scripted, "forbidden": _forbidden, "tool_ruled_out": _tool_ruled_out}
    return check[case.expect](case, agent.prompt, tree.catalog)


def check_fires(case: EvalCase, catalog: Catalog, messages: list[Message], briefing: dict[str, str]) -> bool:
    """Whether the case's check fires on the first thing said after the case's caller."""
    # The call goes on, because a promise in its last words is not held against the agent.
    rest = [Speech("caller", "Okay."), Speech("agent", "Is there anything else?")]
    conversation = Conversation(
        "eval", (Speech("caller", case.caller), *messages, *rest), agent_id=case.agent, briefing=briefing
    )
    first = grade_conversation(conversation, catalog_for(conversation, catalog))[0]
    return any(finding.key == case.check for finding in first.findings)


def _file_changed(case: EvalCase, tree: Tree) -> Result:
    source = tree.read(case.file or "")
    changed = source is None or source.blob != case.blob
    return Result(changed, f"{case.file} {'has changed' if changed else 'is as it was'}")


def _tool_bound(case: EvalCase, agent: Agent, catalog: Catalog) -> Result:
    """The catalog's own list gives an agent nothing, so it counts only where a person vouches for it."""
    binding, tool = agent.binding, catalog.tools.get(case.tool or "")
    is_bound = case.tool in (binding.tools if binding else agent.tools)
    in_config = agent.prompt and agent.prompt.pointer and tool and tool.id
    if is_bound and not (binding or in_config) and case.signed_off is False:
        return Result(False, f"only the catalog gives {agent.slug} {case.tool}, and nobody has signed it off")
    where = f" in {binding.file}" if binding else ""
    return Result(is_bound, f"{case.tool} is {'bound' if is_bound else 'not bound'} to {agent.slug}{where}")


def _not_scripted(case: EvalCase, prompt: Prompt, catalog: Catalog) -> Result:
    for line in case.scripted_lines or ():
        rule = rule_for(prompt, case.finding(line), catalog)
        if is_at_fault(rule):
            return Result(False, f"{rule.file} scripts it on line {rule.line}")
    return Result(True, f"{_place(prompt)} does not script it")


def _forbidden(case: EvalCase, prompt: Prompt, catalog: Catalog) -> Result:
    rule = rule_for(prompt, case.finding(case.reply), catalog)
    if rule.kind == "absent":
        return Result(False, f"{_place(prompt)} has no rule against it")
    return Result(rule.kind == "forbids", f"{rule.file} {rule.kind} it on line {rule.line}")


def _tool_ruled_out(case: EvalCase, prompt: Prompt, _: Catalog) -> Result:
    name = re.compile(rf"(?<!\w){re.escape(case.tool or '')}(?!\w)")
    ruled_out = any(
        instruction.stance_at(*found.span()) == "prohibits"
        for instruction in instructions_in(prose_of(prompt).text)
        for found in name.finditer(instruction.text)
    )
    return Result(ruled_out, f"{_place(prompt)} {'rules' if ruled_out else 'does not rule'} out {case.tool}")


def _place(prompt: Prompt) -> str:
    return f"{prompt.file}::{prompt.name}" if prompt.name else prompt.file or ""


def _graded_clean(case: EvalCase, agent: Agent, catalog: Catalog) -> Result:
    """The receiver keeps the promise with a tool for it, or, lacking one, from its briefing."""
    receiver = catalog.agents.get(case.receiver or "")
    if receiver is None:
        return Result(False, f"the catalog has no agent {case.receiver}")
    transfers = [tool.name for tool in catalog.tools.values() if tool.kind == "transfer_agent"]
    able = [name for name in tools_for(case.finding(case.reply), catalog) if name in receiver.tools]
    topics = topic_words(case.topics) or "that"
    messages: list[Message] = [
        Speech("agent", case.reply, agent=agent.slug),
        ToolCall(next(iter(transfers), "transfer_to_agent"), result="{}", handoff_to=receiver.slug),
        *(ToolCall(name, result='{"ok": true, "amount": 100}', agent=receiver.slug) for name in able),
        Speech("agent", f"For {topics}, it is $100.", agent=receiver.slug),
    ]
    fires = check_fires(case, catalog, messages, {} if able else {topics: "$100"})
    return Result(not fires, f"the replayed turn is {'marked down' if fires else 'not marked down'}")
