"""Edits change what they must, and leave every other byte."""

import json
import re

import pytest
import yaml

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.workflows.fixes.drafters import catalog_edits
from oracle_pipeline.workflows.fixes.drafters.prompt_edits import reword
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit, ways_to_add
from oracle_pipeline.workflows.fixes.evals import promptfoo
from oracle_pipeline.workflows.fixes.evals.case import EvalCase
from oracle_pipeline.workflows.fixes.pull_request.sentences import code
from tests.support.project import commit_all

LINE = "Let me check pricing for you."
NEW = "Happy to help with that."
PROMISE = Finding("intent_unfulfilled", "", "", "transfer_agent", LINE, ("pricing",), None, "lookup")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("p.md", f'Say "{LINE}" and transfer.', f'Say "{NEW}" and transfer.'),
        (
            "p.md",
            '\ufeffHi.\r\nSay "Let me check\r\n  pricing for you." Then go.',
            f'\ufeffHi.\r\nSay "{NEW}" Then go.',
        ),
        ("p.md", f"Say “{LINE}” or “I’ll look that up.”", f"Say “{NEW}” or “{NEW}”"),
        ("p.md", f'Say "Sure. {LINE}"', f'Say "Sure. {NEW}"'),
        ("p.md", f'Never say "{LINE}"', f'Never say "{LINE}"'),
        (
            "p.md",
            "Tell the caller that you are checking the rent, then call transfer_to_agent.",
            "Acknowledge the request, then call transfer_to_agent.",
        ),
        (
            "p.md",
            "Use a short filler phrase before a transfer.",
            "Use a short plain acknowledgement before a transfer.",
        ),
        ("p.py", f'# {LINE}\nP = "Say \\"{LINE}\\" first."', f'# {LINE}\nP = "Say \\"{NEW}\\" first."'),
        ("p.py", "P = ('Say \"Let me check '\n     'pricing for you.\" Go.')", f"P = ('Say \"{NEW}\" Go.')"),
        ("p.ts", 'const P = `Say "Let me check ${topic} for you." Go.`;', f'const P = `Say "{NEW}" Go.`;'),
        (
            "p.ts",
            "const P = 'Say \"I\\'ll check that now.\" and transfer.';",
            f"const P = 'Say \"{NEW}\" and transfer.';",
        ),
        ("p.yaml", f'prompt: |\n  Say "{LINE}"\nvoice: a\n', f'prompt: |\n  Say "{NEW}"\nvoice: a\n'),
    ],
)
def test_rewording(name, before, after):
    assert reword(before, name, [PROMISE], Catalog())[0] == after


def test_a_line_split_over_unlike_quotes_is_left_alone():
    with pytest.raises(CannotEdit):
        reword(
            "const P = 'Say: Let me check ' + \"pricing for you.\";\nrun(P);", "p.js", [PROMISE], Catalog()
        )


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("p.md", "Be brief.", "Be brief.\n\nRULE."),
        ("p.md", "Rules:\r\n* One\r\n  * Sub\r\n", "Rules:\r\n* One\r\n  * Sub\r\n* RULE.\r\n"),
        ("p.txt", "9) Nine\n   wrapped\n", "9) Nine\n   wrapped\n10) RULE.\n"),
        ("p.md", "- One\n\nBe kind.\n", "- One\n\nBe kind.\n\nRULE.\n"),
        (
            "p.py",
            '"""A docstring longer than the prompt."""\nP = f"""\n    Hi {x}.\n"""\n',
            '"""A docstring longer than the prompt."""\nP = f"""\n    Hi {x}.\n\n    RULE.\n"""\n',
        ),
        (
            "p.py",
            'P = (\n    "Be brief. "\n    "Be kind."\n)\n',
            'P = (\n    "Be brief. "\n    "Be kind. RULE."\n)\n',
        ),
        (
            "p.js",
            "const P = ['Be brief.', 'Be kind.'].join('\\n');",
            "const P = ['Be brief.', 'Be kind. RULE.'].join('\\n');",
        ),
        (
            "p.ts",
            'import x from "y";\nconst P = `Greet ${x("a")}`;',
            'import x from "y";\nconst P = `Greet ${x("a")}\n\nRULE.`;',
        ),
        (
            "p.ts",
            "const TRIAGE = `Greet the caller.`;\nconst LEASING = `Help the caller to rent.`;",
            "const TRIAGE = `Greet the caller.\n\nRULE.`;\nconst LEASING = `Help the caller to rent.`;",
        ),
        ("p.py", 'P = Agent("Be brief and kind.", "m1")', 'P = Agent("Be brief and kind. RULE.", "m1")'),
        ("p.go", "const P = `Be brief.`\n", "const P = `Be brief.\n\nRULE.`\n"),
        (
            "p.yaml",
            "prompt: |\n  Be brief.\nvoice: a # calm\n",
            "prompt: |\n  Be brief.\n\n  RULE.\nvoice: a # calm\n",
        ),
        ("p.yml", "prompt: 'Be brief and kind.'\n", "prompt: 'Be brief and kind. RULE.'\n"),
        (
            "p.json",
            '{"system": "Be brief and kind.", "n": 1}',
            '{"system": "Be brief and kind. RULE.", "n": 1}',
        ),
        ("p.toml", 'prompt = """\nBe brief.\n"""\n', 'prompt = """\nBe brief.\n\nRULE.\n"""\n'),
    ],
)
def test_adding_a_rule(name, before, after):
    assert next(ways_to_add(before, name, "RULE.", "triage")) == after


