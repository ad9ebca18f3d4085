import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from oracle_pipeline.adapters.files.reading import Defaults, Refusal
from oracle_pipeline.adapters.polling import poller
from oracle_pipeline.adapters.polling.elevenlabs import ElevenLabs
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings
from tests.support.fake_elevenlabs import KEY, FakeElevenLabs

NOW = datetime(2026, 9, 7, 18, tzinfo=UTC)
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


class Poller:
    def __init__(self, api, home):
        self.settings = Settings(home, elevenlabs_key=KEY, elevenlabs_url=api.url)
        self.cursor = None

    def __call__(self, now=NOW):
        records, self.cursor = poller.poll(ElevenLabs, self.settings, self.cursor, now, Defaults())
        return sorted(str(r) if isinstance(r, Refusal) else r.id for r in records)


@pytest.fixture
def api():
    with FakeElevenLabs(page_size=2) as fake:
        yield fake


@pytest.fixture
def poll(api, tmp_path):
    return Poller(api, tmp_path)


def test_every_page_is_read_and_each_call_fetched_once(api, poll):
    for number, name in enumerate("abcde"):
        api.add(name, NOW - MINUTE * 20 * number)
    api.add("too_old", NOW - 80 * HOUR)
    assert poll() == list("abcde")
    api.add("listed_late", NOW - 5 * MINUTE)
    assert poll(NOW + MINUTE) == ["listed_late"]
    assert poll(NOW + 2 * MINUTE) == []


def test_a_long_call_is_revisited_after_the_cursor_has_passed_it(api, poll):
    api.add("long", NOW, status="in-progress")
    assert poll() == poll(NOW + HOUR) == poll(NOW + 2 * HOUR) == []
    api.add("long", NOW, status="done")
    assert poll(NOW + 3 * HOUR) == ["long"]
    assert "long" not in poll.cursor


def test_a_call_that_never_finishes_is_taken_as_it_is(api, poll):
    api.add("stuck", NOW, status="processing")
    assert poll() == poll(NOW + HOUR) == []
    assert poll(NOW + 25 * HOUR) == ["stuck"]


def test_a_backlog_is_worked_off_in_bounded_polls(api, poll, monkeypatch):
    monkeypatch.setattr(poller, "PAGES_PER_POLL", 2)
    monkeypatch.setattr(poller, "FETCHES_PER_POLL", 3)
    for number, name in enumerate("abcdefghij"):
        api.add(name, NOW - HOUR * number)
    rounds = [poll(NOW + MINUTE * n) for n in range(5)]
    assert list(map(len, rounds)) == [3, 3, 3, 1, 0]
    assert sorted(name for names in rounds for name in names) == list("abcdefghij")


def test_a_short_429_is_waited_out(api, poll):
    api.add("a", NOW)
    api.faults = [("/a", 429, {"Retry-After": "0.2"})]
    began = time.monotonic()
    assert poll() == ["a"]
    assert time.monotonic() - began >= 0.2


def test_a_long_429_keeps_what_was_read_and_holds_later_polls(api, poll):
    api.add("a", NOW)
    api.add("b", NOW - MINUTE)
    api.faults = [("/b", 429, {"Retry-After": "300"})]
    assert poll() == ["a"]
    asked = len(api.requests)
    assert (poll(NOW + 4 * MINUTE), len(api.requests)) == ([], asked)
    assert poll(NOW + 6 * MINUTE) == ["b"]


def test_one_bad_call_holds_up_no_other(api, poll):
    for name in ("broken", "erased", "fine"):
        api.add(name, NOW)
    api.add("odd", NOW, transcript=[{"role": "agent", "message": "Hi", "tool_calls": 3}])
    api.faults = [("/broken", 500, {}), ("/erased", 404, {})]
    assert poll() == [
        "ElevenLabs: conversation broken: the ElevenLabs API answered 500; it will be tried again",
        "ElevenLabs: conversation erased: the ElevenLabs API answered 404; given up",
        "ElevenLabs: conversation odd, message 1: tool_calls must be a list of objects"
        " (read as ElevenLabs Agents)",
        "fine",
    ]
    assert poll(NOW + MINUTE) == ["broken"]


def test_an_expired_page_cursor_starts_the_window_again(api, poll, monkeypatch):
    monkeypatch.setattr(poller, "PAGES_PER_POLL", 1)
    for name in "abc":
        api.add(name, NOW)
    assert poll() == ["a", "b"]
    api.faults = [("/conversations", 422, {})]
    assert poll() + poll() + poll() == ["c"]


def test_only_the_named_agents_are_read(api, poll):
    for name in "abc":
        api.add(name, NOW, agent_id=f"agent_{name}")
    poll.settings = replace(poll.settings, elevenlabs_agents="agent_a, agent_c")
    assert poll() == ["a", "c"]


def test_a_wrong_key_is_named_and_not_repeated(poll):
    poll.settings = replace(poll.settings, elevenlabs_key="wrong-key")
    with pytest.raises(OracleError) as error:
        poll()
    assert str(error.value) == "the ElevenLabs API answered 401: check ELEVENLABS_API_KEY"


def test_a_cursor_from_a_newer_release_is_not_overwritten(poll):
    poll.cursor = '{"version": 2}'
    with pytest.raises(OracleError, match="newer release"):
        poll()
