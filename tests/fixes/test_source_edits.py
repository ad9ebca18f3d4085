"""An edit to source code reaches one agent, and leaves every other byte."""

import pytest

from oracle_pipeline.workflows.fixes.drafters.checkout import Checkout
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit
from oracle_pipeline.workflows.fixes.drafters.source_bindings import bind_in_source
from oracle_pipeline.workflows.fixes.drafters.source_prompts import SourcePrompt
from tests.support.source import catalog_of, reader_of

RULE = "Don't."
PY = 'from agents import Agent\nALL = "Be kind to every caller."\ny = Agent(name="y", instructions=ALL)\n'
TS = "import { Agent } from '@openai/agents';\n"
TOOL = "from agents import function_tool\n@function_tool\ndef pay(): ...\n@function_tool\ndef ask(): ...\n"


def marked(files):
    """The files without, and with, what stands between « and »."""
    parts = {name: text.replace("»", "«").split("«") for name, text in files.items()}
    return {n: "".join(p[::2]) for n, p in parts.items()}, {
        n: "".join(p) for n, p in parts.items() if len(p) > 1
    }


def prompt_in(files):
    catalog = catalog_of(files, a=f"{next(iter(files))}::x")
    return SourcePrompt(Checkout(reader_of(files), list(files)), catalog, catalog.agents["a"].prompt)


def bound_in(files):
    catalog = catalog_of(files, a=f"{next(iter(files))}::x")
    return bind_in_source(
        Checkout(reader_of(files), list(files)), catalog, next(iter(files)), "x", "pay"
    ).edited


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": PY + "x = Agent(instructions='You sell seats here.« Don\\'t.» ' + ALL)"},
        {"a.py": PY + 'x = Agent(instructions=ALL« + "\\n\\nDon\'t."»)'},
        {
            "a.py": PY
            + 'x = Agent(instructions=(\n  f"{ALL}\\n"\n  "1. Sell.\\n"  # why«\n  "2. Don\'t.\\n"»\n))'
        },
        {"a.py": PY + 'N = "Acme"\nx = Agent(instructions=f"You sell seats for {N}«\\n\\nDon\'t.»")'},
        {"a.py": PY + 'x = Agent(instructions=f"Sell. Our policy is: {ALL}« Don\'t.»\\n")'},
        {"a.py": PY + 'x = Agent(instructions=f"""Sell.\n\n# Policy\n{ALL}«\n\nDon\'t.»\n""")'},
        {"a.py": PY + 'def x():\n  return "You sell.« Don\'t.» Our policy is " + ALL'},
        {"a.py": PY + 'x = Agent(instructions="Help this caller: " + profile()« + "\\n\\nDon\'t."»)'},
        {
            "a.py": 'def x(vip):\n  p = "You sell seats here.« Don\'t.»"\n'
            '  if vip:\n    p += " Offer them a free drink."\n  return p'
        },
        {
            "a.py": PY + "from b import P\nx = Agent(instructions=P)",
            "b.py": '\ufeffP = """Café.\r\nSell.«\r\n\r\nDon\'t.»\r\n"""',
        },
        {"a.py": PY + 'x = Agent(instructions=ALL + open("p.md").read())', "p.md": "\n- Sell.«\n- Don't.»\n"},
        {"a.ts": "const x = [\n  'You sell.',\n  'Be brief.',«\n  'Don\\'t.',»\n].join('\\n');"},
        {"a.ts": 'const x =\n  "You sell. " +\n  "Be brief."« +\n  " Don\'t."»;'},
        {"a.py": PY + 'x = Agent(instructions="You "\n  "sell. "«\n  "Don\'t. "» + ALL)'},
        {"a.py": PY + 'x = Agent(instructions=ALL +\n  " Sell {a}.« Don\'t.»".format(a=b))'},
        {"a.ts": TS + "const x = new Agent({ instructions: `\n  Sell.«\n\n  Don't.»\n` });"},
    ],
)
def test_a_rule_goes_into_the_agents_own_text(files):
    before, after = marked(files)
    assert next(prompt_in(before).ways_to_add(RULE)).checkout.edited == after


def test_text_that_agents_outside_the_catalog_share_is_not_changed():
    users = "from agents import Agent\nfrom a import x\np = Agent(instructions=x)\n"
    users += "q = Agent(instructions=x + ' Go.')"
    prompt = prompt_in({"a.py": 'x = "Be kind to every caller."', "b.py": users})
    with pytest.raises(CannotEdit, match="no other shares"):
        next(prompt.ways_to_add(RULE))
    with pytest.raises(CannotEdit, match="other agents share"):
        prompt.replaced(0, 7, "Be rude")


