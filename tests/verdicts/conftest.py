import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from oracle_pipeline.workflows.explain.flag import flag_turn
from tests.support.fleet import Fleet
from tests.support.project import commit_all

CASES = Path(__file__).with_name("cases")
NOW = datetime(2026, 12, 25, 16, 30, tzinfo=UTC)
PROMPT = "You help a shop's customers.\nAlways apologise before you refuse a request.\nKeep it short."


def case(name):
    found = json.loads((CASES / f"{name}.json").read_text())
    return found if isinstance(found, list) else [found]


def call(second="I cannot help with that. Goodbye.", **changes):
    """No check finds fault with it."""
    said = ["Hi, how can I help?", "This is Wren Okafor, cancel my order.", second, "Oh."]
    messages = [{"role": ("agent", "caller")[at % 2], "text": text} for at, text in enumerate(said)]
    fields = {"id": "c1", "startedAt": "2026-12-25T16:00:00Z", "system": PROMPT, "briefing": {}}
    return fields | {"tools": ["cancel_order"], "messages": messages} | changes


def low_call():
    return call("Your order has been cancelled.")


def score(name="resolved", value="fail", minute=10, **changes):
    given = {"score": name, "value": value, "gradedAt": f"2026-12-25T16:{minute}:00Z"}
    return {"conversationId": "c1"} | given | changes


class Team(Fleet):
    """Its catalog describes no agent, so each call is read by its own prompt and tools."""

    def __init__(self, folder):
        super().__init__(folder)
        self.now = NOW
        self.declare("agent_name: Ada")

    def declare(self, text):
        (self.repo / "oracle.yaml").write_text(f"{text}\n")
        commit_all(self.repo, when="2026-12-01T12:00:00Z")
        self.reload()

    def take(self, *records):
        """Returns every message about a cause that is then in the outbox."""
        self.ingested = self.ingest(*records)
        assert self.ingested.refusals == []
        return self.settle()

    def flag(self, conversation):
        runtime = self.runtime
        flag_turn(runtime.store, runtime.clock, runtime.catalog, conversation, None, again=False)
        return self.settle()

    def settle(self):
        self.explain()
        self.runtime.replier.update_outdated()
        self.runtime.courier.flush(patient=True)
        texts = [path.read_text() for path in sorted((self.settings.home / "outbox").rglob("*.md"))]
        return [text for text in texts if "*Cause:" in text or "*Withdrawn*" in text]


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)
