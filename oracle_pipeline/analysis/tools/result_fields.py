"""A tool's result as a flat list of its values, each with the names above it and the record that holds it."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

from oracle_pipeline.analysis.figures.result_amounts import DEEPEST, parsed
from oracle_pipeline.text.vocabulary import key_words

_MOST_FIELDS = 1500  # of one result
_PLAIN = (str, int, float)


class Field(NamedTuple):
    key: str  # private, as a result's keys may be people's names; empty for a bare result
    value: str | int | float | bool
    above: tuple[str, ...]  # the keys over it, outermost first
    records: tuple[dict[str, Any], ...]  # those that hold it, outermost first
    is_listed: bool  # its record, or one over it, is an entry of a list

    @property
    def words(self) -> tuple[str, ...]:
        return key_words(self.key)

    @property
    def words_above(self) -> tuple[str, ...]:
        return key_words(" ".join(self.above))

    @property
    def record(self) -> dict[str, Any]:
        return self.records[-1] if self.records else {}


_field = partial(tuple.__new__, Field)  # twice as quick as `Field()`, and results have many


@lru_cache(maxsize=32)  # several checks read the same result
def fields_in(text: str | None) -> list[Field]:
    found: list[Field] = []
    if text:
        _add(found, parsed(text), (), (), False, 0)
    return found[:_MOST_FIELDS]


def _add(
    found: list[Field],
    value: Any,
    keys: tuple[str, ...],
    records: tuple[dict[str, Any], ...],
    is_listed: bool,
    depth: int,
) -> None:
    if depth > DEEPEST or value is None or len(found) > _MOST_FIELDS:
        return
    if isinstance(value, dict):
        records = (*records, value)
        for key, inner in value.items():
            if isinstance(inner, _PLAIN):
                found.append(_field((key, inner, keys, records, is_listed)))
            else:
                _add(found, inner, (*keys, key), records, is_listed, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            _add(found, inner, keys, records, is_listed or bool(keys) or len(value) > 1, depth + 1)
    else:
        found.append(Field(keys[-1] if keys else "", value, keys[:-1], records, is_listed))
