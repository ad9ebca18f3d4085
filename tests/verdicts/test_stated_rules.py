"""Whether a prompt's line states a team's rule in other words."""

import pytest

from oracle_pipeline.analysis.prompts.instructions import instructions_in
from oracle_pipeline.analysis.prompts.team_rules import states_rule
from oracle_pipeline.catalog.model import TeamRule

RULE = TeamRule(
    "verify-first",
    "Verify who the caller is before you change an order.",
    calling=("cancel_order", "change_address"),
    only_after=("verify_identity",),
)


@pytest.mark.parametrize(
    ("line", "is_stated"),
    [
        ("Verify identity before any change.", True),
        ("Confirm the customer's identity before making any changes.", True),
        ("Authenticate the user first, and only then cancel anything.", True),
        ("Do not change an order until the caller's identity has been confirmed.", True),
        ("Confirm the new address before making any changes.", False),
        ("Confirm the customer's identity before reading out a balance.", False),
        ("Authentication is handled by the app.", False),
    ],
)
def test_a_first_step_is_known_by_its_other_names(line, is_stated):
    assert any(states_rule(each, RULE) for each in instructions_in(line)) == is_stated
