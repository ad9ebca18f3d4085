"""The whole pipeline on two workers that share no disk: only Postgres, S3, DynamoDB and a git remote."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase

import boto3
import pytest
import sqlalchemy as sa

from oracle_pipeline.storage.objects import open_objects
from oracle_pipeline.storage.registry import TABLES
from oracle_pipeline.storage.tables import Tables
from oracle_pipeline.workflows.ingest.inputs import QUIET
from tests.support.fake_github import FakeGitHub
from tests.support.fake_slack import FakeSlack
from tests.support.fleet import CALLER_WORDS, flagged_call
from tests.support.postgres import postgres_server, postgres_url  # noqa: F401
from tests.support.project import ROOT, commit_all, example_repo, oracle

STORE = "s3://store-bucket/oracle"
NAMES = {"STORE_BUCKET": "store-bucket", "INPUT_BUCKET": "input-bucket", "GRADES_TABLE": "grades"}
CHANNEL = "C0CAMELLIA"


class Deployment:
    def __init__(self, folder, database_url, slack, github):
        self.folder, self.slack, self.github = folder, slack, github
        self.threads = {}
        self.s3 = boto3.client("s3")
        for bucket in ("store-bucket", "input-bucket"):
            self.s3.create_bucket(Bucket=bucket)
        self.grades = _grades_table()
        self.tables = Tables(open_objects(STORE))
        self.env = {
            **slack.env,
            **github.env,
            "AWS_ACCESS_KEY_ID": "worker",
            "ORACLE_DATABASE_URL": database_url,
            "ORACLE_STORE": STORE,
            "ORACLE_WATCH": "s3://input-bucket/inbox/",
            "ORACLE_DYNAMODB_TABLE": "grades",
            "ORACLE_REPO": github.folder.as_uri(),
            "ORACLE_REF": "origin/main",
        }

    def drop_calls(self, numbers):
        """In each, turn 2 breaks a promise."""
        for number in numbers:
            self.threads[number] = self.slack.add_message(CHANNEL, "A call came in")
            anchor = {"channel": CHANNEL, "rootTs": self.threads[number]}
            call = flagged_call(id=f"call_{number}", startedAt=_ago(minutes=20), slack=anchor)
            self.s3.put_object(Bucket="input-bucket", Key=f"inbox/{number}.json", Body=json.dumps(call))
        time.sleep(QUIET.total_seconds())

    def judge(self, numbers, graded_at):
        """Fails turn 3 of each."""
        for number in numbers:
            turn = {"conversationId": f"call_{number}", "turnKey": f"call_{number}#t3"}
            verdict = {
                "kind": "judge",
                "judge": "fair_housing",
                "level": "fail",
                "detail": "About Alex Rivera",
            }
            self.grades.put_item(Item={**turn, **verdict, "feed": "grades", "gradedAt": graded_at})

    def run(self, worker, *command):
        home = self.folder / worker
        home.mkdir(exist_ok=True)
        return oracle(home, *command, env=self.env | {"ORACLE_HOME": str(home)}).stdout

    def explain_on(self, *workers):
        """At once, while an analyst keeps reading."""
        with ThreadPoolExecutor() as pool:
            runs = [pool.submit(self.run, worker, "explain") for worker in workers]
            while wait(runs, timeout=1).not_done:
                self.tables.read(TABLES["turn_grades"])
                self.tables.read(TABLES["decisions"])
            for run in runs:
                run.result()

    def read_tables(self):
        return {name: self.tables.read(schema).to_pylist() for name, schema in TABLES.items()}

    def replies(self):
        """How many each call's thread has for each cause."""
        return Counter(
            (number, message["text"].split("*")[1])
            for number, root in self.threads.items()
            for message in self.slack.ours(CHANNEL, thread_ts=root)
        )


def _ago(**span):
    return f"{datetime.now(UTC) - timedelta(**span):%Y-%m-%dT%H:%M:%SZ}"


