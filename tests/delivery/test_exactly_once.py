import threading
from dataclasses import replace
from itertools import pairwise

import pytest

from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.storage.ledger.sends import get_send, record_send
from oracle_pipeline.workflows.delivery.courier import Message, Receipt, anything_due
from tests.support.fake_slack import FAULTS, HISTORY, POST, REPLIES, UPDATE
from tests.support.post_room import CHANNEL, PostRoom
from tests.support.postgres import postgres_server, postgres_url  # noqa: F401

TEXT = "Why it was low"


def test_a_reply_is_posted_once_and_then_edited_in_place(room):
    assert room.reply() == room.reply() == Receipt("posted")
    room.restart()
    room.reply(text="Now with the link")

    assert room.texts() == room.texts(thread_ts=room.root) == ["Now with the link"]
    assert [call.method for call in room.slack.calls] == [REPLIES, POST, UPDATE]
    assert room.slack.ours()[0]["metadata"]["event_payload"]["id"] == "t2"
    assert not anything_due(room.runtime.ledger, room.runtime.clock)


def test_a_send_is_on_record_before_slack_hears_of_it(room):
    seen = {}
    room.slack.before_call = lambda method, _: seen.update({method: room.courier.receipt("t2").state})
    room.reply()
    assert seen == {REPLIES: "pending", POST: "unconfirmed"}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("threaded", [True, False])
def test_one_reply_whatever_happens_to_the_first_post(room, fault, threaded):
    room.slack.fail_next(POST, fault)
    room.reply(anchor=None if threaded else Anchor())
    room.restart().flush(patient=True)

    assert room.courier.receipt("t2") == Receipt("posted")
    [reply] = room.slack.ours(text=TEXT)
    tops = [message["ts"] for message in room.slack.ours(thread_ts=None)]
    assert (reply["thread_ts"], tops) == ((room.root, []) if threaded else (tops[0], tops[:1]))
    assert room.slack.too_soon == []


def test_a_post_whose_answer_never_comes_is_found(room, monkeypatch):
    monkeypatch.setattr("oracle_pipeline.adapters.slack.TIMEOUT_SECONDS", 1)
    given_up = threading.Event()
    room.slack.after_call = lambda method, _: method == POST and given_up.wait()
    receipt = room.reply()
    given_up.set()
    assert receipt == Receipt("unconfirmed", "Slack gave no clear answer (TimeoutError)")
    assert room.courier.flush(patient=True) == ["t2"]
    assert room.texts() == [TEXT]


def test_it_is_sent_again_only_after_two_complete_reads_some_time_apart(room):
    room.slack.page_size = 2
    for number in range(4):
        room.slack.add_message(CHANNEL, f"Comment {number}", room.root)
    room.slack.fail_next(POST, "500")
    assert room.reply().state == "unconfirmed"
    room.slack.calls.clear()
    room.courier.flush(patient=True)

    searches = [call for call in room.slack.calls_to(REPLIES) if call.arguments["limit"] != "1"]
    assert ["cursor" in call.arguments for call in searches] == [False, True, True] * 2
    assert searches[3].at - searches[2].at >= 8
    assert room.texts() == [TEXT]


def test_under_the_daemon_the_reads_are_further_apart_and_nothing_sleeps(room):
    room.slack.read_lag = 40
    room.slack.fail_next(POST, "hang_up_after")
    room.reply()
    assert not anything_due(room.runtime.ledger, room.runtime.clock)
    for _ in range(3):
        room.sleep(15)
        before = room.time
        room.restart().flush()
        assert room.time == before
    assert room.courier.receipt("t2").state == "posted"
    assert len(room.slack.calls_to(POST)) == 1


def test_a_post_that_is_slow_to_become_readable_is_not_repeated(room):
    room.slack.read_lag = 5
    room.slack.fail_next(POST, "hang_up_after")
    room.reply()
    assert room.courier.flush(patient=True) == ["t2"]
    assert room.texts() == [TEXT]


@pytest.mark.parametrize("fault", ["500", "missing_scope", "hang_up"])
def test_while_the_thread_cannot_be_read_the_send_stays_unconfirmed(room, fault):
    room.slack.fail_next(POST, "hang_up")
    room.reply()
    room.slack.before_call = lambda method, _: room.slack.fail_next(method, fault)
    for _ in range(3):
        room.sleep(3600)
        room.restart().flush(patient=True)
    assert room.courier.receipt("t2").state == "unconfirmed"
    assert len(room.slack.calls_to(POST)) == 1

    room.slack.before_call = None
    room.restart().flush(patient=True)
    assert room.texts() == [TEXT]


