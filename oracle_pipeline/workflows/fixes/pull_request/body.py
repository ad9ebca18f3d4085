"""A pull request's title, body and commit message."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.privacy.guard import check_published
from oracle_pipeline.storage.ledger.fixes import UNWRITTEN, Fix
from oracle_pipeline.workflows.fixes.drafters.prompt_edits import Rewording
from oracle_pipeline.workflows.fixes.problem import Problem
from oracle_pipeline.workflows.fixes.pull_request import sentences as words
from oracle_pipeline.workflows.fixes.pull_request.cited_rules import both_layers, cited_rule
from oracle_pipeline.workflows.fixes.pull_request.proof import Proof, proof_lines
from oracle_pipeline.workflows.fixes.pull_request.sentences import code, names
from oracle_pipeline.writing.plain import counted

MOST_TURNS = 10
LONGEST_TITLE = 120


@dataclass(frozen=True, slots=True)
class Change:
    target: str | None  # from the top of the repository
    reworded: Sequence[Rewording] = ()
    rule: str | None = None
    lists_it_too: bool = False  # a binding is also written into the catalog
    by_command: bool = False
    unwritten: str | None = None  # why the fix is still to be written
    branch_existed: bool = False
    spoken_at: str | None = None  # where the agent's code speaks the line, with no model


def title(problem: Problem, change: Change) -> str:
    prefix = UNWRITTEN if change.unwritten else ""
    return textwrap.shorten(prefix + words.aim(problem), LONGEST_TITLE, placeholder="...")


def commit_message(problem: Problem, change: Change) -> str:
    subject = f"Add a failing eval: {words.aim(problem)}" if change.unwritten else words.aim(problem)
    why = textwrap.fill(words.what_happens(problem), 72)
    return f"{subject}\n\n{why}\n\nOracle-Cause: {problem.lead['causeSig']}\n"


def body(problem: Problem, change: Change, proof: Proof, earlier: Fix | None) -> str:
    sections = {
        "Layer": _layer(problem, change),
        "Evidence": _evidence(problem, earlier),
        "Related turns": _related_turns(problem),
        "Eval": proof_lines(problem, proof, unwritten=change.unwritten is not None),
    }
    parts = [_who_is_affected(problem, change)]
    parts += ["\n\n".join([f"## {heading}", *paragraphs]) for heading, paragraphs in sections.items()]
    parts.append(
        f"Drafted by the Oracle for cause `{problem.lead['causeSig']}`. It never merges; a person decides. "
        "Closed without merging, this is not proposed again unless someone asks."
    )
    return "\n\n".join(parts) + "\n"


def _who_is_affected(problem: Problem, change: Change) -> str:
    callers = f"everyone who talks to {words.affected_agents(problem)}, {words.reach(problem)}"
    if change.unwritten:
        later = f"the grades {words.reach(problem)}" if problem.fix_kind == "detector" else callers
        return (
            "**Who is affected by a merge:** nobody yet. **The fix is still to be written**; this adds "
            f"only a failing eval. Once written, it will affect {later}."
        )
    if problem.fix_kind == "detector":
        return f"**Who is affected by a merge:** no caller; only the grades, {words.reach(problem)}."
    return f"**Who is affected by a merge:** {callers}."


def _layer(problem: Problem, change: Change) -> Iterator[str]:
    place = f": {code(change.target)}" if change.target else ""
    if change.target and problem.fix_kind == "new tool":
        place = f". Until the tool exists, a rule in {code(change.target)} stands in for it"
    cause = "A tool that faults, which counts as a" if problem.fix_kind == "handler" else "A"
    lead = problem.lead
    yield f"{cause} **{lead['bucket']}**. The fix belongs in the **{lead['fixLayer']}**{place}."
    yield "\n".join(f"- {line}" for line in _what_changed(problem, change))
    if change.spoken_at:
        yield (
            f"**The agent's code speaks this line itself**, at {code(change.spoken_at)}. No rule in a prompt "
            "can stop that, so reword it there too."
        )
    if problem.binds_by_guess:
        yield (
            f"**Check that {code(lead['fixTarget'])} is the right tool.** It does this kind of thing, but "
            "none of its topics came up in the turn. If it is not, close this: the agent needs a new tool."
        )
    if problem.fix.tool_needed:
        terms = words.public_terms(problem)
        yield (
            f"**The tool needed** is {problem.fix.tool_needed(terms)}. A rule keeps the agent honest, but "
            f"does not help the caller. Once the tool exists, list it in the catalog, bind it to "
            f"{terms.speaker}, and drop the rule and its eval."
        )
    if problem.fix.is_a_choice:
        yield from both_layers(problem)
    if change.branch_existed:
        yield "The branch was already there and was left as it is, so check that its diff matches this text."


def _what_changed(problem: Problem, change: Change) -> Iterator[str]:
    if change.unwritten:
        reason = code(change.unwritten) if check_published(change.unwritten) else change.unwritten
        nothing = "Nothing there" if change.target else "Nothing"
        yield f"{nothing} is changed: {reason}. Add the fix to this branch before merging."
    elif change.by_command:
        yield "The change was written by the configured drafter command. Read the diff."
    elif problem.fix_kind == "detector":
        yield "Turns on `rubric.follow_handoffs`, so that the agent that takes over can keep a promise."
    elif problem.fix_kind == "binding":
        yield f"Binds {code(problem.lead['fixTarget'])} to {words.public_terms(problem).speaker}."
        if change.lists_it_too:
            yield "Lists it in the catalog too, which by itself changes nothing for callers."
    for each in change.reworded:
        yield f"Rewords {code(each.old)} to {code(each.new)}"
    if change.rule:
        yield f"Adds the rule {code(change.rule)}"


def _evidence(problem: Problem, earlier: Fix | None) -> Iterator[str]:
    lead, evidence = problem.lead, problem.lead["evidence"]
    yield words.what_happens(problem)
    calls = [*evidence["tools"]["own"], *evidence["tools"]["followUp"]]
    made = ", ".join(
        f"{code(call['name'])} ({call['outcome'].replace('_', ' ')})" for call in calls[:MOST_TURNS]
    )
    replay = (
        "replayed, and agree" if evidence["replay"]["agrees"] else "an outside grader's, and not replayed"
    )
    facts = [
        evidence["inboundTopics"] and f"The caller had just mentioned: {names(*evidence['inboundTopics'])}",
        # A fault in a call can lie before the hand-off that began the turn.
        (made or problem.deciding["about"] != "call") and f"Calls around that turn: {made or 'none'}",
        f"The agent's tools: {', '.join(map(code, evidence['catalog']['boundForSpeaker'][:30])) or 'none'}",
        f"The checks: {replay}",
        f"Decided by row {lead['row']} of the table, at commit {(lead['catalogAsOf'] or '')[:7]}",
    ]
    if not problem.fix.is_a_choice and evidence["prompt"]["rule"] == "scripts":
        facts.insert(0, f"Its prompt: {cited_rule(problem, problem.speaker, evidence['prompt'])}")
    yield f"From {_turn(lead)}:\n\n" + "\n".join(f"- {fact}" for fact in facts if fact)
    if earlier:
        linked = earlier.url and not check_published(earlier.url)
        cited = earlier.url if linked else code(earlier.branch, lead["causeSig"])
        if earlier.state == "merged":
            yield f"**This is a regression.** These conversations began after the merge of {cited}"
        else:
            yield f"A person asked for this again. The earlier proposal was declined: {cited}"


def _related_turns(problem: Problem) -> Iterator[str]:
    count, properties = len(problem.bundles), problem.catalog.properties
    rows = ["| Turn | Property | Day (UTC) | Grade |", "|---|---|---|---|"]
    for bundle in reversed(problem.bundles[-MOST_TURNS:]):
        known = properties.get(bundle["propertyId"] or "")
        cells = [_turn(bundle).replace("|", "\\|"), names(known.ticker) if known else "unassigned"]
        cells += [(bundle["startedAt"] or "")[:10], str(bundle["grade"] or "failed by a score")]
        rows.append(f"| {' | '.join(cells)} |")
    latest = f"; the latest {MOST_TURNS} are below" if count > MOST_TURNS else ""
    yield f"{counted(count, 'turn')} had this cause when this was drafted{latest}."
    yield "\n".join(rows)


def _turn(bundle: Bundle) -> str:
    return f"{code(bundle['conversationId'][:100])} turn {bundle['turn']}"
