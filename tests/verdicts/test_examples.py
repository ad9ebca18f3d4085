"""Verdicts as vendors and teams send them. A scan and the store must say the same of each."""

import json

import pytest

from oracle_pipeline.adapters.catalog_source import read_tree
from oracle_pipeline.adapters.files.reading import Defaults
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.workflows.scan.inputs import Inputs
from oracle_pipeline.workflows.scan.scanner import Scanner
from oracle_pipeline.workflows.scan.workers import outputs_of
from tests.verdicts.conftest import CASES, case

NO_BIG_REFUND = """
rules:
  no-big-refund:
    says: Never promise a refund over $200.
    never_offer: {topic: refund, above: 200}
"""


def scanned(team, names):
    defaults = Defaults(catalog=read_tree(team.repo / "oracle.yaml"))
    inputs = Inputs([CASES / f"{name}.json" for name in names], defaults)
    rows, scores = inputs.verdicts(Pseudonyms())
    outputs = outputs_of(inputs, Scanner(defaults, rows, as_json=True, for_report=False, scores=scores))
    lines = [json.loads(line) for output in outputs for line in output.printed.splitlines()]
    return [line["text"] for line in lines if "text" in line]


@pytest.mark.parametrize(
    ("names", "catalog", "expected"),
    [
        (["call", "judge-for-the-call"], "version: 1", ["The score resolution failed"]),
        (
            ["langfuse-scores", "call"],
            "scores: {helpfulness: {fail_below: 0.5}}",
            ["helpfulness (0.1", "user_feedback (false)"],
        ),
        (["call", "own-check"], "grader: both", ["turn 1", "the team's check cancel_without_confirmation"]),
        (
            ["elevenlabs-criteria"],
            "version: 1",
            ["at turn 2", "feedback (dislike, on turn 2), recording_disclosure and resolved failed."],
        ),
        (
            ["masked-call", "masked-thumbs"],
            "version: 1",
            ["*Cause: policy*", "thumbs_down judge", "Its cause: prompt gap", "no successful call behind it"],
        ),
        (
            ["refund-promise"],
            "version: 1",
            ['forbids it: "Never promise a refund over $200."', "no PR for this kind of cause"],
        ),
    ],
)
def test_each_is_read_and_explained(team, names, catalog, expected):
    team.declare(catalog)
    [stored] = team.take(*(record for name in names for record in case(name)))
    [text] = scanned(team, names)
    for words in expected:
        assert words.lower() in stored.lower()
        assert words.lower() in text.lower()
    assert "Cancelled without consent" not in stored + text


def test_a_team_rule_finds_the_promise_even_where_the_caller_gave_the_figure(team):
    team.declare(NO_BIG_REFUND)
    texts = scanned(team, ["refund-promise"])
    assert ["Never promise a refund over $200." in text for text in texts] == [True, True]
    assert not any("pricing" in text for text in texts)
