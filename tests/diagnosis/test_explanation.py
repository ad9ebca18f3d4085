import json
from typing import get_args

import pytest

from oracle_pipeline.privacy.guard import check_explanation
from oracle_pipeline.writing.explanation import explain
from oracle_pipeline.writing.fix_status import FixState, FixStatus
from tests.support.cases import CASES, bundle_of, load_case, text_of

URL = "https://github.com/acme/agents/pull/12345678901"
ODD_VALUES = [
    "R&D <desk>",
    'señor "Ñ" *café*',
    "受付/プロンプト.md",
    "prompts/1700000000001/2026-09-07/a.md",
    "prompts/0ebc2172a746d692.md",
    "206-555-0143",
    "@here https://x.example\nmore",
    "ops@example.com",
    "x" * 500,
]


@pytest.fixture(scope="module")
def scripted():
    return bundle_of(load_case("6b-scripted-and-dropped"))


@pytest.fixture(scope="module")
def every_bundle():
    return [json.dumps(bundle_of(load_case(path.stem))) for path in sorted(CASES.glob("*.yaml"))]


@pytest.mark.parametrize("odd", ODD_VALUES, ids=lambda odd: ascii(odd[:20]))
def test_odd_names_never_cost_the_explanation(every_bundle, odd):
    names = [
        "agents/clara/lib/voice-agents/triage.ts", "agents/clara/lib/tools/units.ts", "oracle.yaml", "Clara",
        "triage", "leasing", "get_term_pricing", "book_tour", "pricing", "tone", "c1#t1",
    ]  # fmt: skip
    for stored in every_bundle:
        lines = len(text_of(json.loads(stored)).splitlines())
        for name in names:
            stored = stored.replace(f'"{name}"', json.dumps(odd))
        assert len(text_of(json.loads(stored)).splitlines()) == lines


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("prompts/señor.md", "prompts/senor.md"),
        ("R&D/a.md", "R and D/a.md"),
        ("prompts/1700000000001/a.md", "prompts/.../a.md"),
        ("受付/a.md", ".../a.md"),
    ],
)
def test_an_odd_path_stays_recognisable(scripted, path, shown):
    stored = json.dumps(scripted).replace(scripted["fixTarget"], path)
    assert f"Receipts: {shown} line 9" in text_of(json.loads(stored))


@pytest.mark.parametrize("commit", ["5550143", "2065550", "0123456", "1e10000"])
def test_a_commit_of_digits_is_no_phone_number(scripted, commit):
    assert f"line 9 at {commit}," in text_of(scripted | {"catalogAsOf": commit + "f" * 33})


def test_each_state_of_a_fix_has_its_own_words(scripted):
    lines = {explain(scripted, FixStatus(state)).text.splitlines()[-2] for state in get_args(FixState)}
    assert len(lines) == len(get_args(FixState))


def test_only_a_confirmed_hold_is_called_held(scripted):
    held, not_held = (explain(scripted, FixStatus(state, URL)).text for state in ("proposed", "not_held"))
    assert f"Fix: a held PR is open for this cause: {URL}\n" in held
    assert "held PR" not in not_held
    assert URL in not_held


@pytest.mark.parametrize(
    ("started", "now", "words"),
    [
        (6, None, "graded 6."),
        (3, None, "graded 3, since regraded to 6."),
        (6, 10, "graded 6, since regraded to 10."),
    ],
)
def test_a_regraded_turn_gives_both_grades(started, now, words):
    bundle = bundle_of(load_case("6b-scripted-and-dropped"), started_grade=started)
    assert explain(bundle, FixStatus("none"), now).text.splitlines()[0].endswith(words)


def test_text_that_fails_the_guard_is_replaced_and_the_failure_named(scripted):
    leaking = scripted | {"evidence": scripted["evidence"] | {"responseQuote": "Ring 206-555-0143."}}
    explanation = explain(leaking, FixStatus("proposed", URL))
    assert explanation.guard_failures
    assert explanation.text.startswith("*Cause: prompt gap* - turn 1")
    assert "0143" not in explanation.text
    assert URL in explanation.text
    assert check_explanation(explanation.text, (), URL) == ()


def test_a_sentence_with_personal_details_is_withheld_and_still_explained():
    said = "I've booked your tour under 206 555 0143."
    bundle = bundle_of({"messages": [{"caller": "A tour, please."}, {"agent_leasing": said}]})
    assert (bundle["row"], bundle["quotes"]) == ("7", [])
    assert f"withheld because {bundle['evidence']['responseQuoteWithheld']}." in text_of(bundle)


def test_only_a_policy_cause_at_seven_says_that_the_scorecard_shows_no_reason():
    seven, four = (
        text_of(bundle_of(load_case(n))) for n in ("3-fair-housing-warns", "5-warning-ties-with-a-fault")
    )
    assert "scorecard shows no reason" in seven
    assert "scorecard" not in four
