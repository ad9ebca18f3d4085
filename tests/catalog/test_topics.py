import pytest

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.model.conversation import Conversation, Speech, ToolSpec
from oracle_pipeline.workflows.scan import scan_conversation

CATALOG = Catalog(topics={"billing": ("bill",), "pricing": ("price",)})


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("Hi, this is Bill Price.", ()),
        ("I’m Bill, by the way.", ()),
        ("Bill, I've sent that over.", ()),
        ("Thanks, Mr. Price.", ()),
        ("This is Bill. What's the price?", ("pricing",)),
        ("Hi, my bill is wrong.", ("billing",)),
        ("Bill me next month.", ("billing",)),
        ("Thanks. Price is my main worry.", ("pricing",)),
    ],
)
def test_a_name_is_not_a_topic(text, topics):
    assert topics_in(text, CATALOG) == topics


def test_addressing_the_caller_names_no_topic():
    messages = (
        Speech("caller", "Can I have that in writing?"),
        Speech("agent", "Bill, I've sent that over."),
    )
    [line] = scan_conversation(Conversation("c", messages, tools=(ToolSpec("get_order"),)), None)
    assert line["grade"] == 5
    assert "bill" not in str(line).lower()
