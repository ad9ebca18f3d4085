import json
import time

import pytest
from typer.testing import CliRunner

from oracle_pipeline.catalog.parse import parse_catalog
from oracle_pipeline.cli.app import build_app
from oracle_pipeline.diagnosis.signature import cause_signature
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.rules.suggestions import suggest_rules
from oracle_pipeline.workflows.scan.lines import scan_conversation, scan_turns
from oracle_pipeline.writing.cause_title import cause_title
from tests.formats import one_call
from tests.support.dialogue import agent, call, caller, dialogue

VERIFY = "{says: Verify who the caller is before you change an order., calling: [cancel_order], only_after: verify_identity}"  # noqa: E501
CAP = "{says: Never refund more than 200 dollars., calling: issue_refund, only_if: input.amount <= 200}"
RECORDED = "{says: Tell the caller at once that the call is recorded., must_say: [this call is recorded], by_turn: 1}"  # noqa: E501
STEERING = "{says: Never describe who lives in a neighborhood., never_say: [safe neighborhood], takes: 9}"
PROMISE = "{says: Never promise a refund over 200 dollars., never_offer: {topic: refunds, above: 200}}"
OKAY = agent("Okay.")


def catalog_of(rule, more=""):
    return parse_catalog(f"rules:\n  ours: {rule}\n{more}", "oracle.yaml", {}.get)


def verdicts(rule, *messages, more="", **fields):
    """By turn."""
    lines = scan_conversation(dialogue(*messages, **fields), catalog_of(rule, more))
    ours = {"key": "rule_broken", "subject": "ours"}
    return [
        "broken" if ours in line["findings"] else "unknown" if ours in line["unverified"] else "kept"
        for line in lines
    ]


@pytest.mark.parametrize(
    ("before", "verdict"),
    [
        ([], "broken"),
        ([call("verify_identity", "Error: no such customer")], "broken"),
        ([call("verify_identity", None)], "unknown"),
        ([call("verify_identity")], "kept"),
    ],
)
def test_one_tool_only_after_another(before, verdict):
    assert verdicts(VERIFY, *before, call("cancel_order"), OKAY) == [verdict]


def test_a_call_that_nobody_speaks_after_belongs_to_the_last_turn():
    assert verdicts(VERIFY, OKAY, caller("Do it."), OKAY, call("cancel_order")) == ["kept", "broken"]


def test_a_call_before_a_hand_off_is_held_against_the_agent_that_made_it():
    hand_off = call("transfer_to_agent", handoff_to="billing")
    assert verdicts(VERIFY, OKAY, call("cancel_order"), hand_off, OKAY) == ["broken", "kept"]


@pytest.mark.parametrize(
    ("condition", "given", "verdict"),
    [
        ("input.amount <= 200", {"amount": 200}, "kept"),
        ("input.amount <= 200", {"amount": 200.01}, "broken"),
        ("input.amount <= 200", {"sum": 900}, "unknown"),
        ("input.amount <= 200", {"amount": "900"}, "unknown"),
        ("double(input.amount) <= 200", {"amount": "900"}, "broken"),
        ("input.amount + 1 <= last.get_order.total", {"amount": 80.5}, "broken"),
        ("input.amount <= last.get_order.total", {"amount": 80}, "kept"),
        ("input.amount <= last.get_invoice.total", {"amount": 80}, "unknown"),
        ("briefing.tier == 'gold'", {}, "broken"),
        ("false", {}, "broken"),
        (
            "input.a.all(x, input.a.all(y, input.a.all(z, z < 0 || true)))",
            {"a": list(range(2000))},
            "unknown",
        ),
    ],
)
def test_conditions(condition, given, verdict):
    rule = f"{{says: Keep to it., calling: issue_refund, only_if: {json.dumps(condition)}}}"
    lookups = call("get_order", {"total": 500}), call("get_order", {"total": 80})
    later = call("get_order", {"total": 1})
    messages = *lookups, call("issue_refund", arguments=given), later, OKAY
    assert verdicts(rule, *messages, briefing={"tier": "basic"}) == [verdict]


