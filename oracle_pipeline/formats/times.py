"""Timestamps, and Slack's `ts`, which looks like one but is an id."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from oracle_pipeline.formats.values import Invalid

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
LATEST = datetime(2100, 1, 1, tzinfo=UTC)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST = 64
_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_SLACK_TS = re.compile(r"([0-9]{9,11})[.,]([0-9]{1,6})")
_EXAMPLE = "write it as 2026-01-31T18:04:00Z, or as epoch seconds or milliseconds"


def time_of(value: Any, field: str) -> datetime | None:
    """In UTC, which is also what a time with no offset is taken to be."""
    if isinstance(value, str):
        value = value.strip()
    if value is None or value == "":
        return None
    try:
        moment = _parsed_time(value, field)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        raise Invalid(f"{field} is not a time: {_EXAMPLE}") from None
    if not EARLIEST <= moment < LATEST:
        raise Invalid(f"{field} is not between the years {EARLIEST.year} and {LATEST.year}: {_EXAMPLE}")
    return moment


def seconds_of(value: Any, field: str) -> float:
    """Unix seconds, or 0 where there is no time."""
    moment = time_of(value, field)
    return moment.timestamp() if moment else 0


def _parsed_time(value: Any, field: str) -> datetime:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _from_epoch(value)
    if not isinstance(value, str) or len(value) > _LONGEST:
        raise ValueError
    if _NUMBER.fullmatch(value):
        return _from_epoch(float(value.replace(",", ".")))
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return _from_words(value, field)
    if len(value) <= len("2026-01-31"):
        raise Invalid(f"{field} is a date with no time of day: {_EXAMPLE}")
    return moment


def _from_epoch(number: float) -> datetime:
    """The years that we accept keep seconds, milli-, micro- and nanoseconds far apart."""
    for per_second in (1, 10**3, 10**6, 10**9):
        if number < LATEST.timestamp() * per_second:
            return _EPOCH + timedelta(microseconds=round(number * 10**6 / per_second))
    raise ValueError


def _from_words(text: str, field: str) -> datetime:
    """Any other spelling is read under opposite assumptions, and accepted only if they agree."""
    from dateutil.parser import parse

    def zone(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise Invalid(f"{field} names a time zone by letters, which is ambiguous: {_EXAMPLE}")
        return offset

    if ":" not in text:
        raise ValueError
    # dateutil reads "GMT-5" the POSIX way, as five hours ahead; people and JavaScript mean behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-])| \([A-Za-z ]+\)$", "", text)
    year_first = text[:4].isdigit()
    month_first = parse(text, default=datetime(2004, 1, 1), tzinfos=zone)  # noqa: DTZ001
    day_first = parse(text, default=datetime(2008, 3, 3), tzinfos=zone, dayfirst=not year_first)  # noqa: DTZ001
    if month_first != day_first:
        raise Invalid(f"{field} is ambiguous, as its day, month and year cannot be told apart: {_EXAMPLE}")
    return month_first


def slack_ts_of(value: Any) -> str | None:
    """As a number a `ts` loses its trailing zeros, but a double still holds all sixteen digits."""
    if value is None or value == "":
        return None
    match = _SLACK_TS.fullmatch(f"{value:.6f}" if isinstance(value, float) else str(value).strip())
    if match is None:
        raise Invalid("rootTs is not a whole Slack timestamp: write it as text, such as 1700000000.000100")
    return f"{match[1]}.{match[2]:0<6}"
