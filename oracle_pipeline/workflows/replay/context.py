"""What the model is told: one agent's prompt, filled in for the call, and the conversation so far."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from oracle_pipeline.model.conversation import Conversation, Message, Speech, ToolCall

PLACEHOLDER = re.compile(r"\$?\{\{?\s*([\w.]+)\s*\}\}?")
_AROUND = 30  # characters on each side of a placeholder, by which its value is found in a recorded prompt


def system_message(prompt: str, old_prompt: str, conversation: Conversation) -> str:
    """Facts of the briefing that no placeholder takes come last, since the checks hold them to be known."""
    briefing = dict(conversation.briefing or {})
    values = _recorded_values(old_prompt, conversation.system_prompt or "") | briefing
    filled = PLACEHOLDER.sub(lambda found: _as_text(values.get(found[1], found[0])), prompt)
    taken = {*PLACEHOLDER.findall(prompt), *PLACEHOLDER.findall(old_prompt)}
    facts = {name: value for name, value in briefing.items() if name not in taken}
    return f"{filled}\n\nKnown about this call: {_as_text(facts)}" if facts else filled


def chat_messages(system: str, messages: Sequence[Message]) -> list[dict[str, Any]]:
    chat: list[dict[str, Any]] = [{"role": "system", "content": system}]
    for position, message in enumerate(messages):
        if isinstance(message, Speech):
            chat.append(
                {"role": "user" if message.role == "caller" else "assistant", "content": message.text}
            )
        elif not message.by_caller:
            call_id = f"call{position:05}"  # some endpoints take exactly nine letters and digits
            function = {"name": message.name, "arguments": _arguments(message)}
            if chat[-1]["role"] != "assistant":
                chat.append({"role": "assistant", "content": ""})
            chat[-1]["tool_calls"] = [{"id": call_id, "type": "function", "function": function}]
            chat.append(
                {"role": "tool", "tool_call_id": call_id, "content": message.result or message.error or ""}
            )
    return chat


def _recorded_values(template: str, recorded: str) -> dict[str, str]:
    return dict(_values_between(PLACEHOLDER.split(template), recorded)) if recorded else {}


def _values_between(parts: list[str], recorded: str) -> Iterator[tuple[str, str]]:
    for before, name, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        ending = re.escape(after[:_AROUND]) or r"\s*\Z"
        if found := re.search(f"{re.escape(before[-_AROUND:])}(.*?){ending}", recorded, re.DOTALL):
            yield name, found[1]


def _arguments(call: ToolCall) -> str:
    """Endpoints take only a JSON object, and a log may hold a bare value."""
    try:
        is_object = isinstance(json.loads(call.input), dict)
    except (ValueError, RecursionError):
        is_object = False
    return call.input if is_object else json.dumps({"input": call.input} if call.input else {})


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
