"""Works off many messages, serving other channels while one has to wait."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from oracle_pipeline.model.backoff import back_off
from oracle_pipeline.storage.ledger.sends import Send
from oracle_pipeline.workflows.delivery.dispatch import Dispatcher
from oracle_pipeline.workflows.delivery.route import Pause

PATIENCE = timedelta(seconds=20)  # for the next message to be finished
LONGEST_UNATTENDED = timedelta(minutes=4)  # the sensor starts another run for what is left
QUICK_RETRY = timedelta(seconds=0.25)
QUICK_RETRIES = 4
FAULTS_BEFORE_GIVING_UP = 12


class Timer:
    """Counts its own sleep as well, so that it runs out even on a clock that stands still."""

    def __init__(self, now: Callable[[], datetime], sleep: Callable[[float], None]) -> None:
        self.now = now
        self._sleep = sleep
        self.restart()

    def restart(self) -> None:
        self._started = self.now()
        self._slept = timedelta()

    def elapsed(self) -> timedelta:
        return max(self.now() - self._started, self._slept)

    def sleep_until(self, until: datetime, limit: timedelta) -> bool:
        """False, at once, if that would take the timer past its limit."""
        wait = max(until - self.now(), timedelta())
        if self.elapsed() + wait > limit:
            return False
        self._sleep(wait.total_seconds())
        self._slept += wait
        return True


class Backlog:
    def __init__(self, dispatcher: Dispatcher, sends: Sequence[Send], timer: Timer, patient: bool) -> None:
        self._dispatcher = dispatcher
        self._timer = timer
        self._patient = patient
        self._started = timer.now()
        # Those that keep failing go last, so that they cannot use up the patience meant for the rest.
        self._left = {send.key: send for send in sorted(sends, key=lambda send: send.faults)}
        self._message_ready: dict[str, datetime] = {}
        self._channel_ready: dict[str | None, datetime] = {}
        self._faults: Counter[str] = Counter()
        self._fruitless = 0
        self._finished: list[str] = []

    def work_off(self) -> list[str]:
        while self._left and self._timer.sleep_until(min(map(self._ready_at, self._left.values())), PATIENCE):
            for send in list(self._left.values()):
                if self._should_stop():
                    return self._finished
                if self._ready_at(send) <= self._timer.now():
                    self._note(send, self._dispatcher.advance(send.key, self._patient))
        return self._finished

    def _should_stop(self) -> bool:
        if self._fruitless >= FAULTS_BEFORE_GIVING_UP:
            return True
        overdue = not self._patient and self._timer.now() - self._started > LONGEST_UNATTENDED
        return overdue or self._timer.elapsed() > PATIENCE

    def _ready_at(self, send: Send) -> datetime:
        own = self._message_ready.get(send.key, self._started)
        return max(own, self._channel_ready.get(send.channel, self._started))

    def _note(self, send: Send, pause: Pause | None) -> None:
        if pause is None:
            self._finished.append(send.key)
            self._fruitless = 0
            self._timer.restart()
            del self._left[send.key]
        elif pause.why == "pace":
            self._channel_ready[send.channel] = pause.until
        elif pause.why == "wait":
            self._message_ready[send.key] = pause.until
        elif pause.why == "fault" and self._patient and self._faults[send.key] < QUICK_RETRIES:
            self._message_ready[send.key] = self._timer.now() + back_off(self._faults[send.key], QUICK_RETRY)
            self._faults[send.key] += 1
            self._fruitless += 1
        else:
            del self._left[send.key]
