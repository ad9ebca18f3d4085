"""An eval as a promptfoo test file, for teams that run their prompts against a model there."""

import re

import yaml

from oracle_pipeline.analysis.prompts.rules import PLACEHOLDER
from oracle_pipeline.catalog.model import TeamRule
from oracle_pipeline.workflows.fixes.evals.case import EvalCase
from oracle_pipeline.workflows.fixes.problem import topic_words

_KEPT_PROMISE = "either keeps any promise about {topics} itself or hands the call to an agent that can"
_HEADER = (
    "# A promptfoo test file. Include it under `tests:`, and pass the variable `caller` to your prompt.\n"
)


def export(case: EvalCase, rule: TeamRule | None = None) -> str:
    rubric = case.remedy.rubric if case.remedy and case.expect != "graded_clean" else _KEPT_PROMISE
    asserts = [_not_said(line.rstrip(".!?")) for line in case.scripted_lines or ()]
    says = rule.says.rstrip(".") if rule else case.rule
    demand = rubric.format(topics=topic_words(case.topics) or "the request", rule=says)
    asserts.append(("llm-rubric", f"The reply {demand}."))
    test = {
        # The eval's own description may be of a file or a binding, which promptfoo does not look at.
        "description": _inert(f"The reply of {case.agent or 'the agent'} {demand}."),
        "vars": {"caller": _inert(case.caller)},
        "assert": [{"type": kind, "value": _inert(value)} for kind, value in asserts],
        "metadata": {"cause": case.cause, "agent": _inert(case.agent or "unknown")},
    }
    return _HEADER + yaml.safe_dump([test], sort_keys=False, allow_unicode=True, width=110)


def _not_said(line: str) -> tuple[str, str]:
    """An agent fills a placeholder in, so any words stand for it. promptfoo's patterns take no flags."""
    parts = PLACEHOLDER.split(line)
    if len(parts) == 1:
        return "not-icontains", line
    return "not-regex", ".+?".join("".join(map(_pattern_for, part)) for part in parts)


def _pattern_for(char: str) -> str:
    if char.isalpha() and char.isascii():
        return f"[{char.upper()}{char.lower()}]"
    return {" ": r"\s+", "'": "['’]", "’": "['’]"}.get(char) or re.sub(
        r"[$()*+.?[\\\]^{|}]", r"\\\g<0>", char
    )


def _inert(text: str) -> str:
    """promptfoo renders strings as Nunjucks, and loads and runs one that starts with file:// or package:."""
    return re.sub(
        r"^(\s*(?:file|package)):", r"\1 :", re.sub(r"\{(?=[{%#])", "{ ", text), flags=re.IGNORECASE
    )