def _grades_table():
    def key(*names):
        return [{"AttributeName": n, "KeyType": k} for n, k in zip(names, ("HASH", "RANGE"), strict=False)]

    index = {"IndexName": "byGradedAt", "KeySchema": key("feed", "gradedAt")}
    return boto3.resource("dynamodb").create_table(
        TableName="grades",
        KeySchema=key("turnKey"),
        AttributeDefinitions=[
            {"AttributeName": n, "AttributeType": "S"} for n in ("turnKey", "feed", "gradedAt")
        ],
        GlobalSecondaryIndexes=[index | {"Projection": {"ProjectionType": "ALL"}}],
        BillingMode="PAY_PER_REQUEST",
    )


@pytest.fixture
def deployment(tmp_path, postgres_url, aws):  # noqa: F811
    checkout = example_repo(tmp_path / "agents")
    catalog = checkout / "oracle.yaml"
    catalog.write_text(catalog.read_text().replace("# github:", "github:"))
    commit_all(checkout, when="2026-09-02T12:00:00Z")
    with FakeSlack() as slack, FakeGitHub(tmp_path / "remote.git", checkout) as github:
        yield Deployment(tmp_path, postgres_url, slack, github)


def one_reply_each(promises, judged):
    return Counter([(n, "Cause: prompt gap") for n in promises] + [(n, "Cause: policy") for n in judged])


def allowed_by_policy(call):
    text = (ROOT / "deploy" / "aws" / "pipeline-policy.json").read_text()
    for placeholder, name in NAMES.items():
        text = text.replace(placeholder, name)
    return any(
        call.action in statement["Action"] and fnmatchcase(call.resource, resource)
        for statement in json.loads(text)["Statement"]
        for resource in statement["Resource"]
    )


def test_two_workers_explain_each_turn_once_and_leave_every_table_whole(deployment, aws):
    # Both start on an empty database, and find the same work.
    deployment.drop_calls(range(10))
    deployment.judge(range(7), _ago(minutes=1))
    deployment.explain_on("east", "west")
    assert deployment.replies() == one_reply_each(range(10), range(7))
    assert aws.empty_pages >= 2

    # These rows are dated before the cursor, and a worker that has seen nothing yet takes over.
    deployment.judge(range(7, 10), _ago(minutes=10))
    deployment.drop_calls(range(10, 12))
    (deployment.folder / "west").rename(deployment.folder / "lost")
    deployment.explain_on("west")
    assert deployment.replies() == one_reply_each(range(12), range(10))

    posted = len(deployment.slack.ours())
    assert "No new turn to explain" in deployment.run("east", "explain")
    assert len(deployment.slack.ours()) == posted

    (pull,) = deployment.github.pulls
    assert sum(pull["html_url"] in message["text"] for message in deployment.slack.ours(CHANNEL)) == 12

    tables = deployment.read_tables()
    low = sorted([f"call_{n}#t2" for n in range(12)] + [f"call_{n}#t3" for n in range(10)])
    assert len({row["turnKey"] for row in tables["turn_grades"]}) == len(tables["turn_grades"]) == 12 * 4
    assert sorted(row["turnKey"] for row in tables["turn_grades"] if row["grade"] < 8) == low
    for name in ("decisions", "decision_history", "outcomes"):
        assert sorted(row["turnKey"] for row in tables[name]) == low, name
    assert {row["state"] for row in tables["outcomes"]} == {"done"}
    assert len({(row["turnKey"], row["kind"]) for row in tables["grade_rows"]}) == 12 * 4 + 10
    assert (len(tables["causes"]), len(tables["coverage"]), tables["refused"]) == (2, 12, [])
    assert not [word for word in CALLER_WORDS if word in str(tables)]
    counted = deployment.run("east", "sql", "select count(*) as turns from decisions", "--json")
    assert json.loads(counted) == {"turns": 22}

    engine = sa.create_engine(deployment.env["ORACLE_DATABASE_URL"], poolclass=sa.NullPool)
    with engine.connect() as connection:
        assert set(connection.scalars(sa.text("select status from runs"))) == {"SUCCESS"}
    kept_locally = [
        path
        for worker in ("east", "west")
        for path in (deployment.folder / worker).rglob("*")
        if path.suffix in (".db", ".parquet", ".json", ".md")
    ]
    assert kept_locally == []

    made = {call for call in aws.calls if call.key_id == "worker"}
    assert {call.action for call in made} >= {"dynamodb:Query", "s3:PutObject", "s3:ListBucket"}
    assert [call for call in made if not allowed_by_policy(call)] == []
