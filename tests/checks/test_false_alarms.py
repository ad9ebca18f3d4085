"""Faultless exchanges that were once graded low."""

from pathlib import Path

import pytest

from oracle_pipeline.adapters.files.reading import Defaults, read_file
from oracle_pipeline.workflows.scan import scan_conversation

CONVERSATIONS = list(read_file(Path(__file__).with_name("false-alarms.jsonl"), Defaults()))


@pytest.mark.parametrize("conversation", CONVERSATIONS, ids=lambda conversation: conversation.id)
def test_no_turn_is_low(conversation):
    assert min(line["grade"] for line in scan_conversation(conversation, None)) >= 8
