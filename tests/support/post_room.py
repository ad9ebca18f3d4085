"""Couriers that share a ledger, a loopback Slack and a clock on which sleeping takes no time."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from oracle_pipeline.catalog.model import Catalog, Property
from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.workflows.delivery.courier import Courier
from oracle_pipeline.workflows.delivery.replies import send_reply
from oracle_pipeline.writing.scorecard import ScoreLine
from tests.support.fake_slack import TOKEN, FakeSlack

CHANNEL = "C0CAMELLIA"
SCORES = (ScoreLine(1, 10), ScoreLine(2, 6, ("intent_unfulfilled",)))


class PostRoom(ExitStack):
    def __init__(self, home, database_url=None):
        super().__init__()
        self.time = datetime(2026, 9, 8, 12, tzinfo=UTC)
        self.slack = self.enter_context(FakeSlack(clock=lambda: self.time.timestamp()))
        self.settings = Settings(home, database_url=database_url, slack_token=TOKEN, slack_url=self.slack.url)
        self.catalog = Catalog(properties={"p1": Property("p1", "CAM", channel=CHANNEL)})
        self.root = self.slack.add_message(CHANNEL, "A call came in")
        self.restart()

    def restart(self, **settings):
        """As a new process would be: it knows only what the ledger holds."""
        self.runtime = self.enter_context(Runtime(replace(self.settings, **settings), lambda: self.time))
        self.runtime.catalog = self.catalog
        runtime = self.runtime
        runtime.courier = self.courier = Courier(
            runtime.ledger, runtime.clock, runtime.settings, lambda: runtime.catalog, self.sleep
        )
        return self.courier

    def sleep(self, seconds):
        self.time += timedelta(seconds=seconds)

    def reply(self, key="t2", text="Why it was low", anchor=None, scores=SCORES, property_id="p1"):
        anchor = anchor or Anchor(CHANNEL, self.root)
        return send_reply(
            self.courier, self.runtime.catalog, key, "conv", property_id, anchor, text, lambda: scores
        )

    def texts(self, **fields):
        return [message["text"] for message in self.slack.ours(**fields)]
