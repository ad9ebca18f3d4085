"""Connections, transactions and locks, the same on SQLite and Postgres."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.dialects import postgresql, sqlite

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.compiled import COMPILED, SQLITE_DIALECT
from oracle_pipeline.storage.ledger.schema import is_current, upgrade

T = TypeVar("T")

BUSY_SECONDS = 120
CONNECT_SECONDS = 10

LedgerError = sa.exc.SQLAlchemyError


class Ledger:
    def __init__(self, url: str) -> None:
        self._url = _parse(url)
        self._sqlite = self._url.get_backend_name() == "sqlite"
        try:
            self._engine = self._create_engine()
            self._bring_up_to_date()
        except ModuleNotFoundError:
            raise OracleError("ORACLE_DATABASE_URL: Postgres needs the package's `postgres` extra") from None
        except sa.exc.DatabaseError as error:
            raise OracleError(
                f"the ledger at {self._url} cannot be opened: {database_failure(error)}"
            ) from None

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._engine.connect() as connection:
            yield connection

    @contextmanager
    def begin(self) -> Iterator[sa.Connection]:
        """A write transaction. On SQLite it blocks all writers: never nest two, or call a service in one."""
        with self._engine.begin() as connection:
            if self._sqlite:
                # A transaction that reads first cannot wait for the write lock later; it would just fail.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def rows(self, query: sa.Select[Any]) -> list[dict[str, Any]]:
        with self.read() as connection:
            return [row._asdict() for row in connection.execute(query)]

    def scalar(self, query: sa.Select[tuple[T]]) -> T | None:
        with self.read() as connection:
            return connection.scalar(query)

    def write(self, *statements: sa.UpdateBase) -> int:
        """In one transaction. Returns how many rows they changed."""
        with self.begin() as connection:
            return sum(connection.execute(statement).rowcount for statement in statements)

    def upsert(self, table: sa.Table, rows: Sequence[Mapping[str, Any]], **on_conflict: Any) -> None:
        """A row that is already there is replaced, or else changed as `on_conflict` says."""
        insert = self.insert(table)
        changes = on_conflict or dict(insert.excluded.items())
        if rows:
            with self.begin() as connection:
                connection.execute(
                    insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows
                )

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self._sqlite else postgresql.insert(table)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Excludes every other process that uses this ledger. A holder's death frees it. Not re-entrant."""
        digest = hashlib.sha256(name.encode()).digest()[:8]
        if self._sqlite:
            with FileLock(Path(str(self._url.database)).parent / "locks" / digest.hex()):
                yield
            return
        key = int.from_bytes(digest, signed=True)
        with self._engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(sa.select(sa.func.pg_advisory_lock(key)))
            try:
                yield
            finally:
                connection.execute(sa.select(sa.func.pg_advisory_unlock(key)))

    def close(self) -> None:
        self._engine.dispose()

    def _create_engine(self) -> sa.Engine:
        # Parameters are hidden so that a database error never repeats what was being stored.
        if self._sqlite:
            os.makedirs(Path(str(self._url.database)).parent / "locks", exist_ok=True)
            engine = sa.create_engine(self._url, hide_parameters=True, connect_args={"timeout": BUSY_SECONDS})
            engine.dialect = SQLITE_DIALECT
            engine.update_execution_options(compiled_cache=COMPILED)
            return engine
        return sa.create_engine(
            self._url,
            hide_parameters=True,
            pool_pre_ping=True,
            connect_args={"connect_timeout": CONNECT_SECONDS},
        )

    def _bring_up_to_date(self) -> None:
        with self.read() as connection:
            if is_current(connection):
                return
        with self.lock("schema"):
            if self._sqlite:
                with self.read() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.begin() as connection:
                upgrade(connection)


def database_failure(error: BaseException) -> str | None:
    """The first line only, since Postgres repeats a row's values after it. None for any other error."""
    if not isinstance(error, sa.exc.DBAPIError):
        return None
    return next(iter(str(error.orig).strip().splitlines()), "no reason given")


def _parse(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    if parsed and parsed.drivername == "postgres":
        return parsed.set(drivername="postgresql")
    backend = parsed.get_backend_name() if parsed else None
    if parsed and (backend == "postgresql" or (backend == "sqlite" and parsed.database)):
        return parsed
    raise OracleError("ORACLE_DATABASE_URL: expected postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE")
