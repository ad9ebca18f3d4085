import difflib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_pipeline.catalog.agent_config import PROMPT_POINTER, bind_tool, read_prompt, replace_prompt
from oracle_pipeline.catalog.model import SourceFile, Tool
from oracle_pipeline.catalog.parse import parse_catalog
from oracle_pipeline.model.errors import OracleError

NODE_POINTER = "/workflow/nodes/a~1b/additional_prompt"
BOOK = Tool("book_table", "book", id="tool_book")
CATALOG = f"""
agents:
  host: {{prompt: agent_configs/host.json, tools: [book_table, search_menu]}}
  billing: {{prompt: "agent_configs/host.json#{NODE_POINTER}"}}
tools:
  get_hours: {{id: tool_hours}}
  get_bill: {{id: tool_bill}}
  book_table: {{id: tool_book}}
  search_menu:
"""


def config(**changes):
    prompt = {"prompt": 'You are Mae.\nSay "One moment" at the café.', "tool_ids": ["tool_hours"]} | changes
    nodes = {
        "a/b": {"type": "override_agent", "additional_prompt": "Take payments."},
        "c": {"type": "override_agent", "additional_tool_ids": ["tool_bill"]},
    }
    return {
        "name": "Host",
        "conversation_config": {"agent": {"prompt": prompt}},
        "workflow": {"nodes": nodes},
    }


def catalog_of(agent, **others):
    files = {"agent_configs/host.json": agent, **others}
    texts = {
        name: value if isinstance(value, str) else json.dumps(value, indent=2)
        for name, value in files.items()
    }
    return parse_catalog(
        CATALOG, "oracle.yaml", {n: SourceFile(t.encode(), "") for n, t in texts.items()}.get
    )


def added_and_removed(before, after):
    return [line for line in difflib.ndiff(before.split("\n"), after.split("\n")) if line[0] in "+-"]


def test_a_prompt_is_read_with_its_line():
    agents = catalog_of(config()).agents
    assert agents["host"].prompt.text == 'You are Mae.\nSay "One moment" at the café.'
    assert (agents["host"].prompt.pointer, agents["host"].prompt.line) == (PROMPT_POINTER, 6)
    assert (agents["billing"].prompt.text, agents["billing"].prompt.line) == ("Take payments.", 17)


def test_the_config_decides_what_is_bound():
    built_in = {"end_call": {"name": "end_call"}, "skip_turn": None}
    catalog = catalog_of(config(built_in_tools=built_in, tools=[{"name": "send_sms"}]))
    assert catalog.agents["host"].tools == ("search_menu", "get_hours", "get_bill", "end_call", "send_sms")
    assert catalog.agents["billing"].tools == ("get_hours", "end_call", "send_sms")
    assert catalog.tools_complete


@pytest.mark.parametrize("changes", [{"tool_ids": ["tool_new"]}, {"mcp_server_ids": ["mcp_1"]}])
def test_with_tools_that_cannot_be_named_none_is_known_to_be_missing(changes):
    assert not catalog_of(config(**changes)).tools_complete


def test_a_new_tool_is_found_through_the_projects_tool_list():
    index = {"tools": [{"id": "tool_new", "config": "t/new.json"}]}
    catalog = catalog_of(
        config(tool_ids=["tool_new"]), **{"tools.json": index, "t/new.json": {"name": "get_wine"}}
    )
    assert "get_wine" in catalog.agents["host"].tools
    assert catalog.tools["get_wine"].id == "tool_new" and catalog.tools_complete


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (json.dumps(config())[:-5], "line 3: .* not valid JSON at line 1"),
        (config() | {"workflow": 1}, "line 4: .* no text at"),
    ],
)
def test_a_broken_config_is_a_mistake_at_the_line_that_names_it(agent, cause):
    with pytest.raises(OracleError, match=cause):
        catalog_of(agent)


def test_replacing_a_prompt_changes_only_its_words():
    text = "\ufeff" + json.dumps(config(), indent="\t").replace("Mae", "Mae\\/Jo").replace("\n", "\r\n")
    old, _ = read_prompt(text, PROMPT_POINTER)
    assert replace_prompt(text, PROMPT_POINTER, old.replace("moment", "second")) == text.replace(
        "moment", "second"
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(*[st.text('a"\\\né😀/u', max_size=8)] * 2, st.booleans())
def test_any_prompt_can_replace_any_other(old, new, escaped):
    text = json.dumps(config(prompt=old), ensure_ascii=escaped)
    assert json.loads(replace_prompt(text, PROMPT_POINTER, new)) == config(prompt=new)


def test_binding_a_tool_adds_one_line_once():
    text = json.dumps(config(), indent=1)
    bound = bind_tool(text, PROMPT_POINTER, BOOK)
    assert added_and_removed(text, bound) == [
        '-      "tool_hours"',
        '+      "tool_hours",',
        '+      "tool_book"',
    ]
    assert bind_tool(bound, PROMPT_POINTER, BOOK) == bound
    assert "book_table" in catalog_of(bound).agents["host"].tools


@pytest.mark.parametrize("before", [[], None])
@pytest.mark.parametrize("indent", [None, 2])
def test_binding_the_first_tool(before, indent):
    bound = bind_tool(json.dumps(config(tool_ids=before), indent=indent), PROMPT_POINTER, BOOK)
    assert json.loads(bound) == config(tool_ids=["tool_book"])


def test_binding_to_a_node_leaves_the_agent_alone():
    wanted = config()
    wanted["workflow"]["nodes"]["a/b"]["additional_tool_ids"] = ["tool_book"]
    assert json.loads(bind_tool(json.dumps(config(), indent=2), NODE_POINTER, BOOK)) == wanted


def test_a_tool_with_no_id_cannot_be_bound():
    with pytest.raises(OracleError, match="no `id`"):
        bind_tool(json.dumps(config()), PROMPT_POINTER, Tool("book_table", "book"))
