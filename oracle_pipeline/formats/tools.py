"""Lists of the tools that an agent was offered, in any vendor's shape."""

from typing import Any

from oracle_pipeline.formats.values import Invalid, first_of, object_at, payload_of, tool_name_of
from oracle_pipeline.model.conversation import ToolSpec

_WRAPPERS = ("function", "custom", "tool_config")
_SCHEMAS = ("parameters", "input_schema", "inputSchema")


def is_tool(value: Any) -> bool:
    return isinstance(value, dict) and (
        any("name" in object_at(value, wrapper) for wrapper in _WRAPPERS)
        or ("name" in value and any(schema in value for schema in _SCHEMAS))
    )


def tools_of(value: Any) -> tuple[ToolSpec, ...] | None:
    if value is None:
        return None
    if isinstance(value, dict):
        value = [{"name": name, **object_at(tool)} for name, tool in value.items()]
    if not isinstance(value, list):
        raise Invalid("tools must be a list")
    tools = []
    for number, tool in enumerate(value, start=1):
        try:
            tools.append(_tool(tool))
        except Invalid as error:
            raise error.within(f"tool {number}") from None
    return tuple(tools)


def _tool(tool: Any) -> ToolSpec:
    if not isinstance(tool, dict):
        return ToolSpec(tool_name_of(tool))
    inner = object_at(first_of(tool, *_WRAPPERS)) or tool
    # A vendor's own tool, such as web search, has a type and no name.
    name = inner.get("name") or (tool.get("type") if tool.get("type") != "function" else None)
    description = first_of(inner, "description", "doc")
    schema = object_at(first_of(inner, *_SCHEMAS))
    return ToolSpec(
        tool_name_of(name), description if isinstance(description, str) else "", payload_of(schema or None)
    )
