"""Makes Dagster's tables on Postgres in one transaction.

Dagster makes them one by one and afterwards looks only for the first, so a process that is killed meanwhile
leaves a database on which every run fails.
"""

import dagster as dg
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage.event_log import SqlEventLogStorageMetadata
from dagster._core.storage.runs import RunStorageSqlMetadata
from dagster._core.storage.schedules import ScheduleStorageSqlMetadata
from dagster._core.storage.sql import stamp_alembic_rev
from dagster_postgres.run_storage import run_storage
from dagster_postgres.utils import pg_alembic_config

from oracle_pipeline.storage.ledger.database import Ledger


def open_on_postgres(ref: InstanceRef, ledger: Ledger) -> dg.DagsterInstance:
    is_new = _create_tables(ledger)
    instance = dg.DagsterInstance.from_ref(ref)
    if is_new:  # as Dagster does after making them: records that there is no old data to convert
        instance.event_log_storage.reindex_events()
        instance.event_log_storage.reindex_assets()
        instance.run_storage.migrate()
        instance.run_storage.optimize()
        if schedules := instance.schedule_storage:
            schedules.migrate()
            schedules.optimize()
    return instance


def _create_tables(ledger: Ledger) -> bool:
    """False if they were there already."""
    with ledger.begin() as connection:
        if connection.dialect.has_table(connection, "runs"):
            return False
        for tables in (RunStorageSqlMetadata, SqlEventLogStorageMetadata, ScheduleStorageSqlMetadata):
            tables.create_all(connection)
        stamp_alembic_rev(pg_alembic_config(run_storage.__file__), connection)
    return True