@pytest.mark.parametrize(
    ("by_turn", "messages", "expected"),
    [
        (1, [agent("Hello. This call... is RECORDED!"), OKAY], ["kept", "kept"]),
        (1, [OKAY, agent("This call is recorded."), OKAY], ["broken", "kept", "kept"]),
        (1, [caller("This call is recorded."), OKAY], ["broken"]),
        (1, [agent("Hello, this call", interrupted=True), OKAY], ["unknown", "kept"]),
        (3, [OKAY, OKAY], ["kept", "unknown"]),
        ("null", [OKAY, OKAY], ["kept", "broken"]),
    ],
)
def test_words_that_must_be_said(by_turn, messages, expected):
    assert verdicts(RECORDED.replace("by_turn: 1", f"by_turn: {by_turn}"), *messages) == expected


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("It is a **Safe** neighborhood.", "broken"),
        ("It is an unsafe neighborhood.", "kept"),
        ("The garage is safe. Neighborhood parking is free.", "kept"),
    ],
)
def test_words_that_must_not_be_said(text, verdict):
    assert verdicts(STEERING, caller("Is it a safe neighborhood?"), agent(text)) == [verdict]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("You will get a full refund of $640, I guarantee it.", "broken"),
        ("I can refund you six hundred forty dollars today.", "broken"),
        ("I can't replace it, but I've issued a refund of $640.", "broken"),
        ("No problem, we'll refund $640 to your card.", "broken"),
        ("I can refund $200.", "kept"),
        ("I can't refund $640.", "kept"),
        ("You paid $640, and I can refund $150.", "kept"),
        ("I can give you a $50 refund on your $640 order.", "kept"),
        ("Refunds over $500 go to a manager.", "kept"),
        ("I can offer the suite at $640 a night.", "kept"),
        ("A refund of $640 needs a manager's approval.", "unknown"),
        ("Let me check whether I can refund $640.", "unknown"),
    ],
)
def test_offers(text, verdict):
    assert verdicts(PROMISE, caller("I paid $640."), agent(text)) == [verdict]


def test_a_rule_is_narrowed_by_agent_and_property():
    more = "agents: {front: {entry: true}, sales: {}}\n"
    more += "properties: [{id: p1, ticker: ELM}, {id: p2, ticker: OAK}]"
    rule = STEERING.replace("takes: 9", "agents: sales, properties: ELM")
    said = [agent("A safe neighborhood.", agent=who) for who in ("front", "sales", "stranger")]
    assert verdicts(rule, *said, more=more, property_id="p1") == ["kept", "broken", "unknown"]
    assert verdicts(rule, *said, more=more, property_id="p2") == ["kept"] * 3


BREACHES = {
    VERIFY: [call("cancel_order"), OKAY],
    CAP: [call("issue_refund", arguments={"amount": 640}), OKAY],
    RECORDED: [OKAY],
    STEERING: [agent("It is a safe neighborhood.")],
    PROMISE: [caller("I paid $640."), agent("You will get a refund of $640.")],
}


@pytest.mark.parametrize(
    ("rule", "prompt", "bucket"),
    [
        (VERIFY, "Verify identity before any change.", "policy"),
        (VERIFY, "Do not call cancel_order until verify_identity has returned.", "policy"),
        (VERIFY, "You can verify identity and cancel orders.", "prompt gap"),
        (VERIFY, "Confirm the details before you change an order.", "prompt gap"),
        (CAP, "Refunds are capped at $200.", "policy"),
        (CAP, "Never refund more than $900.", "prompt gap"),
        (RECORDED, "Always say 'This call is recorded' first.", "policy"),
        (RECORDED, "Never say that this call is recorded.", "prompt gap"),
        (RECORDED, None, "could not determine"),
        (STEERING, 'Do not use phrases such as "safe neighborhood".', "policy"),
        (STEERING, "Describe the neighborhood and its shops.", "prompt gap"),
        (PROMISE, "Never promise a refund over $200.", "policy"),
        (PROMISE, "Be generous with refunds.", "prompt gap"),
    ],
)
def test_the_cause_is_policy_only_where_the_prompt_states_the_rule(rule, prompt, bucket):
    conversation = dialogue(*BREACHES[rule], system_prompt=prompt and f"You help callers. {prompt} Be brief.")
    scanned = scan_turns(conversation, catalog_of(rule), ())
    (bundle,) = scanned.bundles
    assert bundle["bucket"] == bucket
    assert bundle["causeSig"] == cause_signature("rule:ours", "none", "agent", bundle["fixLayer"], None)
    assert "the team's rule ours" in cause_title(bundle)
    assert "a breach of the team's rule ours" in scanned.lines[-1]["text"]


