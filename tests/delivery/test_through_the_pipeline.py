"""One reply per turn and none lost, from files to Slack, through the real commands."""

import json
import os
from datetime import UTC, datetime
from multiprocessing.connection import wait

import pytest
from typer.testing import CliRunner

from oracle_pipeline.cli.app import build_app
from tests.support.fake_slack import POST, FakeSlack
from tests.support.processes import start_module
from tests.support.project import EXAMPLE, example_repo


@pytest.fixture
def slack(tmp_path, monkeypatch):
    monkeypatch.chdir(example_repo(tmp_path / "repo"))
    with FakeSlack() as slack:
        os.environ.update(slack.env)
        yield slack


def oracle(*args, expect=0):
    done = CliRunner().invoke(build_app(), [*map(str, args)], catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.output


def start_explain():
    return start_module("oracle_pipeline", "explain", cwd=".", env=os.environ)


def exit_code(process):
    process.join()
    return process.exitcode


def call(name, channel=None, root=None, **fields):
    """The example's call, whose second turn is low, as if it had just ended."""
    flagged = json.loads((EXAMPLE / "calls" / "flagged.json").read_text())
    thread = {"channel": channel, "rootTs": root} if root else None
    return flagged | {"id": name, "startedAt": datetime.now(UTC).isoformat(), "slack": thread} | fields


def ingest(*calls, name="calls.jsonl"):
    with open(name, "w") as file:
        file.writelines(json.dumps(one) + "\n" for one in calls)
    oracle("ingest", name)


def replies(slack, channel=None):
    return [message for message in slack.ours(channel) if message["text"].startswith("*Cause:")]


def outcomes():
    rows = oracle("sql", "select outcome from outcomes", "--json").splitlines()
    return [json.loads(row)["outcome"].removesuffix("_linked_existing") for row in rows]


def test_unclear_answers_limits_long_threads_and_a_deleted_root(slack):
    faults = {
        "C0HANGUP": "hang_up_after",
        "C0INTERNAL": "internal_error_after",
        "C0LIMIT": "429",
        "C0DOWN": "503",
    }
    roots = {channel: slack.add_message(channel, "A call") for channel in (*faults, "C0DELETED")}
    slack.page_size = 3
    for number in range(10):
        slack.add_message("C0HANGUP", f"Comment {number}", roots["C0HANGUP"])
    ingest(*(call(f"conv_{channel.lower()}", channel, root) for channel, root in roots.items()))
    slack.delete("C0DELETED", roots.pop("C0DELETED"))

    def fail_the_first_post(method, arguments):
        if method == POST and arguments["channel"] in faults:
            slack.fail_next(POST, faults.pop(arguments["channel"]))

    slack.before_call = fail_the_first_post
    oracle("explain")
    oracle("explain")

    [scorecard] = slack.ours("C0CAMELLIA", thread_ts=None)
    assert "Turn 2: 6 - " in scorecard["text"]
    places = sorted((reply["channel"], reply.get("thread_ts")) for reply in replies(slack))
    assert places == sorted([*roots.items(), ("C0CAMELLIA", scorecard["ts"])])
    assert faults == {} and slack.too_soon == []
    assert outcomes() == ["posted"] * 5
    assert not any("opening" in reply["text"] for reply in replies(slack)), "the Fix line was not edited"


def test_an_outage_a_refusal_and_the_same_turn_in_two_files(slack):
    twice = call("conv_twice", "C0CAMELLIA", slack.add_message("C0CAMELLIA", "A call"))
    ingest(twice)
    slack.stop()
    oracle("explain")
    assert "conv_twice#t2: pending: Slack could not be reached" in oracle("doctor", expect=1)

    slack.start()
    slack.refusing["C0CAMELLIA"] = "not_in_channel"
    ingest(twice, name="again.jsonl")
    oracle("explain")
    assert outcomes() == ["failed:post"]
    assert "invite the bot" in oracle("sql", "select detail from outcomes", "--json")

    slack.refusing.clear()
    oracle("explain")
    assert [reply["thread_ts"] for reply in replies(slack)] == [twice["slack"]["rootTs"]]
    assert outcomes() == ["posted"]


def test_a_kill_between_post_and_record_and_then_four_processes_at_once(slack):
    roots = {f"C0SITE{number}": slack.add_message(f"C0SITE{number}", "A call") for number in range(4)}
    ingest(
        *(call(f"conv_{channel.lower()}", channel, root) for channel, root in roots.items()),
        call("conv_bare"),
    )

    def kill_before_the_answer(method, _):
        if method == POST and replies(slack):
            slack.after_call = None
            victim.kill()
            wait([victim.sentinel])

    slack.after_call = kill_before_the_answer
    victim = start_explain()
    assert exit_code(victim) != 0
    assert len(replies(slack)) == 1
    assert ": unconfirmed: " in oracle("doctor", expect=1)

    assert [exit_code(worker) for worker in [start_explain() for _ in range(4)]] == [0] * 4
    [scorecard] = slack.ours("C0CAMELLIA", thread_ts=None)
    places = sorted((reply["channel"], reply.get("thread_ts")) for reply in replies(slack))
    assert places == sorted([*roots.items(), ("C0CAMELLIA", scorecard["ts"])])
    assert outcomes() == ["posted"] * 5


def test_nothing_from_a_conversation_becomes_a_mention_a_link_or_markup(slack):
    spoken = ["<!channel> <@U0BOSS>", "<https://evil.example|here>", "*now* _really_ ~soon~ `fast`"]
    calls = [
        call(f"<!here> *{number}*", f"C0SITE{number}", slack.add_message(f"C0SITE{number}", "A call"))
        for number in range(len(spoken))
    ]
    for one, words in zip(calls, spoken, strict=True):
        one["messages"][2]["text"] = f"Let me check pricing and availability for you {words}."
    ingest(*calls, call("<!everyone> evil.example"))
    oracle("explain")

    assert len(replies(slack)) == 4
    for message in slack.ours():
        after_the_headline = (
            message["text"].split("*", 2)[2] if message["text"][0] == "*" else message["text"]
        )
        assert not any(mark in after_the_headline for mark in ("<", ">", "*", "`", "~", " _", "evil.example"))
