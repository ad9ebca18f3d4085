"""Single fields, as people and their tools write them. No message here repeats the value it refuses."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from functools import lru_cache
from typing import Any

import orjson

from oracle_pipeline.text.literals import data_in

MAX_DEPTH = 200
MAX_ID_LENGTH = 200
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"

_EXACT_FLOATS = 2**53
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
_NOT_A_LETTER = re.compile(r"[\W_]+")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning", "reasoning_text", "summary_text")
_WORDLESS = (
    *_THOUGHTS,
    *("text", "input_text", "output_text", "refusal"),  # when empty
    *("image", "image_url", "input_image", "image_file", "file", "input_file", "container_upload"),
)

Fields = Mapping[str, Any]


class Invalid(Exception):
    """Why a record cannot be read, and where inside it."""

    def __init__(self, reason: str, place: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.place = place

    def within(self, outer: str) -> "Invalid":
        return Invalid(self.reason, f"{outer}, {self.place}" if self.place else outer)

    def read_as(self, title: str | None) -> "Invalid":
        is_said = " (read as " in self.reason or str(title).split()[0] in self.reason
        return self if is_said else Invalid(f"{self.reason} (read as {title})", self.place)


@lru_cache(maxsize=1024)
def fold_name(name: str) -> str:
    """`gradedAt`, `graded_at` and `Graded At` are one name."""
    return _NOT_A_LETTER.sub("", name).lower()


def fold_fields(record: Fields) -> dict[str, Any]:
    return {fold_name(name): value for name, value in record.items()}


def renamed(value: Any, rename: Callable[[str], str], free_form: Container[str]) -> Any:
    """For an SDK that dumps a record under its own names. What users named, in `free_form` fields, stays."""
    if isinstance(value, list):
        return [renamed(item, rename, free_form) for item in value]
    if not isinstance(value, dict) or "content" in value:
        return value
    return {
        rename(name): inner if name in free_form else renamed(inner, rename, free_form)
        for name, inner in value.items()
    }


def with_columns_parsed(record: Fields, names: Iterable[str]) -> Fields:
    """A database or a table holds a list or an object as text. Other text stays as it is."""
    texts = (name for name in names if isinstance(record.get(name), str))
    parsed = {name: data for name in texts if isinstance(data := data_in(record[name]), list | dict | None)}
    return {**record, **parsed} if parsed else record


def has_role(entries: Any, roles: tuple[str, ...]) -> bool:
    return isinstance(entries, list) and any(type(e) is dict and e.get("role") in roles for e in entries)


def first_of(fields: Fields, *names: str) -> Any:
    for name in names:
        value = fields.get(name)
        if value is not None and value != "":
            return value
    return None


def object_at(value: Any, *path: str) -> dict[str, Any]:
    """The object at the end of a path, or an empty one: for parts of a record that may be absent."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects_in(value: Any, field: str) -> list[dict[str, Any]]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise Invalid(f"{field} must be a list of objects")
    return value


