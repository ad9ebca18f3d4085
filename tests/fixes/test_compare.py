"""`oracle compare`, over folders and over the store."""

import json
from random import Random

import pytest

from oracle_pipeline.model.odds import interval
from oracle_pipeline.workflows.compare.comparison import compare
from oracle_pipeline.workflows.compare.tally import Count, Measure, Side
from tests.support.fix_fleet import CALLS, HANDLED, SIG, TRIAGE
from tests.support.fleet import CALLER_WORDS, flagged_call


def records(*conversations, prefix="c", **fields):
    listed = [CALLS[one] if isinstance(one, str) else one for one in conversations]
    return [
        flagged_call(id=f"{prefix}{n}", briefing={}, messages=one, **fields) for n, one in enumerate(listed)
    ]


def rates(result):
    return {one["key"]: one for one in json.loads(result.stdout)["rates"]}


def side_of(calls):
    """Each call is its length, and how many of its turns had each check."""
    side = Side("", len(calls), sum(turns for turns, _ in calls))
    for key in {key for _, found in calls for key in found}:
        counts = [found[key] for _, found in calls if found.get(key)]
        if counts:
            side.counts[Measure("check", key)] = Count(sum(counts), len(counts), sum(n * n for n in counts))
    return side


def is_worse(before, after):
    return any(one.change == "worse" for one in compare(side_of(before), side_of(after)))


def test_two_folders_show_what_is_new_gone_and_worse(fleet):
    before, after = fleet.write(*records("9", *[HANDLED] * 14)), fleet.write(*records(*["6b"] * 12, HANDLED))
    result = fleet.oracle("compare", before, after, "--json")
    found = rates(result)
    assert result.exit_code == 1
    assert (found[SIG]["presence"], found[SIG]["change"], found[SIG]["after"]["rate"]) == (
        "new",
        "worse",
        12 / 50,
    )
    assert (found["claim_unbacked"]["presence"], found["claim_unbacked"]["change"]) == ("gone", None)
    text = fleet.oracle("compare", after, before)
    assert (text.exit_code, "gone, better" in text.stdout, "12 = 24.0% (14.3-37.4)" in text.stdout) == (
        0,
        True,
        True,
    )
    assert not [word for word in CALLER_WORDS if word in text.stdout + result.stdout]
    assert not fleet.settings.home.exists()


def test_copies_and_test_calls_are_not_counted_and_a_bad_record_is_named(fleet):
    before = fleet.write(*records(HANDLED))
    after = fleet.write(*records("6b") * 30, *records(*["6b"] * 30, prefix="t", test=True), {"messages": 7})
    result = fleet.oracle("compare", before, after, "--json")
    assert (result.exit_code, json.loads(result.stdout)["after"]["calls"]) == (2, 1)
    assert after.name in result.stderr


def test_a_fault_that_only_moved_to_another_cause_is_not_worse(fleet):
    fleet.edit("oracle.yaml", f"    prompt: {TRIAGE}\n", "")
    scripted = 'Say "Let me check pricing and availability for you." and then call transfer_to_agent.'
    before, after = (fleet.write(*records(*["6b"] * 20, system=prompt)) for prompt in ("Be kind.", scripted))
    result = fleet.oracle("compare", before, after, "--json")
    assert {one["presence"] for one in rates(result).values() if one["kind"] == "cause"} == {"new", "gone"}
    assert result.exit_code == 0


def test_periods_and_commits_pick_stored_calls(fleet):
    fleet.edit("oracle.yaml", "Elm Court", "Elm Yard")
    fleet.git("tag", "old")
    fleet.edit("oracle.yaml", "Elm Yard", "Elm Court")  # changes no agent, so `old` goes on
    fleet.ingest(*records(*[HANDLED] * 15, startedAt="2026-09-07T19:00:00Z"))
    fleet.wait(days=1)
    fleet.edit(TRIAGE, "Greet the caller", "Greet the caller warmly")
    fleet.wait(days=1)
    fleet.ingest(*records(*["6b"] * 12, prefix="d", startedAt="2026-09-09T17:00:00Z"))
    for sides in (["old", "main"], ["2026-09-07", "2026-09-08..2026-09-09"], ["..2026-09-08T00:00Z", "HEAD"]):
        result = fleet.oracle("compare", *sides, "--json")
        counted = [json.loads(result.stdout)[side]["calls"] for side in ("before", "after")]
        assert (result.exit_code, counted) == (1, [15, 12])


@pytest.mark.parametrize(
    ("sides", "problem"),
    [
        (["nowhere", "HEAD"], "nowhere: not a file or folder"),
        (["2026-02-30", "HEAD"], "2026-02-30 is not a date"),
        (["2026-09-09..2026-09-01", "HEAD"], "the earlier first"),
        (["2026-09-01..2026-09-08", "2026-09-08"], "overlap"),
        (["HEAD", "main"], "overlap"),
        (["2026-09-01", "2026-09-02"], "no graded turn"),
    ],
)
def test_a_side_that_cannot_be_compared_is_refused(fleet, sides, problem):
    assert problem in str(fleet.oracle("compare", *sides).exception)


def test_one_bad_call_is_not_a_trend_and_does_not_hide_one():
    clean, loops = [(10, {})] * 60, [(60, {"loop": 50})]
    assert not is_worse(clean, clean + loops)
    assert is_worse(clean, [(10, {"loop": 1})] * 20 + clean[:40] + loops)


def test_longer_calls_with_the_same_rate_are_not_worse():
    assert not is_worse([(2, {"loop": 1})] * 20 + [(2, {})] * 180, [(20, {"loop": 1})] * 200)


def test_luck_seldom_fails_a_comparison_and_a_real_rise_does():
    """Fifteen checks, each of which spoils one to five turns of a call that it is in."""
    random = Random(1)

    def calls(first=0.1):
        odds = [first] + [0.1] * 14
        return [
            (10, {f"c{n}": random.randint(1, 5) for n, chance in enumerate(odds) if random.random() < chance})
            for _ in range(100)
        ]

    assert sum(is_worse(calls(), calls()) for _ in range(200)) <= 10
    assert sum(is_worse(calls(), calls(0.4)) for _ in range(50)) >= 45


def test_the_interval_is_wilson_s():
    assert interval(0.1, 100) == pytest.approx((0.0552, 0.1744), abs=1e-4)
