"""A turn's reply goes in its conversation's thread, or under a scorecard where there is none."""

from collections.abc import Callable, Sequence

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.storage.ledger.signals import TURN_EXPLAINED
from oracle_pipeline.workflows.delivery.courier import Courier, Message, Receipt
from oracle_pipeline.workflows.delivery.threads import channel_of
from oracle_pipeline.writing.scorecard import ScoreLine, write_scorecard


def send_reply(
    courier: Courier,
    catalog: Catalog,
    turn_id: str,
    conversation_id: str,
    property_id: str | None,
    anchor: Anchor,
    text: str,
    scores: Callable[[], Sequence[ScoreLine]],
) -> Receipt:
    """Sending a reply again also brings its conversation's scorecard up to date."""
    channel = anchor.channel or channel_of(catalog, property_id)
    root_ts = anchor.root_ts if channel else None
    card_channel = channel_of(catalog, property_id) or anchor.channel or catalog.default_channel
    card_key = None
    # A thread in Slack can be deleted before the reply goes out, so there a scorecard is always kept ready.
    if root_ts is None or courier.via(channel) == "slack":
        # A scorecard left in the outbox must not draw replies there once Slack is set up.
        card_key = f"scorecard-{courier.via(card_channel)}-{conversation_id}"
        known = catalog.properties.get(property_id or "")
        card = write_scorecard(conversation_id, known.ticker if known else None, scores())
        courier.keep_ready(Message(card_key, card, card_channel, property_id=property_id))
    if root_ts is None:
        return courier.send(Message(turn_id, text, parent_key=card_key, signal=TURN_EXPLAINED))
    return courier.send(
        Message(turn_id, text, channel, root_ts, signal=TURN_EXPLAINED, fallback_key=card_key)
    )
