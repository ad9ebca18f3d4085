"""Removes conversations and keeps their grades and decisions."""

from collections.abc import Sequence
from datetime import datetime

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import IndexEntry, conversations, find_entries


def forget_one(runtime: Runtime, conversation_id: str) -> int:
    return _forget(runtime, find_entries(runtime.ledger, conversations.c.conversation_id == conversation_id))


def forget_older(runtime: Runtime, cutoff: datetime) -> int:
    older = (conversations.c.started_at < cutoff, ~conversations.c.forgotten)
    return _forget(runtime, find_entries(runtime.ledger, *older))


def _forget(runtime: Runtime, entries: Sequence[IndexEntry]) -> int:
    """The index entry stays, marked, so that reading the source again brings nothing back."""
    for chunk in chunks(entries):
        chosen = conversations.c.conversation_id.in_([entry.conversation_id for entry in chunk])
        with runtime.ledger.lock("conversations"):
            # Deleted first: a crash in between must not leave words behind an entry that says they are gone.
            for entry in chunk:
                runtime.store.conversations.delete(entry)
            with runtime.ledger.begin() as connection:
                connection.execute(
                    conversations.update().where(chosen).values(forgotten=True, grade_as_of=None)
                )
    return len(entries)
