"""Scores as people save them, and the catalog's word on them."""

import io
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from oracle_pipeline.analysis.scores import fails
from oracle_pipeline.catalog.parse import parse_catalog
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.score import Score
from tests.support.reading import read_one, refusal_of

AT = datetime(2026, 9, 7, 18, 9, tzinfo=UTC)
ROW = {"conversationId": "c1", "score": "tone", "value": 0.5, "gradedAt": AT.isoformat()}


def parquet(**row):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist([row]), file)
    return file.getvalue()


def catalog(text):
    return parse_catalog(text, "oracle.yaml", {}.get, check_keys=CHECKS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("scores.json", ROW),
        ("scores.json", {"conversation_id": "c1", "name": "tone", "score": 0.5, "graded_at": AT.timestamp()}),
        ("excel.csv", f"Conversation ID;Score;Value;Graded At\r\nc1;tone;0,5;{AT}\r\n".encode("utf-8-sig")),
        ("langfuse.csv", f"sessionId,name,dataType,value,timestamp\nc1,tone,NUMERIC,0.5,{AT}\n".encode()),
        ("scores.parquet", parquet(conversation_id="c1", score="tone", value=0.5, graded_at=AT)),
    ],
    ids=range(5),
)
def test_every_way_of_saving_gives_the_same_score(name, content):
    assert read_one(content, name) == Score("c1", "tone", 0.5, AT)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"value": "Wren Okafor was upset about it"}, "free text is never kept"),
        ({"value": None}, "value is missing"),
        ({"gradedAt": None}, "gradedAt is missing"),
    ],
)
def test_a_bad_score_is_refused_without_its_words(changes, reason):
    refusal = str(refusal_of(ROW | changes))
    assert reason in refusal
    assert "Wren" not in refusal


@pytest.mark.parametrize(
    ("entry", "failing", "passing", "undirected"),
    [
        ("other: off", ["fail", "failure", "dislike", False], ["pass", "unknown", True], [5.0, 0.0, "down"]),
        ("tone: {fail_below: 3}", [2.9, 0.0], [3.0, 5.0], []),
        ("tone: {fail_above: 0.5}", [0.6], [0.5], []),
        ("tone: {fail: [Down, true, 0]}", ["down", True, 0.0], ["up", "fail"], []),
        ("tone: off", [], ["fail", 1.0], []),
    ],
)
def test_when_a_score_fails(entry, failing, passing, undirected):
    declared = catalog(f"scores: {{{entry}}}")
    for values, verdict in ((failing, True), (passing, False), (undirected, None)):
        assert [fails(Score("c1", "tone", value), declared) for value in values] == [verdict] * len(values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scores: {tone: {fail_under: 3}}", "did you mean 'fail_below'"),
        ("scores: {tone: 3}", "say when it fails"),
        ("scores: {tone: {fail_below: 4, fail_above: 2}}", "every value would fail"),
        ("checks: {fib: claim_unbaked}", "did you mean 'claim_unbacked'"),
        ("checks: {loop: off}", "use `rubric.checks`"),
    ],
)
def test_a_mistake_names_its_line(text, message):
    with pytest.raises(OracleError, match=f"line 2: .*{message}"):
        catalog(f"version: 1\n{text}")
