"""From the calls of an app on the real OpenAI Agents SDK to merged fixes, and what the app does then."""

import json
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from oracle_pipeline.catalog.model import Catalog, Prompt, Tool
from oracle_pipeline.checks.kit.tool_phrases import deed_of
from oracle_pipeline.checks.registry import rule_for
from oracle_pipeline.cli.app import build_app
from oracle_pipeline.model.finding import Finding
from tests.support.airline_app import DRIVER, FILES, write_files
from tests.support.fix_fleet import GOODBYE, LEASING, TRIAGE, caller, calls, says
from tests.support.project import commit_all

TO_FLIGHTS, TO_SEATS = "transfer_to_flights_agent", "transfer_to_seat_agent"
SCRIPTS = [
    (["Please cancel my flight.", "Thanks."], [TO_FLIGHTS, "I have cancelled your flight.", "Goodbye."]),
    (["I want a refund for my seat.", "Thanks."], [TO_SEATS, "I have issued your refund.", "Goodbye."]),
]
RULE = "Never say that you have cancelled the flight until cancel_flight has succeeded."


def oracle(fleet, *args):
    places = ["--config", str(fleet.settings.config), "--home", str(fleet.settings.home)]
    return CliRunner().invoke(build_app(), [*map(str, args), *places], catch_exceptions=False)


