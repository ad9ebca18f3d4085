"""Lists of the tools that an agent was offered, in any vendor's shape."""

import marshal
import re
from functools import lru_cache
from typing import Any

from oracle_pipeline.formats.values import (
    Invalid,
    check_depth,
    first_of,
    object_at,
    objects_among,
    payload_of,
    tool_name_of,
)
from oracle_pipeline.model.conversation import ToolSpec

_WRAPPERS = ("function", "custom", "tool_config", "toolSpec", "systemTool")
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
_GEMINI_TOOLS = ("functionDeclarations", "function_declarations")
_GEMINI_OWN = re.compile(r"search|retrieval|maps|code_?execution|url_?context|computer_?use|^mcp", re.I)
_GEMINI_TYPE = re.compile(r'"type":"(?:OBJECT|ARRAY|STRING|NUMBER|INTEGER|BOOLEAN|NULL)"')


def is_tool(value: Any) -> bool:
    return isinstance(value, dict) and (
        any("name" in object_at(value, wrapper) for wrapper in _WRAPPERS)
        or any(kind in value for kind in _GEMINI_TOOLS)
        or ("name" in value and any(schema in value for schema in _SCHEMAS))
    )


def tools_of(value: Any) -> tuple[ToolSpec, ...] | None:
    if value is None:
        return None
    try:
        packed = marshal.dumps(value)  # equal lists may differ in bytes, which only costs a second reading
    except ValueError:  # it holds something that JSON does not, such as a Parquet file's dates
        return _read(value)
    return _read_packed(packed)


@lru_cache(maxsize=16)  # the conversations of one agent all carry the same list
def _read_packed(packed: bytes) -> tuple[ToolSpec, ...]:
    return _read(marshal.loads(packed))


def _read(value: Any) -> tuple[ToolSpec, ...]:
    if isinstance(value, dict):
        value = [{"name": name, **object_at(tool)} for name, tool in value.items()]
    if not isinstance(value, list):
        raise Invalid("tools must be a list")
    tools = []
    for number, tool in enumerate(value, start=1):
        try:
            tools += _tools_in(tool)
        except Invalid as error:
            raise error.within(f"tool {number}") from None
    return tuple(tools)


def _tools_in(entry: Any) -> list[ToolSpec]:
    """One entry of a list may stand for several tools, or for none."""
    if not isinstance(entry, dict):
        return [_tool(entry)]
    if entry.get("type") == "namespace":
        return [*map(_tool, objects_among(entry.get("tools"))), ToolSpec("namespace")]
    if entry.keys() & {"name", "type", *_WRAPPERS} or not entry:
        return [_tool(entry)]
    # Gemini's entry is an object of kinds: its functions, and its own tools under their names.
    tools: list[ToolSpec] = []
    for kind, value in entry.items():
        if kind in _GEMINI_TOOLS:
            tools += map(_tool, objects_among(value))
        elif value is not None and _GEMINI_OWN.search(kind):
            tools.append(_tool("mcp" if kind.startswith("mcp") else kind))
    return tools if tools or "cachePoint" in entry else [_tool(entry)]


def _tool(tool: Any) -> ToolSpec:
    if not isinstance(tool, dict):
        return ToolSpec(tool_name_of(tool))
    inner = object_at(first_of(tool, *_WRAPPERS)) or tool
    # A vendor's own tool, such as web search, has a type and no name.
    name = inner.get("name") or (tool.get("type") if tool.get("type") != "function" else None)
    description = first_of(inner, "description", "doc")
    schema = object_at(first_of(inner, *_SCHEMAS))
    schema = object_at(first_of(schema, "json", "jsonSchema")) or schema  # as Bedrock and Vercel wrap it
    return ToolSpec(
        tool_name_of(name), description if isinstance(description, str) else "", _schema_text(schema)
    )


def _schema_text(schema: dict[str, Any]) -> str:
    """As JSON Schema, whose types Gemini writes in capitals, beside a null for all that is not set."""
    text = payload_of(schema or None)
    if schema.get("type") != "OBJECT":
        return text
    check_depth(schema, "a tool's schema")
    return _GEMINI_TYPE.sub(lambda found: found[0].lower(), payload_of(_without_nulls(schema)))


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: _without_nulls(inner) for name, inner in value.items() if inner is not None}
