"""The example fleet with a clock that the test moves, run through the pipeline's steps without Dagster."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.turns import due_turns, find_turns
from oracle_pipeline.workflows.explain.publish import publish_turns
from oracle_pipeline.workflows.explain.steps import gather_evidence, keep_decisions
from oracle_pipeline.workflows.ingest.grade import grade_new
from oracle_pipeline.workflows.ingest.inputs import IngestRequest, ingest
from oracle_pipeline.workflows.ingest.turn_grades import refresh_turn_grades
from tests.support.project import EXAMPLE, commit_all, example_repo

CALLER_WORDS = ("Rivera", "Alex", "555 0100", "5550100", "two bedroom", "Not sure yet", "from_agent")


def flagged_call(**changes):
    return json.loads((EXAMPLE / "calls" / "flagged.json").read_text()) | changes


def checks_row(turn=2, grade=6, graded_at="2026-09-07T18:09:00Z", conversation="conv_flagged", **changes):
    findings = (
        [{"key": "intent_unfulfilled", "subject": "check pricing and availability"}] if grade < 10 else []
    )
    row = {
        "conversationId": conversation,
        "propertyId": "1700000000001",
        "turnKey": f"{conversation}#t{turn}",
        "kind": "checks",
        "gradedAt": graded_at,
        "rubricVersion": "acme-3",
        "grade": grade,
        "findings": findings,
    }
    return row | changes


class Fleet:
    def __init__(self, folder):
        self.repo = example_repo(folder / "agents")
        self.settings = Settings(home=folder / "home", config=self.repo / "oracle.yaml")
        self.now = datetime(2026, 9, 7, 18, 10, tzinfo=UTC)
        self._files = (folder / f"input-{number}.jsonl" for number in count())
        self.reload()

    def reload(self):
        self.runtime = Runtime(self.settings, now=lambda: self.now)

    def wait(self, **span):
        self.now += timedelta(**span)

    def edit(self, path, old, new):
        text = (self.repo / path).read_text()
        assert old in text
        (self.repo / path).write_text(text.replace(old, new))
        commit_all(self.repo, when=self.now.isoformat())
        self.reload()

    def use_external_grader(self):
        self.edit("oracle.yaml", "grader: builtin", "grader: external")

    def write(self, *records):
        path = next(self._files)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    def ingest(self, *records, **options):
        """With no records: the watched folder."""
        request = IngestRequest([self.write(*records)] if records else (), **options)
        taken = ingest(
            self.runtime.store,
            self.runtime.clock,
            self.runtime.settings,
            self.runtime.pinned.catalog,
            self.runtime.progress,
            request,
        )
        self.grade()
        return taken

    def grade(self):
        grade_new(self.runtime.store, self.runtime.clock, self.runtime.pinned.catalog, self.runtime.progress)
        refresh_turn_grades(self.runtime.store, self.runtime.clock, self.runtime.catalog)
        publish_turns(self.runtime.store)

    def explain(self, keys=None):
        keys = keys or [
            turn.partition_key for turn in due_turns(self.runtime.ledger, self.runtime.clock.now())
        ]
        gather_evidence(self.runtime.store, self.runtime.clock, self.runtime.pinned, keys)
        keep_decisions(self.runtime.ledger, self.runtime.clock, keys)
        self.runtime.replier.post_explanations(keys)
        publish_turns(self.runtime.store)
        return keys

    def rows(self, schema):
        return self.runtime.store.tables.read(schema).to_pylist()

    def turns(self):
        return find_turns(self.runtime.ledger)

    def replies(self):
        return replies_in(self.settings.home)


def replies_in(home):
    texts = [path.read_text() for path in sorted((home / "outbox").rglob("*.md"))]
    return [text for text in texts if "*Cause:" in text]


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)
