"""A tool's parameters as its recorded inputs show them, for when no call recorded its schema."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.text.literals import data_in

_TYPES = {bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}


def guessed_schemas(conversations: Iterable[Conversation]) -> dict[str, str]:
    """By tool. Without any parameters, a model could not call it as it really does."""
    fields: dict[str, dict[str, Any]] = defaultdict(dict)
    for call in (m for one in conversations for m in one.messages if isinstance(m, ToolCall)):
        if isinstance(given := data_in(call.input or "{}"), dict):
            fields[call.name] |= {str(key): _shape(value) for key, value in given.items()}
    return {name: json.dumps({"type": "object", "properties": own}) for name, own in fields.items() if own}


def _shape(value: object) -> dict[str, Any]:
    shape: dict[str, Any] = {"type": _TYPES.get(type(value), "string")}
    if isinstance(value, list):  # endpoints refuse an array whose items have no type
        shape["items"] = {"type": _TYPES.get(type(value[0]), "string") if value else "string"}
    return shape
