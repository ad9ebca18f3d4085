"""Removes conversations and keeps their grades and decisions."""

from collections.abc import Collection

from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import IndexEntry, mark_forgotten
from oracle_pipeline.storage.store import Store


def forget(store: Store, entries: Collection[IndexEntry]) -> None:
    """The index entry stays, marked, so that reading the source again brings nothing back."""
    for chunk in chunks(entries):
        with store.ledger.lock("conversations"):
            # Deleted first: a crash in between must not leave words behind an entry that says they are gone.
            for entry in chunk:
                store.conversations.delete(entry)
            mark_forgotten(store.ledger, [entry.conversation_id for entry in chunk])
