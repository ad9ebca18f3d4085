"""Puts a name to a failure of the machinery: a full disk, or the database file that is damaged."""

import errno
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.database import database_failure

NEARLY_FULL = 5 << 20  # bytes
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def name_failure(error: BaseException, settings: Settings) -> str | None:
    """None for any other error. Libraries wrap these, so the whole chain of causes is looked at."""
    for cause in _chain(error):
        code = getattr(cause, "sqlite_errorname", "")
        if code.startswith(_DAMAGE) and (damaged := damaged_databases(settings)):
            return "; ".join(damaged)
        is_full = code == "SQLITE_FULL" or getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        # With no room for its journal, SQLite only says that it cannot open or write the file.
        if is_full or code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")):
            place = getattr(cause, "filename", None) or _full_folder(settings)
            if place or is_full:
                return f"the disk that holds {place or settings.home} is full: make room, and run this again"
    if isinstance(error, OSError):
        return f"{error.filename or 'the system'}: {error.strerror or type(error).__name__}"
    failure = next(filter(None, map(database_failure, _chain(error))), None)
    return failure and f"the database failed: {failure}"


def damaged_databases(settings: Settings) -> list[str]:
    """Each with its remedy. Dagster's file for a single run is left out: no later run reads it."""
    dagster = settings.dagster_home
    folders = f"{dagster / 'history'} and {dagster / 'schedules'}"
    afresh = f"stop `oracle ui`, and delete {folders}. Only the history of runs is lost"
    remedies = {
        settings.home / "ledger.db": "restore it from a backup, since it cannot be derived",
        **{
            dagster / name: afresh
            for name in ("history/runs.db", "history/runs/index.db", "schedules/schedules.db")
        },
    }
    return [f"{path}: damaged: {remedy}" for path, remedy in remedies.items() if _is_damaged(path)]


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname.startswith(_DAMAGE)


def _full_folder(settings: Settings) -> Path | None:
    for folder in (settings.home, settings.dagster_home, Path(tempfile.gettempdir())):
        with suppress(OSError):
            if shutil.disk_usage(folder).free < NEARLY_FULL:
                return folder
    return None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
