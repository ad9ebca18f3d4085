"""Scorecards, and threads that are deleted."""

import pytest

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.workflows.delivery.courier import Receipt
from oracle_pipeline.writing.scorecard import ScoreLine
from tests.support.fake_slack import DELETE, POST, REPLIES, UPDATE
from tests.support.post_room import CHANNEL

TEXT = "Why it was low"
SCORECARD = (
    "*Scorecard* - conversation conv at CAM\nTurn 1: 10\nTurn 2: 6 - promised something and did not do it"
)


def assert_under_a_scorecard(room, *replies):
    [scorecard] = room.slack.ours(thread_ts=None)
    assert scorecard["text"] == SCORECARD
    assert room.texts(thread_ts=scorecard["ts"]) == list(replies)


def delete_the_root_just_before_the_post(room):
    def delete(method, _):
        if method == POST:
            room.slack.before_call = None
            room.slack.delete(CHANNEL, room.root)

    room.slack.before_call = delete


def test_turns_with_no_thread_share_one_scorecard(room):
    room.slack.read_lag = 5
    room.reply("t2", "First", Anchor())
    room.restart()
    room.reply("t5", "Second", Anchor())
    assert_under_a_scorecard(room, "First", "Second")


def test_a_scorecard_follows_the_grades_but_a_regrade_never_opens_one(room):
    regraded = [ScoreLine(1, 9)]
    room.reply("t1")
    room.reply("t1", scores=regraded)
    assert room.texts() == [TEXT]

    room.reply("t2", anchor=Anchor())
    room.reply("t1", scores=regraded)
    assert room.texts(thread_ts=None) == ["*Scorecard* - conversation conv at CAM\nTurn 1: 9"]


def test_a_conversation_of_no_property_goes_to_the_default_channel_or_the_outbox(room, tmp_path):
    assert room.reply("t1", anchor=Anchor(), property_id=None).state == "posted"
    assert (room.slack.calls, len(list(tmp_path.glob("outbox/no-channel/*.md")))) == ([], 2)

    room.catalog = Catalog(default_channel="C0DEFAULT")
    room.restart()
    room.reply("t2", anchor=Anchor(), property_id=None)
    assert len(room.texts(channel="C0DEFAULT")) == 2


def test_an_anchor_on_a_reply_leads_to_its_root(room):
    room.reply(anchor=Anchor(CHANNEL, room.slack.add_message(CHANNEL, "A turn's line", room.root)))
    assert room.slack.calls_to(POST)[0].arguments["thread_ts"] == room.root


@pytest.mark.parametrize("had_replies", [False, True])
def test_a_deleted_root_is_noticed_before_posting(room, had_replies):
    if had_replies:
        room.slack.add_message(CHANNEL, "A comment", room.root)
    room.slack.delete(CHANNEL, room.root)
    assert room.reply().state == "posted"
    assert_under_a_scorecard(room, TEXT)
    assert len(room.slack.calls_to(POST)) == 2


@pytest.mark.parametrize("fault", [None, "hang_up_after", "hang_up"])
def test_a_reply_that_lands_in_the_channel_is_moved(room, fault):
    delete_the_root_just_before_the_post(room)
    if fault:
        room.slack.fail_next(POST, fault)
    room.reply()
    room.restart().flush(patient=True)
    assert_under_a_scorecard(room, TEXT)
    room.reply(text="Later news")
    assert_under_a_scorecard(room, "Later news")


def test_a_stray_is_withdrawn_even_through_faults(room):
    delete_the_root_just_before_the_post(room)
    room.slack.fail_next(DELETE, "hang_up_after")
    room.slack.fail_next(UPDATE, "500")
    assert room.reply().state == "unconfirmed"
    room.restart().flush(patient=True)
    assert_under_a_scorecard(room, TEXT)


def test_a_stray_that_cannot_be_deleted_is_emptied(room):
    room.slack.absent_methods = {DELETE}
    delete_the_root_just_before_the_post(room)
    room.reply()
    stray, scorecard, reply = room.slack.ours()
    assert "has moved" in stray["text"] and "metadata" not in stray
    assert (reply["text"], reply["thread_ts"]) == (TEXT, scorecard["ts"])


def test_a_stray_that_cannot_be_touched_is_kept_as_the_one_reply(room):
    delete_the_root_just_before_the_post(room)
    room.slack.fail_next(DELETE, "cant_delete_message")
    room.slack.fail_next(UPDATE, "cant_update_message")
    assert room.reply() == Receipt("posted", "its thread was deleted, so it stands in the channel")
    assert room.texts() == [TEXT]


def test_a_root_that_cannot_be_read_is_checked_by_the_answer_to_the_post(room):
    room.slack.delete(CHANNEL, room.root)
    room.slack.fail_next(REPLIES, "missing_scope")
    room.reply()
    assert_under_a_scorecard(room, TEXT)


def test_a_deleted_scorecard_is_opened_again_once(room):
    room.reply("t2", "First", Anchor())
    for message in room.slack.ours()[::-1]:
        room.slack.delete(CHANNEL, message["ts"])
    room.sleep(60)
    room.slack.stop()
    room.reply("t3", "Second", Anchor())
    room.reply("t4", "Third", Anchor())
    room.slack.start()
    room.restart().flush(patient=True)
    assert_under_a_scorecard(room, "Second", "Third")
