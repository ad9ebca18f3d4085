"""Faults that a person saw and the Oracle did not. The note on one is as private as the call."""

from collections.abc import Iterator
from datetime import datetime

from oracle_pipeline.model.conversation import turn_key
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.payload import turn_id
from oracle_pipeline.storage.ledger.conversations import entries_by_id
from oracle_pipeline.storage.ledger.marks import Mark, missed_faults, record_mark
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.explain.flag import find_turn
from oracle_pipeline.workflows.ingest.graded_conversations import GradedConversation
from oracle_pipeline.writing.plain import one_line

_WHOLE_CALL = ""


def record_missed(
    store: Store, now: datetime, conversation: str, turn: str | None, should_be: str | None, note: str | None
) -> str:
    """Returns what was marked: a turn's key, or the conversation's id."""
    conversation_id = store.ids.of(conversation)
    key = None
    if turn is not None:
        _, found = find_turn(store, conversation, turn)
        key = turn_key(conversation_id, found.number) if found.number else found.key
    own_id = key and turn_id(conversation_id, key)
    with store.ledger.lock("conversations"):  # so that no note outlives a call that is being forgotten
        entry = entries_by_id(store.ledger, [conversation_id]).get(conversation_id)
        place = f"conversation {one_line(conversation_id, 200)}"
        if entry is None:
            raise OracleError(f"{place} is not stored; ingest it first")
        if note and entry.forgotten:
            raise OracleError(f"{place} has been forgotten, so no note can be kept with it")
        if note:
            store.conversations.put_note(entry, own_id or _WHOLE_CALL, note)
    record_mark(store.ledger, Mark("missed", now, "", conversation_id, own_id, should_be=should_be))
    return key or conversation_id


def missed_in(store: Store, graded: GradedConversation) -> Iterator[tuple[int | None, str | None]]:
    """The number of each marked turn, or None for the whole call, with its note."""
    name = graded.conversation_id
    notes = store.conversations.notes(graded.entry) if graded.entry else {}
    numbers = {turn_id(name, turn_key(name, number)): number for number in range(1, len(graded.outline) + 1)}
    for mark in missed_faults(store.ledger):
        if mark.conversation_id == name:
            yield numbers.get(mark.turn_id or ""), notes.get(mark.turn_id or _WHOLE_CALL)
