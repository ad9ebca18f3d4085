"""Conversations with their grade rows, from files or from the store. Test conversations are left out."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from oracle_pipeline.adapters.files.joining import joined
from oracle_pipeline.adapters.files.reading import Defaults, Refusal
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import ids_begun_between
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.ingest.graded_conversations import is_test_property, load_graded
from oracle_pipeline.workflows.scan.inputs import Inputs


class RealCall(NamedTuple):
    conversation: Conversation
    rows: Sequence[GradeRow]


def calls_in(paths: Sequence[Path], defaults: Defaults, refuse: Callable[[str], None]) -> Iterator[RealCall]:
    """A call that was saved twice comes once."""
    inputs = Inputs(paths, defaults)
    ids = Pseudonyms()
    rows, seen = inputs.verdicts(ids).rows, set()
    for record in joined(inputs.records(), defaults):
        if isinstance(record, Refusal):
            refuse(str(record))
        elif isinstance(record, Conversation) and not _is_test(record, defaults.catalog):
            identity = hash((record.id, record.started_at, record.messages))
            if identity not in seen:
                seen.add(identity)
                named = ids.conversation(record, defaults.catalog)
                yield RealCall(named, rows.get(named.id, ()))


def stored_calls(
    store: Store, catalog: Catalog | None, start: datetime | None = None, end: datetime | None = None
) -> Iterator[RealCall]:
    """Newest first."""
    for ids in chunks(ids_begun_between(store.ledger, start, end)):
        graded = load_graded(store, set(ids), catalog)
        for one in map(graded.__getitem__, ids):
            conversation = store.conversations.load(one.entry) if one.entry else None
            if conversation and not _is_test(conversation, catalog):
                yield RealCall(conversation, one.rows)


def _is_test(conversation: Conversation, catalog: Catalog | None) -> bool:
    return conversation.test or bool(catalog and is_test_property(conversation.property_id, catalog))
