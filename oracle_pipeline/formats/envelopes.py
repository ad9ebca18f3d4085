"""What apps, queues and log services put around a record. It is opened only where nothing else is read."""

import re
from collections.abc import Callable
from typing import Any

from oracle_pipeline.formats.messages import is_message, is_message_list
from oracle_pipeline.formats.speech import is_utterance_list
from oracle_pipeline.formats.values import Fields, fold_fields, object_at, object_in

_ENVELOPES = ("body", "payload", "data", "json", "message", "conversation", "session", "chat", "report")
_HISTORY = re.compile(
    r"(?:chat|conversation|message|session)?(?:history|messages|log|turns)|chat|dialog(?:ue)?|conversations"
)
_NAMING = ("id", "conversationid", "sessionid", "propertyid")
_DEEPEST = 3


def opened(value: Any, is_known: Callable[[Fields], bool], depth: int = _DEEPEST) -> Fields | None:
    """The record inside, which may be JSON in a string, or the value with its history under `messages`."""
    if is_utterance_list(value):
        return {"messages": value}
    if not (isinstance(value, dict) and value and depth):
        return None
    fields = fold_fields(value)
    for name, listed in fields.items():
        if (is_message_list(listed) or is_utterance_list(listed)) and _HISTORY.fullmatch(name):
            return value | {"messages": listed}
    for inner in map(fields.get, _ENVELOPES):
        inner = object_in(inner) if isinstance(inner, str) else object_at(inner)
        if is_message(inner):  # one line of a stream or a session, which would be graded without the rest
            continue
        if found := inner if inner and is_known(inner) else opened(inner, is_known, depth - 1):
            is_unnamed = "messages" in found and fold_fields(found).keys().isdisjoint(_NAMING[:3])
            return {name: fields[name] for name in _NAMING if is_unnamed and name in fields} | dict(found)
    return None
