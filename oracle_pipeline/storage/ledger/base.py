"""What every ledger table shares."""

from collections.abc import Collection, Iterator
from datetime import UTC, date, datetime
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import sqlalchemy as sa

T = TypeVar("T")
IDS_PER_QUERY = 500

metadata = sa.MetaData()


def chunks(items: Collection[T]) -> Iterator[list[T]]:
    """Few enough for one IN clause."""
    listed = list(items)
    return (listed[start : start + IDS_PER_QUERY] for start in range(0, len(listed), IDS_PER_QUERY))


class UtcDateTime(sa.TypeDecorator[datetime]):
    """SQLite keeps no time zone, so times are stored as UTC and labelled on the way out."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


_COLUMN_TYPES: dict[type, Any] = {
    int: sa.Integer,
    bool: sa.Boolean,
    date: sa.Date,
    datetime: UtcDateTime,
    list: sa.JSON(none_as_null=True),
    dict: sa.JSON(none_as_null=True),
}


def table_of(
    record: type, name: str, key: Collection[str], indexed: Collection[str] = (), **defaults: Any
) -> sa.Table:
    """A column for each field of a dataclass: nullable if the field is, and text unless typed otherwise."""
    table = sa.Table(name, metadata)
    for field, hint in get_type_hints(record).items():
        nullable = NoneType in get_args(hint)
        plain = get_args(hint)[0] if nullable else hint
        kind = _COLUMN_TYPES.get(get_origin(plain) or plain, sa.Text)
        options: dict[str, Any] = {
            "primary_key": field in key,
            "index": field in indexed,
            "default": defaults.get(field),
        }
        table.append_column(sa.Column(field, kind, nullable=nullable, **options))
    return table
