import json

import pytest

from oracle_pipeline.catalog.model import Catalog, Property
from oracle_pipeline.privacy.outside import scrub_row
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.cases import ROW, bundle_of, example_catalog, read_record, record_of


def calling(tool):
    introduction = {"caller": "I'm Wren Okafor, here with my friend Dawn Fields."}
    return {"messages": [introduction, {"tool": tool, "error": "unknown tool"}, {"agent": "Sorry."}]}


@pytest.mark.parametrize(
    "tool",
    ["lookup_wren_okafor", "getWrenOkafor", "find_dawn_fields", "call_2065550100", "find_12_oak_street"],
)
def test_a_made_up_tool_name_carries_no_detail(tool):
    (line,) = scan_conversation(read_record(record_of(calling(tool))), example_catalog())
    assert line["findings"] == [{"key": "tool_failed", "subject": "unnamed_tool"}]
    assert tool not in json.dumps([line, bundle_of(calling(tool))])


@pytest.mark.parametrize("tool", ["get_pet_policy", "mark_bill_paid"])
def test_a_harmless_made_up_name_is_kept(tool):
    assert bundle_of(calling(tool))["evidence"]["tools"]["ownFailed"] == [tool]


def test_a_property_or_channel_that_is_a_phone_number_is_hashed():
    labels = {
        "propertyId": "+12065550100",
        "channel": "sms:+12065550100",
        "slack": {"channel": "+12065550100"},
    }
    assert "555" not in json.dumps(bundle_of(calling("get_pet_policy") | {"conversation": labels}))


def test_the_teams_own_ids_are_kept_however_they_look():
    catalog = Catalog(properties={"4820017733": Property("4820017733", "CAM")})
    given = ROW | {"turnKey": "c1#t1", "grade": 9, "propertyId": "4820017733", "slackChannel": "C0123456789"}
    row = scrub_row(read_record(given), catalog)
    assert (row.property_id, row.anchor.channel) == ("4820017733", "C0123456789")
