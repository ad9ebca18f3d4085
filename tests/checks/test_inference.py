from dataclasses import replace

import pytest

from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Agent, Catalog, Rubric
from oracle_pipeline.catalog.topics import topics_in
from tests.support.dialogue import agent, call, caller, dental_catalog, dialogue


@pytest.mark.parametrize(
    ("tool", "kind", "topic"),
    [
        ("get_lab_results", "lookup", "lab"),
        ("FindRestaurants", "lookup", "restaurant"),
        ("crm.searchContacts", "lookup", "contact"),
        ("order_status", "lookup", "order"),
        ("menu: Returns today's dishes and prices", "lookup", "pricing"),
        ("BookAppointment", "book", "booking"),
        ("make_reservation", "book", "booking"),
        ("order_cancel", "record", "order"),
        ("transfer_funds", "record", "payment"),
        ("sendSMS", "record", "sms"),
        ("defrost_freezer", "record", "freezer"),
        ("check_in_guest", "record", "guest"),
        ("transfer_to_billing_agent", "transfer_agent", None),
        ("transfer_to_agent: Hand the call to a live human", "transfer_number", None),
        ("escalate", "transfer_number", None),
    ],
)
def test_class_and_topic_come_from_the_name_and_description(tool, kind, topic):
    (inferred,) = catalog_for(dialogue(tools=[tool]), None).tools.values()
    assert inferred.kind == kind
    assert topic in inferred.topics if topic else not inferred.topics


def test_result_keys_select_fixed_topics_and_never_name_one():
    result = {"wendeline_okoro": {"monthly_rent": 900, "opens": "09:00"}}
    catalog = catalog_for(dialogue(caller("I'm Wendeline."), call("find_flat", result), agent("Hi.")), None)
    assert catalog.tools["find_flat"].topics == ("flat", "pricing", "times")
    assert "wendeline" not in str(catalog.topics).lower()


def test_with_no_list_no_tool_is_known_to_be_missing():
    assert not catalog_for(dialogue(call("find_flat")), None).tools_complete
    assert catalog_for(dialogue(tools=[]), None).tools_complete


def test_a_declared_catalog_is_completed_and_never_overruled():
    conversation = dialogue(tools=["find_flat"], system_prompt="Be kind.")
    whole = dental_catalog()
    assert catalog_for(replace(conversation, system_prompt=None), whole) is whole
    no_agents = catalog_for(conversation, Catalog(rubric=Rubric(follow_handoffs=False)))
    assert (no_agents.rubric.follow_handoffs, no_agents.entry_agent.prompt.text) == (False, "Be kind.")
    no_tools = catalog_for(conversation, Catalog(agents={"desk": Agent("desk")}))
    assert no_tools.agents["desk"].tools == ("find_flat",)


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("HOW MUCH are the fees?", ("pricing",)),
        ("It is priced fairly, and available.", ("availability", "pricing")),
        ("Two check-ups, please.", ("appointments",)),
        ("I feel that coffee is costly.", ()),
        ("We open at nine.", ()),
    ],
)
def test_topic_words_match_whole_and_inflected(text, topics):
    assert topics_in(text, dental_catalog()) == topics