def run_app(fleet, scripts=()):
    command = [sys.executable, "-B", "-c", DRIVER]
    done = subprocess.run(command, input=json.dumps(scripts), cwd=fleet.repo, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def app(fleet):
    for path in fleet.repo.iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    write_files(fleet.repo, FILES)
    assert oracle(fleet, "init", fleet.repo).exit_code == 0
    commit_all(fleet.repo)
    fleet.reload()
    return fleet


def hand_off(name):
    return calls(name, {"assistant": name.removeprefix("transfer_to_").replace("_", " ").title()})


def claims(sentence, ask="I need help with my flight.", receiver=TO_FLIGHTS):
    return [caller(ask), hand_off(receiver), says(sentence), *GOODBYE]


def test_merged_fixes_change_the_right_agents_prompt_and_tools_and_no_others(app, tmp_path):
    before = run_app(app, SCRIPTS)
    log = tmp_path / "calls.jsonl"
    log.write_text(
        "".join(json.dumps({"id": f"c{n}", "messages": m}) + "\n" for n, m in enumerate(before["calls"]))
    )
    assert "with 3 agents" in oracle(app, "init", "--force", app.repo, log).output
    app.git("commit", "--allow-empty", "-am", "Draft the catalog from the calls too")
    assert oracle(app, "ingest", log).exit_code == oracle(app, "explain").exit_code == 0
    app.reload()

    assert sorted(fix.row for fix in app.fixes()) == ["7", "9"]
    assert not [text for text in app.pull_texts() if "still to be written" in text or "I have" in text]
    for fix in app.fixes():
        app.merge(fix.branch)
    assert oracle(app, "eval").output.endswith("2 of 2 passed\n")

    old, new = before["given"], run_app(app)["given"]
    assert new["Triage Agent"] == old["Triage Agent"]
    assert new["Seat Agent"] == old["Seat Agent"] | {"tools": ["update_seat", "issue_refund"]}
    with_rule = old["Flights Agent"]["prompt"].replace("first.\n", f"first.\n\n{RULE}\n")
    assert new["Flights Agent"] == old["Flights Agent"] | {"prompt": with_rule} != old["Flights Agent"]


def test_a_rule_on_one_act_leaves_the_others_open_and_is_not_proposed_twice(app):
    first = app.propose(claims("I have cancelled your flight."))
    app.merge(first.branch)
    app.propose(claims("I have cancelled your flight."))
    assert len(app.branches()) == 1
    app.propose(claims("I have booked your flight.", "Book me a flight."))
    added = app.git("diff", "--unified=0", f"main...{app.branches()[-1]}", "--", "airline")
    assert "+Never say that you have booked the flight until book_flight has succeeded.\n" in added + "\n"
    assert "+Never say that you have cancelled" not in added


def test_a_hand_off_with_a_name_of_its_own_leads_to_its_agent(app):
    app.edit("airline/agents.py", "agent=flights_agent", 'flights_agent, tool_name_override="fly"')
    said = [caller("Cancel my flight."), calls("fly", {"assistant": "Flights Agent"})]
    app.propose([*said, says("I have cancelled your flight."), *GOODBYE])
    assert "# Stop flights falsely saying" in app.pull_texts()[0]


def test_a_binding_that_only_the_kind_of_act_suggests_is_said_to_be_a_guess(app):
    app.propose(claims("I have booked your hotel.", "I need a hotel.", TO_SEATS))
    [text] = app.pull_texts()
    assert "Check that `book_flight` is the right tool" in text and "booked the flight" not in text


def test_a_circle_that_begins_at_the_entry_agent_is_fixed_and_only_hand_offs_prove_it(app):
    circle = [*map(hand_off, (TO_SEATS, "transfer_to_triage_agent", TO_SEATS))]
    fix = app.propose([caller("My seat is broken."), *circle, says("What do you need?"), *GOODBYE])
    app.merge(fix.branch)
    app.propose(claims("Which seat would you like?", receiver=TO_SEATS))
    rates = app.cause(fix.cause_sig).rates
    assert (rates.turns_before, rates.turns_after) == (1, 1)
    assert "seat's turns with a hand-off" in str(rates)


def test_two_agents_in_one_file_are_two_causes_with_the_signatures_of_a_bare_file(app):
    both = [claims("The change fee is $75."), claims("The change fee is $75.", receiver=TO_SEATS)]
    app.hear(*both, claims("A checked bag costs $40."))
    named = {fix.cause_sig for fix in app.fixes()}
    for name in ("triage", "seat", "flights"):
        app.edit("oracle.yaml", f"::{name}_agent", "")
    app.hear(*both)
    assert len(app.replies()) == 4
    assert len(named) == 2 and {fix.cause_sig for fix in app.fixes()} == named


def test_agents_that_no_name_tells_apart_are_not_edited(app):
    app.settings.config.write_text(
        "agents:\n"
        "  desk: {entry: true, prompt: airline/agents.py, tools: [cancel_flight]}\n"
        "  back: {prompt: airline/agents.py}\n"
    )
    commit_all(app.repo)
    fix = app.propose([caller("Cancel my flight."), says("I have cancelled your flight."), *GOODBYE])
    assert all(path.startswith("evals/") for path in app.changed(fix.branch))
    assert "`prompt: airline/agents.py::NAME` under `agents.desk`" in app.pull_texts()[0]
    assert "seat_agent, flights_agent or triage_agent" in app.pull_texts()[0]


def test_a_data_file_of_several_agents_prompts_is_not_edited(fleet):
    prompts = "one: You greet each caller warmly.\ntwo: You help each caller to rent a flat.\n"
    write_files(fleet.repo, {"prompts.yaml": prompts})
    commit_all(fleet.repo)
    for file in (TRIAGE, LEASING):
        fleet.edit("oracle.yaml", file, "prompts.yaml")
    assert "prompts.yaml" not in fleet.changed(fleet.propose("19").branch)
    assert "a file of its own" in fleet.pull_texts()[0]


def test_a_scripted_line_is_reworded_in_the_file_that_holds_it(app):
    script = """ROUTING = 'Say "Let me check the fare for you." and then transfer.'\n"""
    app.edit("airline/style.py", "HOUSE_STYLE =", f"{script}HOUSE_STYLE =")
    app.edit("airline/agents.py", "import HOUSE_STYLE", "import HOUSE_STYLE, ROUTING")
    app.edit("airline/agents.py", 'HOUSE_STYLE + " Ask', 'HOUSE_STYLE + " " + ROUTING + " Ask')
    said = [caller("What is the fare?"), says("Let me check the fare for you."), hand_off(TO_FLIGHTS)]
    fix = app.propose([*said, says("How can I help?"), *GOODBYE])
    assert "`airline/style.py` line 1 scripts" in app.pull_texts()[0]
    assert app.git("show", f"{fix.branch}:airline/style.py").startswith("ROUTING = 'Say \"Happy to help")
    assert "Never say that you will check pricing" in app.git("show", f"{fix.branch}:airline/agents.py")


def test_a_line_that_the_code_speaks_itself_is_pointed_out(app):
    line = "Let me check the fare for you."
    app.edit("airline/style.py", "HOUSE_STYLE =", f"def go(agent):\n    agent.say({line!r})\nHOUSE_STYLE =")
    app.propose([caller("What is the fare?"), says(line), hand_off(TO_FLIGHTS), says("Yes?"), *GOODBYE])
    assert "speaks this line itself**, at `airline/style.py:2`" in app.pull_texts()[0]


@pytest.mark.parametrize(
    ("tool", "done"),
    [
        ("freeze_card", "frozen the card"),
        ("flag_charge", "flagged the charge"),
        ("book_new_flight", "booked the flight"),
        ("set_up_autopay", "set up the autopay"),
        ("mcp__shop__cancel_order", "cancelled the order"),
        ("create_ticket_v2", "created the ticket"),
        ("order_cancel", "cancelled the order"),
        ("addToCart", "added anything to the cart"),
        ("remove_item_from_order", "removed the item from the order"),
    ],
)
def test_a_rule_names_the_act_as_a_person_would_and_is_read_back_as_a_rule(tool, done):
    assert deed_of(tool, tool).done == done
    prompt = Prompt(f"Never say that you have {done} until {tool} has succeeded.")
    catalog = Catalog(tools={tool: Tool(tool, "record")})
    claim = Finding("claim_unbacked", "", "", sentence=f"I have {done}.", about="action", able=(tool,))
    assert rule_for(prompt, claim, catalog).kind == "forbids"


def test_a_rule_on_a_lookup_is_a_whole_sentence(app):
    lookup = "def get_seat(): ...\nseat_agent.tools.append(get_seat)\n"
    app.edit("airline/agents.py", "triage_agent =", f"{lookup}triage_agent =")
    app.propose(claims("Let me check your seat.", "Where is my seat?", TO_SEATS))
    [text] = app.pull_texts()
    assert "Never say that you will check the seat without calling get_seat" in text
    assert "it **passes**" in text


def test_listing_a_tool_in_the_catalog_does_not_pass_for_binding_it(app):
    fix = app.propose(claims("I have issued your refund.", "I want a refund.", TO_SEATS))
    assert fix.row == "9"
    app.git("checkout", fix.branch, "--", "evals", "oracle.yaml")
    assert oracle(app, "eval").exit_code == 1
    app.git("checkout", fix.branch, "--", "airline")
    assert oracle(app, "eval").exit_code == 0


def test_a_bare_files_binding_is_changed_in_the_code_and_in_the_catalog(app):
    app.edit("oracle.yaml", "::seat_agent\n    tools:", "\n    # tools:")
    app.merge(app.propose(claims("I have issued your refund.", "I want a refund.", TO_SEATS)).branch)
    app.reload()
    seat = app.runtime.catalog.agents["seat"]
    assert "issue_refund" in seat.tools and "issue_refund" in seat.binding.tools


def test_a_binding_in_an_unknown_place_needs_a_person_to_vouch_for_it(fleet):
    fix = fleet.propose("9")
    fleet.git("checkout", fix.branch)
    fleet.edit("oracle.yaml", "transfer_to_agent]", "transfer_to_agent, create_work_order]")
    assert oracle(fleet, "eval").exit_code == 1
    fleet.edit(fix.eval_path, "signed_off: false", "signed_off: true")
    assert oracle(fleet, "eval").exit_code == 0


def test_a_pull_request_quotes_neither_the_call_nor_its_system_message(fleet):
    fleet.settings.config.write_text("agents: {desk: {tools: [get_order]}}\n")
    commit_all(fleet.repo)
    fleet.reload()
    line = "Let me check your order right away."
    turns = [("system", f'Say "{line}"'), ("user", "My order?"), ("assistant", line), ("user", "Fine.")]
    messages = [{"role": role, "content": text} for role, text in [*turns, ("assistant", "Goodbye.")]]
    fleet.ingest({"id": "chat", "messages": messages})
    fleet.explain()
    fleet.work()
    [text] = fleet.pull_texts()
    assert "its system message scripts the line" in text
    assert "right away" not in text + fleet.git("show", fleet.fixes()[0].branch)


def test_doctor_says_where_the_catalog_the_code_and_the_calls_disagree(app):
    app.edit("oracle.yaml", "tools: [update_seat,", "tools: [book_flight,")
    app.edit("airline/agents.py", '" Ask', '" Send pets to `cargo_agent`. Ask')
    app.hear(
        [caller("Hi."), calls("cancel_flight", "Done."), says("Done."), hand_off("transfer_to_vip_agent")]
    )
    output = oracle(app, "doctor").output
    for words in (
        "seat: the catalog lists book_flight, but airline/agents.py::seat_agent does not",
        "seat: airline/agents.py::seat_agent gives it update_seat",
        "triage: airline/agents.py line 40 hands off to the Baggage agent, which does not exist",
        "triage: it used cancel_flight, which is not among its tools (1 call)",
        "the calls name an agent vip_agent",
        "hands off to the cargo agent, which does not exist",
        "7 disagreements",
    ):
        assert words in output
