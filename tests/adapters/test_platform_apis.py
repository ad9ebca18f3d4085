"""Vapi, Retell and Langfuse. What the poller does for every platform is tested with ElevenLabs."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from oracle_pipeline.adapters.files.joining import joined
from oracle_pipeline.adapters.files.reading import Defaults, Refusal
from oracle_pipeline.adapters.polling import poller, vapi
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings, without_services
from oracle_pipeline.storage.ledger.scores import scores_of
from oracle_pipeline.workflows.ingest.inputs import IngestRequest, ingest, polled_sources
from tests.support.fake_elevenlabs import KEY
from tests.support.fake_platforms import FakePlatforms
from tests.support.store import runtime_at

NOW = datetime(2026, 9, 7, 18, tzinfo=UTC)
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


def add_vapi(api, name, at, going=False, agent="a", changed=None):
    api.vapi[name] = {
        "id": name,
        "orgId": "org",
        "assistantId": agent,
        "status": "in-progress" if going else "ended",
        "createdAt": at.isoformat(),
        "updatedAt": (changed or at).isoformat(),
        "artifact": {"messages": [{"role": "bot", "message": "Hello.", "secondsFromStart": 0}]},
    }


def add_retell(api, name, at, going=False, agent="a", kind="call"):
    api.retell[name] = {
        f"{kind}_id": name,
        f"{kind}_status": "ongoing" if going else "ended",
        "agent_id": agent,
        "start_timestamp": int(at.timestamp() * 1000),
        "end_timestamp": int(at.timestamp() * 1000),
        f"{'transcript' if kind == 'call' else 'message'}_with_tool_calls": [
            {"role": "agent", "content": "Hello."}
        ],
    }


def add_langfuse(api, name, at, going=False, agent="a", session=None):
    api.observations[:] = [row for row in api.observations if row["traceId"] != name]
    row = {"traceId": name, "projectId": "p", "environment": agent, "sessionId": session}
    row |= {"startTime": at.isoformat(), "endTime": at.isoformat()}
    api.observations.append(
        row | {"id": "g", "parentObservationId": "r", "type": "GENERATION", "input": name, "output": "Hello."}
    )
    if not going:  # a root is sent when it ends
        api.observations.append(row | {"id": "r", "type": "SPAN"})


ADD = {"Vapi": add_vapi, "Retell": add_retell, "Langfuse": add_langfuse}
each_platform = pytest.mark.parametrize("platform", ADD)


def environment(api, key=KEY):
    urls = {f"ORACLE_{platform.upper()}_URL": api.url for platform in ADD}
    keys = dict.fromkeys(("VAPI_API_KEY", "RETELL_API_KEY", "LANGFUSE_SECRET_KEY"), key)
    return urls | keys | {"LANGFUSE_PUBLIC_KEY": "public"}


class Poller:
    def __init__(self, platform, env):
        self.settings, self.cursor = Settings.from_env(env), None
        self.poll = polled_sources(self.settings)[platform]

    def __call__(self, now=NOW):
        parts, self.cursor = self.poll(self.settings, self.cursor, now, Defaults())
        self.records = list(joined(parts, Defaults()))
        return sorted(str(r) if isinstance(r, Refusal) else r.id for r in self.records)


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr(vapi, "PAGE_SIZE", 3)
    with FakePlatforms(page_size=3) as fake:
        yield fake


@each_platform
def test_every_page_is_read_over_several_polls_and_nothing_twice(api, platform, monkeypatch):
    monkeypatch.setattr(poller, "PAGES_PER_POLL", 2)
    for number, name in enumerate("abcdefgh"):
        ADD[platform](api, name, NOW - MINUTE * (5 + number // 2))  # in pairs, which straddle pages
    ADD[platform](api, "too_old", NOW - 80 * HOUR)
    poll = Poller(platform, environment(api))
    assert sorted(name for n in range(8) for name in poll(NOW + n * MINUTE)) == list("abcdefgh")


@each_platform
def test_an_unfinished_call_is_revisited_after_the_cursor_has_passed_it(api, platform):
    poll = Poller(platform, environment(api))
    ADD[platform](api, "long", NOW - MINUTE, going=True)
    assert poll() == poll(NOW + 40 * MINUTE) == poll(NOW + 45 * MINUTE) == []
    ADD[platform](api, "long", NOW - MINUTE)
    assert poll(NOW + 50 * MINUTE) == ["long"]


@each_platform
def test_a_rate_limit_holds_later_polls_and_loses_nothing(api, platform):
    poll = Poller(platform, environment(api))
    ADD[platform](api, "a", NOW - HOUR)
    api.faults = [("", 429, {"Retry-After": "300"})]
    assert (poll(), poll(NOW + 4 * MINUTE), len(api.requests)) == ([], [], 1)
    assert poll(NOW + 6 * MINUTE) == ["a"]


@each_platform
def test_only_what_the_settings_name_is_read(api, platform):
    for name in "abc":
        ADD[platform](api, name, NOW - HOUR, agent=name)
    chosen = ("ORACLE_VAPI_ASSISTANTS", "ORACLE_RETELL_AGENTS", "ORACLE_LANGFUSE_ENVIRONMENTS")
    env = environment(api) | dict.fromkeys(chosen, "a, c")
    assert Poller(platform, env)() == ["a", "c"]
    assert without_services(env) == {}


@each_platform
def test_a_wrong_key_is_named_and_not_repeated(api, platform):
    with pytest.raises(
        OracleError, match=f"^the {platform} API answered 401: check {platform.upper()}_[A-Z_ and]+$"
    ):
        Poller(platform, environment(api, "wrong"))()


def test_a_vapi_call_that_changes_later_is_read_again(api):
    poll = Poller("Vapi", environment(api))
    add_vapi(api, "a", NOW - MINUTE)
    assert (poll(), poll(NOW + MINUTE)) == (["a"], [])
    add_vapi(api, "a", NOW - MINUTE, changed=NOW + 2 * MINUTE)
    assert poll(NOW + 3 * MINUTE) == ["a"]


def test_retells_chats_are_read_and_an_analysis_is_waited_for(api):
    poll = Poller("Retell", environment(api))
    add_retell(api, "typed", NOW - HOUR, kind="chat")
    add_retell(api, "spoken", NOW)
    assert poll() == ["typed"]
    api.retell["spoken"]["call_analysis"] = {"call_successful": False}
    assert poll(NOW + MINUTE) == ["spoken"]
    assert [score.value for score in poll.records[0].scores] == [False]


def test_a_later_poll_adds_its_trace_to_the_stored_session(api, tmp_path):
    keys = {"langfuse_url": api.url, "langfuse_public_key": "public", "langfuse_key": KEY}
    api.scores = [
        {"name": "ok", "value": False, "dataType": "BOOLEAN", "subject": {"kind": "trace", "id": "t1"}}
    ]
    for name, now in (("t1", NOW), ("t2", NOW + HOUR)):
        add_langfuse(api, name, now - 5 * MINUTE, session="s")
        with runtime_at(tmp_path, now, **keys) as runtime:
            ingest(runtime.store, runtime.clock, runtime.settings, None, print, IngestRequest())
            stored = runtime.store.conversations.get("s")
            scores = [kept.score for kept in scores_of(runtime.store.ledger, ["s"])["s"]]
    assert [m.text for m in stored.messages] == ["t1", "Hello.", "t2", "Hello."]
    assert [(score.value, score.turn_key) for score in scores] == [(False, "t1")]


def test_a_self_hosted_langfuses_keys_never_go_to_its_cloud():
    assert Settings.from_env({"LANGFUSE_HOST": "http://own"}).langfuse_url == "http://own"


def test_elevenlabs_goes_on_from_the_cursor_of_the_first_release(tmp_path):
    state = {
        "since": 1,
        "until": 1,
        "unlisted": [],
        "page": None,
        "queue": {"a": 1},
        "listed": {},
        "not_before": 4e9,
    }
    cursor = {"version": 1, "source": "x,y", "state": state}
    settings = Settings(
        tmp_path, elevenlabs_key=KEY, elevenlabs_url="http://127.0.0.1", elevenlabs_agents="y x"
    )
    _, kept = polled_sources(settings)["ElevenLabs"](settings, json.dumps(cursor), NOW, Defaults())
    assert json.loads(kept) == cursor
