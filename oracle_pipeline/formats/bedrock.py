"""Bedrock Converse messages, also as Strands Agents keeps them. A block has no type: its key says it."""

from typing import Any

from oracle_pipeline.formats.timeline import Call, Timeline, role_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    join_parts,
    object_at,
    objects_among,
    payload_of,
    text_of,
    tool_name_of,
)

_WORDLESS = frozenset(("image", "video", "cachePoint", "reasoningContent", "toolRemoval"))
_KEYS = _WORDLESS | {
    *("text", "toolUse", "toolResult", "document", "searchResult"),
    *("guardContent", "citationsContent", "audio", "toolAddition"),
}


def _stored(message: Fields) -> Fields:
    """A Strands session keeps each message in a record, with what a guardrail put in its place."""
    if "message_id" not in message or "role" in message:
        return message
    return object_at(message.get("redact_message") or message.get("message"))


def claims(message: Fields) -> bool:
    message = _stored(message)
    return (
        "role" in message
        and "tool_calls" not in message
        and message["role"] != "tool"
        and any(_is_block(block) for block in objects_among(message.get("content")))
    )


def add_message(message: Fields, timeline: Timeline) -> None:
    message = _stored(message)
    role = role_of(message)
    content = message.get("content")
    if not isinstance(content, list | str):
        raise Invalid("content must be a list of blocks")
    words: list[str] = []
    for block in content if isinstance(content, list) else [content]:
        request, result = object_at(block, "toolUse"), object_at(block, "toolResult")
        if not (request or result):
            words.append(_words(block, timeline))
            continue
        timeline.say(role, join_parts(words), message)
        words = []
        if request:
            call = Call(tool_name_of(request.get("name")), payload_of(request.get("input")))
            timeline.ask(request.get("toolUseId"), call)
        else:
            text = _result(result.get("content"))
            timeline.answer(
                result.get("toolUseId"), None, text, text if result.get("status") == "error" else None
            )
    timeline.say(role, join_parts(words), message)


def _is_block(block: Fields) -> bool:
    return "type" not in block and not _KEYS.isdisjoint(block)


def _words(block: Any, timeline: Timeline) -> str:
    if not isinstance(block, dict) or "type" in block or "text" in block:
        return timeline.words([block])
    if "citationsContent" in block:
        cited = object_at(block, "citationsContent")
        for citation in objects_among(cited.get("citations")):
            timeline.add_source(text_of(citation.get("sourceContent"), "sourceContent"))
        return text_of(cited.get("content"), "citationsContent")
    if "guardContent" in block:
        guarded = object_at(block, "guardContent", "text")
        text = text_of(guarded.get("text"), "guardContent")
        if guarded.get("qualifiers") != ["grounding_source"]:
            return text
        timeline.add_source(text)
    elif "document" in block or "searchResult" in block:
        text = _source_text(block)
        timeline.add_source(text)
        timeline.consulted_knowledge_base |= not text  # a file, whose words are not in the record
    elif "toolAddition" in block:
        timeline.add_tools(())
    elif _WORDLESS.isdisjoint(block):
        timeline.skip("a content block", next(iter(block), None))
    return ""


def _source_text(block: Fields) -> str:
    source = object_at(block, "document", "source") or object_at(block, "searchResult")
    return text_of(source.get("text") or source.get("content"), "a document")


def _result(content: Any) -> str:
    if not isinstance(content, list):
        return payload_of(content)
    pieces = [block.get("json", block.get("text") or _source_text(block)) for block in objects_among(content)]
    if all(isinstance(piece, str) for piece in pieces):
        return join_parts(pieces)
    return payload_of(pieces[0] if len(pieces) == 1 else pieces)
