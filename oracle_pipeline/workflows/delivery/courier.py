"""The one way out for every message: recorded first, posted once, and from then on edited in place."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Literal

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.sends import Send, SendState, Via, due_sends, get_send, record_send
from oracle_pipeline.workflows.delivery.backlog import Backlog, Timer
from oracle_pipeline.workflows.delivery.dispatch import Dispatcher
from oracle_pipeline.workflows.delivery.pacing import Pacer
from oracle_pipeline.workflows.delivery.threads import channel_use

LONGEST_WAIT = timedelta(seconds=3)  # in one send
SLACK_TIME = timedelta(seconds=20)  # in all the sends of a batch; the rest are left for `flush`

ReceiptState = Literal["posted", "pending", "unconfirmed", "failed"]
_SHOWN_AS: dict[SendState, ReceiptState] = {
    "spare": "pending",
    "pending": "pending",
    "unconfirmed": "unconfirmed",
    "astray": "unconfirmed",
    "posted": "posted",
    "failed": "failed",
}


@dataclass(frozen=True, slots=True)
class Message:
    key: str
    text: str  # plain; it is escaped on the way out
    channel: str | None = None  # None: the outbox, or the parent's channel
    thread_ts: str | None = None
    parent_key: str | None = None  # reply under another of our messages
    signal: str | None = None  # recorded once this and the other replies to its parent are posted
    fallback_key: str | None = None  # the parent to use if the thread turns out to be deleted
    property_id: str | None = None  # whose channel it is, since properties can share one


@dataclass(frozen=True, slots=True)
class Receipt:
    state: ReceiptState
    detail: str | None = None  # what is holding it up, and what a person must do


class Courier:
    def __init__(
        self,
        ledger: Ledger,
        clock: Clock,
        settings: Settings,
        catalog: Callable[[], Catalog],
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        """The catalog is read only when needed, so that a broken one holds up no recorded message."""
        self._ledger = ledger
        self._clock = clock
        self._catalog = catalog
        self._sleep = sleep
        self._new_dispatcher = partial(Dispatcher, ledger, clock, settings, catalog)
        self._dispatcher = self._new_dispatcher()
        self._slack_time = timedelta()

    def send(self, message: Message) -> Receipt:
        """Safe to repeat. Never raises for a service's fault, and leaves what would take long for `flush`."""
        if self._record(message, "pending").via == "outbox":
            self._dispatcher.advance(message.key)
        elif self._slack_time < SLACK_TIME:
            timer = Timer(self._clock.now, self._sleep)
            while (pause := self._dispatcher.advance(message.key)) and pause.why in ("pace", "wait"):
                if not timer.sleep_until(pause.until, LONGEST_WAIT):
                    break
            self._slack_time += timer.elapsed()
        return self.receipt(message.key) or Receipt("pending")

    def keep_ready(self, message: Message) -> None:
        """Records a parent that is posted only when a reply needs it. Once it is posted, this edits it."""
        self._record(message, "spare")
        if (receipt := self.receipt(message.key)) and receipt.state == "posted":
            self.send(message)

    def receipt(self, key: str) -> Receipt | None:
        send = get_send(self._ledger, key)
        return Receipt(_SHOWN_AS[send.state], send.detail) if send else None

    def flush(self, patient: bool = False) -> list[str]:
        """Works off what is due, and returns the keys that it finished.

        Patient: a person is waiting, so everything unfinished is tried now, though never against Retry-After.
        """
        due = due_sends(self._ledger, None if patient else self._clock.now())
        return Backlog(self._new_dispatcher(), due, Timer(self._clock.now, self._sleep), patient).work_off()

    def via(self, channel: str | None) -> Via:
        return self._dispatcher.via(channel)

    def _record(self, message: Message, state: SendState) -> Send:
        now = self._clock.now()
        parent = get_send(self._ledger, message.parent_key) if message.parent_key else None
        if message.parent_key and parent is None:
            raise LookupError(f"{message.key} is a reply to {message.parent_key}, which was never sent")
        send = Send(
            key=message.key,
            via=parent.via if parent else self.via(message.channel),
            state=state,
            text=message.text,
            address=json.dumps([message.channel, message.thread_ts, message.parent_key]),
            created_at=now,
            channel=parent.channel if parent else message.channel,
            thread_ts=parent.ts if parent else message.thread_ts,
            parent_key=message.parent_key,
            fallback_key=message.fallback_key,
            channel_use=self._channel_use(message),
            signal=message.signal,
            due_at=None if state == "spare" else now,
        )
        record_send(self._ledger, send)
        return send

    def _channel_use(self, message: Message) -> str | None:
        if message.thread_ts or message.parent_key or self.via(message.channel) == "outbox":
            return None
        return channel_use(self._catalog(), message.channel, message.property_id)


def anything_due(ledger: Ledger, clock: Clock) -> bool:
    return bool(due_sends(ledger, clock.now(), limit=1)) and Pacer(ledger, clock).outage_ends() is None
