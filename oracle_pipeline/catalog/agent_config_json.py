"""Finds and edits one value in JSON text by its pointer (RFC 6901), leaving every other byte alone."""

import json
import re
from dataclasses import dataclass
from typing import Any

from oracle_pipeline.model.errors import OracleError

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:\ufeff]*")


@dataclass(frozen=True, slots=True)
class Span:
    value: Any
    start: int
    end: int
    key_start: int  # the same as `start` for a list's item


def escape(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")


def find(text: str, pointer: str) -> Span | None:
    try:
        span = _span_at(text, _skip(text, 0))
    except json.JSONDecodeError as error:
        raise OracleError(f"not valid JSON at line {error.lineno}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise OracleError("not valid JSON: too deeply nested, or a number is too long") from None
    for token in pointer.split("/")[1:]:
        child = _children(text, span).get(_unescape(token))
        if child is None:
            return None
        span = child
    return span


def put(text: str, pointer: str, value: Any) -> str:
    """Replaces the value, or adds it with whatever parents it lacks. The last token `-` appends to a list."""
    if span := find(text, pointer):
        return text[: span.start] + _dump(value, text) + text[span.end :]
    parent_pointer, _, token = pointer.rpartition("/")
    parent = find(text, parent_pointer)
    if parent is None or parent.value is None:
        return put(text, parent_pointer, [value] if token == "-" else {_unescape(token): value})
    if not isinstance(parent.value, list if token == "-" else dict):
        raise OracleError(f"{parent_pointer} is not {'a list' if token == '-' else 'an object'}")
    key = "" if token == "-" else f"{_dump(_unescape(token), text)}: "
    return _append(text, parent, key + _dump(value, text))


def _append(text: str, parent: Span, member: str) -> str:
    last = max(_children(text, parent).values(), key=lambda child: child.end, default=None)
    if last is None:
        return text[: parent.start + 1] + member + text[parent.end - 1 :]
    indent = text[len(text[: last.key_start].rstrip()) : last.key_start]
    return f"{text[: last.end]},{indent or ' '}{member}{text[last.end :]}"


def _children(text: str, parent: Span) -> dict[str, Span]:
    children: dict[str, Span] = {}
    if not isinstance(parent.value, dict | list):
        return children
    at = _skip(text, parent.start + 1)
    while at < parent.end - 1:
        child, key = _span_at(text, at), str(len(children))
        if isinstance(parent.value, dict):
            key, child = child.value, _span_at(text, _skip(text, child.end), key_start=at)
        children[key] = child
        at = _skip(text, child.end)
    return children


def _span_at(text: str, start: int, key_start: int | None = None) -> Span:
    value, end = _DECODER.raw_decode(text, start)
    return Span(value, start, end, start if key_start is None else key_start)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _unescape(token: str) -> str:
    return token.replace("~1", "/").replace("~0", "~")


def _dump(value: Any, text: str) -> str:
    """Escapes characters beyond ASCII only where the file already does."""
    return json.dumps(value, ensure_ascii=text.removeprefix("\ufeff").isascii())
