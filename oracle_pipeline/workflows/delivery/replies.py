"""A turn's reply goes in its conversation's thread, or under a scorecard where there is none."""

from collections.abc import Callable, Sequence

from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.signals import TURN_EXPLAINED
from oracle_pipeline.workflows.delivery.courier import Message, Receipt
from oracle_pipeline.workflows.delivery.threads import channel_of
from oracle_pipeline.writing.scorecard import ScoreLine, write_scorecard

Scores = Callable[[], Sequence[ScoreLine]]


def send_reply(
    runtime: Runtime,
    turn_id: str,
    conversation_id: str,
    property_id: str | None,
    anchor: Anchor,
    text: str,
    scorecard: Scores,
) -> Receipt:
    """Sending a reply again also brings its conversation's scorecard up to date."""
    courier = runtime.courier
    channel = anchor.channel or channel_of(runtime.catalog, property_id)
    root_ts = anchor.root_ts if channel else None
    card_key = None
    # A thread in Slack can be deleted before the reply goes out, so there a scorecard is always kept ready.
    if root_ts is None or courier.via(channel) == "slack":
        card = _scorecard(runtime, conversation_id, property_id, anchor, scorecard)
        courier.keep_ready(card)
        card_key = card.key
    if root_ts is None:
        return courier.send(Message(turn_id, text, parent_key=card_key, signal=TURN_EXPLAINED))
    return courier.send(
        Message(turn_id, text, channel, root_ts, signal=TURN_EXPLAINED, fallback_key=card_key)
    )


def _scorecard(
    runtime: Runtime, conversation_id: str, property_id: str | None, anchor: Anchor, scores: Scores
) -> Message:
    catalog = runtime.catalog
    known = catalog.properties.get(property_id or "")
    text = write_scorecard(conversation_id, known.ticker if known else None, scores())
    channel = channel_of(catalog, property_id) or anchor.channel or catalog.default_channel
    # A scorecard left in the outbox must not draw replies there once Slack is set up.
    key = f"scorecard-{runtime.courier.via(channel)}-{conversation_id}"
    return Message(key, text, channel, property_id=property_id)
