import json

from benchmarks import soak_fleet, soak_traffic
from benchmarks.soak import Plan, Soak
from benchmarks.soak_audit import audit_pulls, audit_replies
from oracle_pipeline.checks.registry import CHECKS
from tests.support.fake_slack import BOT
from tests.support.project import oracle

SHORT = Plan(turns=12, causes=4, workers=2, writes_per_kill=12, kills=8, storm_seconds=120, calm_seconds=240)


def test_a_short_soak_leaves_one_reply_a_turn_and_one_pull_request_a_cause(tmp_path):
    with Soak(tmp_path, SHORT) as soak:
        soak.storm()
        assert soak.workers.kills > 0 and any(call.fault for call in soak.slack.calls)
        assert soak.calm() == []


def test_the_audit_notices_repeats_strays_and_losses(tmp_path):
    with Soak(tmp_path, SHORT) as soak:
        for thread_ts in ("1.1", "1.1", None):
            soak.slack.add_message("C0SITE0", "*Cause: prompt gap* - turn 2 (#t2)", thread_ts, **BOT)
        for _ in range(2):
            soak.github.add_pull("smith-fix/oracle-fleet-aaaa", draft=True, labels=["hold-for-review"])

        assert audit_replies(soak.slack, {"1.1": "call0"}, {"call0": (2, 4)}, {}, {"call0"}) == [
            "a reply stands outside any conversation's thread in C0SITE0",
            "call0 turn 2 has 2 replies",
            "call0 turn 4 has 0 replies",
            "call0 has 0 replies that tell of a score",
        ]
        assert audit_pulls(soak.github, {"aaaa", "bbbb"}) == [
            "cause aaaa has 2 pull requests",
            "cause bbbb has 0 pull requests",
        ]


def test_the_traffic_has_every_check_and_each_fault_is_what_it_claims(tmp_path):
    faults = [fault for fault in soak_traffic.FAULTS if fault.check != soak_traffic.SCORE]
    soak_fleet.write_fleet(tmp_path / "repo", faults, sites=1)
    calls = (soak_fleet.conversation(number, 0, number, fault, None) for number, fault in enumerate(faults))
    (tmp_path / "calls.jsonl").write_text("".join(calls))
    lines = map(json.loads, oracle(tmp_path / "repo", "scan", "../calls.jsonl", "--json").stdout.splitlines())

    assert [
        (line["conversationId"], line["turn"], [one["key"] for one in line["findings"]], line["pr"])
        for line in lines
        if line["grade"] < 8
    ] == [
        (f"call{number}", turn, [fault.check], fault.bears_a_pull_request)
        for number, fault in enumerate(faults)
        for turn in fault.replies
    ]
    assert {fault.check for fault in faults} == set(CHECKS)
