from datetime import UTC, datetime

import pytest

from oracle_pipeline.model.grade_row import GradeRow, RowFinding
from tests.support.project import EXAMPLE
from tests.support.reading import ROW, call, jsonl, read, read_one, refusal_of

GRADED = datetime(2026, 9, 17, 18, 9, tzinfo=UTC)


def test_the_example_rows_without_the_judges_remark():
    _, low, judge, internals = read((EXAMPLE / "grade-rows.jsonl").read_bytes())
    finding = RowFinding(
        "intent_unfulfilled", "check pricing and availability", "promised a lookup and only transferred"
    )
    graded_at = datetime(2026, 9, 7, 18, 9, tzinfo=UTC)
    assert low == GradeRow(
        "conv_flagged",
        "conv_flagged#t2",
        "checks",
        graded_at,
        "1700000000001",
        "acme-3",
        6,
        (finding,),
        turn=2,
    )
    assert (judge.judge, judge.level) == ("fair_housing", "pass")
    assert "protected" not in repr(judge)
    assert internals.levels == (("context", "pass"), ("loop", "pass"), ("tools", "pass"))


@pytest.mark.parametrize(
    "change",
    [
        {"turnKey": None, "turn": 2},
        {"turnKey": "#t2"},
        {"conversationId": None},
        {"kind": None},
        {"kind": " Checks"},
        {"grade": "6"},
        {"grade": 6.0},
        {"propertyId": 1700000000001},
        {"propertyId": 1700000000001.0},
        {"channel": "voice"},
    ],
)
def test_other_spellings_of_the_same_row(change):
    assert read_one(ROW | change) == read_one(ROW)


def test_a_message_id_as_the_key():
    row = read_one(ROW | {"turnKey": "trace_ab"})
    assert (row.turn_key, row.turn) == ("trace_ab", None)


def test_a_hashed_id_still_joins_its_conversation():
    number = "+12065550144"
    conversation, row = read(jsonl(call(number), ROW | {"conversationId": number, "turnKey": f"{number}#t1"}))
    assert (row.conversation_id, row.turn_key) == (conversation.id, f"{conversation.id}#t1")
    assert "0144" not in repr(row)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"grade": 0}, "grade must be a whole number from 1 to 10"),
        ({"grade": 7.5}, "grade must be a whole number"),
        ({"grade": True}, "grade must be a whole number"),
        ({"grade": None, "findings": None}, "needs a grade or a list of findings"),
        ({"gradedAt": None}, "gradedAt is missing"),
        ({"turnKey": None}, "turnKey is missing"),
        ({"turnKey": "conv_b#t2"}, "another conversation"),
        ({"turnKey": "conv_a#t0"}, "the turn's number"),
        ({"kind": "vibes"}, "kind must be"),
        ({"kind": "judge", "level": "fail"}, "judge is missing"),
        ({"kind": "judge", "judge": "tone", "level": "meh"}, "level must be pass, warn or fail"),
        ({"findings": [{"subject": "x"}]}, "a finding's key is missing"),
    ],
)
def test_refused_rows(change, cause):
    assert cause in refusal_of(ROW | change).reason


@pytest.mark.parametrize(
    "written",
    [
        "2026-09-17T13:09:00-05:00",
        "2026-09-17 23:39:00.000+0530",
        "2026-09-17T18:09:00",
        "2026-09-17t18:09:00z",
        "2026-09-17 18:09:00 UTC",
        "2026/09/17 18:09",
        "17.09.2026 18:09",
        "9/17/2026 6:09 PM",
        "Thu, 17 Sep 2026 18:09:00 GMT",
        "Thu Sep 17 2026 13:09:00 GMT-0500 (Central Daylight Time)",
        1789668540,
        1789668540.0,
        1789668540000,
        1789668540000000000,
        "1789668540000",
        "1789668540,0",
    ],
)
def test_times(written):
    assert read_one(ROW | {"gradedAt": written}).graded_at == GRADED


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("07/09/2026 18:09", "ambiguous"),
        ("Sep 17 18:09", "ambiguous"),
        ("2026-09-17 13:09 CST", "names a time zone by letters"),
        ("2026-09-17", "no time of day"),
        ("0001-01-01T00:00:00+14:00", "not a time"),
        ("9999-12-31T23:59:59Z", "not between the years"),
        (46282.75, "not between the years"),
        (-1, "not between the years"),
        (1e300, "not a time"),
        (True, "not a time"),
    ],
)
def test_refused_times(written, cause):
    reason = refusal_of(ROW | {"gradedAt": written}).reason
    assert reason.startswith("gradedAt ") and cause in reason
