from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import boto3
import pytest
from moto import mock_aws

from oracle_pipeline.adapters.dynamodb import poller as dynamodb
from oracle_pipeline.adapters.files.reading import Defaults
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings
from tests.support.reading import ROW, read_one

NOW = datetime(2026, 9, 7, 18, 9, tzinfo=UTC)
MINUTE = timedelta(minutes=1)


class Feed:
    """A table with a time-ordered index, and a reader of it that keeps its cursor."""

    def __init__(self, home, time_attribute="gradedAt", time_type="S"):
        keys = [
            {"AttributeName": "feed", "KeyType": "HASH"},
            {"AttributeName": time_attribute, "KeyType": "RANGE"},
        ]
        types = {"pk": "S", "feed": "S", time_attribute: time_type}
        self.table = boto3.resource("dynamodb").create_table(
            TableName="grades",
            KeySchema=[{"AttributeName": "pk", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": n, "AttributeType": t} for n, t in types.items()],
            GlobalSecondaryIndexes=[
                {"IndexName": "byGradedAt", "KeySchema": keys, "Projection": {"ProjectionType": "ALL"}}
            ],
            BillingMode="PAY_PER_REQUEST",
        )
        self.settings = Settings(home, dynamodb_table="grades")
        self.cursor = None

    def put(self, turn, graded_at, **fields):
        written = graded_at.isoformat() if isinstance(graded_at, datetime) else graded_at
        keys = {"pk": str(turn), "feed": "grades", "turnKey": f"conv_a#t{turn}", "gradedAt": written}
        self.table.put_item(Item=ROW | keys | fields)

    def poll(self, now=NOW):
        records, self.cursor = dynamodb.poll(self.settings, self.cursor, now, Defaults())
        return records

    def turns(self, now=NOW):
        return [row.turn for row in self.poll(now)]


@pytest.fixture(autouse=True)
def events():
    with mock_aws():
        boto3.setup_default_session()
        yield boto3.DEFAULT_SESSION.events
    boto3.DEFAULT_SESSION = None


def test_a_row_reads_as_it_does_from_a_file_and_only_the_index_is_queried(tmp_path, events):
    feed = Feed(tmp_path)
    feed.put(
        2, NOW, grade=Decimal("6.0"), propertyId=Decimal(1700000000001), rootTs=Decimal("1788804300.0001")
    )
    asked = []
    events.register(
        "provide-client-params.dynamodb",
        lambda params, model, **_: asked.append((model.name, params["IndexName"])),
    )
    assert feed.poll() == [read_one(ROW | {"rootTs": "1788804300.000100"})]
    assert set(asked) == {("Query", "byGradedAt")}


def test_a_late_row_is_caught_by_the_overlap_and_old_rows_are_left(tmp_path):
    feed = Feed(tmp_path)
    assert feed.turns() == []
    feed.put(1, NOW - timedelta(days=4))
    feed.put(2, NOW - timedelta(days=2))
    assert feed.turns() == [2]
    feed.put(3, NOW - 20 * MINUTE)
    assert feed.turns(NOW + MINUTE) == [3]
    assert feed.turns(NOW + 60 * MINUTE) == [3]
    assert feed.turns(NOW + 61 * MINUTE) == []


def test_empty_pages_do_not_end_the_window_and_a_long_one_is_resumed(tmp_path, events, monkeypatch):
    feed = Feed(tmp_path)
    for turn in range(1, 8):
        feed.put(turn, NOW - 100 * MINUTE + turn * MINUTE, wanted=turn not in (2, 3, 7))

    def one_row_a_page(params, **_):
        params.update(Limit=1, FilterExpression="wanted = :yes")
        params["ExpressionAttributeValues"][":yes"] = {"BOOL": True}

    events.register("provide-client-params.dynamodb.Query", one_row_a_page)
    monkeypatch.setattr(dynamodb, "PAGES_PER_POLL", 4)
    assert [feed.turns(), feed.turns(), feed.turns()] == [[1, 4], [5, 6], []]


@pytest.mark.parametrize(
    ("time_type", "write"),
    [
        ("N", lambda at: int(at.timestamp())),
        ("N", lambda at: int(at.timestamp()) * 1000),
        ("N", lambda at: Decimal(f"{at.timestamp() + 0.5}")),
        ("S", lambda at: str(int(at.timestamp()) * 1000)),
        ("S", lambda at: f"{at:%Y%m%dT%H%M%SZ}"),
        ("S", lambda at: f"{at.astimezone(timezone(timedelta(hours=-6))):%Y%m%dT%H%M%S%z}"),
        ("S", lambda at: f"{at:%Y/%m/%d %H:%M:%S}"),
        ("S", lambda at: f"{at:%Y-%m-%d %H:%M:%S}"),
        ("S", lambda at: at.astimezone(timezone(timedelta(hours=9))).isoformat()),
    ],
)
def test_the_way_that_times_are_written_is_detected(tmp_path, time_type, write):
    feed = Feed(tmp_path, time_type=time_type)
    feed.put(1, write(NOW - timedelta(days=5)))
    feed.put(2, write(NOW - MINUTE))
    assert feed.turns() == [2]


def test_attributes_can_have_other_names(tmp_path):
    feed = Feed(tmp_path, time_attribute="timestamp")
    feed.put(2, "not this", timestamp=NOW.isoformat(), score=3, feed="all")
    feed.settings = replace(
        feed.settings, dynamodb_partition="feed=all", dynamodb_attributes="gradedAt=timestamp, grade=score"
    )
    assert [(row.graded_at, row.grade) for row in feed.poll()] == [(NOW, 3)]


def test_a_bad_row_is_refused_beside_the_good_one(tmp_path):
    feed = Feed(tmp_path)
    feed.put(1, NOW - MINUTE, grade=Decimal("7.5"))
    feed.put(2, NOW, findings={"loop"})
    refusal, row = feed.poll()
    assert str(refusal).startswith(
        "dynamodb:grades: the row of conv_a#t1 graded 2026-09-07T18:08:00+00:00: grade"
    )
    assert row.findings[0].key == "loop"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dynamodb_table": "other"}, "check ORACLE_DYNAMODB_TABLE"),
        ({"dynamodb_partition": "grades"}, "write it as attribute=value"),
        ({"dynamodb_attributes": "marks=grade"}, "'marks=grade' is not field=attribute"),
        ({"dynamodb_attributes": "gradedAt=at"}, "the index has no at"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, change, message):
    feed = Feed(tmp_path)
    feed.put(1, NOW)
    feed.settings = replace(feed.settings, **change)
    with pytest.raises(OracleError, match=message):
        feed.poll()


@pytest.mark.parametrize(
    "key", ["20260907180900", "2026-09-07", "09/07/2026 18:09", "GRADE#2026-09-07T18:09"]
)
def test_a_sort_key_that_no_window_would_match_is_an_error(tmp_path, key):
    feed = Feed(tmp_path)
    feed.put(1, key)
    with pytest.raises(OracleError, match="sort key is neither"):
        feed.poll()


def test_a_score_reads_as_it_does_from_a_file(tmp_path):
    feed = Feed(tmp_path)
    score = {"conversationId": "c1", "score": "tone", "quote": "Goodbye", "gradedAt": NOW.isoformat()}
    feed.table.put_item(Item=score | {"pk": "1", "feed": "grades", "value": Decimal("0.5")})
    assert feed.poll() == [read_one(score | {"value": 0.5})]
