"""What Slack and the outbox have in common: each takes a recorded message one step further."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from oracle_pipeline.adapters.outbox import Outbox
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.sends import Send, change_send, mark_posted
from oracle_pipeline.workflows.delivery.pacing import back_off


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


class OutboxRoute:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._outbox = Outbox(runtime.settings.home / "outbox")

    def step(self, send: Send, patient: bool) -> Pause | None:
        ledger, now = self._runtime.ledger, self._runtime.clock.now()
        try:
            name = self._outbox.write(send.key, send.text, send.channel, send.thread_ts)
        except OSError as error:
            due_at = now + back_off(send.faults)
            detail = f"the outbox cannot be written: {error.strerror}"
            change_send(ledger, send, due_at=due_at, faults=send.faults + 1, detail=detail)
            return Pause(due_at, "blocked")
        mark_posted(ledger, send, now, ts=name, sent_text=send.text)
        return None


class NoTokenRoute:
    """For a Slack message met by a process with no token. Writing it to the outbox would lose it."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def step(self, send: Send, patient: bool) -> Pause | None:
        due_at = self._runtime.clock.now() + back_off(send.faults)
        detail = "it is meant for Slack: set SLACK_BOT_TOKEN"
        change_send(self._runtime.ledger, send, due_at=due_at, faults=send.faults + 1, detail=detail)
        return Pause(due_at, "blocked")
