"""Grade rows and scores from DynamoDB: each poll reads one window of time, over all properties."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from oracle_pipeline.adapters.cursors import cursor_state, cursor_text
from oracle_pipeline.adapters.dynamodb.client import Bound, Item, TimeIndex
from oracle_pipeline.adapters.files.reading import Defaults, Refusal
from oracle_pipeline.formats import grade_rows, score_rows
from oracle_pipeline.formats.times import LATEST, time_of
from oracle_pipeline.formats.values import Fields, Invalid, fold_fields, fold_name, id_of
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.score import Score
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.settings import Settings

FIRST_LOOKBACK = timedelta(hours=72)
OVERLAP = timedelta(minutes=30)  # an index lags its table, so a row can appear behind the cursor
CLOCK_SKEW = timedelta(minutes=5)
WIDEST_OFFSET = timedelta(hours=14)
PAGES_PER_POLL = 50
FIELD_NAMES = (*grade_rows.FIELD_NAMES, *score_rows.FIELD_NAMES)

# To the minute, with the marks between the parts.
_WRITTEN = re.compile(r"\d{4}([-/]?)\d\d\1\d\d([Tt ])\d\d(:?)\d\d")
_EPOCH = re.compile(r"\d{10}(?:\d{3}){0,3}(?:\.\d+)?")  # seconds to nanoseconds, but not 20261225155555
_OFFSET = re.compile(r"[+-](?!00:?00|00$)\d\d")

Row = GradeRow | Score | Refusal


@dataclass
class _Place:
    since: float  # rows before this, less the overlap, have been read
    until: float = 0  # the rest describes a window that is part read
    bounds: list[Bound] | None = None
    next_key: Item | None = None


def poll(settings: Settings, cursor: str | None, now: datetime, defaults: Defaults) -> tuple[list[Row], str]:
    theirs = _attribute_names(settings.dynamodb_attributes)
    time_attribute = theirs.get("gradedat", "gradedAt")
    table = settings.dynamodb_table or ""
    index = TimeIndex(table, settings.dynamodb_index, _partition(settings), time_attribute)
    source = f"{table}/{settings.dynamodb_index}/{settings.dynamodb_partition}/{time_attribute}"
    place = _Place(**cursor_state(source, cursor) or {"since": (now - FIRST_LOOKBACK).timestamp()})
    if place.bounds is None:
        place.until = now.timestamp()
        start = min(datetime.fromtimestamp(place.since, UTC), now)
        place.bounds = _bounds(_sample_time(index, time_attribute), start - OVERLAP, now + CLOCK_SKEW)
    items = _read_window(index, place)
    records = [row for item in items for row in _rows(f"dynamodb:{table}", item, theirs, defaults)]
    return records, cursor_text(source, place)


def _read_window(index: TimeIndex, place: _Place) -> Iterator[Item]:
    """Moves the place along. Only a missing key ends the window: an empty page does not."""
    for _ in range(PAGES_PER_POLL):
        if place.bounds is None:
            return
        page = index.between(place.bounds[0], place.bounds[1], place.next_key)
        yield from page.items
        place.next_key = page.next_key
        if page.next_key is None:
            place.since, place.bounds = place.until, None


def _sample_time(index: TimeIndex, attribute: str) -> Any:
    """One row shows how the table writes its times, which saves a setting and a permission."""
    key = None
    for _ in range(PAGES_PER_POLL):
        page = index.newest(key)
        if page.items and attribute not in page.items[0]:
            raise OracleError(f"the index has no {attribute}: set gradedAt= in ORACLE_DYNAMODB_ATTRIBUTES")
        if page.items or page.next_key is None:
            return page.items[0][attribute] if page.items else None
        key = page.next_key
    return None


def _bounds(sample: Any, start: datetime, end: datetime) -> list[Bound] | None:
    """The window, written as the sample is. None while the partition is empty."""
    if sample is None:
        return None
    if written := _WRITTEN.match(str(sample)):
        return _text_bounds(sample, written, start, end)
    if not _EPOCH.fullmatch(str(sample)):
        raise OracleError(
            "the index's sort key is neither ISO 8601 text with a time of day nor an epoch number"
        )
    unit = next((n for n in (1, 10**3, 10**6) if float(sample) < LATEST.timestamp() * n), 10**9)
    numbers = [int(moment.timestamp()) * unit for moment in (start, end)]
    return [str(n) if isinstance(sample, str) and sample.isdecimal() else n for n in numbers]


def _text_bounds(sample: str, written: re.Match[str], start: datetime, end: datetime) -> list[Bound]:
    if _OFFSET.search(sample[written.end() :]):
        # Text sorts by its letters, so local times lie up to a zone's offset from where they belong.
        start, end = start - WIDEST_OFFSET, end + WIDEST_OFFSET
    dash, between, colon = written.groups()
    layout = f"%Y{dash}%m{dash}%d{between}%H{colon}%M"
    return [f"{moment.astimezone(UTC):{layout}}" for moment in (start, end + timedelta(minutes=1))]


def _rows(source: str, item: Item, theirs: dict[str, str], defaults: Defaults) -> list[Row]:
    unnamed = {name: value for name, value in item.items() if name not in theirs.values()}
    fields = fold_fields(unnamed) | {ours: item.get(name) for ours, name in theirs.items()}
    try:
        if score_rows.is_score_row(fields):
            return list(score_rows.read_scores(fields))
        return [grade_rows.read_grade_row(fields, defaults)]
    except Invalid as error:
        return [Refusal(source, _place_of(fields), error.reason)]


def _place_of(fields: Fields) -> str:
    """The same on every poll, so that a row met again in the overlap is one refusal."""
    place = "the row"
    with suppress(Invalid):
        if key := id_of(fields.get("turnkey"), "turnKey"):
            place += f" of {Pseudonyms().of_turn(key)}"
    with suppress(Invalid):
        if graded_at := time_of(fields.get("gradedat"), "gradedAt"):
            place += f" graded {graded_at.isoformat()}"
    return place


def _partition(settings: Settings) -> tuple[str, str]:
    attribute, _, value = (part.strip() for part in settings.dynamodb_partition.partition("="))
    if not (attribute and value):
        raise OracleError("ORACLE_DYNAMODB_PARTITION: write it as attribute=value, such as feed=grades")
    return attribute, value


def _attribute_names(setting: str | None) -> dict[str, str]:
    """The table's attribute for each of our (folded) field names."""
    names = {}
    for pair in filter(str.strip, (setting or "").split(",")):
        ours, _, attribute = (part.strip() for part in pair.partition("="))
        if not attribute or fold_name(ours) not in map(fold_name, FIELD_NAMES):
            raise OracleError(
                f"ORACLE_DYNAMODB_ATTRIBUTES: {pair.strip()!r} is not field=attribute, "
                f"where the field is one of {', '.join(FIELD_NAMES)}"
            )
        names[fold_name(ours)] = attribute
    return names
