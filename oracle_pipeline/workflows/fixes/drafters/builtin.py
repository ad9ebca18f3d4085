"""The drafter that needs no model: the new text of each file that it changes, and what was done."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from oracle_pipeline.analysis.prompts.prose import prose_of
from oracle_pipeline.catalog import agent_config
from oracle_pipeline.catalog.code.named import choices_in
from oracle_pipeline.catalog.model import PARSED_ENDINGS, Agent, Prompt
from oracle_pipeline.workflows.fixes.drafters import catalog_edits
from oracle_pipeline.workflows.fixes.drafters.checkout import Checkout
from oracle_pipeline.workflows.fixes.drafters.prompt_edits import Rewording, reword
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit, holds_several, ways_to_add
from oracle_pipeline.workflows.fixes.drafters.source_bindings import bind_in_source
from oracle_pipeline.workflows.fixes.drafters.source_prompts import SourcePrompt
from oracle_pipeline.workflows.fixes.evals.building import scripted_findings
from oracle_pipeline.workflows.fixes.problem import Problem, in_words


@dataclass(frozen=True, slots=True)
class Edit:
    texts: Mapping[str, str]  # by path from the catalog, the file that matters most first
    reworded: list[Rewording] = field(default_factory=list)
    rule: str | None = None


def edits_for(problem: Problem, checkout: Checkout) -> Iterator[Edit]:
    """One or more ways to make the fix, best first. CannotEdit says why there is none."""
    agent, file = problem.agent, problem.target_file
    if problem.fix_kind == "handler":
        raise CannotEdit("the fault is in the tool's own code, and the record does not show where")
    if problem.fix_kind == "briefing":
        raise CannotEdit("the value has to come from your own systems")
    if problem.fix_kind == "detector" and problem.outside_detector:
        raise CannotEdit("the grader that marks these turns down is not the Oracle's")
    if agent and problem.fix_kind == "binding" and file is None:
        raise CannotEdit(
            f"the catalog does not say where {agent.slug} is given its tools, and its own list changes "
            "nothing for callers. To have such fixes drafted, "
            f"add `binding: FILE::NAME` under `agents.{agent.slug}`"
        )
    if file is None or (source := checkout.read(file)) is None:
        raise CannotEdit("the catalog names no file for this agent")
    if problem.fix_kind == "detector":
        yield Edit({file: catalog_edits.follow_handoffs(source.text)})
    elif agent and problem.fix_kind == "binding":
        yield Edit(_bind_tool(problem, agent, checkout, {file: source.text}))
    elif agent and agent.prompt and agent.prompt.name:
        yield from _edit_source(problem, SourcePrompt(checkout, problem.catalog, agent.prompt))
    elif agent and agent.prompt:
        if reason := why_not_told_apart(problem, checkout):
            raise CannotEdit(reason)
        yield from _edit_file(problem, agent.slug, agent.prompt, source.text)


def files_to_change(problem: Problem, checkout: Checkout) -> list[str]:
    """The likeliest first. A prompt's words may be written far from the agent that the catalog names."""
    agent, files = problem.agent, [problem.target_file]
    if agent and agent.binding and problem.fix_kind == "binding":
        files.append(problem.catalog.file)
    elif agent and agent.prompt and agent.prompt.name and problem.fix_kind in ("prompt", "new tool"):
        files[:0] = reversed(SourcePrompt(checkout, problem.catalog, agent.prompt).own_files)
    return list(dict.fromkeys(filter(None, files)))


def why_not_told_apart(problem: Problem, checkout: Checkout) -> str | None:
    """Set where it is unknown which of a file's prompts is this agent's."""
    agent = problem.agent
    prompt = agent.prompt if agent and problem.fix_kind in ("prompt", "new tool") else None
    if not (agent and prompt and prompt.is_whole_file and (file := prompt.file)):
        return None
    is_shared = sum(bool(a.prompt and a.prompt.file == file) for a in problem.catalog.agents.values()) > 1
    module = checkout.agents.project.module(file) if file.endswith(PARSED_ENDINGS) else None
    if not ((module and checkout.agents.within(module)) or (is_shared and holds_several(prompt.text, file))):
        return None
    advice = "Give that prompt a file of its own, and name it"
    if module and (choices := choices_in(checkout.agents, module)):
        advice = f"With {in_words(choices[:8], 'or')} for NAME, write `prompt: {file}::NAME`"
    elif file.endswith(".json"):
        advice = f"Write `prompt: {file}#/POINTER`"
    return (
        f"nothing tells which text in {file} is the prompt of {agent.slug}. "
        f"{advice} under `agents.{agent.slug}` in the catalog"
    )


def _bind_tool(problem: Problem, agent: Agent, checkout: Checkout, config: dict[str, str]) -> dict[str, str]:
    catalog = problem.catalog
    tool = catalog.tools.get(problem.lead["fixTarget"] or "")
    if tool is None:
        raise CannotEdit("the catalog no longer lists the tool")
    if (binding := agent.binding) is None:
        pointer = (agent.prompt and agent.prompt.pointer) or ""
        return {file: agent_config.bind_tool(text, pointer, tool) for file, text in config.items()}
    texts = dict(bind_in_source(checkout, catalog, binding.file, binding.name, tool.name).edited)
    is_unlisted = binding.listed is not None and tool.name not in binding.listed
    if is_unlisted and catalog.file and (listing := checkout.read(catalog.file)):
        with suppress(CannotEdit):  # the code is what runs
            texts[catalog.file] = catalog_edits.bind_tool(listing.text, agent.slug, tool.name)
    return texts


def _edit_source(problem: Problem, prompt: SourcePrompt) -> Iterator[Edit]:
    _, reworded = reword(prompt.text, "the prompt", scripted_findings(problem), problem.catalog)
    for each in reworded:
        prompt = prompt.replaced(*each.span, each.new)
    rule = _new_rule(problem, prompt.text, reworded)
    for way in prompt.ways_to_add(rule) if rule else [prompt]:
        yield Edit(way.checkout.edited, reworded, rule)


def _edit_file(problem: Problem, slug: str, prompt: Prompt, file_text: str) -> Iterator[Edit]:
    # A prompt held in a JSON config is edited as the prose that it is, and then put back.
    text = agent_config.read_prompt(file_text, prompt.pointer)[0] if prompt.pointer else file_text
    name = "the prompt" if prompt.pointer else prompt.file or ""
    text, reworded = reword(text, name, scripted_findings(problem), problem.catalog)
    rule = _new_rule(problem, prose_of(Prompt(text, name)).text, reworded)
    for way in (
        ways_to_add(text, name, rule, slug, reworded[0].line if reworded else None) if rule else [text]
    ):
        whole = agent_config.replace_prompt(file_text, prompt.pointer, way) if prompt.pointer else way
        yield Edit({prompt.file or "": whole}, reworded, rule)


def _new_rule(problem: Problem, prose: str, reworded: list[Rewording]) -> str | None:
    """The remedy, less the prohibitions that the prompt already has, however its lines are wrapped."""
    had = " ".join(prose.split())
    rules = re.split(r"(?<=\.) (?=Never )", problem.remedy.rule(problem.terms))
    new = " ".join(rule for rule in rules if rule.partition(". ")[0] not in had)
    if not (new or reworded):
        raise CannotEdit("the prompt already has the rule that the Oracle would add")
    return new or None
