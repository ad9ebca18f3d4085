import json
from datetime import UTC, datetime

from oracle_pipeline.model.conversation import Conversation, Speech
from oracle_pipeline.model.score import Score
from oracle_pipeline.storage.conversations import _decode, encode

NOON = datetime(2026, 9, 7, 12, tzinfo=UTC)


def test_scores_are_stored_with_their_conversation_even_when_zero_or_false():
    scores = (Score("c", "solved", False, NOON), Score("c", "tone", 0.0, turn=1), Score("c", "mood", "bad"))
    conversation = Conversation("c", (Speech("agent", "Hello."),), started_at=NOON, scores=scores)
    assert _decode(json.loads(encode(conversation))["conversation"]) == conversation
