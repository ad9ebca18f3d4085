"""Sentences about a cause that a pull request, its commit and its drafter's brief share."""

from dataclasses import replace
from typing import Any

from oracle_pipeline.catalog.infer import INFERRED_AGENT
from oracle_pipeline.checks.kit.terms import FixTerms
from oracle_pipeline.privacy.guard import check_published
from oracle_pipeline.workflows.fixes.claims.naming import FLEET, scope_of, users_of_target
from oracle_pipeline.workflows.fixes.problem import Problem, capitalised, in_words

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


def public_terms(problem: Problem) -> FixTerms:
    """The cause's terms, less any that the privacy guard refuses."""
    refused: dict[str, Any] = {
        name: WITHHELD for name, words in vars(problem.terms).items() if check_published(str(words))
    }
    return replace(problem.terms, **refused)


def what_happens(problem: Problem) -> str:
    terms = public_terms(problem)
    return f"{capitalised(terms.speaker)} {problem.remedy.fault(terms)}{problem.fix.outcome(terms)}."


def aim(problem: Problem) -> str:
    """What the fix is to do, as a commit's subject."""
    return (problem.fix.aim or problem.remedy.aim)(public_terms(problem))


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
