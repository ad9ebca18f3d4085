"""How many stored turns a change to the grader would regrade."""

import pyarrow.compute as pc

from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.grader import grade_conversation
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.grade_row import BEST_GRADE
from oracle_pipeline.storage.ledger.conversations import entries_by_id
from oracle_pipeline.storage.schemas import TURN_GRADES
from oracle_pipeline.storage.store import Store


def count_regraded(store: Store, old: Catalog, new: Catalog) -> int:
    """Closing a grader gap only takes findings away, so conversations with none are not replayed."""
    marked_down: set[str] = set()
    for day in store.tables.days(TURN_GRADES):
        turns = store.tables.read(TURN_GRADES, day).filter(pc.field("grade") < BEST_GRADE)
        marked_down.update(turns["conversationId"].to_pylist())
    stored = map(store.conversations.load, entries_by_id(store.ledger, marked_down).values())
    return sum(
        before != after
        for conversation in filter(None, stored)
        for before, after in zip(_grades(conversation, old), _grades(conversation, new), strict=True)
    )


def _grades(conversation: Conversation, catalog: Catalog) -> list[int]:
    graded = grade_conversation(conversation, catalog_for(conversation, catalog))
    return [turn.grade for turn in graded]
