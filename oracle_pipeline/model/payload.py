"""What starts a turn: a closed set of primitives, so that no conversation text can ride along."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Required, TypedDict

MAX_TEXT = 300


class Payload(TypedDict, total=False):
    conversationId: Required[str]
    propertyId: str | None
    turnKey: Required[str]
    turnOrdinal: int | None
    grade: int | None
    gate: str | bool | None
    channel: str | None
    rootTs: str | None
    turnLineTs: str | None
    startedAt: str | None
    gradedAt: str | None
    rubricVersion: str | None
    postedAt: str | None
    source: str | None


def turn_id(conversation_id: str, turn_key: str) -> str:
    return f"oracle-{conversation_id}-{turn_key}"


def check_payload(payload: object) -> str | None:
    """The reason for refusing a payload, or None. The reason never repeats what was sent."""
    if not isinstance(payload, Mapping):
        return "not_an_object"
    if any(name not in _IS_VALID for name in payload):
        return "unknown_field"
    for name, is_valid in _IS_VALID.items():
        value = payload.get(name)
        if value is None and name in Payload.__required_keys__:
            return f"missing_{name}"
        if value is not None and not is_valid(value):
            return f"bad_{name}"
    return None


def _is_text(value: object) -> bool:
    return isinstance(value, str) and len(value) <= MAX_TEXT and value.isprintable() and bool(value.strip())


def _is_slack_ts(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[0-9]{1,12}\.[0-9]{1,9}", value) is not None


def _is_time(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(datetime.fromisoformat(value))
    except ValueError:
        return False


_IS_VALID: dict[str, Callable[[object], bool]] = {
    "conversationId": _is_text,
    "propertyId": _is_text,
    "turnKey": _is_text,
    "turnOrdinal": lambda value: type(value) is int and 1 <= value < 2**31,
    "grade": lambda value: type(value) is int and 1 <= value <= 10,
    "gate": lambda value: isinstance(value, bool) or _is_text(value),
    "channel": _is_text,
    "rootTs": _is_slack_ts,
    "turnLineTs": _is_slack_ts,
    "startedAt": _is_time,
    "gradedAt": _is_time,
    "rubricVersion": _is_text,
    "postedAt": _is_time,
    "source": _is_text,
}
