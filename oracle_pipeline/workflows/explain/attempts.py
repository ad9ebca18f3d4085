"""The boundary between a bad turn and a broken system: one turn's failure is recorded and the rest go on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Generic, TypeVar

from oracle_pipeline.model.errors import describe
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.turns import StartedTurn, find_turns, turn_update, turns, update_turn

T = TypeVar("T")

MAX_ATTEMPTS = 8
FIRST_RETRY = timedelta(seconds=30)  # doubled each time: about an hour in all

WAITING = turns.c.state == "waiting"


@dataclass
class Step(Generic[T]):
    """One step's results by partition key."""

    done: dict[str, T] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def due_turns(runtime: Runtime, limit: int | None = None, patient: bool = True) -> list[StartedTurn]:
    """Unless `patient`, a turn that has failed is due without its back-off."""
    due = turns.c.due_at <= runtime.clock.now()
    return find_turns(runtime.ledger, WAITING, due if patient else due | (turns.c.attempts > 0), limit=limit)


def begin_attempts(runtime: Runtime, batch: Iterable[StartedTurn]) -> list[StartedTurn]:
    """Books the next try before this one starts, so that a killed run needs no one to report it."""
    going, changes = [], []
    for turn in batch:
        if turn.state == "waiting" and turn.attempts >= MAX_ATTEMPTS:
            detail = turn.detail or "every run died before it finished"
            ended = {
                "outcome": turn.outcome or "failed:run",
                "detail": detail,
                "finished_at": runtime.clock.now(),
            }
            changes.append(turn_update(turn.turn_id, WAITING, attempted_inputs=None, **_GIVEN_UP, **ended))
        elif turn.state != "refused":
            retry_at = runtime.clock.now() + FIRST_RETRY * 2**turn.attempts
            changes.append(turn_update(turn.turn_id, WAITING, attempts=turn.attempts + 1, due_at=retry_at))
            going.append(turn)
    with runtime.ledger.begin() as connection:
        for change in changes:
            connection.execute(change)
    return going


def for_each(
    runtime: Runtime, stage: str, batch: Iterable[StartedTurn], work: Callable[[StartedTurn], T]
) -> Step[T]:
    step: Step[T] = Step()
    for turn in batch:
        try:
            step.done[turn.partition_key] = work(turn)
        except Exception as error:
            step.failed[turn.partition_key] = describe(error)
            _record_failure(runtime, turn, stage, describe(error))
    return step


_GIVEN_UP = {"state": "failed", "due_at": None}


def _record_failure(runtime: Runtime, turn: StartedTurn, stage: str, detail: str) -> None:
    """A turn that was already answered keeps its outcome."""
    ended = {"outcome": f"failed:{stage}", "detail": detail, "finished_at": runtime.clock.now()}
    update_turn(runtime.ledger, turn.turn_id, attempted_inputs=None)
    update_turn(runtime.ledger, turn.turn_id, WAITING, **ended)
    update_turn(runtime.ledger, turn.turn_id, WAITING, turns.c.attempts >= MAX_ATTEMPTS, **_GIVEN_UP)