def objects_among(value: Any) -> list[dict[str, Any]]:
    """The objects of a list, or none: for looking at a part without judging it."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def label_of(value: Any) -> str | None:
    """Like an id, but of too little weight to refuse a conversation for."""
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    return text if 0 < len(text) <= MAX_ID_LENGTH and text.isprintable() else None


def id_of(value: Any, field: str) -> str | None:
    if value is None:
        return None
    if isinstance(value, float):
        if not value.is_integer() or abs(value) > _EXACT_FLOATS:
            raise Invalid(f"{field} is a number that may have lost digits: write it as text")
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise Invalid(f"{field} must be text or a whole number")
    text = str(value).strip()
    if len(text) > MAX_ID_LENGTH:
        raise Invalid(f"{field} is longer than the limit of {MAX_ID_LENGTH} characters")
    if not text.isprintable() or "\ufffd" in text:
        raise Invalid(f"{field} holds a control character, or text that is not UTF-8")
    return text or None


def tool_name_of(value: Any) -> str:
    """A model can invent any name, and that is a finding to make, so odd names are tidied, not refused."""
    if not isinstance(value, str) or not value.strip():
        raise Invalid("a tool's name is missing")
    if not value.isprintable():
        value = "".join(char if char.isprintable() else " " for char in value[:MAX_ID_LENGTH])
    return value.strip()[:MAX_ID_LENGTH] or "unnamed"


def flag_of(value: Any, field: str) -> bool:
    if value is None or isinstance(value, bool):
        return bool(value)
    flag = _BOOLEANS.get(str(value).strip().lower()) if isinstance(value, str | int) else None
    if flag is None:
        raise Invalid(f"{field} must be true or false")
    return flag


def error_of(value: Any, result: str | None) -> str | None:
    """An `error` field holds either the error itself or a flag on the result."""
    if not value:
        return None
    return (result or "") if value is True else payload_of(value)


def text_of(content: Any, field: str) -> str:
    """What was said: a string, or a list of parts of which only the words count."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, dict) and ("type" in content or "text" in content):
        content = [content]
    if isinstance(content, list):
        return join_parts([_words_in(part, field) for part in content])
    if isinstance(content, int | float) and not isinstance(content, bool):
        return str(content)
    raise Invalid(f"{field} must be text or a list of text parts")


def unread_kinds(content: Any) -> list[Any]:
    """The types of the parts that `text_of` got no words from, though they may hold speech or a call."""
    return [
        part["type"]
        for part in (content if isinstance(content, list) else [content])
        if isinstance(part, dict) and part.get("type", "text") not in _WORDLESS and not _words_in(part, "")
    ]


def join_parts(parts: list[str]) -> str:
    pieces: list[str] = []
    for part in filter(None, parts):
        if pieces and not (pieces[-1][-1].isspace() or part[0].isspace()):
            pieces.append(" ")
        pieces.append(part)
    return "".join(pieces)


def _words_in(part: Any, field: str) -> str:
    if isinstance(part, str):
        return part
    if not isinstance(part, dict):
        raise Invalid(f"{field} must be text or a list of text parts")
    if part.get("type") in _THOUGHTS:
        return ""
    words = first_of(part, "text", "refusal", "transcript")
    if isinstance(words, dict):
        words = words.get("value")
    if words is None and "type" not in part and "text" not in part:
        raise Invalid(f"{field} has a part with neither a type nor text")
    if words is not None and not isinstance(words, str):
        raise Invalid(f"{field} has a part whose text is not text")
    return words or ""


def payload_of(value: Any) -> str:
    """A tool's input or result as text. Keys are sorted, so saving a file again changes nothing."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()
    except orjson.JSONEncodeError:
        raise Invalid(f"a tool's input or result is {TOO_DEEP}") from None


def result_of(content: Any) -> str:
    """A tool's result, which may be data or may be text wrapped in parts."""
    if isinstance(content, list) and content and all(map(_is_part, content)):
        return text_of(content, "a tool's result")
    return payload_of(content)


def _is_part(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    if item.get("type") in ("text", "input_text", "output_text"):
        return isinstance(item.get("text"), str)
    return item.get("type") in ("image", "image_url", "input_image") and not item.keys().isdisjoint(
        ("source", "image_url", "file_id", "data")
    )


def object_in(text: str | None) -> dict[str, Any]:
    """The JSON object that a text holds, or an empty one."""
    try:
        return object_at(orjson.loads(text or ""))
    except orjson.JSONDecodeError:
        return {}


def check_depth(value: Any, field: str) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = [item for item in level if isinstance(item, dict | list)]
        if not nests:
            return
        level = [inner for nest in nests for inner in (nest.values() if isinstance(nest, dict) else nest)]
    raise Invalid(f"{field} is {TOO_DEEP}")
