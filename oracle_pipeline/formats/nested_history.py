"""The summary of earlier history that the OpenAI Agents SDK hands to the next agent, as if it had said it."""

import re
from typing import Any

from oracle_pipeline.formats.values import Fields, object_at, object_in

_PREAMBLE = "For context, here is the conversation so far"
_LINE = re.compile(r"^\d+\. (?:user(?: \(.*?\))?: (.*)|(\{.*\}))\s*$", re.MULTILINE)


def is_summary(message: Fields) -> bool:
    content = message.get("content")
    return isinstance(content, str) and content.startswith(_PREAMBLE) and message.get("role") == "assistant"


def earlier_items(messages: list[Any]) -> list[Any]:
    """Where a log opens with a summary: the caller's words and the calls that only the summary holds."""
    first = next((m for m in map(object_at, messages) if m.get("role") not in ("system", "developer")), {})
    if not is_summary(first):
        return []
    repeated = {str(message["call_id"]) for message in map(object_at, messages) if "call_id" in message}
    items = (
        object_in(data) if data else {"role": "user", "content": said}
        for said, data in _LINE.findall(first["content"])
    )
    return [
        item
        for item in items
        if item.get("role") == "user" or ("call_id" in item and str(item["call_id"]) not in repeated)
    ]
