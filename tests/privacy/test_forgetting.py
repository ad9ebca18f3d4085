import json
from dataclasses import replace
from datetime import timedelta

import pytest

from benchmarks.privacy_commands import text_of
from oracle_pipeline.local_runs import LocalRunner
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.orchestration.forgetting import forget_everywhere
from oracle_pipeline.storage.ledger.conversations import conversations
from oracle_pipeline.storage.ledger.decisions import decisions
from oracle_pipeline.storage.ledger.erasure import compact
from oracle_pipeline.storage.ledger.sends import sends
from oracle_pipeline.storage.ledger.turns import mark_replies_stale, turns
from oracle_pipeline.storage.schemas import DECISIONS
from oracle_pipeline.workflows.ingest.forget import erase_quotes, forget_older_than, forget_one
from tests.support.fake_slack import TOKEN, FakeSlack
from tests.support.fleet import Fleet, flagged_call
from tests.support.postgres import postgres_server, postgres_url

__all__ = ["postgres_server", "postgres_url"]

GONE, KEPT = "The rent is $1,917 with the garage.", "The rent is $2,043 with the balcony."


def call(name, said):
    messages = [{"role": "caller", "text": "What is the rent?"}, {"role": "agent", "text": said}]
    return flagged_call(id=name, messages=messages, slack=None)


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


def test_nothing_that_was_said_is_left_anywhere_in_the_home(fleet):
    with LocalRunner(fleet.settings, now=lambda: fleet.now) as runner:
        for one in (call("kept", KEPT), call("gone", GONE)):
            runner.ingest([fleet.write(one)])
            runner.catch_up()
    home = fleet.settings.home
    (home / "report.html").write_text(GONE)
    assert all(GONE in text_of(home / place) for place in ("dagster", "tables", "outbox"))
    forget_one(fleet.runtime.store, "gone")
    assert forget_everywhere(fleet.runtime, ["gone"]) == forget_everywhere(fleet.runtime, ["gone"]) == 1
    left = text_of(home)
    assert ("1,917" in left, "garage" in left, KEPT in left) == (False, False, True)
    assert len(fleet.rows(DECISIONS)) == len(fleet.replies()) == 2
    assert sum("has been forgotten" in reply for reply in fleet.replies()) == 1


def test_the_ledger_is_erased_on_postgres_too(fleet, postgres_url):
    fleet.settings = replace(fleet.settings, database_url=postgres_url)
    fleet.reload()
    fleet.ingest(call("gone", GONE))
    fleet.explain()
    ledger = fleet.runtime.ledger

    def quoting():
        return [GONE in str(ledger.rows(table.select())) for table in (turns, decisions, sends)]

    assert quoting() == [True] * 3
    erase_quotes(fleet.runtime.store, fleet.now, ["gone"])
    assert (quoting(), compact(ledger)) == ([False] * 3, True)


def test_a_reply_in_slack_is_edited_and_a_failure_to_do_so_is_no_success(fleet):
    with FakeSlack() as slack:
        with_token = replace(fleet.settings, slack_token=TOKEN, slack_url=slack.url)
        fleet.settings = with_token
        fleet.reload()
        root = slack.add_message("C0CAMELLIA", "A call came in")
        fleet.ingest(call("gone", GONE) | {"slack": {"channel": "C0CAMELLIA", "rootTs": root}})
        fleet.explain()
        assert [GONE in message["text"] for message in slack.ours()] == [True]
        forget_one(fleet.runtime.store, "gone")
        fleet.settings = replace(with_token, slack_token=None)
        fleet.reload()
        with pytest.raises(OracleError, match=r"1 message in Slack.*SLACK_BOT_TOKEN"):
            forget_everywhere(fleet.runtime, ["gone"])
        fleet.settings = with_token
        fleet.wait(minutes=1)
        fleet.reload()
        forget_everywhere(fleet.runtime, ["gone"])
        assert ["1,917" in message["text"] for message in slack.ours()] == [False]


@pytest.mark.parametrize("by_age", [False, True])
def test_what_a_killed_ingest_left_is_forgotten_too(fleet, by_age):
    newer = call("newer", KEPT) | {"startedAt": fleet.now.isoformat()}
    fleet.ingest(call("gone", GONE), newer)
    fleet.runtime.ledger.write(conversations.delete())  # killed before the index was written
    folder = fleet.settings.home / "conversations"
    stored = next(path for path in folder.rglob("*.json") if GONE in path.read_text())
    for left in ("day=2026-09-06/.tmpx1/draft", f"day=2026-09-05/{stored.name}"):
        (folder / left).parent.mkdir(parents=True)
        (folder / left).write_text(stored.read_text()[: -2 if "draft" in left else None])
    store = fleet.runtime.store
    forgotten = (
        forget_older_than(store, fleet.now - timedelta(minutes=1)) if by_age else forget_one(store, "gone")
    )
    assert [entry.conversation_id for entry in forgotten] == ["gone"]
    assert (GONE in text_of(folder), KEPT in text_of(folder)) == (False, True)
    assert fleet.ingest(call("gone", GONE)).forgotten == 1


@pytest.mark.parametrize("quotes", ["filtered", "none"])
def test_a_reply_that_is_written_again_follows_todays_rules(fleet, quotes):
    fleet.ingest(call("old", GONE))
    fleet.explain()
    ledger = fleet.runtime.ledger
    [row] = ledger.rows(decisions.select())
    bundle, said = json.loads(row["bundle_json"]), f"As you are pregnant, {GONE}"
    del bundle["evidence"]["quoteRules"]
    bundle["evidence"]["responseQuote"], bundle["quotes"] = said, [said]
    ledger.write(decisions.update().values(bundle_json=json.dumps(bundle)))
    fleet.edit("oracle.yaml", "grader: builtin", f"grader: builtin\nquotes: {quotes}")
    mark_replies_stale(ledger, row["cause_sig"])
    fleet.runtime.replier.update_outdated()
    [reply] = fleet.replies()
    assert ("pregnant" in reply, f"[...] {GONE}" in reply) == (False, quotes == "filtered")
