"""A turn's first two steps: gather the evidence, and keep the decision. `replies` has the third."""

import json
from collections.abc import Sequence
from functools import lru_cache, partial

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.diagnosis.evidence import build_bundle, bundle_from
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.days import Clock
from oracle_pipeline.privacy.bundles import under_todays_rules
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.decisions import Decision, current_decision, record_decision
from oracle_pipeline.storage.ledger.turn_updates import update_turn
from oracle_pipeline.storage.ledger.turns import StartedTurn, turns_in_partitions
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.explain.attempts import Step, begin_attempts, for_each, with_evidence
from oracle_pipeline.workflows.explain.flag import find_turn
from oracle_pipeline.workflows.explain.start import started_id
from oracle_pipeline.workflows.ingest.graded_conversations import GradedConversation, load_graded


def gather_evidence(
    store: Store, clock: Clock, pinned: Pinned, partition_keys: Sequence[str]
) -> Step[Bundle]:
    # A broken store stops the run here, before it has cost any turn an attempt.
    ledger = store.ledger
    batch = turns_in_partitions(ledger, partition_keys)
    conversations = load_graded(store, {turn.conversation_id for turn in batch}, pinned.catalog)

    # A conversation's turns are next to each other, so it is loaded and replayed once.
    transcript = lru_cache(maxsize=1)(partial(_transcript, store, pinned))

    def gather(turn: StartedTurn) -> Bundle:
        graded = conversations[turn.conversation_id]
        if turn.bundle_json and graded.entry and graded.entry.forgotten:
            bundle = under_todays_rules(json.loads(turn.bundle_json))  # it could only be rebuilt poorer
        else:
            stored = transcript(turn.conversation_id)
            bundle = _bundle_of(pinned, graded, stored, turn.turn_key, turn.started_grade)
        update_turn(ledger, turn.turn_id, bundle_json=json.dumps(bundle), attempted_inputs=turn.inputs)
        return bundle

    return for_each(ledger, clock, "evidence", begin_attempts(ledger, clock.now(), batch), gather)


def keep_decisions(ledger: Ledger, clock: Clock, partition_keys: Sequence[str]) -> Step[Decision]:
    batch = with_evidence(ledger, partition_keys)
    return for_each(
        ledger, clock, "decision", batch, lambda turn: record_decision(ledger, turn.turn_id, clock.now())
    )


def evidence_on_demand(
    store: Store, pinned: Pinned, conversation_id: str, name: str | None
) -> tuple[Bundle, Decision | None]:
    """The bundle as it is built today, unless the conversation is forgotten, and the kept decision."""
    graded, turn = find_turn(store, conversation_id, name, pinned.catalog)
    kept = current_decision(store.ledger, started_id(store.ledger, graded, turn))
    if kept and graded.entry and graded.entry.forgotten:
        return kept.bundle, kept
    return _bundle_of(pinned, graded, _transcript(store, pinned, graded.conversation_id), turn.key), kept


def _bundle_of(
    pinned: Pinned,
    graded: GradedConversation,
    transcript: GradedTranscript | None,
    key: str,
    started_grade: int | None = None,
) -> Bundle:
    turn = graded.turn(key)
    rows = turn.rows if turn else ()
    history = pinned.history(graded.started_at)
    if transcript:
        return bundle_from(transcript, rows, key, history, started_grade, graded.verdicts)
    return build_bundle(
        None, rows, graded.conversation_id, key, pinned.catalog, history, started_grade, graded.verdicts
    )


def _transcript(store: Store, pinned: Pinned, conversation_id: str) -> GradedTranscript | None:
    conversation = store.conversations.get(conversation_id)
    return GradedTranscript(conversation, pinned.catalog) if conversation else None
