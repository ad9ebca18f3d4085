"""The interface that Slack and the outbox share, and the routes that need no network."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from oracle_pipeline.adapters.outbox import Outbox
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.sends import Send, change_send, mark_posted
from oracle_pipeline.workflows.delivery.pacing import wait_after


@dataclass(frozen=True, slots=True)
class Pause:
    """Why a message can go no further now, and when it can."""

    until: datetime
    why: Literal[
        "pace",  # its channel has just had a post
        "wait",  # a Retry-After, or the time between two reads
        "fault",  # trying sooner is allowed, and may work
        "blocked",  # nothing that this process does will help
    ]


class Route(Protocol):
    def step(self, send: Send, patient: bool) -> Pause | None:
        """Called under the message's lock. Records what came of the step; None means that it went well."""


@dataclass(frozen=True)
class OutboxRoute:
    ledger: Ledger
    clock: Clock
    outbox: Outbox

    def step(self, send: Send, patient: bool) -> Pause | None:
        try:
            name = self.outbox.write(send.key, send.text, send.channel, send.thread_ts)
        except OSError as error:
            return _postpone(
                self.ledger, send, self.clock.now(), f"the outbox cannot be written: {error.strerror}"
            )
        mark_posted(self.ledger, send, self.clock.now(), ts=name, sent_text=send.text)
        return None


@dataclass(frozen=True)
class NoTokenRoute:
    """For a Slack message met by a process with no token. Writing it to the outbox would lose it."""

    ledger: Ledger
    clock: Clock

    def step(self, send: Send, patient: bool) -> Pause | None:
        return _postpone(self.ledger, send, self.clock.now(), "it is meant for Slack: set SLACK_BOT_TOKEN")


def _postpone(ledger: Ledger, send: Send, now: datetime, detail: str) -> Pause:
    due_at = now + wait_after(send.faults)
    change_send(ledger, send, due_at=due_at, faults=send.faults + 1, detail=detail)
    return Pause(due_at, "blocked")
