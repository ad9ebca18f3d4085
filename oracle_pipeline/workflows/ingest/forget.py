"""Removes conversations, and on request all that was quoted from them. Grades and decisions are kept."""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import datetime

from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.privacy.bundles import without_quotes
from oracle_pipeline.storage.ledger import erasure
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import (
    IndexEntry,
    entries_by_id,
    entries_older_than,
    mark_forgotten,
    put_entries,
)
from oracle_pipeline.storage.ledger.decisions import current_decision, decisions_of_turns
from oracle_pipeline.storage.ledger.scores import drop_pointers
from oracle_pipeline.storage.ledger.turns import StartedTurn, turns_of_conversations
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.explain.publish import publish_turns
from oracle_pipeline.workflows.explain.replies import as_it_stands
from oracle_pipeline.workflows.fixes.claims.requests import fix_status
from oracle_pipeline.writing.explanation import explain

FORGOTTEN = "the conversation has been forgotten"


def forget_one(store: Store, conversation_id: str) -> list[IndexEntry]:
    _index_strays(store, lambda entry: entry.conversation_id == conversation_id)
    entries = list(entries_by_id(store.ledger, [conversation_id]).values())
    if not entries:
        raise OracleError(f"conversation {conversation_id} is not stored")
    forget(store, entries)
    return entries


def forget_older_than(store: Store, cutoff: datetime) -> list[IndexEntry]:
    _index_strays(store, lambda entry: entry.started_at < cutoff)
    entries = entries_older_than(store.ledger, cutoff)
    forget(store, entries)
    return entries


def forget(store: Store, entries: Collection[IndexEntry]) -> None:
    """The index entry stays, marked, so that reading the source again brings nothing back."""
    for chunk in chunks(entries):
        with store.ledger.lock("conversations"):
            # Deleted first: a crash in between must not leave words behind an entry that says they are gone.
            for entry in chunk:
                store.conversations.delete(entry)
            drop_pointers(store.ledger, [entry.conversation_id for entry in chunk])
            mark_forgotten(store.ledger, [entry.conversation_id for entry in chunk])


def _index_strays(store: Store, is_chosen: Callable[[IndexEntry], bool]) -> None:
    """Deals with what a killed ingest left: drafts, and objects that the index does not point to."""
    with store.ledger.lock("conversations"):  # every writer holds it, so none of this is on its way
        store.objects.delete_drafts("conversations")
        for key, entry in store.conversations.strays():
            if entry is None or entries_by_id(store.ledger, [entry.conversation_id]):
                store.objects.delete(key)  # damaged or a second copy: nothing would ever read it
            elif is_chosen(entry):
                put_entries(store.ledger, [entry])


def erase_quotes(store: Store, now: datetime, conversation_ids: Collection[str]) -> list[StartedTurn]:
    """From the ledger and the tables. Returns the turns, whose replies are then due to be edited.

    Whatever else comes to be kept of a conversation's words is erased here too. Safe to repeat.
    """
    ledger = store.ledger
    turns = turns_of_conversations(ledger, conversation_ids)
    with ledger.lock("replies"):
        for turn in turns:
            _erase_turn(store, now, turn)
    publish_turns(store)
    with ledger.lock("publish"):
        for table in ("decisions", "decision_history"):
            store.objects.delete_drafts(f"tables/{table}")
            for key in store.objects.keys(f"damaged/tables/{table}"):  # set aside by a repair
                store.objects.delete(key)
    return turns


def _erase_turn(store: Store, now: datetime, turn: StartedTurn) -> None:
    ledger = store.ledger
    decisions = decisions_of_turns(ledger, [turn.turn_id])
    stored = [one for one in (turn.bundle_json, *(one.bundle_json for one in decisions)) if one]
    # First, since once the bundles are blank a second try would not know what to look for.
    erasure.erase_from_fixes(ledger, now, {one.cause_sig for one in decisions}, _quotes_in(stored))
    erasure.replace_bundles(ledger, turn.turn_id, {one: _blanked(one) for one in stored})
    decision = current_decision(ledger, turn.turn_id)
    if decision:
        regraded_to = turn.grade if turn.grade != decision.grade else None
        text = explain(as_it_stands(decision, turn), fix_status(ledger, decision), regraded_to).text
        erasure.replace_reply(ledger, now, turn.turn_id, text)


def _blanked(bundle_json: str) -> str:
    return json.dumps(without_quotes(json.loads(bundle_json), FORGOTTEN))


def _quotes_in(stored: Sequence[str]) -> set[str]:
    bundles: list[Bundle] = list(map(json.loads, stored))
    return {
        quote
        for one in bundles
        for quote in set(one["quotes"]) - set(without_quotes(one, FORGOTTEN)["quotes"])
    }
