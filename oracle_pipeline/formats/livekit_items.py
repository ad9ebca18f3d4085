"""The items of a LiveKit chat history. They look like OpenAI Responses items, and mean other things."""

from typing import Any, Literal

from oracle_pipeline.formats.timeline import Call, Timeline, role_of
from oracle_pipeline.formats.values import (
    Fields,
    first_of,
    flag_of,
    fold_fields,
    id_of,
    object_at,
    payload_of,
    result_of,
    tool_name_of,
)
from oracle_pipeline.text.vocabulary import word_set

_EVENTS = word_set(
    "conversation_item_added function_tools_executed user_input_transcribed speech_created metrics_collected "
    "agent_state_changed user_state_changed session_usage_updated tool_execution_updated"
)
_WORDLESS = ("image_content", "cache_breakpoint")


def is_event(entry: Fields) -> bool:
    return isinstance(entry.get("type"), str) and entry["type"] in _EVENTS


def claims(item: Fields) -> bool:
    kind = item.get("type")
    if kind == "message":
        content = item.get("content")
        return isinstance(content, list) and ("interrupted" in item or any(type(p) is str for p in content))
    if kind == "function_call_output":
        return "is_error" in item or "isError" in item
    if kind == "function_call":
        return not item.keys().isdisjoint(("extra", "args", "group_id", "created_at", "createdAt"))
    return kind in ("agent_handoff", "agent_config_update") or is_event(item)


def add_item(item: Fields, timeline: Timeline) -> None:
    """For an item that stands among messages of other shapes."""
    Items(timeline).add(item)


def ended_by(close_reason: Any) -> Literal["agent", "caller"] | None:
    """LiveKit's `user_initiated` is the agent's own code closing the session."""
    reason = str(close_reason).lower().removeprefix("cr_")
    if reason == "participant_disconnected":
        return "caller"
    return "agent" if reason in ("user_initiated", "task_completed", "completed") else None


class Items:
    def __init__(self, timeline: Timeline) -> None:
        self.tools: dict[str, None] = {}  # every name that an agent was ever given, in order
        self.instructions: list[str] = []
        self._timeline = timeline
        self._agent: str | None = None

    def add(self, item: Fields) -> None:
        item, timeline = fold_fields(item), self._timeline
        kind = item.get("type", "message")
        if object_at(item, "extra").get("is_summary"):
            timeline.add_summary(self._words(item.get("content")))
        elif kind == "message":
            timeline.say(role_of(item), self._words(item.get("content")), item | {"agent": self._agent})
        elif kind == "function_call":
            given = payload_of(first_of(item, "arguments", "args"))
            timeline.ask(item.get("callid"), Call(tool_name_of(item.get("name")), given, agent=self._agent))
        elif kind == "function_call_output":
            call = timeline.answer(item.get("callid"), item.get("name"), result_of(item.get("output")))
            call.failed = flag_of(item.get("iserror"), "is_error")
        elif kind == "agent_handoff":
            if self._agent is None and (old := id_of(item.get("oldagentid"), "old_agent_id")):
                timeline.attribute_to(old)
            self._agent = id_of(item.get("newagentid"), "new_agent_id")
        elif kind == "agent_config_update":
            self.instructions.append(self._words(item.get("instructions")))
            if isinstance(added := item.get("toolsadded"), list):
                self.tools |= dict.fromkeys(map(tool_name_of, added))
        else:
            timeline.skip("an item", kind)

    def _words(self, content: Any) -> str:
        parts = content if isinstance(content, list) else [content]
        return self._timeline.words([_plain(part) for part in parts if part is not None])


def _plain(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    if "audio" in part:  # instructions, which come in a spoken and a written form
        return part["audio"]
    return "" if part.get("type") in _WORDLESS else part
