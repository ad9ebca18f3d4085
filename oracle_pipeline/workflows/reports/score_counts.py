"""For each score, how many of its failed calls have a cause: the measure of what the Oracle misses."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.bundle import UNDETERMINED
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import entries_by_id
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.explained import buckets_by_conversation
from oracle_pipeline.storage.ledger.scores import KeptScore, scores_between
from oracle_pipeline.workflows.ingest.graded_conversations import is_test_property
from oracle_pipeline.writing.scores import ScoreCount, one_call


def score_counts(
    ledger: Ledger, catalog: Catalog, first: date, last: date
) -> Iterator[tuple[date, str | None, ScoreCount]]:
    """For each call and name, with its day and property: the scores of these days that still stand."""
    scores = [one for one in scores_between(ledger, first, last) if one.current]
    entries = entries_by_id(ledger, {one.conversation_id for one in scores})
    buckets: dict[str, set[str]] = {}
    for chunk in chunks({one.conversation_id for one in scores if one.failed}):
        buckets |= buckets_by_conversation(ledger, chunk)
    given: dict[tuple[str, str], list[KeptScore]] = defaultdict(list)
    for one in scores:
        given[one.conversation_id or one.turn_key or "", one.name].append(one)
    for (call, name), own in given.items():
        entry = entries.get(call)
        if not (entry and (entry.test or is_test_property(entry.property_id, catalog))):
            has_cause = bool(buckets[call] - {UNDETERMINED}) if call in buckets else None
            count = one_call(name, {one.failed for one in own}, has_cause)
            yield max(one.day for one in own), entry.property_id if entry else None, count
