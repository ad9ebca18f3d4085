from oracle_pipeline.model.conversation import ToolSpec
from tests.support.reading import calls_in, outline, read_one


def text(words, kind="text"):
    return {"type": kind, "text": words}


def test_anthropic_blocks():
    asked = [
        {"type": "thinking", "thinking": "It may be $99."},
        text("Let me "),
        text("check."),
        {"type": "tool_use", "id": "a", "name": "rent", "input": {"beds": 1}},
        {"type": "tool_use", "id": "b", "name": "fees", "input": {}},
    ]
    answered = [
        {"type": "tool_result", "tool_use_id": "b", "content": "timed out", "is_error": True},
        {"type": "tool_result", "tool_use_id": "a", "content": [text("1845")]},
    ]
    conversation = read_one(
        {
            "system": [text("You lease flats.")],
            "tools": [{"name": "rent", "description": "Rents", "input_schema": {}}],
            "messages": [
                {"role": "user", "content": [{"type": "image", "source": {}}, text("How much?")]},
                {"role": "assistant", "content": asked},
                {"role": "user", "content": answered},
                {"role": "assistant", "content": "$1,845."},
            ],
        }
    )
    assert (conversation.system_prompt, conversation.tools) == (
        "You lease flats.",
        (ToolSpec("rent", "Rents"),),
    )
    assert outline(conversation) == [
        ("caller", "How much?"),
        ("agent", "Let me check."),
        ("rent", "1845"),
        ("fees", "timed out"),
        ("agent", "$1,845."),
    ]
    assert [(c.input, c.error) for c in calls_in(conversation)] == [('{"beds":1}', None), ("{}", "timed out")]


def test_an_anthropic_server_tool_is_answered_inside_its_message():
    blocks = [
        {"type": "mcp_tool_use", "id": "s", "name": "hours", "input": {}},
        {"type": "mcp_tool_result", "tool_use_id": "s", "content": [text("9:00")]},
        text("At nine."),
    ]
    assert outline(read_one([{"role": "assistant", "content": blocks}])) == [
        ("hours", "9:00"),
        ("agent", "At nine."),
    ]


ITEMS = [
    {"role": "user", "content": "Why was I charged?"},
    {"type": "reasoning", "id": "rs_a", "summary": [], "content": [text("Hmm.", "reasoning_text")]},
    {"type": "function_call", "id": "fc_a", "call_id": "a", "name": "transfer_to_billing", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "a", "output": '{"assistant": "Billing"}'},
    {"type": "a_kind_from_next_year"},
    {"type": "message", "id": "msg_a", "role": "assistant", "content": [text("A late fee.", "output_text")]},
]


def test_responses_items_with_a_handoff():
    conversation = read_one(ITEMS)
    asked, transfer, said = conversation.messages
    assert (asked.text, transfer.handoff_to) == ("Why was I charged?", "billing")
    assert (said.text, said.id) == ("A late fee.", "msg_a")


def test_responses_items_in_their_wrappers():
    for saved in ({"items": ITEMS}, {"input": ITEMS}, {"input": "Why was I charged?", "output": ITEMS[1:]}):
        assert read_one(saved) == read_one(ITEMS)
    assert read_one({"instructions": "Be kind.", "input": ITEMS}).system_prompt == "Be kind."


def test_hosted_tools():
    items = [
        {"type": "mcp_call", "id": "m", "name": "balance", "arguments": "{}", "output": None, "error": "502"},
        {"type": "file_search_call", "id": "f", "status": "completed", "queries": ["fees"], "results": None},
        ITEMS[-1],
        ITEMS[-1],
    ]
    failed, search, first, second = read_one(items).messages
    assert (failed.name, failed.error, search.name, search.error) == ("balance", "502", "file_search", None)
    assert (first.used_knowledge_base, second.used_knowledge_base) == (True, False)
