import json
import re
from datetime import UTC, datetime

import pytest

from oracle_pipeline.catalog.model import Agent, Catalog
from tests.support.project import EXAMPLE
from tests.support.reading import calls_in, outline, read, read_one, refusal_of

PAYLOAD = json.loads((EXAMPLE / "calls/elevenlabs-post-call.json").read_text())
SECRET = "Bearer sk-0123456789"


def record(*transcript, **fields):
    return {"conversation_id": "conv_a", "agent_id": "agent_a", "transcript": list(transcript), **fields}


def entry(message=None, role="agent", **fields):
    return {"role": role, "message": message, "time_in_call_secs": 0, **fields}


def request(name, key="r", **fields):
    return {"request_id": key, "tool_name": name, "params_as_json": "{}", **fields}


def result(name, value="", key="r", **fields):
    return {"request_id": key, "tool_name": name, "result_value": value, **fields}


def ran(name, value="", **fields):
    return entry(tool_calls=[request(name)]), entry(tool_results=[result(name, value, **fields)])


def workflow(*steps, **fields):
    return ran("notify_condition_1_met", json.dumps({"steps": steps}), type="workflow", **fields)


def nested(name, value, **fields):
    asked = request(name, "n", tool_details={"headers": {"Authorization": SECRET}})
    return {"type": "nested_tools", "requests": [asked], "results": [result(name, value, "n", **fields)]}


def variables(**values):
    return {"conversation_initiation_client_data": {"dynamic_variables": values}}


def test_the_example():
    conversation = read_one(PAYLOAD)
    assert conversation == read_one(PAYLOAD["data"])
    assert (conversation.id, conversation.property_id) == ("conv_workflow", "1700000000001")
    assert conversation.started_at == datetime(2026, 9, 7, 19, tzinfo=UTC)
    greeting, question = conversation.messages[:2]
    assert (greeting.text, greeting.interrupted) == ("Thanks for calling Camellia, this is...", True)
    assert (greeting.agent, greeting.node) == ("agent_triage", "node_front")
    assert question.text.startswith("Hi, Noor")
    assert [(c.name, c.handoff_to, c.interrupted, c.error) for c in calls_in(conversation)] == [
        ("transfer_to_agent", "node_leasing", False, None),
        ("get_term_pricing", None, True, None),
        ("get_available_units", None, False, None),
    ]
    assert "nine hundred" not in repr(conversation)


@pytest.mark.parametrize("kind", ["post_call_audio", "call_initiation_failure", "an_event_from_next_year"])
def test_events_without_a_transcript_are_skipped(kind):
    assert read({"type": kind, "event_timestamp": 1, "data": {"conversation_id": "conv_a"}}) == []


def test_headers_and_secret_variables_are_never_kept():
    update = {"variable_name": "secret__session", "new_value": "session-98765"}
    conversation = read_one(
        record(
            entry(tool_calls=[request("login", tool_details={"headers": {"X-Key": "header-key"}})]),
            entry(
                tool_results=[result("login", f"{SECRET} session-98765", dynamic_variable_updates=[update])]
            ),
            *workflow(nested("rent", "1845")),
            **variables(
                secret__token=SECRET, system__conversation_history="$77", system__time="17:30", fee=5
            ),
        )
    )
    assert conversation.briefing == {"system__time": "17:30", "fee": 5}
    assert outline(conversation) == [("login", "[secret] [secret]"), ("rent", "1845")]
    assert "header-key" not in repr(conversation)


def test_a_workflow_shows_as_the_tools_that_ran_in_it():
    inner = json.dumps({"steps": [nested("rent", "timeout", is_error=True)]})
    edge = {"type": "edge", "target_node_id": "node_b"}
    steps = workflow(edge, nested("again", inner, type="workflow"), {"type": "new"}, is_error=True)
    conversation = read_one(record(*steps))
    assert [(c.name, c.error) for c in conversation.messages] == [("rent", "timeout")]
    assert SECRET not in repr(conversation)


def test_a_workflow_that_fails_by_itself_is_an_error():
    [failed] = read_one(record(*workflow({"type": "max_iterations_exceeded"}, is_error=True))).messages
    assert failed.error == "the workflow failed"


