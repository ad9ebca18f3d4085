"""The reference page for the analyst tables: python -m oracle_pipeline.workflows.reports.table_reference"""

from collections.abc import Iterator

import pyarrow as pa

from oracle_pipeline.storage.registry import TABLES
from oracle_pipeline.storage.schemas import FLAG, FORMAT_VERSION, NUMBER, TEXT, TIME, WHOLE, TableSchema

_TYPE_NAMES = {TEXT: "text", WHOLE: "integer", NUMBER: "number", FLAG: "boolean", TIME: "time (UTC)"}

_INTRODUCTION = f"""\
# Tables

The columns of every analyst table, at format version {FORMAT_VERSION}. [analysts.md](analysts.md) says how to
query them. This page is generated from the schemas:

```sh
python -m oracle_pipeline.workflows.reports.table_reference > docs/tables.md
```
"""


def reference_page() -> str:
    contents = ["| Table | One row is |", "|---|---|"]
    contents += [f"| [`{one.name}`](#{one.name}) | {one.description} |" for one in TABLES.values()]
    sections = [line for schema in TABLES.values() for line in _section(schema)]
    return "\n".join([_INTRODUCTION, *contents, *sections, ""])


def _section(schema: TableSchema) -> Iterator[str]:
    key = ", ".join(f"`{name}`" for name in (*(["day"] if schema.day else []), *schema.key))
    layout = "Kept in a folder per day." if schema.day else "Kept as one file."
    yield from ("", f"## {schema.name}", "", f"{schema.description} {layout} Key: {key}.", "")
    yield from ("| Column | Type | Meaning |", "|---|---|---|")
    if schema.day:
        yield f"| `day` | date | The folder's name: {schema.day}. |"
    for column in schema.columns:
        yield f"| `{column.name}` | {_type_name(column.type)} | {column.description} |"


def _type_name(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"list of {_type_name(kind.value_type)}"
    if pa.types.is_struct(kind):
        return "{" + ", ".join(field.name for field in kind) + "}"
    return _TYPE_NAMES.get(kind, str(kind))


if __name__ == "__main__":
    print(reference_page(), end="")