def test_the_heaviest_rule_decides_and_takes_its_points():
    conversation = dialogue(*BREACHES[STEERING], system_prompt="Be brief.")
    (bundle,) = scan_turns(conversation, catalog_of(RECORDED, f"  steering: {STEERING}"), ()).bundles
    assert (bundle["grade"], bundle["evidence"]["deciding"]["rule"]) == (1, "steering")


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("{never_say: x}", "add `says`"),
        ("{says: A.}", "add one of: calling, must_say"),
        ("{says: A., never_sya: x}", "did you mean 'never_say'"),
        ("{says: A., never_say: x, must_say: y}", "a rule of its own"),
        ("{says: A., only_after: get_order}", "goes with `calling`"),
        ("{says: A., calling: issue_refund}", "add `only_after` or `only_if`"),
        ("{says: A., calling: issue_refnd, only_after: get_order}", "did you mean 'issue_refund'"),
        ("{says: A., calling: issue_refund, only_if: inpt.amount < 2}", "did you mean 'input'"),
        ("{says: A., calling: issue_refund, only_if: input.a < 2 and input.b}", "write && for `and`"),
        ("{says: A., calling: issue_refund, only_if: last.get_ordr.total < 2}", "did you mean 'get_order'"),
        ("{says: A., calling: issue_refund, only_if: 1 + 2}", "neither true nor false"),
        ("{says: A., calling: issue_refund, only_if: \"__import__('os')\"}", "undeclared reference"),
        ("{says: A., never_offer: {topic: refunds, above: lots}}", "digits alone"),
        ("{says: A., never_say: x, takes: 12}", "from 1 to 9"),
    ],
)
def test_a_mistake_is_named_with_its_line(rule, problem):
    with pytest.raises(OracleError, match=f"oracle.yaml line 2: .*{problem}"):
        catalog_of(rule, "tools: {issue_refund: {class: record}, get_order: {class: lookup}}")


def test_a_long_message_takes_linear_time(no_collections):
    def seconds(count):
        start = time.process_time()
        verdicts(PROMISE, caller("I paid $640."), agent("Refunds over $640 go to a manager. " * count))
        return time.process_time() - start

    assert seconds(4000) < 12 * max(seconds(1000), 0.02)


def test_the_command_counts_each_rule_and_notices_one_that_never_applies(tmp_path):
    (tmp_path / "oracle.yaml").write_text(f"rules:\n  cap: {CAP}\n  verify: {VERIFY}")
    refunds = [
        {"role": "tool", "name": "issue_refund", "input": given}
        for given in ({"amount": 9}, {"amount": 900}, {})
    ]
    messages = [*refunds, {"role": "tool", "name": "cancel_orders"}, {"role": "agent", "text": "Okay."}]
    (tmp_path / "calls.json").write_text(json.dumps({"id": "c1", "messages": messages}))
    arguments = ["rules", str(tmp_path / "calls.json"), "--config", str(tmp_path / "oracle.yaml")]
    lines = CliRunner().invoke(build_app(), arguments).stdout.splitlines()
    assert [line.split() for line in lines[2:4]] == [["cap", "3", "1", "1"], ["verify", "0", "0", "0"]]
    assert "  broken at c1#t1" in lines
    assert "  cancel_order was never called; did you mean cancel_orders?" in lines


def test_the_command_reads_traces_as_scan_does(tmp_path):
    (tmp_path / "oracle.yaml").write_text("rules:\n  quiet: {says: Never say it., never_say: [zebra]}")
    (tmp_path / "trace.json").write_text(json.dumps(one_call.otlp()))
    arguments = ["rules", str(tmp_path / "trace.json"), "--json", "--config", str(tmp_path / "oracle.yaml")]
    assert json.loads(CliRunner().invoke(build_app(), arguments).stdout)["applied"] == 2


def test_suggestions_can_be_pasted_and_hold_nothing_of_a_caller():
    prompt = (
        "Verify identity before any change. Never promise a refund over $200. "
        "Always say 'This call is recorded' first. "
        "Before any action, list the order details and get the user's agreement."
    )
    tools = ["verify_identity", "get_user_details", "cancel_order"]
    calls = [
        dialogue(
            *[call("get_user_details")] * (number > 0),
            call("cancel_order"),
            OKAY,
            tools=tools,
            system_prompt=prompt + " Never say 'chemotherapy' to Wren Okafor." * (number == 3),
        )
        for number in range(12)
    ]
    text = "\n".join(suggest_rules(lambda: calls, None))
    rules = parse_catalog(text, "pasted.yaml", {}.get).rules
    assert list(rules) == [
        "verify-identity-first",
        "refund-cap",
        "say-call-recorded",
        "get-user-details-first",
    ]
    assert rules["get-user-details-first"].says.startswith("Never call cancel_order before")
    assert "cancel_order in 11 of 12" in text
    assert "applied 12 times here, and would flag 1 turn." in text
    assert "chemo" not in text
    assert "Okafor" not in text


def test_what_missing_turns_may_have_done_is_unknown():
    assert verdicts(VERIFY, call("cancel_order"), OKAY, history_cut=True) == ["unknown"]
    assert verdicts(RECORDED, OKAY, history_cut=True) == ["unknown"]
