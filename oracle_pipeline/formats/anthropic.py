"""Anthropic messages, whose content blocks hold the tool calls, their results and documents."""

from typing import Any

from oracle_pipeline.formats.timeline import Call, Timeline, role_of
from oracle_pipeline.formats.tools import tools_of
from oracle_pipeline.formats.values import (
    Fields,
    flag_of,
    object_at,
    objects_among,
    payload_of,
    result_of,
    text_of,
    tool_name_of,
)

_CONTEXT = ("document", "search_result", "compaction", "mcp_tool_listing", "tool_addition", "tool_removal")


def claims(message: Fields) -> bool:
    if "role" not in message or "content" not in message:
        return False
    blocks = objects_among(message["content"])
    has_mark = "stop_reason" in message or any(
        b.get("type") in _CONTEXT or b.get("citations") for b in blocks
    )
    return any(map(_is_tool_block, blocks)) or (
        has_mark and "tool_calls" not in message and message["role"] != "tool"
    )


def add_message(message: Fields, timeline: Timeline) -> None:
    role = role_of(message)
    content = message.get("content")
    blocks: list[Any] = content if isinstance(content, list) else [content or ""]
    words: list[Any] = []
    for block in blocks:
        fields = object_at(block)
        if fields.get("type") in _CONTEXT:
            _add_context(block, timeline)
        elif not _is_tool_block(fields):
            words.append(block)
            for citation in objects_among(fields.get("citations")):
                timeline.add_source(citation.get("cited_text"))
        else:
            timeline.say(role, timeline.words(words), message)
            words = []
            if block["type"].endswith("tool_use"):
                call = Call(tool_name_of(block.get("name")), payload_of(block.get("input")))
                timeline.ask(block.get("id"), call)
            else:
                _add_result(block, timeline)
    timeline.say(role, timeline.words(words), message)


def _is_tool_block(block: Fields) -> bool:
    """By suffix, to take in server and MCP tools: `server_tool_use`, `web_search_tool_result`."""
    kind = block.get("type")
    return isinstance(kind, str) and kind.endswith(("tool_use", "tool_result"))


def _add_context(block: Fields, timeline: Timeline) -> None:
    if block["type"] == "mcp_tool_listing":
        timeline.add_tools(tools_of(block.get("tools")))
    elif block["type"] == "tool_addition":
        timeline.add_tools(())
    elif block["type"] != "tool_removal":
        if block["type"] == "compaction":
            timeline.add_summary()
        source = object_at(block, "source")
        text = source.get("data") if source.get("type") == "text" else source.get("content")
        text = text_of(text or block.get("content"), "a document")
        timeline.add_source(text)
        timeline.add_source(block.get("context"))
        timeline.consulted_knowledge_base |= not text  # a PDF or a link, whose words are not in the record


def _add_result(block: Fields, timeline: Timeline) -> None:
    content = block.get("content")
    result = result_of(content)
    if block.get("status") == "running":  # a later result ends the call
        timeline.add_source(result)
        return
    failed = flag_of(block.get("is_error"), "is_error") or "error_code" in object_at(content)
    call = timeline.answer(block.get("tool_use_id"), None, result, result if failed else None)
    call.failed = block.get("status") in ("failed", "error")
    if block["type"] == "web_search_tool_result":
        timeline.consulted_knowledge_base = True  # the pages it found are encrypted in the record
