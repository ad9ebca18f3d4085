"""A tool's result as data, and the amounts and counts in it that belong together."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from oracle_pipeline.analysis.figures.field_roles import Role, role_of
from oracle_pipeline.text.literals import data_in

DEEPEST = 40
LARGEST = 1e13

_PRICED = ("money", "total", "cents")
_CHOICES = ("results", "options", "units", "listings", "plans", "variants", "offers", "available", "slots")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NUMERAL = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]{1,18})?")
_CSV_HEADING = re.compile(r"[A-Za-z_]\w*(?:,[A-Za-z_][\w ]*)+\r?\n")


def parsed(text: str) -> Any:
    """JSON, Python's rendering of the same, or CSV; anything else stays text."""
    if _CSV_HEADING.match(text):
        with suppress(csv.Error):
            return list(csv.DictReader(text.splitlines(), restkey="rest"))
    return data_in(text)


class Group(NamedTuple):
    """Amounts that belong together."""

    amounts: list[int]
    alike: bool  # the parts of one thing, such as the legs of a journey


def groups_in(value: Any, role: Role = "other", depth: int = 0, are_choices: bool = True) -> Iterator[Group]:
    """`are_choices`: its rows are alternatives, as search results are, and so have no total."""
    if depth > DEEPEST or not isinstance(value, dict | list):
        return
    fields = (
        [(role_of(k, role), v) for k, v in value.items()]
        if isinstance(value, dict)
        else [(role, v) for v in value]
    )
    least = 10 if any(inner_role in _PRICED for inner_role, _ in fields) else 100
    if amounts := [cents for inner_role, inner in fields if (cents := _amount(inner, inner_role, least))]:
        yield Group(amounts, alike=False)
    rows = [inner for _, inner in fields if isinstance(inner, dict)]
    if len(rows) > 1:
        yield from (Group(group.amounts, not are_choices) for group in _columns(rows, role))
    for key, inner in value.items() if isinstance(value, dict) else (("", row) for row in value):
        if isinstance(inner, dict | list):
            yield from groups_in(inner, role_of(key, role), depth + 1, key.endswith(_CHOICES))


def _columns(rows: list[dict[str, Any]], role: Role) -> Iterator[Group]:
    for key, first in rows[0].items():
        inner_role = role_of(key, role)
        if inner_role not in _PRICED:
            continue
        cells = [row.get(key) for row in rows]
        if isinstance(first, dict):
            yield from (
                _columns([first, *(cell for cell in cells[1:] if isinstance(cell, dict))], "money")
                if role != "money"
                else ()
            )
            continue
        amounts = [_amount(cell, inner_role) for cell in cells]
        yield Group([cents for cents in amounts if cents], alike=True)
        counts = [row.get("quantity", row.get("qty")) for row in rows]
        if all(isinstance(count, int) for count in counts):
            yield Group(
                [cents * (count or 0) for cents, count in zip(amounts, counts, strict=True)], alike=True
            )


def _amount(value: Any, role: Role, least: int = 100) -> int:
    """`least`: from this size up, a whole number under a key that says nothing may be money."""
    could_be_money = role == "other" and isinstance(value, int | float) and (value >= least or value % 1)
    if (role not in _PRICED and not could_be_money) or isinstance(value, bool):
        return 0
    if isinstance(value, str):
        digits = value.lstrip("$€£").replace(",", "")
        value = float(digits) if _NUMERAL.fullmatch(digits) else 0
    if not isinstance(value, int | float) or not abs(value) < LARGEST:
        return 0
    return round(abs(value) * (1 if role == "cents" else 100))


def counts_in(value: Any, depth: int = 0) -> Iterator[int]:
    """How many passengers, nights or items a record is for."""
    if isinstance(value, dict) and depth < 3:
        yield from _days_between([inner for inner in value.values() if isinstance(inner, str)])
        for key, inner in value.items():
            if role_of(key) == "count" and isinstance(inner, list | int):
                yield len(inner) if isinstance(inner, list) else inner
            else:
                yield from counts_in(inner, depth + 1)


def _days_between(fields: list[str]) -> Iterator[int]:
    """The length of a stay or a hire, where a record gives just its two dates."""
    days = [day[0] for day in map(_DAY.match, fields) if day]
    if len(days) == 2:
        with suppress(ValueError):
            yield abs((date.fromisoformat(days[1]) - date.fromisoformat(days[0])).days)
