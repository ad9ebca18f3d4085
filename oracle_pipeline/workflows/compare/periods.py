"""The stretch of time that a day, a range or a commit stands for."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import Invalid
from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.fixes.draft import Base
from oracle_pipeline.workflows.replay.refs import commit_named
from oracle_pipeline.workflows.replay.versions import as_given
from oracle_pipeline.writing.plain import one_line

_DAY_OR_RANGE = re.compile(r"(?:\.\.)?\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime | None
    end: datetime | None  # not included
    commit: str | None = None

    def __str__(self) -> str:
        ends = {"from": self.start, "until": self.end}
        times = " ".join(f"{word} {moment:%Y-%m-%d %H:%M}" for word, moment in ends.items() if moment)
        return f"stored calls begun {times} UTC" + (", by the times of commits" if self.commit else "")


def period_named(name: str, calendar: Calendar, pinned: Pinned) -> Period:
    if _DAY_OR_RANGE.match(name):
        first, is_range, last = name.partition("..")
        period = Period(
            _parsed_time(first, calendar, False), _parsed_time(last if is_range else first, calendar, True)
        )
        if period.start and period.end and period.start >= period.end:
            raise OracleError(f"{name}: a period is a day, or FROM..TO with the earlier first")
        return period
    base, commit = Base.of(pinned), None
    with suppress(OracleError):
        commit = base and commit_named(base, name)
    if not (base and commit):
        raise OracleError(
            f"{one_line(name, 200)}: not a file or folder, a commit, or a period "
            "such as 2026-01-01..2026-01-07"
        )
    return _reign_of(commit, name, base)


def apart(one: Period, other: Period) -> tuple[Period, Period]:
    """A commit's time ends where the other's begins. Periods that a person gave must not overlap."""
    first, second = sorted((one, other), key=lambda period: period.start or datetime.min.replace(tzinfo=UTC))
    if first.end and second.start and first.end <= second.start:
        return one, other
    if not first.commit or first.start == second.start:
        raise OracleError("the two periods overlap, so some calls would be compared with themselves")
    cut = replace(first, end=second.start)
    return (cut, other) if first is one else (one, cut)


def _parsed_time(text: str, calendar: Calendar, is_end: bool) -> datetime | None:
    try:
        if len(text) != len("2026-01-31"):
            return time_of(text, one_line(text, 40))
        return (calendar.end if is_end else calendar.start)(date.fromisoformat(text))
    except Invalid as error:
        raise OracleError(str(error)) from None
    except (ValueError, OverflowError):
        raise OracleError(f"{one_line(text, 40)} is not a date, such as 2026-01-31") from None


def _reign_of(commit: str, name: str, base: Base) -> Period:
    """From the commit until one that changes an agent's prompt or tools."""
    line = [
        (datetime.fromtimestamp(at, UTC), one) for at, one in reversed(base.repo.first_parents(base.commit))
    ]
    place = next((place for place, (_, one) in enumerate(line) if one == commit), None)
    if place is None:
        raise OracleError(f"{name}: not a commit of {base.pinned.ref} itself; for a branch, name its merge")
    agents = _agents_at(base, commit)
    end = next((moment for moment, later in line[place + 1 :] if _agents_at(base, later) != agents), None)
    return Period(line[place][0], end, commit)


def _agents_at(base: Base, commit: str) -> object:
    catalog = base.pinned.at(commit)
    return catalog and {slug: as_given(catalog, slug) for slug in catalog.agents}
