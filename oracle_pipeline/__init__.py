"""Explains why an AI agent's turn was graded low. Importing this costs nothing; `read_table` loads pandas."""

from datetime import date, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["read_table"]


def read_table(name: str, since: date | str | None = None, until: date | str | None = None) -> "pd.DataFrame":
    """One analyst table, from ORACLE_STORE or ORACLE_HOME. `since` and `until` are days, both included."""
    from oracle_pipeline.runtime import Runtime
    from oracle_pipeline.settings import Settings
    from oracle_pipeline.storage.query import read_whole

    tables = Runtime(Settings.from_env()).store.tables
    frame: pd.DataFrame = read_whole(
        tables, name, _day(since or date.min), _day(until or date.max)
    ).to_pandas()
    return frame


def _day(value: date | str) -> date:
    moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    return moment.date() if isinstance(moment, datetime) else moment
