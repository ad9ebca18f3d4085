"""The catalog's `scores` and `checks`: what other people's verdicts mean."""

import re
from collections.abc import Collection

from oracle_pipeline.catalog.model import Direction
from oracle_pipeline.catalog.parse_yaml import Value, suggest

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,12}(?:\.[0-9]*)?|\.[0-9]+)")
_SHAPES = "{fail_below: 3}, {fail_above: 0.5}, {fail: [down]} or `off`"


def parse_scores(section: Value) -> dict[str, Direction]:
    return {name: _direction(value) for name, value in section.entries().items()}


def parse_check_names(section: Value, check_keys: Collection[str], rules: Collection[str]) -> dict[str, str]:
    known = [*check_keys, *rules]
    names = {}
    for name, value in section.entries().items():
        names[name] = meant = value.required_text()
        if name in check_keys:
            raise value.mistake("this check is built in; to weigh it or turn it off, use `rubric.checks`")
        if meant not in known:
            raise value.mistake(f"there is no check or rule {meant!r}; {suggest(meant, known)}")
    return names


def _direction(value: Value) -> Direction:
    if not value.is_mapping:
        if [item.required_text().lower() for item in value.items()] not in (["off"], ["false"], ["no"]):
            raise value.mistake(f"say when it fails: {_SHAPES}")
        return Direction(is_off=True)
    fields = value.fields("fail_below", "fail_above", "fail")
    below, above = _number(fields["fail_below"]), _number(fields["fail_above"])
    if below is None and above is None and not fields["fail"].items():
        raise value.mistake(f"say when it fails: {_SHAPES}")
    if below is not None and above is not None and below > above:
        raise fields["fail_below"].mistake("this is above `fail_above`, so every value would fail")
    return Direction(below, above, fields["fail"].texts())


def _number(value: Value) -> float | None:
    text = value.text()
    if text is not None and not _NUMBER.fullmatch(text):
        raise value.mistake(f"{text!r} is not a number, such as 3 or 0.5")
    return None if text is None else float(text)