def test_places_further_up_are_between_whole_instructions():
    parts = [
        "Be brief.",
        "\n\nFor example:\n\n```\nHello.\n\nGoodbye.\n```\n\n1. Greet.\n   - Smile.",
        "\n2. Help,\n   and then go.",
        "\n\n- One.",
        "\n- Two.",
    ]
    additions = ["\n\nRULE.", "\n1a. RULE.", "\n3. RULE.", "\n- RULE.", "\n- RULE."]
    ways = ["".join([*parts[: at + 1], words, *parts[at + 1 :]]) for at, words in enumerate(additions)]
    assert list(ways_to_add("".join(parts), "p.md", "RULE.", "triage")) == ways[::-1]


@pytest.mark.parametrize(("name", "text"), [("p.py", "P = load()\n"), ("p.lua", "return 'Be brief.'")])
def test_source_with_no_prompt_that_can_be_found_is_left_alone(name, text):
    with pytest.raises(CannotEdit):
        next(ways_to_add(text, name, "RULE.", "triage"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("    tools: [a, b]  # why\n", "    tools: [a, b, new]  # why\n"),
        ("    tools: []\n", "    tools: [new]\n"),
        ("    tools:\n    entry: true\n", "    tools: [new]\n    entry: true\n"),
        ("    tools: a\n", "    tools: [a, new]\n"),
        (
            "    tools:\r\n      - a  # why\r\n    ids: [x]\r\n",
            "    tools:\r\n      - a  # why\r\n      - new\r\n    ids: [x]\r\n",
        ),
        ("    entry: true\n", "    tools: [new]\n    entry: true\n"),
        ("    {entry: true}\n", "    {tools: [new], entry: true}\n"),
    ],
)
def test_binding_a_tool(before, after):
    head = "\ufeff# Café\nagents:\n  triage:\n"
    assert catalog_edits.bind_tool(head + before, "triage", "new") == head + after


@pytest.mark.parametrize(
    ("comment", "kept"), [("  # off for now", ""), ("  # see the wiki", "  # see the wiki")]
)
def test_turning_on_a_setting_drops_a_comment_that_says_it_is_off(comment, kept):
    text = "rubric:\r\n  follow_handoffs: {}\r\n  detector: a  # off\r\n"
    assert catalog_edits.follow_handoffs(text.format(f"false{comment}")) == text.format(f"true{kept}")


@pytest.mark.parametrize("agent", ["one", "two", "three"])
def test_a_list_shared_by_an_alias_is_left_alone(agent):
    text = "agents:\n  one: &base\n    tools: &all [a]\n  two:\n    tools: *all\n  three:\n    <<: *base\n"
    with pytest.raises(CannotEdit, match="alias"):
        catalog_edits.bind_tool(text, agent, "new")


def test_a_json_config_is_reworded_and_bound_in_place(fleet):
    prompt = {
        "prompt": 'Say "Let me check pricing and availability for you." and transfer.',
        "tool_ids": ["t1"],
    }
    config = {"name": "Triage", "conversation_config": {"agent": {"prompt": prompt}}}
    (fleet.repo / "triage.json").write_text(json.dumps(config, indent=4) + "\n")
    commit_all(fleet.repo)
    fleet.edit("oracle.yaml", "agents/clara/lib/voice-agents/triage.ts", "triage.json")
    fleet.edit("oracle.yaml", "{class: record,", "{id: t2, class: record,")
    fleet.propose("6b", "9")
    files = {fix.row: json.loads(fleet.git("show", f"{fix.branch}:triage.json")) for fix in fleet.fixes()}
    reworded, bound = (files[row]["conversation_config"]["agent"]["prompt"] for row in ("6b", "9"))
    assert reworded["prompt"].startswith(f'Say "{NEW}" and transfer.\n\nNever say')
    assert bound == prompt | {"tool_ids": ["t1", "t2"]}
    assert not any("oracle.yaml" in fleet.changed(fix.branch) for fix in fleet.fixes())


def test_the_export_holds_nothing_that_promptfoo_would_render_or_load():
    lines = ("file://run.py", "Hi {{{name}}} {% x %} {# y")
    case = EvalCase(
        cause="c",
        description="d",
        agent="a",
        check="loop",
        caller="{{ x }}",
        reply="r",
        expect="not_scripted",
        scripted_lines=lines,
    )
    text = promptfoo.export(case)
    assert [each["type"] for each in yaml.safe_load(text)[0]["assert"]] == [
        "not-icontains",
        "not-regex",
        "llm-rubric",
    ]
    assert not [mark for mark in ("{{", "{%", "{#", "file://") if mark in text]


@pytest.mark.parametrize("hole", ["{{topic}}", "{ topic }", "${topic}", "[topic]"])
def test_the_export_fails_on_a_scripted_line_whatever_fills_its_placeholder(hole):
    fields = {"cause": "c", "description": "d", "agent": "a", "check": "loop", "caller": "c", "reply": "r"}
    case = EvalCase(**fields, expect="not_scripted", scripted_lines=(f"I'll check {hole} (today) for you.",))
    first = yaml.safe_load(promptfoo.export(case))[0]["assert"][0]
    assert first["type"] == "not-regex"
    assert re.search(first["value"], "Sure, i’ll check the rent (today) for you!")
    assert not re.search(first["value"], "Happy to help with that.")


@pytest.mark.parametrize("text", ["ask @octocat", "this fixes #12", "call 206 555 0100", "jo@example.com"])
def test_text_that_would_notify_close_or_expose_is_withheld(text):
    assert code(text) == "(withheld)"


def test_text_cannot_leave_its_code_span():
    assert code("a`\n# [b](c)") == "`a' # [b](c)`"
