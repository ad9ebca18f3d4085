"""Takes off the JSON in which some agents wrap all that they say, such as `{"message": "Hello"}`.

It is done here and not by the readers, so that stored calls are covered and no id, digest or turn changes.
"""

import json
import re
from dataclasses import replace

from oracle_pipeline.analysis.tools.arguments import leaves
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall

_OBJECT = re.compile(r"\s*(?:```(?:json)?\s*)?(\{.*\})\s*(?:```\s*)?", re.DOTALL | re.IGNORECASE)
_WORDS_KEY = re.compile(
    r"(?:(?:agent|assistant|final|spoken|user|customer)_?)?"
    r"(?:message|response|reply|answer|text|content|speech|utterance|say|output)"
    r"(?:_?(?:text|to_?(?:user|customer|caller)))?",
    re.IGNORECASE,
)
_NOT_FOR_THE_CALLER = re.compile(r"thought|thinking|reasoning|analysis|internal|scratch", re.IGNORECASE)
_CALL_KEYS = frozenset({"arguments", "parameters", "args", "tool", "function", "tool_call", "tool_calls"})


def unwrapped(conversation: Conversation) -> Conversation:
    """A wrapper is the agent's habit. JSON that it says once in a while is what the caller heard."""
    messages = conversation.messages
    spoken = {at: m for at, m in enumerate(messages) if isinstance(m, Speech) and m.role == "agent"}
    replies = {at: reply for at, m in spoken.items() if "{" in m.text and (reply := _object_in(m.text))}
    if not replies:
        return conversation
    results = [_object_in(m.result) for m in messages if isinstance(m, ToolCall) and m.result]
    replies = {at: reply for at, reply in replies.items() if reply not in results and not _is_a_call(reply)}
    # An opening greeting is often fixed text, which no model wrote.
    written = len(spoken) - (0 in spoken and 0 not in replies)
    if 2 * len(replies) <= written or not (len(replies) > 1 or any(map(_words_in, replies.values()))):
        return conversation
    everywhere = set.intersection(*map(set, replies.values()))
    bare = {at: replace(spoken[at], text=_text_of(reply, everywhere)) for at, reply in replies.items()}
    return replace(conversation, messages=tuple(bare.get(at, m) for at, m in enumerate(messages)))


def _is_a_call(reply: dict[str, object]) -> bool:
    return not _words_in(reply) and not _CALL_KEYS.isdisjoint(reply)


def _words_in(reply: dict[str, object]) -> dict[str, str]:
    return {k: v for k, v in reply.items() if isinstance(v, str) and _WORDS_KEY.fullmatch(k)}


def _text_of(reply: dict[str, object], everywhere: set[str]) -> str:
    """Beside the words, a field that every reply has is the wrapper's. The caller is shown the rest."""
    words = _words_in(reply)
    shown = {
        key: value
        for key, value in reply.items()
        if not (words and key in (*words, *everywhere)) and not _NOT_FOR_THE_CALLER.search(key)
    }
    lines = [
        str(value) if len(str(value).split()) > 3 else f"{path[-1]}: {value}"
        for path, value in leaves(shown)
        if value not in (None, "")
    ]
    # An empty message stays a turn, so that later turns keep their numbers.
    return "\n".join([*words.values(), *lines]).strip() or "…"


def _object_in(text: str) -> dict[str, object]:
    found = _OBJECT.fullmatch(text)
    try:
        return json.loads(found[1], strict=False) if found else {}  # models put line breaks inside strings
    except (ValueError, RecursionError):
        return {}