def test_a_long_thread_is_read_to_its_end_at_one_page_a_minute(room):
    room.slack.page_size, room.slack.retry_after = 15, 60
    for number in range(50):
        room.slack.add_message(CHANNEL, f"Comment {number}", room.root)
    room.slack.fail_next(POST, "internal_error_after")
    room.reply()

    def limit_after_each_page(method, _):
        if method == REPLIES and room.slack.calls[-1].fault is None:
            room.slack.fail_next(REPLIES, "429")

    room.slack.after_call = limit_after_each_page
    for _ in range(4):
        room.sleep(60)
        room.restart().flush()
    assert room.courier.receipt("t2").state == "posted"
    assert room.texts() == [TEXT]
    assert room.slack.too_soon == []


def test_a_search_starts_again_when_its_cursor_has_lapsed(room):
    room.slack.page_size = 1
    room.slack.fail_next(POST, "hang_up_after")
    comment = room.slack.add_message(CHANNEL, "Soon deleted", room.root)
    room.reply()

    def delete_once(*_):
        room.slack.after_call = None
        room.slack.delete(CHANNEL, comment)

    room.slack.after_call = delete_once
    assert room.courier.flush(patient=True) == ["t2"]
    assert room.texts() == [TEXT]


def test_another_apps_copy_of_our_metadata_is_not_taken_for_our_post(room):
    room.slack.fail_next(POST, "503")
    room.reply()
    metadata = room.slack.calls_to(POST)[0].arguments["metadata"]
    room.slack.add_message(CHANNEL, "A copy", room.root, metadata=metadata, bot_id="B0OTHER")
    room.courier.flush(patient=True)
    assert room.texts() == [TEXT]


def test_a_post_is_found_where_only_the_four_message_methods_exist(room):
    room.slack.absent_methods = {"auth.test"}
    room.slack.fail_next(POST, "hang_up_after")
    room.reply()
    assert room.courier.flush(patient=True) == ["t2"]
    assert room.texts() == [TEXT]


def test_a_search_of_the_channel_stops_at_our_previous_message(room):
    room.slack.page_size = 5
    for number in range(30):
        room.slack.add_message(CHANNEL, f"Old news {number}")
    room.courier.send(Message("monday", "Monday", CHANNEL))
    room.slack.fail_next(POST, "hang_up")
    room.courier.send(Message("tuesday", "Tuesday", CHANNEL))
    room.courier.flush(patient=True)
    assert room.texts() == ["Monday", "Tuesday"]
    assert len(room.slack.calls_to(HISTORY)) == 2


def test_new_text_for_an_unconfirmed_post_becomes_an_edit(room):
    room.slack.fail_next(POST, "hang_up_after")
    room.reply()
    room.reply(text="Later news")
    room.courier.flush(patient=True)
    assert room.texts() == ["Later news"]


def test_text_that_changes_while_the_post_is_on_its_way_is_not_lost(room):
    def change_once(method, _):
        if method == POST:
            record_send(room.runtime.ledger, replace(get_send(room.runtime.ledger, "note"), text="Second"))

    room.slack.after_call = change_once
    room.courier.send(Message("note", "First", CHANNEL))
    assert room.texts() == ["Second"]


@pytest.mark.parametrize("seed", range(3))
def test_every_fault_at_random_leaves_one_true_reply_each(room, seed):
    check_random_faults(room, seed)


def test_the_same_on_postgres(tmp_path, postgres_url):  # noqa: F811
    with PostRoom(tmp_path, postgres_url) as room:
        check_random_faults(room, seed=9)


def check_random_faults(room, seed):
    room.slack.page_size, room.slack.read_lag = 4, 2
    room.slack.fail_randomly(0.3, seed)
    for version in ("first", "final"):
        for number in range(12):
            room.reply(f"t{number}", f"Turn {number}, {version}", Anchor() if number % 2 else None)
        room.sleep(20)
        room.restart().flush()
    room.slack.fail_randomly(0)
    room.restart().flush(patient=True)

    [scorecard] = room.slack.ours(thread_ts=None)
    for root, numbers in ((room.root, range(0, 12, 2)), (scorecard["ts"], range(1, 12, 2))):
        assert sorted(room.texts(thread_ts=root)) == sorted(f"Turn {number}, final" for number in numbers)
    assert room.slack.too_soon == []
    assert all(later.at - earlier.at >= 1 for earlier, later in pairwise(room.slack.calls_to(POST)))
