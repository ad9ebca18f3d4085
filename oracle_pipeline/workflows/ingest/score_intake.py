"""Stores scores as they arrive, and works out what the user should hear of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from oracle_pipeline.analysis.scores import failing, undirected_among
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.score import Score
from oracle_pipeline.storage.ledger.conversations import conversations_with_turn_ids, entries_by_id
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.scores import add_scores, undirected_since


@dataclass(frozen=True)
class KeptScores:
    """Of those that were new."""

    added: int = 0
    failed: int = 0
    waiting: int = 0  # for their conversation
    undirected: dict[str, bool] = field(default_factory=dict)  # but for the names that were told of before


def keep_scores(ledger: Ledger, clock: Clock, catalog: Catalog, scores: Sequence[Score]) -> KeptScores:
    if not scores:
        return KeptScores()
    traces = {score.turn_key or "" for score in scores if not score.conversation_id}
    owners = conversations_with_turn_ids(ledger, traces) if traces else {}
    owner = {score: score.conversation_id or owners.get(score.turn_key or "", "") for score in scores}
    entries = entries_by_id(ledger, set(owner.values()))
    forgotten = {name for name, entry in entries.items() if entry.forgotten}
    bare = [replace(one, quote="", rule="") if owner[one] in forgotten else one for one in scores]
    told = undirected_since(ledger)
    added = add_scores(ledger, clock.calendar, bare)
    return KeptScores(
        len(added),
        len(failing(added, catalog)),
        sum(owner.get(one, one.conversation_id) not in entries for one in added),
        undirected_among((one for one in added if one.name not in told), catalog),
    )
