"""The partitions: days as the calendar counts them, and one key per explained turn."""

from dataclasses import replace

import dagster as dg
from dagster._core.definitions.definitions_load_context import DefinitionsLoadContext

from oracle_pipeline.model.days import Calendar
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.days import first_day_in_use


def _calendar(settings: Settings) -> Calendar:
    """Dagster's own processes begin at the home's first day, since the UI calls every earlier one missing.

    A command or a program that imports the definitions opens no ledger here, and may name any day.
    """
    if settings.environment.get("ORACLE_FIRST_DAY") or not DefinitionsLoadContext.is_set():
        return settings.calendar
    with Runtime(settings) as runtime:
        first = first_day_in_use(runtime.ledger, runtime.clock.today())
    return replace(settings.calendar, first_day=max(first, settings.calendar.first_day))


CALENDAR = _calendar(Settings.from_env())

# The open day has a partition too: grades arrive during it, and its nightly can be previewed.
DAYS_SO_FAR = dg.DailyPartitionsDefinition(
    start_date=CALENDAR.first_day.isoformat(),
    timezone=CALENDAR.timezone,
    hour_offset=CALENDAR.start_hour,
    end_offset=1,
)

TURNS_NAME = "turns"
TURNS = dg.DynamicPartitionsDefinition(name=TURNS_NAME)
