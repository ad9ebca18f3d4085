"""Where a message goes: its channel, its parent, and a new thread when its own is gone."""

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.sends import Send, change_send, get_send

_PROPERTY = "property "


def channel_of(catalog: Catalog, property_id: str | None) -> str | None:
    known = catalog.properties.get(property_id or "")
    return known.channel if known else None


def channel_use(catalog: Catalog, channel: str | None, property_id: str | None) -> str | None:
    """Which entry of the catalog names a channel, so that a refused message can follow a correction."""
    if channel == channel_of(catalog, property_id):
        return f"{_PROPERTY}{property_id}"
    return next((use for use, named in shared_channels(catalog).items() if named == channel), None)


def channel_for(catalog: Catalog, use: str) -> str | None:
    return shared_channels(catalog).get(use) or channel_of(catalog, use.removeprefix(_PROPERTY))


def shared_channels(catalog: Catalog) -> dict[str, str | None]:
    return {
        "nightly_channel": catalog.nightly_channel,
        "fix_channel": catalog.fix_channel,
        "default_channel": catalog.default_channel,
    }


def move_to_new_thread(ledger: Ledger, send: Send) -> None:
    """For a message that is not posted and whose thread was deleted. It must have a parent or a fallback."""
    parent = get_send(ledger, send.parent_key) if send.parent_key else None
    # If the ts differs, another reply has had the parent posted again already.
    if parent and parent.state == "posted" and parent.ts == send.thread_ts:
        change_send(ledger, parent, state="spare", ts=None, posted_at=None, due_at=None, detail=None)
    parent_key = send.parent_key or send.fallback_key
    change_send(
        ledger, send, state="pending", parent_key=parent_key, thread_ts=None, ts=None, moves=send.moves + 1
    )
