"""What the soak must leave behind, judged from Slack, GitHub and the tables, not from the Oracle's ledger."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

from benchmarks.soak_traffic import SCORE, WHOLE_CALL
from oracle_pipeline.storage.registry import TABLES
from tests.support.fake_github import FakeGitHub
from tests.support.fake_slack import FakeSlack
from tests.support.project import oracle


def audit_replies(
    slack: FakeSlack,
    roots: Mapping[str, str],
    due: Mapping[str, Collection[int]],
    links: Mapping[str, str | None],
    scored: Collection[str],
) -> list[str]:
    """`roots` names the conversation of each thread, and `links` the pull request of each that has one."""
    cards = {
        message["ts"]: named[1]
        for message in slack.ours(thread_ts=None)
        if (named := re.match(r"\*Scorecard\* - conversation (\w+)", message["text"]))
    }
    problems = [
        f"{call} has {count} scorecards" for call, count in Counter(cards.values()).items() if count > 1
    ]
    replies: Counter[tuple[str | None, int]] = Counter()
    told: Counter[str | None] = Counter()
    for message in slack.ours():
        if turn := re.match(r"\*Cause: .* (?:turn (\d+) |the whole call)", message["text"]):
            call = {**roots, **cards}.get(message.get("thread_ts"))
            replies[call, int(turn[1] or WHOLE_CALL)] += 1
            told[call] += "score resolution failed" in message["text"]
            if call is None:
                problems.append(f"a reply stands outside any conversation's thread in {message['channel']}")
            elif call in links and f"<{links[call]}>" not in message["text"]:
                problems.append(f"{call} turn {turn[1]} does not link its pull request")
    expected = Counter((call, turn) for call, turns in due.items() for turn in turns)
    problems += [
        f"{key[0]} turn {key[1]} has {replies[key]} replies"
        for key in expected + replies
        if key[0] and replies[key] != expected[key]
    ]
    return problems + [
        f"{call} has {told[call]} replies that tell of a score"
        for call in due
        if told[call] != (call in scored)
    ]


def audit_pulls(github: FakeGitHub, signatures: set[str]) -> list[str]:
    opened = Counter(pull["head"]["ref"].rpartition("-")[2] for pull in github.pulls)
    wrong = [sig for sig in sorted(signatures | set(opened)) if opened[sig] != int(sig in signatures)]
    unheld = [pull for pull in github.pulls if not pull["draft"] or not pull["labels"]]
    return [f"cause {sig} has {opened[sig]} pull requests" for sig in wrong] + [
        f"pull request {pull['number']} is not held" for pull in unheld
    ]


def audit_tables(
    repo: Path, env: Mapping[str, str], by_check: Counter[str], causes: int, scores: int
) -> list[str]:
    replies = by_check.total()
    by_check = Counter({check: count for check, count in by_check.items() if check != SCORE})
    counts = {name: f"(select distinct * from {name})" for name in TABLES}  # distinct reads every column
    counts["posted"] = "outcomes where outcome like 'posted%'"
    counts["low"] = "turn_grades where grade < 8"
    counts |= {check: f"turn_grades where list_contains(findings, '{check}')" for check in by_check}
    query = "select " + ", ".join(
        f"(select count(*) from {rows}) as n_{name}" for name, rows in counts.items()
    )
    found = json.loads(oracle(repo, "sql", query, "--json", env=dict(env)).stdout)
    expected = dict.fromkeys(("decisions", "outcomes", "posted"), replies)
    expected |= {"low": by_check.total(), "causes": causes, "scores": scores}
    return [
        f"{name}: {found[f'n_{name}']} rows, not {rows}"
        for name, rows in (expected | by_check).items()
        if found[f"n_{name}"] != rows
    ]