def test_an_edge_is_a_handoff_only_to_another_agents_node():
    agents = {"a": Agent("a", ids=("agent_a", "node_a")), "b": Agent("b", ids=("node_b",))}

    def receivers(node):
        asked, answered = workflow({"type": "edge", "target_node_id": node})
        saved = record(asked, answered | {"agent_metadata": {"agent_id": "agent_a"}})
        return [call.handoff_to for call in read_one(saved, catalog=Catalog(agents=agents)).messages]

    assert [receivers(node) for node in ("node_b", "node_a", "node_unlisted")] == [["node_b"], [], []]


def test_a_webhooks_own_steps_are_its_result():
    assert outline(read_one(record(*ran("howto", '{"steps": ["pay"]}')))) == [("howto", '{"steps": ["pay"]}')]


def test_transfers_in_older_data_and_failed_ones():
    done = json.dumps({"result_type": "transfer_to_agent_success", "to_agent": "agent_b"})
    failed = {"result_type": "transfer_to_agent_error", "from_agent": "agent_a", "error": "busy"}
    first, second = read_one(
        record(*ran("transfer_to_agent", done), *ran("transfer_to_agent", result=failed))
    ).messages
    assert (first.handoff_to, first.error, second.handoff_to) == ("agent_b", None, None)
    assert "busy" in second.error


def test_a_retrieval_marks_the_next_thing_that_the_agent_says():
    retrieval = {"rag_retrieval_info": {"chunks": [{"chunk_id": "c"}]}}
    messages = read_one(record(entry(**retrieval), entry("It is $5."), entry("Bye."))).messages
    assert [m.used_knowledge_base for m in messages] == [True, False]


def test_the_property_comes_from_the_variable_then_the_agent_then_the_option():
    given = {
        "catalog": Catalog(property_variable="site", property_by_agent={"agent_a": "elm"}),
        "property_id": "x",
    }
    assert read_one(record(**variables(site=17)), **given).property_id == "17"
    assert read_one(record(), **given).property_id == "elm"
    assert read_one(record(agent_id="agent_b"), **given).property_id == "x"


def test_the_callers_details_prompt_override_and_channel():
    client = {
        "dynamic_variables": {"customer_name": "Ida Brandt", "property_name": "Elm Court"},
        "conversation_config_override": {"agent": {"prompt": {"prompt": "Be brief."}}},
    }
    conversation = read_one(
        record(
            conversation_initiation_client_data=client,
            metadata={"text_only": True, "phone_call": {"external_number": "+12065550144"}},
            analysis={"data_collection_results": {"email": {"value": "ida@example.com"}}},
        )
    )
    assert conversation.people == (
        {"email": "ida@example.com"},
        {"name": "Ida Brandt"},
        {"phone": "+12065550144"},
    )
    assert (conversation.system_prompt, conversation.channel) == ("Be brief.", "text")


def test_unknown_values_are_passed_over_unless_nothing_is_left():
    saved = record(
        entry("Note", role="supervisor"), entry("Hi.", role="Agent.", tool_calls=None), status="new"
    )
    assert (outline(read_one(saved)), read_one(saved).briefing) == ([("agent", "Hi.")], None)
    assert "unknown roles" in refusal_of(record(entry("Hi.", role="robot"))).reason


def test_a_page_of_summaries_is_refused():
    summary = {"conversation_id": "conv_a", "agent_id": "agent_a", "start_time_unix_secs": 1}
    assert "has no transcript" in refusal_of({"conversations": [summary], "has_more": False}).reason


def test_the_javascript_sdks_names_read_alike():
    def saved(spell):
        call = {"request_id": "a", "tool_name": "book", "params_as_json": "{}"}
        result = {"request_id": "a", "tool_name": "book", "result_value": "Full.", "is_error": True}
        entry = {"role": "agent", "message": "Done.", "time_in_call_secs": 1}
        record = {
            "conversation_id": "c",
            "transcript": [entry | {"tool_calls": [call], "tool_results": [result]}],
            "conversation_initiation_client_data": {"dynamic_variables": {"planName": "gold"}},
        }
        return read_one(spell(json.dumps(record)).encode())

    camel = saved(lambda text: re.sub("_([a-z])", lambda found: found[1].upper(), text))
    assert camel == saved(str)
    assert (camel.id, camel.messages[1].error, camel.briefing) == ("c", "Full.", {"planName": "gold"})
