"""The schema and privacy checks that an asset reports with what it wrote. They never show a cell's value."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import dagster as dg
import pyarrow as pa
import pyarrow.compute as pc

from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.privacy.ids import public_id, public_turn_key
from oracle_pipeline.storage.schemas import TableSchema
from oracle_pipeline.storage.tables import without_repeats

# mypy insists on the type argument, and Dagster refuses it on an asset that has checks.
if TYPE_CHECKING:
    Materialized = dg.MaterializeResult[None]
    Events = Iterator[Any]
else:
    Materialized = dg.MaterializeResult
    Events = Iterator[dg.MaterializeResult]

SCHEMA = "schema"
PRIVACY = "privacy"

# Ids of the team's own making, and digests: long numbers that are no one's details.
_NOT_PROSE = {
    "propertyId",
    "rootTs",
    "channel",
    "rowId",
    "turnId",
    "causeSig",
    "digest",
    "catalogAsOf",
    "bundle",
}
_PUBLIC_FORM = {"conversationId": public_id, "turnKey": public_turn_key}


def check_specs(asset: str) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(SCHEMA, asset=asset, description="What was written has the declared shape."),
        dg.AssetCheckSpec(PRIVACY, asset=asset, description="What was written holds no personal details."),
    ]


def check_result(
    name: str, problems: Iterable[str], asset: dg.AssetKey | None = None, **checked: int
) -> dg.AssetCheckResult:
    found = sorted(set(problems))
    counts = {f"{what} checked": number for what, number in checked.items()}
    metadata: dict[str, str | int] = {"problems": "; ".join(found) or "none", **counts}
    return dg.AssetCheckResult(asset_key=asset, check_name=name, passed=not found, metadata=metadata)


def table_results(schema: TableSchema, written: Iterable[pa.Table]) -> list[dg.AssetCheckResult]:
    misshapen: set[str] = set()
    private: set[str] = set()
    rows = 0
    for table in written:
        misshapen.update(_schema_problems(schema, table))
        private.update(_privacy_problems(table))
        rows += len(table)
    return [check_result(SCHEMA, misshapen, rows=rows), check_result(PRIVACY, private, rows=rows)]


def _schema_problems(schema: TableSchema, table: pa.Table) -> Iterator[str]:
    if not table.schema.equals(schema.arrow):
        yield "the columns are not as declared"
        return
    yield from (f"{name} has nulls" for name in schema.key if table[name].null_count)
    if repeats := len(table) - len(without_repeats(schema, table)):
        yield f"{repeats} rows repeat a key"
    if "grade" in table.column_names and any(
        not 1 <= grade <= 10 for grade in table["grade"].drop_null().unique().to_pylist()
    ):
        yield "a grade is not from 1 to 10"


def _privacy_problems(table: pa.Table) -> Iterator[str]:
    for name in set(table.column_names) - _NOT_PROSE:
        for text in _texts(table[name]):
            if name not in _PUBLIC_FORM:
                yield from (f"{name} holds: {kind}" for kind in details_in(text))
            elif _PUBLIC_FORM[name](text) != text:
                yield f"{name} looks like a phone number or an email"


def _texts(column: pa.ChunkedArray) -> list[str]:
    if pa.types.is_list(column.type):
        return _texts(pc.list_flatten(column))
    if pa.types.is_struct(column.type):
        return [text for part in column.flatten() for text in _texts(part)]
    return column.drop_null().unique().to_pylist() if pa.types.is_string(column.type) else []
