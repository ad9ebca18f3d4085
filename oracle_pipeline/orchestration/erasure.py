"""Removes a forgotten conversation's evidence and explanations from Dagster's storage."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import dagster as dg

from oracle_pipeline.orchestration.retention import delete_run
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.database import BUSY_SECONDS

# The assets whose metadata quotes a call.
_QUOTING = (dg.AssetKey("evidence_bundle"), dg.AssetKey("explanation"))
_PAGE = 1_000


def erase_runs(instance: dg.DagsterInstance, partition_keys: Collection[str]) -> bool:
    """Deletes each run that explained one of these turns. False if a reader kept a log from being emptied."""
    run_ids = {
        run for asset in _QUOTING for keys in chunks(partition_keys) for run in _runs(instance, asset, keys)
    }
    for record in instance.get_asset_records(_QUOTING):
        # Dagster keeps a copy of an asset's latest event, which outlives its run.
        latest = record.asset_entry.last_materialization
        event = latest and latest.asset_materialization
        if event and event.partition in partition_keys:
            instance.report_runless_asset_event(
                dg.AssetMaterialization(record.asset_entry.asset_key, "Its latest run was forgotten.")
            )
    for run_id in run_ids:
        delete_run(instance, run_id)
    return all(map(_compact, Path(instance.root_directory).rglob("index.db")))


def _runs(instance: dg.DagsterInstance, asset: dg.AssetKey, keys: Sequence[str]) -> Iterator[str]:
    wanted, cursor, has_more = dg.AssetRecordsFilter(asset, asset_partitions=keys), None, True
    while has_more:
        records, cursor, has_more = instance.fetch_materializations(wanted, _PAGE, cursor)
        yield from (record.run_id for record in records)


def _compact(path: Path) -> bool:
    with closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as database:
        database.execute("VACUUM")
        return not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
