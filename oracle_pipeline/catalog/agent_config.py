"""An ElevenLabs agent's JSON config: reads its prompt and tool bindings, and edits them in place."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from oracle_pipeline.catalog.agent_config_json import find, put
from oracle_pipeline.catalog.model import Tool
from oracle_pipeline.model.errors import OracleError

PROMPT_POINTER = "/conversation_config/agent/prompt/prompt"
# Tools that the platform itself provides. They have no id, and a catalog need not describe them.
BUILT_IN_TOOLS = frozenset(
    {
        "end_call", "language_detection", "play_keypad_touch_tone", "skip_turn",
        "transfer_to_agent", "transfer_to_number", "voicemail_detection",
    }
)  # fmt: skip

_NODE_POINTER = re.compile(r"(?P<node>(?P<agent>.*)/workflow/nodes/[^/]+)/.+")
_STRING_PIECE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Bindings:
    ids: tuple[str, ...]
    named: dict[str, str]  # built-in and inline tools: description by name
    has_unlisted: bool  # an MCP server brings tools that the config does not name


def holds_prompt(file_text: str) -> bool:
    """Whether this is an agent's config. One that is broken raises, rather than being read as prose."""
    return '"conversation_config"' in file_text and find(file_text, PROMPT_POINTER) is not None


def read_prompt(file_text: str, pointer: str) -> tuple[str, int]:
    """The prompt, and the line of the file that holds it."""
    span = find(file_text, pointer)
    if span is None or not isinstance(span.value, str | None):
        raise OracleError(f"no text at {pointer}; an ElevenLabs agent keeps its prompt at {PROMPT_POINTER}")
    return span.value or "", file_text.count("\n", 0, span.start) + 1


def replace_prompt(file_text: str, pointer: str, new_text: str) -> str:
    """The file with that prompt changed. What the old and new text share keeps its escapes."""
    old_text, _ = read_prompt(file_text, pointer)
    span = find(file_text, pointer)
    if "\r\n" in old_text:
        new_text = re.sub("\r?\n", "\r\n", new_text)
    if span is None or span.value is None:
        return put(file_text, pointer, new_text)
    pieces = _STRING_PIECE.findall(file_text[span.start + 1 : span.end - 1])  # one for each character
    head = _shared_length(old_text, new_text)
    tail = _shared_length(old_text[head:][::-1], new_text[head:][::-1])
    middle = json.dumps(new_text[head : len(new_text) - tail], ensure_ascii=file_text.isascii())[1:-1]
    body = "".join([*pieces[:head], middle, *pieces[len(pieces) - tail :]])
    return file_text[: span.start + 1] + body + file_text[span.end - 1 :]


def bindings_of(file_text: str, pointer: str) -> Bindings | None:
    """The tools of the agent, or the workflow node, whose prompt is there. None for other kinds of JSON."""
    agent_pointer, node_pointer = _owners(pointer)
    agent = find(file_text, agent_pointer) if agent_pointer is not None else None
    if agent is None:
        return None
    node = find(file_text, node_pointer) if node_pointer else None
    return config_bindings(agent.value, node.value if node else None)


def config_bindings(config: Any, node: Any = None) -> Bindings:
    """A node has the agent's tools and its own. The agent stands in for any node, so it has them all."""
    nodes = workflow_nodes(config).values()
    holders = [config, *(n for n in nodes if node is None or n == node or n.get("type") != "override_agent")]
    ids: list[Any] = []
    named: dict[str, str] = {}
    has_unlisted = False
    for holder in holders:
        prompt = dig(holder, "conversation_config", "agent", "prompt")
        ids += [*listed(prompt, "tool_ids"), *listed(holder, "additional_tool_ids")]
        ids += [dig(tool, "tool_id") for tool in listed(holder, "tools")]
        named.update(_named_tools(prompt))
        has_unlisted |= bool(listed(prompt, "mcp_server_ids") or listed(prompt, "native_mcp_server_ids"))
    return Bindings(tuple(dict.fromkeys(i for i in ids if isinstance(i, str))), named, has_unlisted)


def bind_tool(file_text: str, pointer: str, tool: Tool) -> str:
    """The file with the tool bound to the agent or node whose prompt is there; unchanged if it is bound."""
    bindings = bindings_of(file_text, pointer)
    if bindings is None:
        raise OracleError(f"{pointer} is not the prompt of an ElevenLabs agent or workflow node")
    if tool.id in bindings.ids or tool.name in bindings.named:
        return file_text
    if tool.id is None:
        raise OracleError(f"the catalog gives {tool.name} no `id`, by which the agent's config would bind it")
    agent, node = _owners(pointer)
    ids = f"{node}/additional_tool_ids" if node else f"{agent}/conversation_config/agent/prompt/tool_ids"
    return put(file_text, f"{ids}/-", tool.id)


def workflow_nodes(config: Any) -> dict[str, dict[str, Any]]:
    nodes = dig(config, "workflow", "nodes")
    return {k: node for k, node in nodes.items() if isinstance(node, dict)} if isinstance(nodes, dict) else {}


def tool_described(record: Any) -> tuple[str, str] | None:
    """Name and description, from a tool's config or from the API's record around one."""
    config = dig(record, "tool_config") or record
    name, description = dig(config, "name"), dig(config, "description")
    if not (isinstance(name, str) and name.strip()):
        return None
    return name.strip(), description if isinstance(description, str) else ""


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Any, *keys: str) -> list[Any]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def _shared_length(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _named_tools(prompt: Any) -> Iterator[tuple[str, str]]:
    built_in = dig(prompt, "built_in_tools")
    for name, config in built_in.items() if isinstance(built_in, dict) else ():
        if config is not None:
            yield tool_described(config) or (name, "")
    yield from filter(None, map(tool_described, listed(prompt, "tools")))


def _owners(pointer: str) -> tuple[str | None, str | None]:
    """Pointers to the agent and to the workflow node that a prompt belongs to."""
    if in_node := _NODE_POINTER.fullmatch(pointer):
        return in_node["agent"], in_node["node"]
    return (pointer.removesuffix(PROMPT_POINTER) if pointer.endswith(PROMPT_POINTER) else None), None
