"""Turns that are asked for by their partition key, and why one was not explained."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.turns import (
    REMOVED,
    TOO_OLD,
    StartedTurn,
    turns_by_id,
    turns_in_partitions,
)
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.explain.attempts import Step
from oracle_pipeline.workflows.explain.flag import UnknownTurn, flag_turn

REFUSALS = {
    "refused:test_property": "its property is a test, and tests are never explained",
    "refused:test_conversation": "its conversation is a test, and tests are never explained",
    TOO_OLD: "its conversation began over 72 hours ago; `oracle run` explains it all the same",
    REMOVED: "a correction took it out of its conversation",
}


def start_by_key(store: Store, clock: Clock, catalog: Catalog, keys: Sequence[str]) -> dict[str, str]:
    """Flags those that were never started, or were refused for their age. Returns why any could not be."""
    known = {turn.partition_key: turn for turn in turns_in_partitions(store.ledger, keys)}
    failed = {}
    for key in keys:
        try:
            if key not in known:
                [turn] = turns_by_id(store.ledger, [_flag_key(store, clock, catalog, key)])
                if turn.partition_key != key:
                    failed[key] = f"this turn is started, but its partition is {turn.partition_key}"
            elif known[key].outcome == TOO_OLD:
                flag_turn(store, clock, catalog, known[key].conversation_id, known[key].turn_key, again=False)
        except UnknownTurn as unknown:
            failed[key] = str(unknown)
    return failed


def why_not_done(ledger: Ledger, keys: Sequence[str], step: Step[Any]) -> dict[str, str]:
    """For the turns that failed this step, and those that it left out."""
    left_out = [key for key in keys if key not in step.done and key not in step.failed]
    known = {turn.partition_key: turn for turn in turns_in_partitions(ledger, left_out)}
    return step.failed | {key: _why_left_out(known.get(key)) for key in left_out}


def _flag_key(store: Store, clock: Clock, catalog: Catalog, key: str) -> str:
    conversation_id, _, name = key.rpartition("#")
    if not conversation_id:
        raise UnknownTurn("refused:unknown_turn", "a turn's partition is named CONVERSATION#tNUMBER")
    with suppress(UnknownTurn):
        return flag_turn(store, clock, catalog, conversation_id, key, again=False)[0]
    # The turn's key may be its message's own id, which does not name the conversation.
    return flag_turn(store, clock, catalog, conversation_id, name, again=False)[0]


def _why_left_out(turn: StartedTurn | None) -> str:
    if turn is None:
        return "no such turn was started"
    if turn.state == "refused":
        return f"{turn.outcome}: {REFUSALS.get(turn.outcome or '', 'see `outcomes`')}"
    if turn.state == "failed":
        return f"{turn.outcome}: {turn.detail}"
    return "it has no evidence yet: materialize evidence_bundle first"
