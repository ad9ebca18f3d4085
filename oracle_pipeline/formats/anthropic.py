"""Anthropic messages, whose content blocks hold the tool calls and their results."""

from typing import Any

from oracle_pipeline.formats.timeline import Call, Timeline, role_of
from oracle_pipeline.formats.values import (
    Fields,
    flag_of,
    object_at,
    payload_of,
    result_of,
    tool_name_of,
)


def is_tool_block(block: Any) -> bool:
    """By suffix, to take in server and MCP tools: `server_tool_use`, `web_search_tool_result`."""
    kind = block.get("type") if isinstance(block, dict) else None
    return isinstance(kind, str) and kind.endswith(("tool_use", "tool_result"))


def claims(message: Fields) -> bool:
    content = message.get("content")
    return "role" in message and isinstance(content, list) and any(map(is_tool_block, content))


def add_message(message: Fields, timeline: Timeline) -> None:
    role = role_of(message)
    content = message.get("content")
    words: list[Any] = []
    blocks: list[Any] = content if isinstance(content, list) else [content or ""]
    for block in blocks:
        if not is_tool_block(block):
            words.append(block)
            continue
        timeline.say(role, timeline.words(words), message)
        words = []
        if block["type"].endswith("tool_use"):
            timeline.ask(
                block.get("id"), Call(tool_name_of(block.get("name")), payload_of(block.get("input")))
            )
        else:
            _add_result(block, timeline)
    timeline.say(role, timeline.words(words), message)


def _add_result(block: Fields, timeline: Timeline) -> None:
    content = block.get("content")
    result = result_of(content)
    failed = flag_of(block.get("is_error"), "is_error") or "error_code" in object_at(content)
    call = timeline.answer(block.get("tool_use_id"), None, result, result if failed else None)
    call.failed = block.get("status") in ("failed", "error")
    if block["type"] == "web_search_tool_result":
        timeline.consulted_knowledge_base = True  # the pages it found are encrypted in the record
