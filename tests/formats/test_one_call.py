"""The same faulty call gets the same verdict, whatever format it comes in."""

import pytest

from oracle_pipeline.formats.messages import SHAPES
from oracle_pipeline.formats.registry import FORMATS
from oracle_pipeline.model.conversation import Speech
from oracle_pipeline.workflows.scan import scan_conversation
from tests.formats import one_call as call
from tests.support.reading import calls_in, read_one

each_writer = pytest.mark.parametrize("write", call.WRITERS, ids=lambda write: write.__name__)


@each_writer
def test_the_verdict(write):
    conversation = read_one(write())
    assert [(m.role, m.text) for m in conversation.messages if isinstance(m, Speech)] == [
        ("caller", call.ASKED),
        ("agent", call.GREETED),
        ("agent", call.CLAIMED),
        ("caller", call.THANKED),
    ]
    assert [one.handoff_to for one in calls_in(conversation)] == [call.RECEIVER, None]
    assert not conversation.origin.skipped
    fine, low = scan_conversation(conversation, None)
    assert (fine["grade"], low["grade"], low["bucket"]) == (10, 5, "tool result ignored")
    assert [found["key"] for found in low["findings"]] == ["claim_unbacked"]


@each_writer
def test_the_format_is_detected_and_naming_it_changes_nothing(write):
    name = call.WRITERS[write]
    detected = read_one(write())
    assert detected.origin.format in [one.title for one in (*FORMATS, *SHAPES) if one.name == name]
    assert read_one(write(), format=name) == detected
