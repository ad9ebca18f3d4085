from dataclasses import replace
from datetime import UTC, datetime

import pytest

from oracle_pipeline.catalog.model import Catalog, Tool
from oracle_pipeline.model.grade_row import GradeRow, RowFinding
from oracle_pipeline.privacy.outside import scrub_row

CATALOG = Catalog(topics={"specials": ("concession",)}, tools={"FindHome2": Tool("FindHome2", "lookup")})
ROW = GradeRow("conv_1", "conv_1#t2", "checks", datetime(2026, 9, 7, tzinfo=UTC), rubric_version="acme-3")


@pytest.mark.parametrize(
    ("subject", "kept"),
    [
        ("check pricing and availability", "check pricing and availability"),
        ("promised a lookup and only transferred", "promised a lookup and only transferred"),
        ("FindHome2 and get_unit_status failed", "FindHome2 and get_unit_status failed"),
        ("Quoted a concession to Bill Price on 206 555 0100", "quoted a concession to on"),
        ("tour for mr price and john price", "tour for and"),
        ("booked jo@example.com, who is getting divorced", "booked"),
        ("the rent for noor_haddad_4471 at 12 Willow Lane", "the rent for"),
        ("two oh six five five five <!channel> and José", ""),
    ],
)
def test_only_listed_words_of_a_subject_or_reason_survive(subject, kept):
    scrubbed = scrub_row(replace(ROW, findings=(RowFinding("loop", subject, subject),)), CATALOG)
    assert scrubbed.findings == (RowFinding("loop", kept, kept),)
    assert scrub_row(scrubbed, CATALOG) == scrubbed


@pytest.mark.parametrize(
    "name",
    [
        "intent_unfulfilled",
        "fair_housing",
        "Fair Housing",
        "tone-v2",
        "pii",
        "toxicity",
        "hallucinated_price",
    ],
)
def test_plain_names_of_checks_judges_and_rubrics_are_kept(name):
    row = replace(ROW, findings=(RowFinding(name),), judge=name, levels=((name, "pass"),))
    assert scrub_row(row, None) == row


@pytest.mark.parametrize("name", ["Noor Haddad", "jo@example.com", "call_2065550100", "a\nb", "x" * 99])
def test_other_names_get_a_stable_stand_in(name):
    row = replace(
        ROW, findings=(RowFinding(name),), judge=name, rubric_version=name, levels=((name, "warn"),)
    )
    scrubbed = scrub_row(row, None)
    assert repr(name) not in repr(scrubbed)
    assert scrubbed.judge.startswith("judge_")
    assert scrub_row(scrubbed, None) == scrubbed


def test_personal_ids_are_hashed_alike_in_the_row_and_its_key():
    scrubbed = scrub_row(replace(ROW, conversation_id="+12065550100", turn_key="+12065550100#t2"), None)
    assert scrubbed.turn_key == f"{scrubbed.conversation_id}#t2"
    assert "2065550100" not in repr(scrubbed)
