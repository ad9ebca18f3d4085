"""The part of a pull request that cites prompts, and sets out the choice that a hand-off leaves open."""

import textwrap
from collections.abc import Iterator, Sequence

from oracle_pipeline.analysis.prompts.instructions import Instruction, instructions_in
from oracle_pipeline.analysis.prompts.prose import prose_of
from oracle_pipeline.analysis.prompts.rules import MAX_EXCERPT
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.model.bundle import PromptFacts
from oracle_pipeline.workflows.fixes.problem import Problem
from oracle_pipeline.workflows.fixes.pull_request import sentences as words
from oracle_pipeline.workflows.fixes.pull_request.sentences import code, names


def both_layers(problem: Problem) -> Iterator[str]:
    evidence, receiver = problem.lead["evidence"], names(problem.receiver) or "the receiver"
    speaker = words.public_terms(problem).speaker
    yield "Two layers could take this fix, and the choice is yours:"
    prompt = f"**The prompt.** Have {speaker} promise nothing before the hand-off"
    detector = "**The detector.** Have the grader accept a promise that the agent taking over keeps."
    if problem.fix_kind == "detector":
        yield f"1. {detector} This pull request is for that.\n2. {prompt}."
    else:
        yield (
            f"1. {prompt}. This pull request is for that.\n"
            f"2. {detector} Here {receiver} did not, so its prompt would have to change as well."
        )
    of_speaker = cited_rule(problem, problem.speaker, evidence["prompt"])
    of_receiver = cited_rule(problem, problem.receiver, evidence["receiverPrompt"])
    yield f"- The speaker, {speaker}: {of_speaker}\n- The receiver, {receiver}: {of_receiver}"
    if problem.fix_kind != "detector":
        yield f"The prompt of {receiver} is not changed here. If it counts on that promise, reword it too."


def cited_rule(problem: Problem, slug: str | None, facts: PromptFacts | None) -> str:
    """The rule that the evidence holds, or else what the prompt says on the topic."""
    if facts and facts["rule"] != "absent":
        does = "scripts" if facts["rule"] == "scripts" else "has the rule"
        if facts["file"] is None:  # it may have been filled in for the caller, so it is never quoted
            return f"its system message {'scripts the line' if does == 'scripts' else 'has a rule on it'}."
        place = f"{code(facts['file'])} line {facts['line']}"
        if facts["excerpt"]:
            return f"{place} {does} {code(facts['excerpt'])}"
    agent = problem.catalog.agents.get(slug or "")
    prompt = agent.prompt if agent else None
    if prompt is None:
        return "the catalog names no prompt for it."
    prose = prose_of(prompt)
    instruction = _on_topic(instructions_in(prose.text), problem)
    if instruction is None:
        return f"{code(prompt.file)} has no rule on {words.public_terms(problem).topics}."
    file, line = prompt.place_of(prose.source_of(instruction.start))
    excerpt = textwrap.shorten(instruction.text, MAX_EXCERPT, placeholder="...")
    return f"{code(file)} line {line} says {code(excerpt)}"


def _on_topic(instructions: Sequence[Instruction], problem: Problem) -> Instruction | None:
    """One that names the topic itself beats one that only has a word of it, such as "rent"."""
    topics = set(problem.topics)
    found = [each for each in instructions if topics & set(topics_in(each.text, problem.catalog))]
    return max(
        found, key=lambda each: sum(topic.lower() in each.text.lower() for topic in topics), default=None
    )
