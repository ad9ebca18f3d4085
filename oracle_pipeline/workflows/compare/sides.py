"""Finds and tallies the calls that each side of a comparison names: files, a period or a commit."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.compare.periods import apart, period_named
from oracle_pipeline.workflows.compare.tally import Side
from oracle_pipeline.workflows.real_calls import RealCall, calls_in, stored_calls
from oracle_pipeline.writing.plain import counted, printable

PROGRESS_SECONDS = 3


def calls_of_sides(
    names: list[str],
    store: Store,
    calendar: Calendar,
    pinned: Callable[[], Pinned],
    defaults: Defaults,
    refuse: Callable[[str], None],
) -> Iterator[tuple[str, Iterable[RealCall]]]:
    stored = [name for name in names if not os.path.exists(name)]
    periods = [period_named(name, calendar, pinned()) for name in stored]
    if len(periods) == len(names):
        periods = list(apart(*periods))
    for name in names:
        if name in stored:
            period = periods.pop(0)
            yield f"{name} ({period})", stored_calls(store, defaults.catalog, period.start, period.end)
        else:
            yield name, calls_in([Path(name)], defaults, refuse)


def tally_side(
    name: str, calls: Iterable[RealCall], catalog: Catalog | None, progress: Callable[[str], None]
) -> Side:
    side, noted_at = Side(name), time.monotonic()
    for call in calls:
        side.add(call, catalog)
        if time.monotonic() - noted_at >= PROGRESS_SECONDS:
            progress(f"So far {counted(side.calls, 'call')} of {printable(name)}")
            noted_at = time.monotonic()
    if not side.turns:
        raise OracleError(f"{printable(name)}: no graded turn to compare; test conversations are left out")
    return side
