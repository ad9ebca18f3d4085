"""The input or output of a span, which is in whatever shape the traced code used."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, Literal

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats import langchain
from oracle_pipeline.formats.gemini import is_relayed
from oracle_pipeline.formats.messages import add_message, is_message
from oracle_pipeline.formats.timeline import MAX_MESSAGES, Call, Timeline
from oracle_pipeline.formats.tools import tools_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    first_of,
    object_at,
    payload_of,
    result_of,
    tool_name_of,
)
from oracle_pipeline.model.conversation import Message, Speech, ToolCall, ToolSpec
from oracle_pipeline.text.literals import data_in

Side = Literal["user", "assistant"]

CUT_SHORT = "an input or output that was cut short"

_DEEPEST = 8  # wrappers around messages
_WRAPPERS: dict[Side, tuple[str, ...]] = {
    "user": (
        *("messages", "contents", "input", "inputs", "new_message", "prompt", "prompts", "question", "query"),
        *("message", "user_input", "user_message", "text", "content", "kwargs", "args"),
    ),
    "assistant": (
        *("messages", "choices", "candidates", "generations", "message", "output", "outputs", "final_output"),
        *("answer", "response", "reply", "completion", "content", "text"),
    ),
}
_ALTERNATIVES = ("choices", "candidates")  # of which only the first is used
_PROMPTS = ("system", "instructions", "system_instruction", "systemInstruction", "system_prompt")
# JSON that does not parse, as tracers leave it at their limit on length, and Langfuse's word for the same.
_UNFINISHED = re.compile(r"""\s*\[*\s*\{\s*["']|<truncated due to size""")
_NUL = re.compile(r"(?<!\\)\\u0000")  # dropped, as it is from a file
_AS_TEXT = re.compile(r"content=(?P<content>(['\"]).*?\2) (?:name|tool_call_id)='", re.DOTALL)


def decoded(value: Any) -> Any:
    """Exports hold JSON inside a string, and some hold that string inside another."""
    while isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        inner = data_in(_NUL.sub("", value.strip()))
        if inner is None or inner == value:
            break
        value = inner
    return value


class Payloads:
    """Reads the two sides of one span. What cannot be read is noted, and refuses nothing."""

    def __init__(self, catalog: Catalog | None, *, is_model: bool) -> None:
        self.prompts: list[str] = []
        self.skipped: Counter[str] = Counter()
        self.history_cut = False
        self._catalog = catalog
        self._is_model = is_model  # only a model's payloads must be messages
        self._tools: dict[str, ToolSpec] | None = None

    def tools(self) -> tuple[ToolSpec, ...] | None:
        return None if self._tools is None else tuple(self._tools.values())

    def offer(self, tools: Any) -> None:
        tools = decoded(tools)
        if not isinstance(tools, list):
            return
        listed: list[Any] = []
        for tool in map(decoded, tools):
            declared = first_of(object_at(tool), "function_declarations", "functionDeclarations")
            listed += declared if isinstance(declared, list) else [object_at(tool, "toolSpec") or tool]
        try:
            self._tools = (self._tools or {}) | {tool.name: tool for tool in tools_of(listed) or ()}
        except Invalid:
            self.skipped["a list of tools"] += 1

    def instruct(self, prompt: Any) -> None:
        prompt = decoded(prompt)
        parts = object_at(prompt).get("parts", prompt)
        for part in parts if isinstance(parts, list) else [parts]:
            text = first_of(part, "content", "text") if isinstance(part, dict) else part
            if isinstance(text, str) and text.strip():
                self.prompts.append(text)

    def messages(self, payload: Any, side: Side) -> tuple[Message, ...]:
        timeline = Timeline(self._catalog)
        for message in self._found(payload, side, _DEEPEST)[:MAX_MESSAGES]:
            try:
                add_message(message, timeline)
            except Invalid:
                timeline.skip("a message inside a span")
        self.prompts += timeline.prompts
        self.skipped += timeline.skipped
        self.history_cut |= timeline.history_cut
        own = (m for m in timeline.messages() if not (isinstance(m, Speech) and is_relayed(m.text)))
        return with_results_rejoined(tuple(own))

    def _found(self, payload: Any, side: Side, depth: int) -> list[Fields]:
        value = decoded(payload)
        if isinstance(value, str) and _UNFINISHED.match(value):
            self.skipped[CUT_SHORT] += 1
            return []
        if isinstance(value, str):
            return [{"role": side, "content": value}]
        if not value or not depth or not isinstance(value, list | dict):
            return []
        found = self._in_list(value, side, depth) if isinstance(value, list) else self._in(value, side, depth)
        if found is not None:
            return found
        if self._is_model and side == "assistant":  # structured output
            return [{"role": side, "content": payload_of(value)}]
        self.skipped["a model's input"] += 1
        return []

    def _in_list(self, items: list[Any], side: Side, depth: int) -> list[Fields] | None:
        if len(items) == 2 and items[0] in ("user", "human", "assistant", "ai", "system"):
            return [{"role": items[0], "content": items[1]}]
        if all("toolName" in object_at(item) for item in items):
            return [{"role": "assistant", "tool_calls": list(map(_plain_call, items))}]
        is_nested = len(items) == 1 or any(isinstance(item, list) for item in items)
        if any(map(is_message, items)) or (is_nested and not any(map(_is_part, items))):
            return [message for item in items for message in self._found(item, side, depth - 1)]
        return [{"role": side, "content": items}] if all(map(_is_part, items)) else None

    def _in(self, fields: dict[str, Any], side: Side, depth: int) -> list[Fields] | None:
        if fields.get("role") == "tool" and _is_definition(fields.get("content")):
            self.offer([fields["content"]])  # how Langfuse records the tools of a LangChain model
            return []
        fields = _with_calls_apart(fields)
        if calls := fields.get("toolCalls"):
            listed = decoded(calls)
            fields = fields | {
                "tool_calls": list(map(_plain_call, listed)) if type(listed) is list else calls
            }
        if is_message(fields) and ("role" in fields or "type" in fields or "lc" in fields):
            return [fields]
        if fields.get("tool_calls") and side == "assistant":
            return [fields | {"role": side}]
        self.history_cut |= bool(fields.get("previous_response_id"))
        for holder in (fields, object_at(fields, "config"), object_at(fields, "toolConfig")):
            self.instruct(first_of(holder, *_PROMPTS))
            self.offer(holder.get("tools") or holder.get("functions"))
        name = next((name for name in _WRAPPERS[side] if fields.get(name)), None)
        if name is None:
            return [] if any(name in fields for name in _WRAPPERS[side]) else None
        inner = fields[name]
        is_choice = name in _ALTERNATIVES and isinstance(inner, list)
        return self._found(inner[0] if is_choice else inner, side, depth - 1)


def with_results_rejoined(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Some tracers write one id on a call and another on its result, which leaves only their order."""
    joined: list[Message] = []
    waiting: list[tuple[int, ToolCall]] = []
    for message in messages:
        if isinstance(message, ToolCall) and message.result is None:
            waiting.append((len(joined), message))
        elif isinstance(message, ToolCall) and message.name == "unnamed" and waiting:
            place, call = waiting.pop(0)
            joined[place] = replace(call, result=message.result, error=message.error, failed=message.failed)
            continue
        elif isinstance(message, Speech):
            waiting = []
        joined.append(message)
    return tuple(joined)


def _with_calls_apart(message: dict[str, Any]) -> dict[str, Any]:
    """Koog writes a model's calls as a tool's content, and Langfuse leaves LangChain's there as well."""
    parts = message.get("content") if message.get("role") in ("assistant", "tool") else None
    if not parts or not isinstance(parts, list):
        return message
    if all("arguments" in object_at(part, "function") for part in parts):
        return {"role": "assistant", "tool_calls": parts}
    if message.get("tool_calls"):
        return message | {
            "content": [p for p in parts if object_at(p).get("type") not in langchain.CALL_BLOCKS]
        }
    return message


def _is_part(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and "message" not in item
        and not item.keys().isdisjoint(("type", "text", "toolUse", "toolResult"))
    )


def _is_definition(content: Any) -> bool:
    return "name" in object_at(content, "function") or {"name", "input_schema"} <= object_at(content).keys()


def _plain_call(call: Any) -> Any:
    """A call as the Vercel AI SDK's telemetry writes it, in OpenAI's shape."""
    if "toolName" not in object_at(call):
        return call
    return {"id": call.get("toolCallId"), "name": call["toolName"], "args": first_of(call, "input", "args")}


def tool_call(name: Any, given: Any, output: Any, error: str | None, catalog: Catalog | None) -> ToolCall:
    """From a tool's span. Frameworks record the message around a result as often as the result."""
    given, value = decoded(given), decoded(output)
    # An error may go on with its traceback, which would make every refusal a crash.
    error = error and (error.partition("Traceback (most recent")[0].strip() or error)
    if isinstance(given, dict) and given.keys() == {"args", "kwargs"} and not given["args"]:
        given = given["kwargs"]
    if isinstance(value, dict) and value.keys() == {"output"}:
        value = output = value["output"]
    if isinstance(value, dict) and langchain.claims(value):
        message = langchain.fields_of(value)
        output = message.get("content")
        error = result_of(output) if message.get("status") == "error" else error
    elif isinstance(value, dict) and isinstance(value.get("content"), list) and "isError" in value:  # MCP
        output = value["content"]
        error = result_of(output) if value["isError"] else error
    elif isinstance(value, str):
        written = _AS_TEXT.match(value)
        output = (written and data_in(written["content"])) or value
    timeline = Timeline(catalog)
    result = error if output is None else result_of(output)
    timeline.add(Call(tool_name_of(name or "unnamed"), payload_of(given), result, error))
    [call] = timeline.messages()
    assert isinstance(call, ToolCall)
    return call
