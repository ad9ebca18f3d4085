"""The rows for a broken rule of conduct: policy where the prompt states it, else a prompt gap."""

from collections.abc import Callable

from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.row import Answer, FindingRow, Fix, no, yes
from oracle_pipeline.checks.kit.shared_rows import SPEAKER_UNKNOWN, prompt_file
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.bundle import UNDETERMINED
from oracle_pipeline.privacy.safe_names import named


def _rule_unknown(case: FindingCase) -> Answer:
    if case.prompt is None:
        return yes(
            "No prompt is on record for this agent, so whether it had a rule on this is unknown.",
            "recording the system message, or naming the prompt in the catalog",
        )
    if case.rule.kind == "forbids" and case.rule_is_new:
        return yes(
            "The prompt has a rule on this now, but did not at the time, so whether it works is unknown.",
            "watching calls made under the new rule",
        )
    return no("The prompt is on record.")


def _enforce_it(terms: Terms) -> tuple[str, str]:
    where = "a person who owns this rule decides."
    if terms.finding["tool"]:
        where = f"the code behind {terms.tool}, which could enforce the rule. A person decides."
    if "citedBy" in terms.finding:
        return f"{terms.speaker} had a rule on this. That it broke it is the grader's word.", where
    return f"{terms.speaker} had a rule on this, and broke it.", where


def _add_it(terms: Terms) -> tuple[str, str]:
    return "", f"{terms.prompt}, which should state the rule. {terms.who_decides}"


RULE_ROWS = (
    SPEAKER_UNKNOWN,
    FindingRow(
        "23",
        "Rule at the time unknown",
        "No prompt is on record, or its rule came after the call",
        _rule_unknown,
        UNDETERMINED,
    ),
    FindingRow(
        "24",
        "Stated rule broken",
        "The prompt states the rule",
        lambda case: (
            yes("The prompt states the rule.") if case.rule.kind == "forbids" else no("It does not.")
        ),
        "policy",
        _enforce_it,
    ),
    FindingRow(
        "25",
        "Rule missing from the prompt",
        "The prompt does not state the rule",
        lambda _: yes("The prompt does not state the rule."),
        "prompt gap",
        _add_it,
        Fix(
            "prompt",
            prompt_file,
            lambda t: (
                ", which its prompt does not state" if t.rule else ", and its prompt has no rule against that"
            ),
        ),
    ),
)
RULE_MISSING = RULE_ROWS[-1]


def _fill_it(terms: Terms) -> tuple[str, str]:
    file = named(terms.evidence["injection"]["file"] or "", "")
    code = "the code that fills in each call's variables" + (f" ({file})" if file else "")
    return "Nothing had put a value in its place.", f"{code}, which should supply it, or a fallback."


def placeholder_unfilled(is_the_teams: Callable[[FindingCase], bool]) -> FindingRow:
    """No rule of conduct can mend this, so it is tried before the rows above."""
    return FindingRow(
        "60",
        "Placeholder never filled",
        "A placeholder of the team's was not filled in",
        lambda case: (
            yes("A placeholder was never given its value.")
            if is_the_teams(case)
            else no("It is not a placeholder of the team's.")
        ),
        "missing tool",
        _fill_it,
        Fix(
            "briefing",
            lambda _: "personalization",
            lambda _: ": a placeholder was never given its value",
            lambda terms: f"Fill in the placeholders of {terms.speaker}",
        ),
        cites=(),
    )
