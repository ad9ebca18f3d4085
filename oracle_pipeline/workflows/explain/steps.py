"""A turn's three steps: gather the evidence, keep the decision, post the explanation."""

import json
from collections.abc import Sequence
from functools import lru_cache, partial

from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.catalog.model import History
from oracle_pipeline.diagnosis.evidence import build_bundle, bundle_from
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.payload import turn_id
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.decisions import Decision, current_decision, record_decision
from oracle_pipeline.storage.ledger.turns import StartedTurn, find_turns, turns, update_turn
from oracle_pipeline.workflows.explain.attempts import Step, begin_attempts, for_each
from oracle_pipeline.workflows.explain.flag import find_turn
from oracle_pipeline.workflows.explain.replies import Replier, Reply
from oracle_pipeline.workflows.ingest.graded_conversations import Standing, load_standings


def gather_evidence(runtime: Runtime, partition_keys: Sequence[str]) -> Step[Bundle]:
    # A broken catalog or store stops the run here, before it has cost any turn an attempt.
    runtime.pinned  # noqa: B018
    batch = _turns_of(runtime, partition_keys)
    standings = load_standings(runtime, {turn.conversation_id for turn in batch})

    # A conversation's turns are next to each other, so it is loaded and replayed once.
    transcript = lru_cache(maxsize=1)(partial(_transcript, runtime))

    def gather(turn: StartedTurn) -> Bundle:
        standing = standings[turn.conversation_id]
        if turn.bundle_json and standing.entry and standing.entry.forgotten:
            bundle: Bundle = json.loads(turn.bundle_json)  # it could only be rebuilt poorer
        else:
            stored = transcript(turn.conversation_id)
            bundle = _bundle_of(runtime, standing, stored, turn.turn_key, turn.started_grade)
        update_turn(
            runtime.ledger, turn.turn_id, bundle_json=json.dumps(bundle), attempted_inputs=turn.inputs
        )
        return bundle

    return for_each(runtime, "evidence", begin_attempts(runtime, batch), gather)


def keep_decisions(runtime: Runtime, partition_keys: Sequence[str]) -> Step[Decision]:
    batch = _with_evidence(runtime, partition_keys)
    return for_each(
        runtime,
        "decision",
        batch,
        lambda turn: record_decision(runtime.ledger, turn.turn_id, runtime.clock.now()),
    )


def post_explanations(runtime: Runtime, partition_keys: Sequence[str]) -> Step[Reply]:
    batch = _with_evidence(runtime, partition_keys)
    return for_each(runtime, "explanation", batch, Replier(runtime, batch).answer)


def evidence_on_demand(runtime: Runtime, conversation_id: str, name: str) -> tuple[Bundle, Decision | None]:
    """The bundle as it is built today, unless the conversation is forgotten, and the kept decision."""
    standing, turn = find_turn(runtime, conversation_id, name)
    kept = current_decision(runtime.ledger, turn_id(standing.conversation_id, turn.key))
    if kept and standing.entry and standing.entry.forgotten:
        return kept.bundle, kept
    return _bundle_of(runtime, standing, _transcript(runtime, standing.conversation_id), turn.key), kept


def _bundle_of(
    runtime: Runtime,
    standing: Standing,
    transcript: Transcript | None,
    key: str,
    started_grade: int | None = None,
) -> Bundle:
    turn = standing.turn(key)
    rows = turn.rows if turn else ()
    history = runtime.pinned.history(standing.started_at) if standing.started_at else History()
    if transcript:
        return bundle_from(transcript, rows, key, history, started_grade)
    return build_bundle(
        None, rows, standing.conversation_id, key, runtime.pinned.catalog, history, started_grade
    )


def _transcript(runtime: Runtime, conversation_id: str) -> Transcript | None:
    conversation = runtime.store.conversations.get(conversation_id)
    return Transcript(conversation, runtime.pinned.catalog) if conversation else None


def _turns_of(runtime: Runtime, partition_keys: Sequence[str]) -> list[StartedTurn]:
    return [
        turn
        for chunk in chunks(partition_keys)
        for turn in find_turns(runtime.ledger, turns.c.partition_key.in_(chunk))
    ]


def _with_evidence(runtime: Runtime, partition_keys: Sequence[str]) -> list[StartedTurn]:
    """A turn that failed an earlier step sits out the later ones."""
    return [turn for turn in _turns_of(runtime, partition_keys) if turn.attempted_inputs]
