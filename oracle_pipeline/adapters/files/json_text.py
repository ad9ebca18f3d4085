"""Parses JSON quickly, and falls back on a patient parser for what real writers get wrong."""

import codecs
import json
import math
import re
from typing import Any

import orjson

from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.formats.values import MAX_DEPTH, TOO_DEEP

_UNSTORABLE = re.compile("[\ud800-\udfff]")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1e\x1a]*")
_UNFINISHED_TOKEN = re.compile(r"[\w.+\\-]{0,12}")


def parse_values(data: bytes, first_line: int = 1, first_column: int = 1) -> list[Any]:
    """The values in the text: one, unless several were written end to end. Raises Unreadable."""
    if data.rfind(b"\\u0000") < 0:  # twice as quick as `in`
        try:
            return [orjson.loads(data)]
        except orjson.JSONDecodeError:
            pass
    text = _decoded(data, first_line)
    try:
        return [storable(value) for value in _values(text)]
    except RecursionError:
        raise Unreadable(f"is {TOO_DEEP}", f"line {first_line}") from None
    except json.JSONDecodeError as error:
        raise _syntax_error(error, text, first_line, first_column) from None


def _decoded(data: bytes, first_line: int) -> str:
    try:
        # Not final: a character cut in two at the end shows up as unfinished JSON instead.
        return codecs.getincrementaldecoder("utf-8")().decode(data).rstrip()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise Unreadable("is not UTF-8 text: save the file as UTF-8", f"line {line}") from None


def _values(text: str) -> list[Any]:
    decoder = json.JSONDecoder(strict=False, parse_int=_integer)
    values: list[Any] = []
    position = 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        if values and not isinstance(value, dict | list):
            raise json.JSONDecodeError("Extra data", text, gap.end())
        values.append(value)
    return values


def _integer(digits: str) -> int | float:
    """Past 64 bits a number becomes a float, as it does in the quick parser."""
    number = float(digits)
    return int(digits) if -(2**63) < number < 2**64 else number


def storable(value: Any, depth: int = 0) -> Any:
    """The value without what JSON, Parquet or Postgres would choke on: NULs, half characters and NaN."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value.replace("\0", ""))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, list):
        return [storable(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {storable(name): storable(item, depth + 1) for name, item in value.items()}
    return value


def _syntax_error(error: json.JSONDecodeError, text: str, first_line: int, first_column: int) -> Unreadable:
    place = f"line {first_line + error.lineno - 1}"
    at_the_end = error.pos > 0 and _UNFINISHED_TOKEN.fullmatch(text, error.pos) is not None
    if error.msg.startswith("Unterminated string") or at_the_end:
        return Unreadable("is not valid JSON: it ends early, as if cut off", place, incomplete=True)
    column = error.colno + (first_column - 1 if error.lineno == 1 else 0)
    return Unreadable(f"is not valid JSON: {_cause(error, text)} at column {column}", place)


def _cause(error: json.JSONDecodeError, text: str) -> str:
    if text.startswith(("//", "/*", "#"), error.pos):
        return "a comment"
    if text.startswith("```", error.pos):
        return "a Markdown fence"
    if text.startswith(("}", "]"), error.pos) and text[: error.pos].rstrip().endswith(","):
        return "a trailing comma before the bracket"
    return error.msg.removesuffix(" at").lower()