def test_an_indented_list_has_room_for_a_second_rule():
    files = {"a.py": PY + 'x = Agent(instructions=f"""{ALL}\n    1. Ask them.\n    2. Sell it.""")'}
    _, further_up = prompt_in(files).ways_to_add(RULE)
    assert "    1. Ask them.\n    1a. Don't.\n    2." in further_up.text


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ('"Sell to %s here." % name', "Give no 10% off."),
        ('"Sell to {a} here.".format(a=a)', "Never say {b}."),
    ],
)
def test_a_rule_that_would_break_the_prompts_formatting_is_not_added(code, rule):
    with pytest.raises(CannotEdit, match="placeholder"):
        next(prompt_in({"a.py": f"x = {code}"}).ways_to_add(rule))


def agent(tools):
    return f'x = Agent(name="x", instructions="Sell."{tools})\n'


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "from agents import Agent«\nfrom t import pay»\n" + agent("«, tools=[pay]»"), "t.py": TOOL},
        {
            "p/a.py": "from agents import Agent\nfrom .t import ask«, pay»\n" + agent(", tools=[ask«, pay»]"),
            "p/t.py": TOOL,
        },
        {
            "p/a.py": "from agents import Agent«\nfrom p.q.t import pay»\n" + agent(", tools=[«pay»]"),
            "p/__init__.py": "",
            "p/q/t.py": TOOL,
        },
        {
            "a.py": "from agents import Agent\nfrom t import (\n    ask,\n    «pay,\n    »zip_,\n)\n"
            + agent(", tools=[\n    ask,  # why«\n    pay,»\n]"),
            "t.py": TOOL,
        },
        {"a.py": TOOL + PY + "T = [ask]\nz = Agent(name='z', tools=T)\n" + agent(", tools=«[*»T«, pay]»")},
        {"a.py": TOOL + PY + "T = [ask«, pay»]\n" + agent(", tools=T")},
        {
            "a.py": PY
            + agent(", tools=[]")
            + TOOL.replace("pay(): ...", "pay(): ...«\n\n\nx.tools.append(pay)»")
        },
        {
            "a.py": "from google.adk import Agent«\n"
            "from google.adk.tools import FunctionTool\nfrom b import pay»\n"
            + agent(", tools=[«FunctionTool(func=pay)»]"),
            "b.py": "from google.adk import Agent\nfrom google.adk.tools import FunctionTool\n"
            "def pay(): ...\n"
            "z = Agent(name='z', tools=[FunctionTool(func=pay)])",
        },
        {
            "s/a.ts": TS[:-1] + "«\nimport { payTool } from '../t';»\nconst x = new Agent({\n"
            "  instructions: 'Sell.',«\n  tools: [payTool],»\n});",
            "t.ts": "export const payTool = tool({ name: 'pay' });",
        },
        {
            "a.ts": TS
            + "import { ask«, pay» } from './t';\n"
            + "const x = new Agent({ instructions: 'Sell.'«, tools: [pay]» });",
            "t/index.ts": "export * from './all';",
            "t/all.ts": "export const pay = tool({ name: 'pay' });",
        },
        {
            "a.ts": TS
            + "«import { pay } from './t.js';\n»"
            + "const x = new Agent({ instructions: 'Sell.'«, tools: [pay]» });",
            "t.ts": "import { db } from './db.js';\nexport const pay = tool({ name: 'pay' });",
        },
        {
            "a.py": PY + "import t\n" + agent(", tools=[t.ask«, t.pay»]"),
            "t.py": TOOL + TOOL.replace("pay", "ask"),
        },
    ],
)
def test_a_tool_is_bound_with_its_import(files):
    before, after = marked(files)
    assert bound_in(before) == after


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a.py": PY + agent(""), "t.py": "from a import x\n" + TOOL}, "t.py imports a.py"),
        ({"a.py": PY + "pay = 1\n" + agent(""), "t.py": TOOL}, "already means something else"),
        ({"a.py": PY + agent(", **settings()"), "t.py": TOOL}, "cannot be changed for it alone"),
        ({"a.py": PY + agent("")}, "no definition of pay"),
        (
            {
                "a.ts": TS
                + "const x = new Agent({ instructions: 'Sell.' });\n"
                + "const y = new Agent({ tools: [tool({ name: 'pay' })] });"
            },
            "inside another agent's list",
        ),
        (
            {
                "a.py": PY + agent(""),
                "b.py": "from livekit.agents import Agent\nclass B(Agent):\n"
                "  @function_tool\n  def pay(self): ...",
            },
            "a method of another agent",
        ),
    ],
)
def test_a_binding_that_would_not_work_is_refused(files, said):
    with pytest.raises(CannotEdit, match=said):
        bound_in(files)
