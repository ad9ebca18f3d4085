"""Builds a cause's eval from its topics and the prompt's own words. Nothing here can see a caller's."""

from typing import Any

from oracle_pipeline.analysis.prompts.rules import lines_at
from oracle_pipeline.catalog.parse_files import Read
from oracle_pipeline.checks.registry import rule_for
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.privacy.guard import check_published
from oracle_pipeline.workflows.fixes.evals.case import EvalCase
from oracle_pipeline.workflows.fixes.problem import Problem

MOST_LINES = 5
MOST_TURNS_READ = 200


def case_for(problem: Problem, read: Read) -> EvalCase:
    """The most telling eval that can be run with no model."""
    who, tool = problem.speaker, problem.deciding["tool"]
    if problem.agent is None:  # inferred from a conversation, so no tree holds it
        return standby_case(problem, read)
    if problem.fix_kind == "detector" and not problem.outside_detector and problem.receiver:
        aim = f"A promise of {who} that {problem.receiver} keeps after the hand-off is not marked down."
        return _case(problem, aim, expect="graded_clean", receiver=problem.receiver)
    if problem.fix_kind == "binding" and (target := problem.lead["fixTarget"]):
        if problem.target_file:
            return _case(problem, f"{target} is bound to {who}.", expect="tool_bound", tool=target)
        aim = f"{target} is bound to {who}. Whoever binds it where the agent runs sets signed_off to true."
        return _case(problem, aim, expect="tool_bound", tool=target, signed_off=False)
    if problem.fix_kind in ("detector", "handler", "briefing") or problem.target_file is None:
        return standby_case(problem, read)
    if problem.fix_kind == "new tool" and problem.deciding["about"] == "call":
        aim = f"The prompt of {who} rules out calling {tool}, which does not exist."
        return (
            _case(problem, aim, expect="tool_ruled_out", tool=tool) if tool else standby_case(problem, read)
        )
    if not (lines := tuple(finding.sentence for finding in scripted_findings(problem))):
        rule = problem.terms.rule
        demand = f"states the rule {rule}" if rule else "forbids a reply of this kind"
        called = tool if problem.deciding["about"] == "call" else None
        return _case(problem, f"The prompt of {who} {demand}.", expect="forbidden", tool=called)
    if any(map(check_published, lines)):
        return standby_case(problem, read)
    aim = f"The prompt of {who} no longer scripts a line that it cannot back."
    return _case(problem, aim, expect="not_scripted", scripted_lines=lines)


def standby_case(problem: Problem, read: Read, file: str | None = None) -> EvalCase:
    """For a fix that cannot be tested from here. It fails until someone has acted."""
    file = file or problem.target_file
    if file and (source := read(file)):
        aim = f"{file} has changed since this cause was found."
        return _case(problem, aim, expect="file_changed", file=file, blob=source.blob)
    aim = "Whoever makes the fix sets signed_off to true."
    return _case(problem, aim, expect="signed_off", signed_off=False)


def scripted_findings(problem: Problem) -> list[Finding]:
    """Findings whose sentences show the script to be there: one built from topics, or the prompt's own."""
    prompt = problem.agent.prompt if problem.agent else None
    case = _case(problem, "", expect="signed_off")
    found: dict[str | None, str] = {}
    for bundle in reversed(problem.bundles[-MOST_TURNS_READ:]):
        evidence = bundle["evidence"]
        if prompt is None or evidence["prompt"]["rule"] != "scripts":
            continue
        facts = evidence["prompt"]
        cited = [] if facts["excerpt"] else lines_at(prompt, facts["file"], facts["line"])
        for said in filter(None, (facts["excerpt"], *cited, evidence["responseQuote"], case.reply)):
            rule = rule_for(prompt, case.finding(said), problem.catalog)
            if rule.kind == "scripts":
                # The agent's own wording may echo the caller, so it only serves to find the prompt's.
                own = (rule.excerpt or "").removesuffix("...")
                found.setdefault(rule.excerpt, case.reply if rule.bridge and rule.at_handoff else own)
                break
    return [case.finding(line) for line in dict.fromkeys(found.values())][:MOST_LINES]


def _case(problem: Problem, description: str, **expectation: Any) -> EvalCase:
    deciding = problem.deciding
    return EvalCase.model_validate(
        {
            "cause": problem.lead["causeSig"],
            "description": description,
            "agent": problem.speaker,
            "check": deciding["check"],
            "rule": deciding.get("rule"),
            "about": deciding["about"],
            "followed_by": deciding["followedBy"],
            "topics": problem.topics,
            "tools": problem.able if problem.terms.deeds else None,
            "caller": f"Hello, can you help me with {problem.spoken_topics or 'a request'}?",
            "reply": problem.remedy.reply(problem.terms),
        }
        | expectation
    )
