"""A row that opens a pull request must stop matching when the fact that decided it is unknown."""

import copy
from dataclasses import replace

import pytest

from oracle_pipeline.diagnosis.evidence import build_bundle
from oracle_pipeline.diagnosis.table import ROWS
from tests.support.cases import ROW, bundle_of, catalog_of, load_case, read_record, record_of


def receiver_unknown(case):
    next(message for message in case["messages"] if "handoff" in message)["handoff"] = "agent_stranger"


def call_ends_at_handoff(case):
    at = next(index for index, message in enumerate(case["messages"]) if "handoff" in message)
    del case["messages"][at + 1 :]


def speaker_unknown(case):
    case["messages"] = [
        {
            "agent_stranger" if who in ("agent", "agent_leasing") else who: what
            for who, what in message.items()
        }
        for message in case["messages"]
    ]


def tool_list_unknown(case):
    del case["conversation"]["tools"]


def briefing_unknown(case):
    case["conversation"] = {"briefing": None}


def result_unknown(case):
    case["messages"].insert(1, {"tool": "get_term_pricing"})


def fault_unknown(case):
    del case["messages"][1]["error"]
    case |= {
        "turn": 1,
        "catalog": {"grader": "external"},
        "rows": [{"grade": 7, "findings": ["tool_failed"]}],
    }


def topic_unknown(case):
    promise = next(iter(case["messages"][1]))
    case["messages"][:2] = [{"caller": "I have a question."}, {promise: "Let me check the policy."}]


UNKNOWNS = [
    ("6a-kept-after-hand-off", receiver_unknown, "6c"),
    ("6a-kept-after-hand-off", call_ends_at_handoff, "6c"),
    ("6a-kept-after-hand-off", topic_unknown, "6c"),
    ("6b-scripted-and-dropped", receiver_unknown, "6c"),
    ("6b-scripted-and-dropped", speaker_unknown, "11"),
    ("7-claim-with-a-tool", speaker_unknown, "11"),
    ("9-bound-to-nobody", speaker_unknown, "11"),
    ("9-figure", briefing_unknown, "16"),
    ("10-no-tool-for-the-topic", topic_unknown, "20"),
    ("10-inferred-catalog", tool_list_unknown, "20"),
    ("12-handler-file", speaker_unknown, "11"),
    ("12-handler-file", fault_unknown, "20"),
    ("15-lookup-skipped", briefing_unknown, "16"),
    ("15-lookup-skipped", result_unknown, "20"),
    ("17-briefing-topic", briefing_unknown, "16"),
    ("19-repeated-words", speaker_unknown, "11"),
    ("60-placeholder", speaker_unknown, "11"),
    ("48-never-told-the-date", briefing_unknown, "47"),
    ("60-placeholder-in-a-call", speaker_unknown, "11"),
    ("25-made-up-input", speaker_unknown, "11"),
    ("25-team-rule-not-in-the-prompt", speaker_unknown, "11"),
]


@pytest.mark.parametrize(("name", "forget", "row"), UNKNOWNS)
def test_no_pull_request_rests_on_an_unknown_fact(name, forget, row):
    case = copy.deepcopy(load_case(name))
    forget(case)
    bundle = bundle_of(case)
    assert (bundle["row"], bundle["pr"], bundle["fixTarget"]) == (row, False, None)
    assert bundle["evidence"]["settledBy"] in bundle["undetermined"]


def test_every_row_with_a_fix_is_tried_with_an_unknown_fact():
    assert {name.partition("-")[0] for name, _, _ in UNKNOWNS} == {row.id for row in ROWS if row.fix}


def test_a_knowledge_base_may_be_the_source_of_a_figure():
    case = load_case("15-lookup-skipped")
    conversation = read_record(record_of(case))
    asked, answered, *rest = conversation.messages
    conversation = replace(conversation, messages=(asked, replace(answered, used_knowledge_base=True), *rest))
    row = read_record(ROW | {"turnKey": "c1#t1", "grade": 5, "findings": ["figure_unbacked"]})
    bundle = build_bundle(conversation, [row], "c1", "c1#t1", catalog_of(case))
    assert bundle["row"] == "16"
    assert "knowledge base" in bundle["undetermined"]


def test_the_latest_row_counts_whatever_the_order():
    case = load_case("6b-our-rubric-from-outside")
    regrade = {"grade": 9, "findings": [], "gradedAt": "2026-09-08T10:00:00Z"}
    for rows in ([regrade, *case["rows"]], [*case["rows"], regrade]):
        bundle = bundle_of(case | {"rows": rows}, started_grade=6)
        assert (bundle["row"], bundle["grade"]) == ("2", 9)
