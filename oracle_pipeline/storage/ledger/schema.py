"""The ledger's schema version, and the migrations that lead to it."""

from pathlib import Path

import sqlalchemy as sa

from oracle_pipeline.model.errors import OracleError

VERSION = "0004"  # the newest migration
# Not Alembic's usual name, which Dagster takes when the two share a database.
VERSION_TABLE = "oracle_schema_version"


def is_current(connection: sa.Connection) -> bool:
    return _stored_version(connection) == VERSION


def upgrade(connection: sa.Connection) -> None:
    if (_stored_version(connection) or "") > VERSION:
        raise OracleError("the ledger was written by a newer release; upgrade the Oracle")
    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option(
        "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
    )
    command.upgrade(settings, VERSION)


def _stored_version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return None
    version: str | None = connection.scalar(
        sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE))
    )
    return version
