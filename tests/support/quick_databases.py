"""Spares tests the ledger's migrations, SQLite's waits for the disk, and compiling a statement twice."""

import os
import secrets
import sqlite3
import tempfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from oracle_pipeline.storage import store
from oracle_pipeline.storage.ledger.compiled import COMPILED, SQLITE_DIALECT
from oracle_pipeline.storage.ledger.database import Ledger


@cache
def _empty_ledger():
    with tempfile.TemporaryDirectory() as folder:
        Ledger(f"sqlite:///{folder}/ledger.db").close()
        return Path(folder, "ledger.db").read_bytes()


def _open_a_copy(url):
    path = Path(url.removeprefix("sqlite:///"))
    if url.startswith("sqlite:///") and path.name == "ledger.db" and not path.exists():
        with tempfile.NamedTemporaryFile(dir=path.parent) as copy:
            copy.write(_empty_ledger())
            copy.flush()
            with closing(sqlite3.connect(copy.name, isolation_level=None)) as connection:
                _never_wait(connection)
                connection.execute("UPDATE oracle_id_key SET key = ?", [secrets.token_hex(32)])
            with suppress(FileExistsError):  # another thread was first
                os.link(copy.name, path)
    return Ledger(url)


def _never_wait(connection, _record=None):
    if isinstance(connection, sqlite3.Connection):
        with suppress(sqlite3.DatabaseError):  # a damaged file is for the code under test to find
            connection.execute("PRAGMA synchronous = OFF")


def _share_statements(connection):
    """As the ledger does. Dagster makes a new engine, and so compiles anew, for each event that it stores."""
    if connection.dialect.name == "sqlite":
        connection.dialect = SQLITE_DIALECT
        connection.execution_options(compiled_cache=COMPILED)


def quicken_databases():
    sa.event.listen(sa.Engine, "connect", _never_wait)
    sa.event.listen(sa.Engine, "engine_connect", _share_statements)


def copy_new_ledgers():
    """A `Ledger` that a test opens itself, or that another process opens, is still migrated."""
    store.Ledger = _open_a_copy
