"""The reference page for the checks and the decision table, written from their declarations."""

from collections.abc import Iterable, Iterator
from typing import Any

from oracle_pipeline.checks.kit.check import Check
from oracle_pipeline.checks.kit.row import LAYERS, Row
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.diagnosis.table import TURN_ROWS

_OPENING = """# Checks and causes

`make docs` writes this page from the checks. [Grading](grading.md) says how they read a conversation, and
[diagnosis](diagnosis.md) what an explanation holds.

## The rubric

| Check | Fires when | Takes |
|---|---|---|"""
_TABLE = """
## The decision table

The first row that matches wins. Ids are lasting names, not an order. These rows are tried on every turn:
"""
_THEN = """
Then the heaviest finding takes the rows of its check, as listed below. Ties go by the order of the checks,
then of the sentences. If no row matches, the turn is row 20. A row with a fix layer opens a pull request."""


def reference_page() -> str:
    lines = [
        _OPENING,
        *(f"| [`{key}`](#{key}) | {c.fires_when} | {_takes(c)} |" for key, c in CHECKS.items()),
    ]
    lines += [_TABLE, *_table(TURN_ROWS), _THEN]
    for key, check in CHECKS.items():
        lines += [f"\n### {key}\n\n{check.fires_when}. Example: {check.example}\n", *_table(check.rows)]
    return "\n".join(lines) + "\n"


def _takes(check: Check) -> str:
    return str(check.takes) if check.is_on else f"off; give it {check.takes} to turn it on"


def _table(rows: Iterable[Row[Any]]) -> Iterator[str]:
    yield "| Row | When | Cause | Fix layer |\n|---|---|---|---|"
    for row in rows:
        yield f"| {row.id} | {row.when} | {row.bucket} | {LAYERS[row.fix.kind] if row.fix else 'none'} |"
