from dataclasses import replace

import pytest

from oracle_pipeline.catalog.parse import parse_catalog
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.scan.lines import scan_conversation, scan_turns

ASKED = Speech("caller", "Please cancel my appointment.")
CLAIMED = Speech("agent", "I have cancelled your appointment.")
TIMED_OUT = Conversation("c1", (ASKED, ToolCall("cancel_appointment", error="timeout"), CLAIMED))


def catalog_with(checks):
    return parse_catalog(f"rubric:\n  checks: {checks}", "oracle.yaml", {}.get, check_keys=CHECKS)


@pytest.mark.parametrize(
    ("checks", "grade", "deductions", "row"),
    [
        ("{}", 2, {"claim_unbacked": 5, "tool_failed": 3}, "13"),
        ("{claim_unbacked: off}", 7, {"tool_failed": 3}, "12"),
        ("{claim_unbacked: 1, tool_failed: 6}", 3, {"claim_unbacked": 1, "tool_failed": 6}, "12"),
    ],
)
def test_the_catalog_turns_a_check_off_or_changes_what_it_takes(checks, grade, deductions, row):
    (bundle,) = scan_turns(TIMED_OUT, catalog_with(checks), ()).bundles
    assert (bundle["grade"], bundle["gradeDetail"]["deductions"], bundle["row"]) == (grade, deductions, row)


@pytest.mark.parametrize(
    ("checks", "problem"), [("{lop: off}", "did you mean 'loop'"), ("{loop: 12}", "from 1 to 9, not '12'")]
)
def test_a_slip_is_named_with_its_line(checks, problem):
    with pytest.raises(OracleError, match=f"line 2: .*{problem}"):
        catalog_with(checks)


def test_without_recorded_calls_a_claim_is_unverified_and_takes_nothing():
    conversation = Conversation("c1", (ASKED, CLAIMED))
    (recorded,) = scan_conversation(conversation, None)
    (unrecorded,) = scan_conversation(replace(conversation, speech_only=True), None)
    assert (recorded["grade"], recorded["unverified"]) == (5, [])
    assert (unrecorded["grade"], unrecorded["findings"]) == (10, [])
    assert unrecorded["unverified"] == recorded["findings"]
