import pytest

from oracle_pipeline.catalog.model import Agent, Catalog, Tool
from tests.support.reading import read_one

CATALOG = Catalog(
    agents={"billing": Agent("billing"), "tours": Agent("tours", ids=("Tour Desk", "node_tours"))},
    tools={"transfer_to_front_desk": Tool("transfer_to_front_desk", "transfer_number")},
)


def receiver(name, result, catalog=None, **fields):
    message = {"role": "tool", "name": name, "result": result, **fields}
    return read_one([message], catalog=catalog).messages[0].handoff_to


@pytest.mark.parametrize(
    ("name", "result", "expected"),
    [
        ("transfer_to_agent", {"to_agent": "agent_b"}, "agent_b"),
        ("route_call", '{"to_agent": "agent_b"}', "agent_b"),
        ("transfer_to_agent", {"from_agent": "a", "to_agent": "a", "to_node": "node_b"}, "node_b"),
        ("transfer_to_billing_agent", "ok", "billing_agent"),
        ("transfer_back_to_triage", None, "triage"),
        ("transfer_to_savings", {"assistant": "Savings"}, "savings"),
        ("transfer_to_agent", {"to_agent": "agent_b", "status": "failed"}, None),
        ("transfer_to_billing", "Error: closed", None),
        ("transfer_to_billing", "Multiple handoffs detected, ignoring this one.", None),
        ("transfer_to_agent", "ok", None),
        ("transfer_to_human_agents", "ok", None),
        ("transfer_to_live_agent", "ok", None),
        ("transfer_to_number", "ok", None),
        ("transfer_to_savings", "ok", None),
        ("get_history", {"calls": [{"to_agent": "agent_b"}]}, None),
    ],
)
def test_the_receiver(name, result, expected):
    assert receiver(name, result) == expected


def test_a_generic_transfer_may_name_the_receiver_in_its_input():
    assert receiver("transfer_to_agent", "ok", input={"agent_name": "billing"}) == "billing"


def test_a_flagged_error_hands_nothing_off():
    assert receiver("transfer_to_billing", None, error="timeout") is None


@pytest.mark.parametrize(
    ("name", "result", "expected"),
    [
        ("transfer_to_billing_agent", "ok", "billing"),
        ("transfer_to_tour_desk", {"assistant": "Tour Desk"}, "Tour Desk"),
        ("transfer_to_agent", {"to_agent": "billing", "to_node": "node_tours"}, "node_tours"),
        ("transfer_to_agent", {"to_agent": "billing", "to_node": "node_other"}, "billing"),
        ("transfer_to_stranger", "ok", "stranger"),
        ("transfer_to_front_desk", "ok", None),
    ],
)
def test_the_name_that_the_catalog_lists_wins(name, result, expected):
    assert receiver(name, result, CATALOG) == expected
