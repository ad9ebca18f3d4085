"""Deletes old runs from Dagster's storage. What was decided and sent is in the ledger, not there."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage

from oracle_pipeline.storage.ledger.base import chunks

RUNS_AT_ONCE = 5_000
_PAGE = 500
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


def prune_runs(
    instance: dg.DagsterInstance, ours: dg.RepositoryDefinition, days: int | None, now: datetime
) -> int:
    """Returns how many went. A partition's status is read from its latest run, so that one stays."""
    if days is None:
        return 0
    old = [run.run_id for run in _finished_before(instance, now - timedelta(days)) if _is_ours(run, ours)]
    needed = set(_runs_behind_statuses(instance, ours)) if old else set()
    going = [run_id for run_id in old if run_id not in needed][:RUNS_AT_ONCE]
    for run_id in going:
        delete_run(instance, run_id)
    return len(going)


def _finished_before(instance: dg.DagsterInstance, cutoff: datetime) -> Iterator[dg.DagsterRun]:
    chosen, cursor = dg.RunsFilter(statuses=_FINISHED, updated_before=cutoff), None
    while page := instance.get_runs(chosen, cursor=cursor, limit=_PAGE):
        yield from page
        cursor = page[-1].run_id


def _is_ours(run: dg.DagsterRun, ours: dg.RepositoryDefinition) -> bool:
    """The instance may be a team's own. A run that is started from the asset graph has no job of its own."""
    if run.job_name.startswith("__"):
        return bool(run.asset_selection) and all(map(ours.asset_graph.has, run.asset_selection or ()))
    return ours.has_job(run.job_name)


def _runs_behind_statuses(instance: dg.DagsterInstance, ours: dg.RepositoryDefinition) -> Iterator[str]:
    events = instance.event_log_storage
    for asset in ours.asset_graph.asset_nodes:
        if latest := instance.get_latest_materialization_event(asset.key):
            yield latest.run_id
        if asset.partitions_def is None:
            continue
        live = set(_keys(instance, asset.partitions_def))
        made = events.get_latest_storage_id_by_partition(asset.key, dg.DagsterEventType.ASSET_MATERIALIZATION)
        for ids in chunks([storage_id for key, storage_id in made.items() if key in live]):
            found = instance.fetch_materializations(
                dg.AssetRecordsFilter(asset.key, storage_ids=ids), len(ids)
            )
            yield from (record.run_id for record in found.records)
        failed = events.get_latest_asset_partition_materialization_attempts_without_materializations(
            asset.key
        )
        yield from (run_id for key, (run_id, _) in failed.items() if key in live)


def _keys(instance: dg.DagsterInstance, partitions: "dg.PartitionsDefinition[str]") -> list[str]:
    return list(partitions.get_partition_keys(dynamic_partitions_store=instance))


def delete_run(instance: dg.DagsterInstance, run_id: str) -> None:
    """Dagster empties a run's own database but leaves the file, which is most of the run's size."""
    instance.delete_run(run_id)
    shutil.rmtree(Path(instance.storage_directory(), run_id), ignore_errors=True)
    if isinstance(events := instance.event_log_storage, SqliteEventLogStorage):
        for ending in ("", "-wal", "-shm"):
            Path(events.path_for_shard(run_id) + ending).unlink(missing_ok=True)
