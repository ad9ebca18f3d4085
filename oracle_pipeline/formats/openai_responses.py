"""OpenAI Responses items other than messages, which read like chat messages."""

from oracle_pipeline.formats import openai_chat
from oracle_pipeline.formats.timeline import Call, Timeline
from oracle_pipeline.formats.tools import tools_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    error_of,
    first_of,
    payload_of,
    result_of,
    tool_name_of,
)

_ANSWERED_LATER = ("function_call", "custom_tool_call")
_SEARCHES = ("file_search_call", "web_search_call")
_SILENT = ("reasoning", "item_reference", "compaction", "compaction_trigger", "program", "program_output")
_TOOL_LISTS = ("mcp_list_tools", "additional_tools", "tool_search_output")


def claims(item: Fields) -> bool:
    kind = item.get("type")
    return kind in _TOOL_LISTS or (
        "role" not in item
        and isinstance(kind, str)
        and (
            kind in _SILENT
            or kind.endswith(("_call", "_call_output", "_call_result"))
            or "_approval_" in kind
        )
    )


def add_item(item: Fields, timeline: Timeline) -> None:
    kind = item.get("type")
    call_id = first_of(item, "call_id", "callId")
    if kind in _TOOL_LISTS:
        timeline.add_tools(tools_of(item.get("tools")))
    elif "role" in item or not isinstance(kind, str):
        openai_chat.add_message(item, timeline)
    elif kind in _ANSWERED_LATER:
        given = payload_of(first_of(item, "arguments", "input"))
        timeline.ask(call_id, Call(tool_name_of(item.get("name")), given))
    elif kind.endswith(("_call_output", "_call_result")):
        result = result_of(item.get("output"))
        call = timeline.answer(call_id, item.get("name"), result, _error(item, result))
        call.failed = item.get("is_error") is True
    elif kind.endswith("_call"):
        timeline.ask(call_id or item.get("id"), _hosted_call(item))
        timeline.consulted_knowledge_base |= kind in _SEARCHES
    elif kind == "compaction":
        timeline.add_summary()
    elif "content" in item and kind not in _SILENT:
        # Other kinds keep being added and can be passed over, unless words would be lost with them.
        raise Invalid("role is missing")
    elif not claims(item):
        timeline.skip("an item", kind)


def _hosted_call(item: Fields) -> Call:
    """A tool that OpenAI ran: the one item holds the call and, where it is recorded at all, the result."""
    output = first_of(item, "output", "results", "outputs")
    result = result_of(output) if output is not None or item.get("status") == "completed" else None
    name = tool_name_of(item.get("name") or item["type"].removesuffix("_call"))
    given = payload_of(first_of(item, "arguments", "queries", "action", "code"))
    return Call(name, given, result, _error(item, result))


def _error(item: Fields, result: str | None) -> str | None:
    return error_of(item.get("error") or item.get("status") == "failed", result)
