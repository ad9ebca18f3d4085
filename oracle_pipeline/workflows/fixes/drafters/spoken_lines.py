"""Finds a line that an agent's code speaks with no model, as LiveKit's `session.say` does."""

import re

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.project import Value, first_argument
from oracle_pipeline.workflows.fixes.drafters.checkout import Checkout
from oracle_pipeline.workflows.fixes.problem import Problem


def where_code_says_it(problem: Problem, checkout: Checkout) -> str | None:
    """The file and line, which unlike the words may be published."""
    quotes = {_words(bundle["evidence"]["responseQuote"] or "") for bundle in problem.bundles} - {""}
    agents = checkout.agents
    for call in (c for module in agents.wiring for c in module.calls if s.last_name(c) == "say"):
        said = _words(agents.project.literal(first_argument(Value(call))) or "")
        if any(quote in said for quote in quotes):
            module = call.at.module
            line = module.text.count("\n", 0, call.at.start) + 1
            return f"{module.file}:{line}"
    return None


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
