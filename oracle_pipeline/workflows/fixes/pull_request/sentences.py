"""Sentences about a cause that a pull request, its commit and its drafter's brief share."""

from oracle_pipeline.catalog.infer import INFERRED_AGENT
from oracle_pipeline.privacy.guard import check_published
from oracle_pipeline.workflows.fixes.claims.naming import FLEET, scope_of, users_of_target
from oracle_pipeline.workflows.fixes.problem import (
    FAULTED_TOOL,
    GRADER_GAP,
    NO_TOOL,
    THIN_BRIEFING,
    UNBOUND_TOOL,
    Problem,
    in_words,
    topic_words,
)

MOST_TICKERS = 8
WITHHELD = "(withheld)"


def code(text: str | None, signature: str = "") -> str:
    """Anyone's text, in a code span, where it is no markup, link or mention."""
    plain = " ".join((text or "").replace("`", "'").split())
    return f"`{plain}`" if plain and not check_published(plain.replace(signature, "")) else WITHHELD


def names(*texts: str | None, joint: str = "and") -> str:
    """Names from the catalog, for running text and titles."""
    plain = in_words([text for text in texts if text], joint)
    return WITHHELD if check_published(plain) else plain


def speaker(problem: Problem) -> str:
    return "the agent" if problem.speaker == INFERRED_AGENT else names(problem.speaker) or "an agent"


def topics(problem: Problem) -> str:
    return names(*(topic_words([topic]) for topic in problem.topics)) or "the request"


def fault(problem: Problem) -> str:
    """Follows the speaker's name."""
    check, about = problem.deciding["check"], problem.deciding["about"]
    promise = {"transfer": "a transfer", "action": f"to act on {topics(problem)}"}
    return {
        "intent_unfulfilled": f"promises {promise.get(about or '', f'to check {topics(problem)}')}",
        "claim_unbacked": f"reports an action on {topics(problem)} as done",
        "figure_unbacked": f"states {'a time' if about == 'time' else 'an amount'} for {topics(problem)}",
        "tool_failed": f"calls {names(problem.deciding['tool']) or 'a tool'}",
    }.get(check, "repeats itself")


def what_happens(problem: Problem) -> str:
    receiver, tools = names(problem.receiver) or "the next agent", names(*problem.own_tools, joint="or")
    unaided = f" without calling {tools}" if tools else ", as its prompt scripts, and no tool call backs it"
    outcome = {
        GRADER_GAP: f" and hands off. {_capital(receiver)} keeps the promise, but the turn is marked down",
        "6b": f", as its prompt scripts, and hands off. {_capital(receiver)} never does it",
        UNBOUND_TOOL: f", but {names(problem.lead['fixTarget'])} is not among its tools",
        NO_TOOL: ", but no such tool exists"
        if problem.deciding["check"] == "tool_failed"
        else ", but no tool for that exists",
        FAULTED_TOOL: ", and the call faults",
        THIN_BRIEFING: ". The briefing is meant to carry that, and did not",
        "19": ", with nothing new in between",
    }.get(problem.row, unaided)
    return f"{_capital(speaker(problem))} {fault(problem)}{outcome}."


def aim(problem: Problem) -> str:
    """What the fix is to do, as a commit's subject."""
    who, tool = speaker(problem), names(problem.deciding["tool"]) or "a tool"
    saying = "making claims about" if problem.deciding["check"] == "claim_unbacked" else "promising"
    by_row = {
        GRADER_GAP: "Let the grader count a promise kept after a hand-off",
        "6b": f"Stop {who} {saying} {topics(problem)} before a hand-off",
        UNBOUND_TOOL: f"Give {who} the tool {names(problem.lead['fixTarget'])}",
        FAULTED_TOOL: f"Stop {tool} from faulting",
        THIN_BRIEFING: f"Put {topics(problem)} in the briefing",
    }
    by_check = {
        "intent_unfulfilled": f"Stop {who} making unkept promises about {topics(problem)}",
        "claim_unbacked": f"Stop {who} making unbacked claims about {topics(problem)}",
        "figure_unbacked": f"Stop {who} stating unbacked figures for {topics(problem)}",
        "tool_failed": f"Stop {who} calling {tool}, which does not exist",
    }
    return by_row.get(problem.row) or by_check.get(problem.deciding["check"], f"Stop {who} repeating itself")


def reach(problem: Problem) -> str:
    """Where a change would be felt."""
    scope = scope_of(problem.lead, problem.catalog)
    if scope != FLEET:
        return f"at {names(scope)} only"
    live = [p.ticker for p in problem.catalog.properties.values() if not p.test]
    listed = names(*live) if len(live) <= MOST_TICKERS else f"all {len(live)}"
    return f"at every property ({listed})" if live else "at every property"


def affected_agents(problem: Problem) -> str:
    slugs = [agent.slug for agent in users_of_target(problem.lead, problem.catalog)]
    if slugs == [INFERRED_AGENT]:
        return "the agent"
    return f"the {names(*slugs)} agent{'s' * (len(slugs) > 1)}" if slugs else "any agent"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
