"""Works out which days are due a nightly post, the missed ones included."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta

from oracle_pipeline.model.days import Calendar

MAKE_UP_DAYS = 7


def last_closed_day(calendar: Calendar, now: datetime) -> date:
    return calendar.day_of(now) - timedelta(days=1)


def missed_days(sent: Mapping[date, datetime], calendar: Calendar, now: datetime) -> list[date]:
    """The recent closed days with no post, oldest first.

    Nothing is owed from before the first post, so a new installation posts no history. A day that was
    posted long after its end is imported history, and starts no debt either.
    """
    patience = timedelta(days=MAKE_UP_DAYS)
    began = min((day for day, at in sent.items() if at - calendar.end(day) <= patience), default=date.max)
    last = last_closed_day(calendar, now)
    recent = (last - timedelta(days=back) for back in reversed(range(MAKE_UP_DAYS)))
    return [day for day in recent if day > began and day not in sent]
