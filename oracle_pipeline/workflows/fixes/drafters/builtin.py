"""The drafter that needs no model: the new text of the target file, and what was done to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from oracle_pipeline.catalog import agent_config
from oracle_pipeline.catalog.model import Agent, Prompt
from oracle_pipeline.workflows.fixes.drafters import catalog_edits
from oracle_pipeline.workflows.fixes.drafters.prompt_edits import Rewording, reword
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit, ways_to_add
from oracle_pipeline.workflows.fixes.evals.building import scripted_findings
from oracle_pipeline.workflows.fixes.problem import Problem


@dataclass(frozen=True, slots=True)
class Edit:
    text: str
    reworded: list[Rewording] = field(default_factory=list)
    rule: str | None = None


def edits_of_target(problem: Problem, text: str | None) -> Iterator[Edit]:
    """One or more ways to change the target's `text`, best first. CannotEdit says why there is none."""
    agent = problem.agent
    if problem.fix_kind == "handler":
        raise CannotEdit("the fault is in the tool's own code, and the record does not show where")
    if problem.fix_kind == "briefing":
        raise CannotEdit("the briefing needs data that only your own systems have")
    if problem.fix_kind == "detector" and problem.outside_detector:
        raise CannotEdit("the grader that marks these turns down is not the Oracle's")
    if text is not None and problem.fix_kind == "detector":
        yield Edit(catalog_edits.follow_handoffs(text))
    elif text is not None and agent and problem.fix_kind == "binding":
        yield Edit(_bind_tool(problem, agent, text))
    elif text is not None and agent and agent.prompt:
        yield from _edit_prompt(problem, agent.slug, agent.prompt, text)
    else:
        raise CannotEdit("the catalog names no file for this agent")


def _bind_tool(problem: Problem, agent: Agent, text: str) -> str:
    tool = problem.catalog.tools.get(problem.lead["fixTarget"] or "")
    if tool is None:
        raise CannotEdit("the catalog no longer lists the tool")
    if problem.target_file != problem.catalog.file and agent.prompt and agent.prompt.pointer:
        return agent_config.bind_tool(text, agent.prompt.pointer, tool)
    return catalog_edits.bind_tool(text, agent.slug, tool.name)


def _edit_prompt(problem: Problem, slug: str, prompt: Prompt, file_text: str) -> Iterator[Edit]:
    # A prompt held in a JSON config is edited as the prose that it is, and then put back.
    text = agent_config.read_prompt(file_text, prompt.pointer)[0] if prompt.pointer else file_text
    name = "the prompt" if prompt.pointer else prompt.file or ""
    text, reworded = reword(text, name, scripted_findings(problem), problem.catalog)
    rule = problem.remedy.rule(problem.terms)
    is_new = rule not in text
    if not (is_new or reworded):
        raise CannotEdit("the prompt already has the rule that the Oracle would add")
    for way in (
        ways_to_add(text, name, rule, slug, reworded[0].line if reworded else None) if is_new else [text]
    ):
        whole = agent_config.replace_prompt(file_text, prompt.pointer, way) if prompt.pointer else way
        yield Edit(whole, reworded, rule if is_new else None)
