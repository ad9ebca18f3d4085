"""The shapes of single messages, in the order in which they are tried.

The shape is decided message by message: vendors' shapes overlap, and a log that changed vendors mixes them.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from oracle_pipeline.formats import (
    anthropic,
    bedrock,
    gemini,
    genai_messages,
    google_adk,
    langchain,
    livekit_items,
    native,
    openai_chat,
    openai_responses,
    vercel,
)
from oracle_pipeline.formats.timeline import Timeline
from oracle_pipeline.formats.values import Fields, fold_name, with_columns_parsed


class Shape(NamedTuple):
    name: str  # for --format, which hands `add` every message
    title: str  # for people
    claims: Callable[[Fields], bool]  # asked of any object, so it needs a mark that only this shape has
    add: Callable[[Fields, Timeline], None]


_CHAT = Shape("openai-chat", "OpenAI chat", openai_chat.claims, openai_chat.add_message)
_NATIVE = Shape("native", "native", native.claims, native.add_message)

SHAPES: tuple[Shape, ...] = (
    Shape("livekit", "LiveKit Agents", livekit_items.claims, livekit_items.add_item),
    Shape("langchain", "LangChain", langchain.claims, langchain.add_message),
    Shape("genai", "OpenTelemetry GenAI messages", genai_messages.claims, genai_messages.add_message),
    Shape("openai-responses", "OpenAI Responses", openai_responses.claims, openai_responses.add_item),
    Shape("anthropic", "Anthropic", anthropic.claims, anthropic.add_message),
    Shape("vercel", "Vercel AI SDK", vercel.claims, vercel.add_message),
    Shape("bedrock", "Bedrock Converse", bedrock.claims, bedrock.add_message),
    Shape("gemini", "Gemini", gemini.claims, gemini.add_message),
    Shape("google-adk", "Google ADK", google_adk.is_event, google_adk.add_event),
    _CHAT,
    _NATIVE,
)
PLAIN_TITLES = (_CHAT.title, _NATIVE.title)  # most other formats also have messages of these shapes

_BY_NAME = {shape.name: shape for shape in SHAPES}
# New kinds of item keep being added, but one is no sign that the log is OpenAI Responses.
_UNKNOWN_ITEM = _BY_NAME["openai-responses"]._replace(title=_CHAT.title)
_CHAT_KEYS = frozenset(
    ("role", "content", "name", "tool_calls", "tool_call_id", "toolCalls", "function_call")
)
# A message whose content is plain text is of another shape than chat only if it has one of these.
_OTHER_MARKS = frozenset(("type", "lc", "additional_kwargs", "parts", "stop_reason", "toolInvocations"))
_UNMARKED = [_BY_NAME[name] for name in ("anthropic", "vercel", "bedrock", "openai-chat", "native")]
_ROLELESS_MARKS = frozenset(("type", "lc", "parts", "author", "message_id"))  # one without a role has one
_NATIVE_KEYS = frozenset(("role", "text", "id", "agent", "interrupted", "name", "input", "result", "error"))
_READ_KEYS = _CHAT_KEYS | _NATIVE_KEYS
_HOLDS_CALLS = re.compile(
    r"(?:tool|function)s?(?:call|use|invocation|result|response|output|execution|request)s?|parts|calls|actions"
)


def is_message(value: Any) -> bool:
    if not isinstance(value, dict) or "messages" in value:
        return False
    return "role" in value or (not _ROLELESS_MARKS.isdisjoint(value) and any(s.claims(value) for s in SHAPES))


def is_message_list(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:3]))


def add_message(message: Fields, timeline: Timeline, format_name: str | None = None) -> None:
    """Adds a message of any known shape, or of the named one."""
    if "parts" in message or isinstance(message.get("tool_calls"), str):
        message = _with_lists(message)
    shape = (format_name and _BY_NAME.get(format_name)) or _shape_of(message)
    if timeline.format is None or (shape is not _NATIVE and timeline.format in PLAIN_TITLES):
        timeline.format = shape.title
    shape.add(message, timeline)
    if shape.title in PLAIN_TITLES:
        if not _READ_KEYS.issuperset(message):
            note_unread_calls(message, timeline)
    elif format_name and shape.name != "openai-responses" and message.get("tool_calls"):
        timeline.skip("a field", "tool_calls")


def _with_lists(message: Fields) -> Fields:
    """Gemini's SDK also takes plain text for the parts."""
    text, message = message.get("parts"), with_columns_parsed(message, ("parts", "tool_calls"))
    is_plain = text and isinstance(text, str) and not isinstance(message["parts"], list)
    is_all = "content" not in message and "text" not in message
    return {**message, "parts": [{"text": text}]} if is_plain and is_all else message


def note_unread_calls(fields: Fields, timeline: Timeline) -> None:
    """A look-alike keeps its calls under a key of its own, and would be graded as if it had made none."""
    for key in _named_like_calls(tuple(fields)):
        if isinstance(fields[key], list | dict) and fields[key]:
            timeline.skip("a field", key)


@lru_cache(maxsize=256)
def _named_like_calls(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if key not in _READ_KEYS and _HOLDS_CALLS.fullmatch(fold_name(key))]


def _shape_of(message: Fields) -> Shape:
    # Most messages are of these two, and are spared the search.
    content = message.get("content", ())
    if (type(content) is str or content is None) and "role" in message and _OTHER_MARKS.isdisjoint(message):
        return _CHAT
    if message.keys() <= _NATIVE_KEYS:
        return _NATIVE
    for shape in _UNMARKED if "role" in message and _OTHER_MARKS.isdisjoint(message) else SHAPES:
        if shape.claims(message):
            return shape
    is_item = "role" not in message and isinstance(message.get("type"), str)
    return _UNKNOWN_ITEM if is_item else _NATIVE
