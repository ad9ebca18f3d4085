"""Gives each day's partition its own figures, whichever days a run was launched for."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta

import dagster as dg

from oracle_pipeline.orchestration.reporting import Metadata
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.days import first_day_in_use
from oracle_pipeline.storage.tables import DamagedTable

QUIET_DAYS_PER_RUN = 31


def days_of(context: dg.AssetExecutionContext) -> list[date]:
    return [date.fromisoformat(key) for key in context.partition_keys]


def report_days(
    context: dg.AssetExecutionContext,
    oracle: Runtime,
    figures: Callable[[date], Metadata],
    written: Iterable[date] = (),
    up_to_date: bool = False,
) -> Iterator[dg.AssetMaterialization]:
    """Reports the run's own days, and the others that it wrote to: one file can hold rows of many days.

    A run that leaves the asset `up_to_date` reports the days on which nothing came as well, or Dagster would
    take them for missing, and warn whoever materializes anything downstream.
    """
    own, today = days_of(context), oracle.clock.today()
    for day in own:
        context.add_asset_metadata(figures(day), partition_key=day.isoformat())
    others = {day for day in written if oracle.clock.calendar.first_day <= day <= today}
    if up_to_date:
        first = max(first_day_in_use(oracle.ledger, today), oracle.clock.calendar.first_day)
        known = context.instance.get_materialized_partitions(context.asset_key)
        days = (first + timedelta(later) for later in range((today - first).days + 1))
        others.update([day for day in days if day.isoformat() not in known][-QUIET_DAYS_PER_RUN:])
    for day in sorted(others.difference(own)):
        with suppress(DamagedTable):  # it stays missing, and must not stop today's work
            yield dg.AssetMaterialization(context.asset_key, metadata=figures(day), partition=day.isoformat())
