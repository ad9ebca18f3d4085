"""Channels that are given by name, and refusals that last."""

from dataclasses import replace

import pytest

from oracle_pipeline.workflows.delivery.courier import Message
from tests.support.fake_slack import POST


@pytest.fixture
def named(room):
    room.slack.names = {"general": "C0GENERAL", "oracle": "C0ORACLE"}
    room.catalog = replace(room.catalog, nightly_channel="#oracle")
    room.restart()
    return room


def post_through(room, fault, channel="#oracle"):
    room.slack.fail_next(POST, fault)
    room.courier.send(Message("nightly", "The day", channel))
    room.courier.flush(patient=True)
    return room.courier.receipt("nightly")


@pytest.mark.parametrize("channel", ["#oracle", "oracle"])
@pytest.mark.parametrize("fault", ["503", "502_after"])
def test_a_post_to_a_name_outlasts_a_fault(named, fault, channel):
    assert post_through(named, fault, channel).state == "posted"
    assert named.texts(channel="C0ORACLE") == ["The day"]


def test_an_earlier_post_gives_the_id_without_any_scope(named):
    named.slack.scopes -= {"channels:read", "groups:read"}
    named.courier.send(Message("earlier", "Yesterday", "#oracle"))
    assert post_through(named, "503").state == "posted"
    assert named.texts(channel="C0ORACLE") == ["Yesterday", "The day"]


@pytest.mark.parametrize("fault", ["503", "502_after"])
def test_with_no_way_to_the_id_it_says_so_and_follows_the_catalog(named, fault):
    named.slack.scopes -= {"channels:read", "groups:read"}
    assert "give that in the catalog" in post_through(named, fault).detail
    named.catalog = replace(named.catalog, nightly_channel="C0ORACLE")
    named.restart().flush(patient=True)
    assert named.courier.receipt("nightly").state == "posted"
    assert named.texts(channel="C0ORACLE") == ["The day"]


@pytest.mark.parametrize(
    "code",
    [
        "ekm_access_denied",
        "message_limit_exceeded",
        "team_not_found",
        "app_access_restricted",
        "no_permission",
    ],
)
def test_a_lasting_refusal_fails_with_a_remedy(room, code):
    room.slack.fail_next(POST, code)
    receipt = room.reply()
    assert receipt.state == "failed"
    assert f"Slack answered {code}: " in receipt.detail
    assert "None" not in receipt.detail
