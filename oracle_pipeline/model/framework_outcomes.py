"""What agent frameworks put in place of a result when a tool gave none, worded as in their source."""

import re
from typing import Literal

# "raised": the tool threw, and what follows says whether that was a refusal or a fault.
Stated = Literal["refused", "faulted", "unknown_tool", "interrupted", "no_result", "raised"]

_NAME = r"\S{1,130}"
_TEXTS: dict[Stated, tuple[str, ...]] = {
    "unknown_tool": (
        rf"Tool {_NAME} not found",  # OpenAI Agents SDK, ADK
        rf"The function {_NAME} is not currently available",  # Pipecat
        rf"Invoking {_NAME} failed as no tool with that name",  # ADK
    ),
    "faulted": (
        rf"Tool {_NAME} timed out after",  # OpenAI Agents SDK
        rf"Tool {_NAME} failed after \d+ attempt",  # LangChain
        r"Tool execution error$",  # LangChain
        r"the tool returned an invalid output",  # LiveKit
        rf"The function {_NAME} failed and returned no result",  # Pipecat
        r"MCP tool execution failed",  # ADK
    ),
    "refused": (
        r"Tool execution was not approved",  # OpenAI Agents SDK
        r"Multiple handoffs detected",  # OpenAI Agents SDK
        r"(?:User rejected the tool call|Tool call limit exceeded|Tool input validation error)",  # LangChain
        rf"Error invoking tool {_NAME} with kwargs",  # LangGraph, for arguments that do not fit
        r"Error parsing arguments for",  # LiveKit
        r"This tool call (?:is rejected|requires confirmation)",  # ADK
        rf"Invoking {_NAME} failed (?:as the following mandatory|due to argument validation)",  # ADK
    ),
    "interrupted": (
        r"Tool execution cancelled",  # OpenAI Agents SDK
        r"CANCELLED: this tool call",  # Pipecat
        r"Request cancelled$",  # MCP
    ),
    "no_result": (r"The tool call is still in progress",),  # LiveKit
    "raised": (
        r"An error occurred while running the tool",  # OpenAI Agents SDK
        rf"Error executing tool {_NAME} with kwargs .{{0,1500}}? with error:",  # LangGraph
        r"Error executing tool [^\s:]{1,130}(?=\s*$)",  # MCP, which adds a message where the tool gave one
    ),
}
_ANY = re.compile(
    r"""(?:\{\s*["']error["']:\s*)?["']?(?:"""
    + "|".join(f"(?P<{stated}>{'|'.join(texts)})" for stated, texts in _TEXTS.items())
    + ")"
)
_BY_GROUP: dict[str | None, Stated] = {stated: stated for stated in _TEXTS}


def stated_by_framework(text: str) -> tuple[Stated, str] | None:
    """The outcome, and whatever the framework added to its fixed words."""
    found = _ANY.match(text)
    return (_BY_GROUP[found.lastgroup], text[found.end() :]) if found else None
