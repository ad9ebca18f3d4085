"""Takes one recorded message as far as it can go without waiting. Slack or the outbox is chosen here."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from oracle_pipeline.adapters.outbox import Outbox
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.sends import Send, Via, change_send, get_send
from oracle_pipeline.workflows.delivery.channel_ids import is_name
from oracle_pipeline.workflows.delivery.route import NoTokenRoute, OutboxRoute, Pause, Route
from oracle_pipeline.workflows.delivery.threads import channel_for

LOCKS = 256  # messages share locks, since on SQLite each is a file


class Dispatcher:
    def __init__(
        self, ledger: Ledger, clock: Clock, settings: Settings, catalog: Callable[[], Catalog]
    ) -> None:
        self._ledger = ledger
        self._clock = clock
        self._settings = settings
        self._catalog = catalog
        self._outbox = OutboxRoute(ledger, clock, Outbox(settings.home / "outbox"))

    def via(self, channel: str | None) -> Via:
        return "slack" if channel and self._settings.slack_token else "outbox"

    def advance(self, key: str, patient: bool = False) -> Pause | None:
        """None once nothing is left to do for the message. If `patient`, ordinary back-off is ignored."""
        while (send := get_send(self._ledger, key)) and send.due_at:
            if send.due_at > self._clock.now() and not patient:
                return Pause(send.due_at, "blocked")
            if pause := self._join_parent(send, patient) if _lacks_thread(send) else self._step(key, patient):
                return pause
        return None

    def _step(self, key: str, patient: bool) -> Pause | None:
        # A holder's death frees the lock. So nobody is still awaiting a post that is found unconfirmed.
        with self._ledger.lock(f"send {zlib.crc32(key.encode()) % LOCKS}"):
            send = get_send(self._ledger, key)
            if send is None or send.due_at is None or _lacks_thread(send):
                return None
            if send.state == "failed":
                change_send(self._ledger, send, state="pending", channel=self._channel_now(send))
                return None
            if send.state == "unconfirmed" and is_name(send.channel or ""):
                # It cannot be looked for under a name, so it follows the catalog to an id.
                send = change_send(self._ledger, send, channel=self._channel_now(send)) or send
            route = self._slack if send.via == "slack" else self._outbox
            return route.step(send, patient)

    def _join_parent(self, send: Send, patient: bool) -> Pause | None:
        """Has the parent posted and takes its place, or else shares its delay."""
        key = send.parent_key or ""
        parent = get_send(self._ledger, key)
        if parent and parent.state == "spare":
            change_send(self._ledger, parent, state="pending", due_at=self._clock.now())
        pause = None if parent and parent.state == "posted" else self.advance(key, patient)
        parent = get_send(self._ledger, key)
        if parent is None:
            raise LookupError(f"{send.key} is a reply to {key}, which was never sent")
        if parent.state == "posted":
            change_send(self._ledger, send, via=parent.via, channel=parent.channel, thread_ts=parent.ts)
            return None
        if pause and pause.why != "pace":
            state = "failed" if parent.state == "failed" else "pending"
            change_send(self._ledger, send, state=state, detail=parent.detail, due_at=pause.until)
        return pause

    def _channel_now(self, send: Send) -> str | None:
        """The person may have mended a refusal by naming another channel in the catalog."""
        if send.channel_use:
            with suppress(OracleError):
                return channel_for(self._catalog(), send.channel_use) or send.channel
        return send.channel

    @cached_property
    def _slack(self) -> Route:
        token = self._settings.slack_token
        if not token:
            return NoTokenRoute(self._ledger, self._clock)
        from oracle_pipeline.workflows.delivery.slack_route import SlackRoute

        return SlackRoute(self._ledger, self._clock, token, self._settings.slack_url)


def _lacks_thread(send: Send) -> bool:
    return send.parent_key is not None and send.thread_ts is None and send.state in ("pending", "failed")
