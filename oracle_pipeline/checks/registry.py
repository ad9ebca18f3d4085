"""Every check, and the way to one from a finding or a bundle."""

from importlib import import_module

from oracle_pipeline.analysis.prompts.rules import PromptRule, find_rule
from oracle_pipeline.catalog.model import Catalog, Prompt
from oracle_pipeline.checks.kit.check import Check
from oracle_pipeline.checks.kit.row import FindingRow
from oracle_pipeline.checks.kit.shared_rows import ANYTHING_ELSE
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.finding import Finding

# A module of this package on each line, in the order that breaks ties.
_MODULES = (
    "intent_unfulfilled",
    "claim_unbacked",
    "figure_unbacked",
    "tool_failed",
    "loop",
    "argument_unsourced",
    "action_repeated",
    "precondition_ignored",
    "call_redundant",
    "machinery_spoken",
    "handoff_loop",
    "caller_abandoned",
    "action_unconfirmed",
    "cost_undisclosed",
    "fact_contradicted",
    "rule_broken",
)

CHECKS: dict[str, Check] = {
    check.key: check for check in (import_module(f"{__package__}.{name}").CHECK for name in _MODULES)
}
TEAM_RULES = CHECKS["rule_broken"]  # also takes the breaches that other graders report


def deciding_check(bundle: Bundle) -> Check | None:
    """None where a row about the whole turn decided."""
    deciding = bundle["evidence"]["deciding"]
    return CHECKS.get(deciding["check"]) if deciding else None


def deciding_row(bundle: Bundle) -> FindingRow:
    check = deciding_check(bundle)
    return next((row for row in (check.rows if check else ()) if row.id == bundle["row"]), ANYTHING_ELSE)


def rule_for(prompt: Prompt, finding: Finding, catalog: Catalog) -> PromptRule:
    check = CHECKS.get(finding.key)
    return find_rule(prompt, finding, catalog, check.prompt_cues if check else None)
