"""Takes off the JSON in which some agents wrap all that they say, such as `{"message": "Hello"}`.

It is done here and not by the readers, so that stored calls are covered and no id, digest or turn changes.
"""

import json
import re
from collections import Counter
from dataclasses import replace

from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall

_OBJECT = re.compile(r"\s*(?:```(?:json)?\s*)?(\{.*\})\s*(?:```\s*)?", re.DOTALL | re.IGNORECASE)
_WORDS_KEY = re.compile(
    r"(?:(?:agent|assistant|final|spoken|user|customer)_?)?"
    r"(?:message|response|reply|answer|text|content|speech|utterance|say|output)"
    r"(?:_?(?:text|to_?(?:user|customer|caller)))?",
    re.IGNORECASE,
)


def unwrapped(conversation: Conversation) -> Conversation:
    """A wrapper is the agent's habit. JSON that it says once in a while is what the caller heard."""
    messages = conversation.messages
    spoken = {at: m for at, m in enumerate(messages) if isinstance(m, Speech) and m.role == "agent"}
    inside = {at: words for at, speech in spoken.items() if (words := _words_in(speech.text))}
    if not inside:
        return conversation
    results = [_object_in(m.result) for m in messages if isinstance(m, ToolCall) and m.result]
    inside = {at: words for at, words in inside.items() if _object_in(spoken[at].text) not in results}
    # An opening greeting is often fixed text, which no model wrote.
    written = len(spoken) - (0 in spoken and 0 not in inside)
    keys = Counter(key for words in inside.values() for key in words)
    key = max(keys, key=keys.__getitem__, default="")
    if 2 * keys[key] <= written:
        return conversation
    # An empty message stays a turn, so that later turns keep their numbers.
    bare = {
        at: replace(spoken[at], text=words[key].strip() or "…")
        for at, words in inside.items()
        if key in words
    }
    return replace(conversation, messages=tuple(bare.get(at, m) for at, m in enumerate(messages)))


def _words_in(text: str) -> dict[str, str]:
    return {k: v for k, v in _object_in(text).items() if isinstance(v, str) and _WORDS_KEY.fullmatch(k)}


def _object_in(text: str) -> dict[str, object]:
    found = _OBJECT.fullmatch(text)
    try:
        return json.loads(found[1], strict=False) if found else {}  # models put line breaks inside strings
    except (ValueError, RecursionError):
        return {}
