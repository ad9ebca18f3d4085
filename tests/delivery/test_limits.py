"""Rate limits, outages and refusals."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import pytest

from oracle_pipeline.catalog.model import Catalog, Property
from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.storage.ledger.signals import last_signal
from oracle_pipeline.workflows.delivery.courier import Message, Receipt, anything_due
from tests.support.fake_slack import POST, REPLIES, UPDATE
from tests.support.post_room import CHANNEL


def send_many(room, count, channels=(CHANNEL,)):
    return [
        room.courier.send(Message(f"m{number:03}", f"Message {number}", channels[number % len(channels)]))
        for number in range(count)
    ]


def test_a_short_retry_after_is_waited_out(room):
    room.slack.retry_after = 2
    room.slack.fail_next(POST, "429")
    assert room.reply().state == "posted"
    assert room.slack.too_soon == []


def test_a_long_retry_after_binds_every_process_and_stalls_none(room):
    room.slack.retry_after = 120
    room.slack.fail_next(POST, "429")
    began = room.time
    assert room.reply() == Receipt("pending", "waiting for Slack's rate limit")
    assert room.restart().send(Message("other", "Other", "C0ELMCOURT")).state == "pending"
    assert room.restart().flush(patient=True) == []
    assert room.time == began
    assert not anything_due(room.runtime.ledger, room.runtime.clock)

    room.sleep(120)
    assert sorted(room.restart().flush()) == ["other", "t2"]
    assert room.slack.too_soon == []


def test_a_limit_on_reading_does_not_hold_up_replies(room):
    room.slack.retry_after = 60
    room.slack.fail_next(REPLIES, "429")
    assert room.reply().state == "posted"


def test_each_channel_is_paced_across_processes(room):
    for number in range(6):
        room.restart().send(Message(f"m{number}", "Hello", ("C0ONE", "C0TWO")[number % 2]))
    times = [call.at for call in room.slack.calls_to(POST)]
    assert [time - times[0] for time in times] == [0, 0, 1, 1, 2, 2]


def test_a_burst_is_left_for_the_flush_which_keeps_its_order_and_pace(room):
    began = room.time
    receipts = send_many(room, 60)
    assert room.time - began <= timedelta(seconds=21)
    assert receipts[-1] == Receipt("pending")

    room.restart().flush()
    assert room.texts() == [f"Message {number}" for number in range(60)]
    assert all(later.at - earlier.at >= 1 for earlier, later in pairwise(room.slack.calls_to(POST)))


def test_an_outage_is_noticed_once_and_nothing_is_lost(room):
    room.slack.down = "503"
    send_many(room, 20, channels=[f"C0NUMBER{number}" for number in range(20)])
    assert len(room.slack.calls) == 3
    assert not anything_due(room.runtime.ledger, room.runtime.clock)

    began = room.time
    assert room.restart().flush(patient=True) == []
    assert room.time - began < timedelta(seconds=5)

    room.slack.down = None
    room.restart().flush(patient=True)
    assert sorted(room.texts()) == sorted(f"Message {number}" for number in range(20))


def test_a_refused_connection_is_known_not_to_have_posted(room):
    room.slack.stop()
    assert room.reply() == Receipt("pending", "Slack could not be reached (ConnectionRefusedError)")
    room.courier.flush(patient=True)
    room.slack.start()
    began = room.time
    assert room.restart().flush(patient=True) == ["t2"]
    assert room.time - began <= timedelta(seconds=1)


def test_a_channel_that_always_fails_does_not_starve_the_others(room):
    room.slack.stop()
    send_many(room, 15, channels=["C0BROKEN"])
    room.courier.send(Message("sound", "Sound", CHANNEL))
    room.slack.start()
    room.slack.refusing["C0BROKEN"] = "internal_error"
    assert room.restart().flush(patient=True) == ["sound"]


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        ("not_in_channel", "invite the bot"),
        ("is_archived", "unarchive"),
        ("token_revoked", "SLACK_BOT_TOKEN"),
        ("missing_scope", "chat:write"),
        ("restricted_action_thread_locked", "unlock the thread"),
    ],
)
@pytest.mark.parametrize("anchor", [None, Anchor()])
def test_a_refusal_says_what_to_do_and_goes_out_once_that_is_done(room, error, remedy, anchor):
    room.slack.refusing[CHANNEL] = error
    receipt = room.reply(anchor=anchor)
    assert receipt.state == "failed"
    assert all(part in receipt.detail for part in (error, remedy, CHANNEL))
    room.sleep(600)
    assert not anything_due(room.runtime.ledger, room.runtime.clock)
    assert last_signal(room.runtime.ledger, "turn_explained") is None

    room.slack.refusing.clear()
    room.restart().flush(patient=True)
    assert room.courier.receipt("t2") == Receipt("posted")
    assert room.texts().count("Why it was low") == 1
    assert last_signal(room.runtime.ledger, "turn_explained") == room.time


def test_one_refusal_answers_for_a_whole_channel_and_is_tried_again_hourly(room):
    room.slack.refusing[CHANNEL] = "not_in_channel"
    assert {receipt.state for receipt in send_many(room, 10)} == {"failed"}
    assert len(room.slack.calls) == 1
    room.slack.refusing.clear()
    room.sleep(3600)
    assert len(room.restart().flush()) == 10


def test_a_wrong_channel_can_be_mended_in_the_catalog(room):
    room.slack.refusing[CHANNEL] = "channel_not_found"
    assert room.reply(anchor=Anchor()).state == "failed"
    room.catalog = Catalog(properties={"p1": Property("p1", "CAM", channel="C0RIGHT")})
    room.restart().flush(patient=True)
    assert len(room.texts(channel="C0RIGHT")) == 2


def test_a_refused_nightly_follows_a_corrected_channel(room):
    room.slack.refusing["C0TYPO"] = "channel_not_found"
    room.catalog = Catalog(nightly_channel="C0TYPO")
    room.restart().send(Message("banner", "Banner", "C0TYPO"))
    assert room.courier.send(Message("lines", "Lines", "C0TYPO", parent_key="banner")).state == "failed"
    room.catalog = Catalog(nightly_channel="C0NIGHTLY")
    room.restart().flush(patient=True)
    assert room.texts(channel="C0NIGHTLY") == ["Banner", "Lines"]


def test_only_a_message_that_is_not_out_takes_a_new_address(room):
    room.slack.refusing["C0WRONG"] = "channel_not_found"
    message = Message("nightly", "Lines", "C0WRONG")
    room.courier.send(message)
    assert room.courier.send(replace(message, channel="C0RIGHT")).state == "posted"
    room.courier.send(replace(message, channel="C0LATER", text="New lines"))
    assert room.texts() == room.texts(channel="C0RIGHT") == ["New lines"]


def test_an_edit_outlasts_an_outage(room):
    room.reply()
    room.slack.down = "500"
    assert room.reply(text="With the link").state == "posted"
    room.slack.down = None
    room.sleep(15)
    assert room.restart().flush() == ["t2"]
    assert room.texts() == ["With the link"]


def test_an_unclear_edit_is_undone_if_the_text_changes_back(room):
    room.reply(text="Old")
    room.slack.fail_next(UPDATE, "hang_up_after")
    room.reply(text="New")
    room.reply(text="Old")
    room.courier.flush(patient=True)
    assert room.texts() == ["Old"]


def test_a_reply_that_a_person_deleted_is_not_posted_again(room):
    room.reply()
    room.slack.delete(CHANNEL, room.slack.ours()[0]["ts"])
    assert room.reply(text="Later") == Receipt("posted", "it can no longer be edited (message_not_found)")
    assert room.courier.flush(patient=True) == room.texts() == []


def test_a_process_with_no_token_leaves_slack_messages_alone(room, tmp_path):
    room.slack.fail_next(POST, "hang_up_after")
    room.reply()
    room.restart(slack_token=None).flush(patient=True)
    assert room.courier.receipt("t2") == Receipt("unconfirmed", "it is meant for Slack: set SLACK_BOT_TOKEN")
    assert not (tmp_path / "outbox").exists()
    assert room.restart().flush(patient=True) == ["t2"]


def test_a_signal_waits_for_every_part_and_is_not_renewed_by_an_edit(room):
    room.courier.send(Message("banner", "Banner", CHANNEL))
    room.slack.fail_next(POST, "500")
    room.courier.send(Message("part1", "One", parent_key="banner"))
    assert room.courier.send(Message("part2", "Two", parent_key="banner", signal="done")).state == "posted"
    assert last_signal(room.runtime.ledger, "done") is None

    room.courier.flush(patient=True)
    finished = room.time
    room.sleep(3600)
    room.courier.send(Message("part2", "Two, edited", parent_key="banner", signal="done"))
    assert last_signal(room.runtime.ledger, "done") == finished
