"""How fast Slack may be called. The limits are kept in the ledger, so every process obeys the same ones."""

from datetime import datetime, timedelta

from oracle_pipeline.adapters.slack_faults import Throttled
from oracle_pipeline.model.backoff import back_off
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.holds import held_until, hold, hold_if_free

BETWEEN_POSTS = timedelta(seconds=1)
AFTER_OUTAGE = timedelta(seconds=15)
AFTER_REFUSAL = timedelta(hours=1)


def wait_after(faults: int) -> timedelta:
    return back_off(faults, first=timedelta(seconds=15), longest=timedelta(minutes=5))


class Pacer:
    def __init__(self, ledger: Ledger, clock: Clock) -> None:
        self._ledger = ledger
        self._now = clock.now

    def check(self, method: str) -> None:
        now = self._now()
        if until := held_until(self._ledger, method, now):
            raise Throttled("ratelimited", (until - now).total_seconds())

    def obey(self, method: str, seconds: float) -> None:
        hold(self._ledger, method, self._now() + timedelta(seconds=seconds))

    def take_turn(self, channel: str) -> datetime | None:
        """None if a post may go to the channel now; otherwise when to ask again."""
        name, now = f"channel {channel}", self._now()
        if until := held_until(self._ledger, name, now):
            return until
        return None if hold_if_free(self._ledger, name, now, now + BETWEEN_POSTS) else now + BETWEEN_POSTS

    def note_outage(self) -> None:
        hold(self._ledger, "outage", self._now() + AFTER_OUTAGE)

    def outage_ends(self) -> datetime | None:
        return held_until(self._ledger, "outage", self._now())
