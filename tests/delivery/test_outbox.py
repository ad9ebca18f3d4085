import os

import pytest
import yaml

from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.workflows.delivery.courier import Message, Receipt


@pytest.fixture
def outbox(room, tmp_path):
    room.restart(slack_token=None)
    return tmp_path / "outbox"


def entries(outbox):
    parsed = {path: path.read_text().split("---\n", 2) for path in outbox.glob("*/*.md")}
    return {path: yaml.safe_load(header) | {"text": text} for path, (_, header, text) in parsed.items()}


def test_one_readable_file_per_message_edited_in_place(room, outbox):
    room.reply(text="First")
    assert room.reply(text="A & B\n---\n<kept>") == Receipt("posted")
    [(path, entry)] = entries(outbox).items()
    assert path.parent.name == "C0CAMELLIA"
    assert entry == {
        "format": "oracle-outbox-v1",
        "key": "t2",
        "channel": "C0CAMELLIA",
        "thread": room.root,
        "text": "A & B\n---\n<kept>\n",
    }
    assert room.slack.calls == []


def test_a_reply_names_the_file_of_its_scorecard(room, outbox):
    room.reply(anchor=Anchor())
    scorecard, reply = sorted(entries(outbox).items())
    assert scorecard[1]["text"].startswith("*Scorecard*")
    assert reply[1]["thread"] == scorecard[0].name


def test_odd_keys_and_channels_stay_inside_and_apart(room, outbox):
    keys = ["../../up", "a/b", "a#b", "A#b", "x" * 400, "line\nbreak", "日本"]
    for key in keys:
        room.courier.send(Message(key, "Text", "../.."))
    assert sorted(entry["key"] for entry in entries(outbox).values()) == sorted(keys)


def test_a_write_that_is_cut_off_leaves_the_old_text_and_is_made_good(room, outbox, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    room.reply(text="Old")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_full)
        assert room.reply(text="New").detail == "the outbox cannot be written: No space left on device"
    assert [entry["text"] for entry in entries(outbox).values()] == ["Old\n"]

    room.courier.flush(patient=True)
    assert [entry["text"] for entry in entries(outbox).values()] == ["New\n"]
    assert len(list(outbox.glob("*/*"))) == 1


def test_setting_a_token_sends_new_messages_to_slack_and_does_not_repost_old_ones(room, outbox):
    room.reply("t1", "Old", Anchor())
    room.restart()
    room.reply("t1", "Old, edited", Anchor())
    assert room.slack.calls == []
    room.reply("t2", "New", Anchor())
    assert room.texts()[1:] == ["New"]
    assert "Old, edited\n" in [entry["text"] for entry in entries(outbox).values()]
