"""The Oracle's days, which start in the morning so that each turn is reported exactly once."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

# A wrong time zone or a drifting clock puts a date ahead by less than this.
FURTHEST_AHEAD = timedelta(days=2)


@dataclass(frozen=True, slots=True)
class Calendar:
    timezone: str = "America/Chicago"
    start_hour: int = 7
    first_day: date = date(2023, 1, 1)

    def start(self, day: date) -> datetime:
        """In UTC, so that subtracting two starts shows a clock change."""
        return datetime.combine(day, time(self.start_hour), ZoneInfo(self.timezone)).astimezone(UTC)

    def end(self, day: date) -> datetime:
        return self.start(day + timedelta(days=1))

    def hours(self, day: date) -> int:
        return round((self.end(day) - self.start(day)) / timedelta(hours=1))

    def day_of(self, moment: datetime) -> date:
        day = moment.astimezone(ZoneInfo(self.timezone)).date()
        return day if moment >= self.start(day) else day - timedelta(days=1)


@dataclass(slots=True)
class Clock:
    """The time, as whoever runs a step tells it."""

    calendar: Calendar
    now: Callable[[], datetime]

    def today(self) -> date:
        return self.calendar.day_of(self.now())
