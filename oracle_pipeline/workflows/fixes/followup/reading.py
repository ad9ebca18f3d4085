"""Reads stored conversations for one merged fix: their chances, their faults, and what they ran on."""

import hashlib
from collections.abc import Collection
from contextlib import suppress

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.storage.conversations import DamagedConversation
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import entries_by_id
from oracle_pipeline.storage.ledger.readings import Reading, put_readings, readings_of
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.followup.chances import Chances
from oracle_pipeline.workflows.fixes.followup.going_live import PromptChange


def read_conversations(
    store: Store,
    declared: Catalog | None,
    claim_key: str,
    chances: Chances,
    change: PromptChange | None,
    ids: Collection[str],
) -> dict[str, Reading]:
    """By conversation. One that was forgotten or damaged before it could be read is left out."""
    behaviour, known = chances.behaviour, readings_of(store.ledger, claim_key)
    words = [chances.catalog.topics.get(topic) for topic in sorted(chances.topics)]
    looked_for = [str(chances), words, change, *map(sorted, (behaviour.about, behaviour.topics))]
    for chunk in chunks(ids):
        fresh = {}
        for id_, entry in entries_by_id(store.ledger, chunk).items():
            digest = _digest(f"{entry.digest}{looked_for}")
            with suppress(DamagedConversation):
                if (id_ not in known or known[id_].digest != digest) and (
                    conversation := store.conversations.load(entry)
                ):
                    fresh[id_] = _read(conversation, declared, claim_key, digest, chances, change)
        put_readings(store.ledger, fresh.values())
        known |= fresh
    return {id_: known[id_] for id_ in ids if id_ in known}


def _read(
    conversation: Conversation,
    declared: Catalog | None,
    claim_key: str,
    digest: str,
    chances: Chances,
    change: PromptChange | None,
) -> Reading:
    transcript, behaviour = GradedTranscript(conversation, declared), chances.behaviour
    fired = [one for one in transcript.graded if any(found.key == behaviour.check for found in one.findings)]
    faults = [one.turn.number for one in fired if any(map(behaviour.is_in, one.findings))]
    return Reading(
        claim_key=claim_key,
        conversation_id=conversation.id,
        digest=digest,
        chances=chances.among(transcript),
        faults=faults,
        other_faults=[one.turn.number for one in fired if one.turn.number not in faults],
        has_change=change.shows_in(conversation.system_prompt) if change else None,
        agent_version=conversation.agent_version and _digest(conversation.agent_version),
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
