"""A tool's result as data: its amounts with what each is for, their sums, and its counts."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from oracle_pipeline.analysis.figures.field_roles import Role, role_of
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.literals import data_in
from oracle_pipeline.text.vocabulary import key_words, singular
from oracle_pipeline.text.words import fold, words_of

DEEPEST = 40
LARGEST = 1e13
IN_PROSE = "price"  # ends the key of an amount that was read from prose

_MOST_AMOUNTS = 600  # of one result
_PROSE_READ = 4000  # characters
_PRICED = ("money", "total", "cents")
_CHOICES = ("results", "options", "units", "listings", "plans", "variants", "offers", "available", "slots")
_NAMING_KEYS = ("name", "title", "id", "number", "description")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_CODE = re.compile(r"[A-Z]+\d+")
_NUMERAL = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]{1,18})?")
_PAIR = re.compile(r"(\w+)=([^\s;=]+)")
_PAIRS = re.compile(rf"(?:{_PAIR.pattern};? ){{1,12}}{_PAIR.pattern}")
_CSV_HEADING = re.compile(r"[A-Za-z_]\w*(?:,[A-Za-z_][\w ]*)+\r?\n")


def parsed(text: str) -> Any:
    """JSON, Python's rendering of the same, CSV or `key=value` pairs; anything else stays text."""
    if _CSV_HEADING.match(text):
        with suppress(csv.Error):
            return list(csv.DictReader(text.splitlines(), restkey="rest"))
    if _PAIRS.fullmatch(text):
        pairs = _PAIR.findall(text)
        return dict(pairs) if len(dict(pairs)) == len(pairs) else text
    return data_in(text)


class Amount(NamedTuple):
    cents: int
    key: tuple[str, ...]  # the words of its key, or those just before it in prose; none for a bare result
    under: tuple[str, ...]  # the words of the keys above it
    names: tuple[str, ...]  # what its record is called, in lower case


@dataclass(slots=True)
class ResultAmounts:
    amounts: list[Amount] = field(default_factory=list)
    records: list[list[int]] = field(default_factory=list)  # the amounts that stand in one record
    columns: list[list[int]] = field(default_factory=list)  # one key down a list: the lines of an order
    counts: list[int] = field(default_factory=list)  # how many people, nights or items it is for


def amounts_in(value: Any) -> ResultAmounts:
    found = ResultAmounts(counts=[count for count in _counts_in(value) if 1 < count < 100])
    if cents := _cents(value, "total"):
        found.amounts.append(Amount(cents, (), (), ()))
    else:
        _collect(found, value, "", "other", (), (), 0)
    return found


def _collect(
    found: ResultAmounts,
    value: Any,
    key: str,
    role: Role,
    under: tuple[str, ...],
    names: tuple[str, ...],
    depth: int,
) -> None:
    if depth > DEEPEST or len(found.amounts) > _MOST_AMOUNTS:
        return
    if isinstance(value, dict):
        names = _names_of(value) or names
        above = (*under[-6:], *key_words(key))
        record: list[int] = []
        for inner_key, inner in value.items():
            inner_role = role_of(inner_key, role)
            if type(inner) is str and " " not in inner and inner_role not in _PRICED:
                continue  # a word or a code, as most fields are
            _collect(found, inner, inner_key, inner_role, above, names, depth + 1)
            record += filter(None, [_cents(inner, inner_role)])
        found.records += [record] if len(record) > 1 else []
    elif isinstance(value, list):
        for inner in value:
            _collect(found, inner, key, role, under, names, depth + 1)
        rows = [row for row in value if isinstance(row, dict)]
        if len(rows) > 1 and depth and not key.endswith(_CHOICES):  # alternatives have no sum
            found.columns += _columns(rows, role)
    elif cents := _cents(value, role):
        found.amounts.append(Amount(cents, key_words(key), under, names))
    elif isinstance(value, str) and (" " in value or not depth) and not _DAY.match(value):
        folded = fold(value[:_PROSE_READ])
        for figure in figures_in(folded, words_of(folded)):
            if figure.kind == "money":
                label = words_of(folded[max(0, figure.start - 40) : figure.start])[-3:]
                found.amounts.append(Amount(figure.cents[0], (*map(singular, label), IN_PROSE), under, names))


def _names_of(record: dict[str, Any]) -> tuple[str, ...]:
    return tuple(
        value.lower()
        for key, value in record.items()
        if isinstance(value, str)
        and 1 < len(value) < 60
        and (key.lower().endswith(_NAMING_KEYS) or _CODE.fullmatch(value))
    )


def _columns(rows: list[dict[str, Any]], role: Role) -> Iterator[list[int]]:
    for key, first in rows[0].items():
        inner_role = role_of(key, role)
        if inner_role not in _PRICED:
            continue
        cells = [row.get(key) for row in rows]
        if isinstance(first, dict):
            if role != "money":
                yield from _columns([cell for cell in cells if isinstance(cell, dict)], "money")
            continue
        amounts = [_cents(cell, inner_role) for cell in cells]
        yield amounts
        counts = [row.get("quantity", row.get("qty")) for row in rows]
        if all(isinstance(count, int) for count in counts):
            yield [cents * (count or 0) for cents, count in zip(amounts, counts, strict=True)]


def _cents(value: Any, role: Role) -> int:
    """Zero for what is no amount. Under a key that says nothing, a small whole number is none."""
    could_be_money = (
        (role in ("other", "count") or (role == "label" and isinstance(value, float)))
        and isinstance(value, int | float)
        and (value >= 20 or (value > 1 and value % 1))
    )
    if (role not in _PRICED and not could_be_money) or isinstance(value, bool):
        return 0
    if isinstance(value, str):
        digits = value.lstrip("$€£").replace(",", "")
        value = float(digits) if _NUMERAL.fullmatch(digits) else 0
    if not isinstance(value, int | float) or not abs(value) < LARGEST:
        return 0
    return round(abs(value) * (1 if role == "cents" else 100))


def _counts_in(value: Any, depth: int = 0) -> Iterator[int]:
    if isinstance(value, dict) and depth < 3:
        yield from _days_between([inner for inner in value.values() if isinstance(inner, str)])
        for key, inner in value.items():
            if isinstance(inner, list) and len(inner) < 10 and not key.endswith(_CHOICES):
                yield len(inner)
            elif isinstance(inner, int) and role_of(key) == "count":
                yield inner
            else:
                yield from _counts_in(inner, depth + 1)


def _days_between(fields: list[str]) -> Iterator[int]:
    """The length of a stay or a hire, where a record gives just its two dates."""
    days = [day[0] for day in map(_DAY.match, fields) if day]
    if len(days) == 2:
        with suppress(ValueError):
            yield abs((date.fromisoformat(days[1]) - date.fromisoformat(days[0])).days)
