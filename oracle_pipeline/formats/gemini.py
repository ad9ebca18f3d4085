"""Gemini's contents: a role and parts, with keys in snake_case or camelCase."""

import re
from typing import Any

from oracle_pipeline.formats.timeline import Call, Role, Timeline, role_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    fold_fields,
    join_parts,
    object_at,
    objects_among,
    payload_of,
    text_of,
    tool_name_of,
)

_CALLS = ("functioncall", "toolcall", "executablecode")
_RESULTS = ("functionresponse", "toolresponse", "codeexecutionresult")
_FILES = ("inlinedata", "filedata")
_WORDLESS = ("text", "thought", "thoughtsignature", "mediaresolution", "mediaprocessing")
# How ADK tells an agent what another did, in a request and in the user's role.
_RELAYED = re.compile(r"For context:[^\[]{0,1000}\[[^\]\n]{1,200}\] (?:said|thought|called tool|`)")
_FRAMEWORK_PREFIX = "adk_request_"  # ADK asking its client for a credential or a confirmation


def claims(message: Fields) -> bool:
    parts = objects_among(message.get("parts"))
    return (
        bool(parts)
        and "content" not in message
        and all("type" not in part and "part_kind" not in part for part in parts)
    )


def add_message(message: Fields, timeline: Timeline) -> None:
    add_grounding(message, timeline)
    add_parts(role_of(message) if message.get("role") else "caller", message.get("parts"), message, timeline)


def add_parts(role: Role, parts: Any, about: Fields, timeline: Timeline) -> list[Call]:
    """Returns the calls that these parts answered. `about` is as for `Timeline.say`."""
    if not isinstance(parts, list):
        raise Invalid("parts must be a list")
    if role == "caller" and is_relayed("".join(str(part.get("text")) for part in objects_among(parts[:2]))):
        for relayed in objects_among(parts[1:] or parts):
            timeline.add_source(relayed.get("text"))
        return []
    words: list[str] = []
    answered: list[Call] = []
    for given in parts:
        part = {"text": given} if isinstance(given, str) else _set_fields(given)
        kind = next((key for key in (*_CALLS, *_RESULTS) if key in part), None)
        if kind is None:
            words.append(_words(part, given, timeline))
            continue
        timeline.say(role, join_parts(words), about)
        words, tool = [], _set_fields(part[kind])
        name = tool.get("name") or tool.get("toolname") or tool.get("tooltype")
        name = "code_execution" if "code" in kind else name
        if str(name).startswith(_FRAMEWORK_PREFIX):
            continue
        if kind in _CALLS:
            arguments = payload_of(tool.get("args", tool.get("code")))
            timeline.ask(tool.get("id"), Call(tool_name_of(name), arguments, agent=about.get("agent")))
        else:
            answered.append(_answer(tool, name, timeline))
    timeline.say(role, join_parts(words), about)
    return answered


def is_relayed(text: str) -> bool:
    return _RELAYED.match(text) is not None


def add_grounding(response: Fields, timeline: Timeline) -> None:
    """What a search or a retrieval tool found for the reply that follows."""
    grounding = _set_fields(_set_fields(response).get("groundingmetadata"))
    for chunk in objects_among(grounding.get("groundingchunks")):
        text = object_at(_set_fields(chunk), "retrievedcontext").get("text")
        timeline.add_source(text)
        timeline.consulted_knowledge_base |= not text


def _set_fields(value: Any) -> dict[str, Any]:
    """The Python SDK writes every field that is not set as null."""
    return {name: inner for name, inner in fold_fields(object_at(value)).items() if inner is not None}


def _words(part: Fields, given: Any, timeline: Timeline) -> str:
    if part.get("thought"):
        return ""
    if text := text_of(part.get("text") or object_at(part, "audiotranscription").get("text"), "text"):
        return text
    for key in part:
        if key in _FILES:
            media = str(_set_fields(part[key]).get("mimetype"))
            if media.startswith("audio"):
                timeline.skip("audio with no transcript")
            timeline.consulted_knowledge_base |= media.startswith(("application", "text"))
        elif key not in _WORDLESS and not key.endswith("metadata"):
            timeline.skip("a part", next(name for name in given if key in fold_fields({name: None})))
    return ""


def _answer(tool: Fields, name: Any, timeline: Timeline) -> Call:
    response = tool.get("response", tool.get("output"))
    wrapped = object_at(response)
    failed = wrapped.get("error") or tool.get("outcome") in ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED")
    # The response must be an object, so the SDKs put any other value under one key.
    if len(wrapped) == 1 and not wrapped.keys().isdisjoint(("result", "output")):
        [response] = wrapped.values()
    result = payload_of(response)
    return timeline.answer(tool.get("id"), name, result, result if failed else None, may_repeat=True)
