"""Retries. One turn's failure is recorded and tried again later, while the rest of its batch goes on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from oracle_pipeline.model.backoff import back_off
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import describe
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.turn_updates import GIVEN_UP, record_failure, update_if_waiting
from oracle_pipeline.storage.ledger.turns import StartedTurn, turns_in_partitions

T = TypeVar("T")

MAX_ATTEMPTS = 8
FIRST_RETRY = timedelta(seconds=30)  # doubled each time: about an hour in all


@dataclass
class Step(Generic[T]):
    """One step's results by partition key."""

    done: dict[str, T] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def begin_attempts(ledger: Ledger, now: datetime, batch: Iterable[StartedTurn]) -> list[StartedTurn]:
    """Books the next try before this one starts, so that a killed run needs no one to report it."""
    going, changed = [], {}
    for turn in batch:
        if turn.state == "waiting" and turn.attempts >= MAX_ATTEMPTS:
            changed[turn.turn_id] = GIVEN_UP | {
                "attempted_inputs": None,
                "outcome": turn.outcome or "failed:run",
                "detail": turn.detail or "every run died before it finished",
                "finished_at": now,
            }
        elif turn.state != "refused":
            retry_at = now + back_off(turn.attempts, FIRST_RETRY)
            changed[turn.turn_id] = {"attempts": turn.attempts + 1, "due_at": retry_at}
            going.append(turn)
    update_if_waiting(ledger, changed)
    return going


def for_each(
    ledger: Ledger, clock: Clock, stage: str, batch: Iterable[StartedTurn], work: Callable[[StartedTurn], T]
) -> Step[T]:
    step: Step[T] = Step()
    for turn in batch:
        try:
            step.done[turn.partition_key] = work(turn)
        except Exception as error:
            step.failed[turn.partition_key] = describe(error)
            ending = {"outcome": f"failed:{stage}", "detail": describe(error), "finished_at": clock.now()}
            record_failure(ledger, turn.turn_id, MAX_ATTEMPTS, **ending)
    return step


def with_evidence(ledger: Ledger, partition_keys: Sequence[str]) -> list[StartedTurn]:
    """A turn that failed an earlier step sits out the later ones."""
    return [turn for turn in turns_in_partitions(ledger, partition_keys) if turn.attempted_inputs]
