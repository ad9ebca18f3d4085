"""For each score, how many of its failed calls have a cause: the measure of what the Oracle misses."""

from collections import defaultdict
from datetime import date

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.bundle import UNDETERMINED
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import entries_by_id
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.explained import buckets_by_conversation
from oracle_pipeline.storage.ledger.scores import KeptScore, scores_between
from oracle_pipeline.workflows.ingest.graded_conversations import is_test_property
from oracle_pipeline.writing.scores import ScoreCount, pooled


def score_counts(ledger: Ledger, catalog: Catalog, first: date, last: date) -> list[ScoreCount]:
    """Over the scores given on these days and still stand, test calls aside. Most failures first."""
    scores = [one for one in scores_between(ledger, first, last) if one.current]
    entries = entries_by_id(ledger, {one.conversation_id for one in scores})
    by_name: dict[str, list[KeptScore]] = defaultdict(list)
    for one in scores:
        entry = entries.get(one.conversation_id)
        if not (entry and (entry.test or is_test_property(entry.property_id, catalog))):
            by_name[one.name].append(one)
    buckets: dict[str, set[str]] = {}
    for chunk in chunks({one.conversation_id for one in scores if one.failed}):
        buckets |= buckets_by_conversation(ledger, chunk)
    return pooled(_count(name, own, buckets) for name, own in by_name.items())


def _count(name: str, scores: list[KeptScore], buckets: dict[str, set[str]]) -> ScoreCount:
    failed = {_call(one) for one in scores if one.failed}
    return ScoreCount(
        name,
        calls=len(set(map(_call, scores))),
        failed=len(failed),
        explained=sum(bool(buckets.get(call, set()) - {UNDETERMINED}) for call in failed),
        untraced=len(failed - buckets.keys()),
        undirected=len({_call(one) for one in scores if one.failed is None}),
    )


def _call(score: KeptScore) -> str:
    return score.conversation_id or score.turn_key or ""
