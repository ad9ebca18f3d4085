"""The tables that are copied from the ledger. Whichever run writes one reports it as materialized."""

import dagster as dg

from oracle_pipeline.orchestration.reporting import ROW_COUNT, ROWS_SHOWN, Metadata, listing
from oracle_pipeline.storage.cause_schema import CAUSES
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.publications import count_decided, count_scores, count_states
from oracle_pipeline.storage.ledger.turns import REFUSED_AS_OLD, count_too_old, find_turns
from oracle_pipeline.storage.schemas import DECISIONS, OUTCOMES, SCORES
from oracle_pipeline.storage.store import Store

ANY_AGE = "To explain them: oracle explain --any-age"
_CAUSE_COLUMNS = ("causeSig", "bucket", "checkKey", "turns", "pointsLost", "status", "fixState", "branch")


def decisions_written(ledger: Ledger) -> dg.AssetMaterialization:
    return dg.AssetMaterialization(DECISIONS.name, metadata={ROW_COUNT: count_decided(ledger)})


def outcomes_written(ledger: Ledger) -> dg.AssetMaterialization:
    states = count_states(ledger)
    metadata: Metadata = {ROW_COUNT: sum(states.values()), **states}
    if too_old := count_too_old(ledger):
        oldest = find_turns(ledger, REFUSED_AS_OLD, limit=ROWS_SHOWN)
        metadata["refused as too old"] = too_old
        metadata |= listing("the first of those", [{"turn": turn.partition_key} for turn in oldest])
        metadata["remedy"] = ANY_AGE
    return dg.AssetMaterialization(OUTCOMES.name, metadata=metadata)


def scores_written(ledger: Ledger) -> dg.AssetMaterialization:
    by_name = count_scores(ledger)
    total = sum(one["rows"] for one in by_name)
    return dg.AssetMaterialization(SCORES.name, metadata={ROW_COUNT: total, **listing("by name", by_name)})


def causes_written(store: Store) -> dg.AssetMaterialization:
    table = store.tables.read(CAUSES).sort_by([("pointsLost", "descending")])
    shown = listing("by points lost", table.select(_CAUSE_COLUMNS).to_pylist())
    return dg.AssetMaterialization(CAUSES.name, metadata={ROW_COUNT: len(table), **shown})
