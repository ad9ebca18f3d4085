"""Each text is the framework's own, as a model is shown it."""

import json

import pytest

from oracle_pipeline.model.conversation import ToolCall
from oracle_pipeline.model.tool_outcomes import outcome_of

RAISED = "An error occurred while running the tool."
WITH_KWARGS = "tool 'book_room' with kwargs {'timeout': 5} with error:\n %s\n Please fix the error."


def adk(text):
    return json.dumps({"error": text})


TEXTS = {
    "faulted": [
        RAISED,
        f"{RAISED} Please try again. Error: 'rooms'",
        "Tool 'book_room' timed out after 0.05 seconds.",
        "An internal error occurred",
        "Tool 'book_room' failed after 3 attempts with OSError: disk. Please try again.",
        "Error executing " + WITH_KWARGS % "list index out of range",
        "Error: KeyError('rooms')\n Please fix your mistakes.",
        "The function `book_room` failed and returned no result.",
        adk("Invoking `book_room()` failed with an internal error."),
        adk("MCP tool execution failed: closed"),
        "Error executing tool book_room",
    ],
    "refused": [
        f"{RAISED} Please try again. Error: guest not found",
        "Tool execution was not approved.",
        "Multiple handoffs detected, ignoring this one.",
        "Error parsing arguments for `book_room`: timeout is missing",
        "User rejected the tool call for `book_room` with id 1. The tool was not executed.",
        "Tool call limit exceeded. Do not call 'book_room' again.",
        "Error invoking " + WITH_KWARGS % "night: Field required",
        "Error executing " + WITH_KWARGS % "that room is already taken",
        adk("This tool call is rejected."),
        adk("This tool call requires confirmation, please approve or reject."),
        "Error executing tool book_room: the hotel is full",
    ],
    "unknown_tool": [
        "Tool 'book_room' not found.",
        "Unknown function: book_room - available tools: find_room",
        "Error: book_room is not a valid tool, try one of [find_room].",
        "The function `book_room` is not currently available.",
        adk("Invoking `book_room()` failed as no tool with that name is available."),
        "Unknown tool: book_room",
    ],
    "interrupted": ["CANCELLED", "CANCELLED: this tool call was cancelled before it returned a result"],
    "no_result": ["IN_PROGRESS", "The tool call is still in progress."],
    "ok": ["COMPLETED", "Tool hire is booked for Friday."],
}


@pytest.mark.parametrize(("outcome", "text"), [(o, text) for o, texts in TEXTS.items() for text in texts])
def test_a_frameworks_own_words_give_the_outcome(outcome, text):
    assert outcome_of(ToolCall("book_room", result=text)) == outcome


@pytest.mark.parametrize("tool", ["cancel_booking", "get_status"])
def test_a_status_that_the_tool_may_have_meant_is_its_answer(tool):
    assert outcome_of(ToolCall(tool, result="CANCELLED")) == "ok"
