"""The writes that move a turn along the queue. Each has the turn published to the tables again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.turns import REFUSED_AS_OLD, WAITING, StartedTurn, turns

Fields = dict[str, Any]  # of a StartedTurn
GIVEN_UP: Fields = {"state": "failed", "due_at": None}


def add_turn(ledger: Ledger, fields: Fields) -> None:
    ledger.write(turns.insert().values(fields))


def save_turns(
    ledger: Ledger, new: Sequence[Fields], changed: Mapping[str, Fields], stale_replies: Iterable[str]
) -> None:
    with ledger.begin() as connection:
        if new:
            connection.execute(ledger.insert(turns).on_conflict_do_nothing(), new)
        for turn_id in stale_replies:
            connection.execute(_update(turn_id, reply_stale=turns.c.reply_stale + 1))
        for turn_id, fields in changed.items():
            connection.execute(_update(turn_id, **fields))


def update_turn(ledger: Ledger, turn_id: str, **fields: Any) -> None:
    ledger.write(_update(turn_id, **fields))


def update_if_waiting(ledger: Ledger, changed: Mapping[str, Fields]) -> None:
    ledger.write(*(_update(turn_id, WAITING, **fields) for turn_id, fields in changed.items()))


def update_too_old(ledger: Ledger, **fields: Any) -> int:
    return ledger.write(
        turns.update().where(REFUSED_AS_OLD).values(unpublished=turns.c.unpublished + 1, **fields)
    )


def record_failure(ledger: Ledger, turn_id: str, max_attempts: int, **ending: Any) -> None:
    """A turn that was already answered keeps its outcome."""
    ledger.write(
        _update(turn_id, attempted_inputs=None),
        _update(turn_id, WAITING, **ending),
        _update(turn_id, WAITING, turns.c.attempts >= max_attempts, **GIVEN_UP),
    )


def record_answer(ledger: Ledger, turn: StartedTurn, written: Fields, ending: Fields) -> None:
    """Ends a run. If the inputs changed during it, the turn stays waiting and goes round again."""
    # Another run has settled it, so this text may have replaced an edit that was newer.
    replaced = (~WAITING, turns.c.text != written["text"])
    ledger.write(
        _update(turn.turn_id, *replaced, reply_stale=turns.c.reply_stale + 1),
        _update(turn.turn_id, **written),
        _update(turn.turn_id, turns.c.inputs == turn.attempted_inputs, due_at=None, **ending),
    )


def record_edit(ledger: Ledger, turn: StartedTurn, written: Fields, ending: Fields) -> None:
    ledger.write(_update(turn.turn_id, **written), _update(turn.turn_id, ~WAITING, due_at=None, **ending))


def mark_replies_fresh(ledger: Ledger, edited: Iterable[StartedTurn]) -> None:
    ledger.write(
        *(_update(one.turn_id, turns.c.reply_stale == one.reply_stale, reply_stale=0) for one in edited)
    )


def mark_published(ledger: Ledger, published: Iterable[StartedTurn]) -> None:
    ledger.write(
        *(_update(one.turn_id, turns.c.unpublished == one.unpublished, unpublished=0) for one in published)
    )


def _update(turn_id: str, *conditions: sa.ColumnElement[bool], **fields: Any) -> sa.Update:
    statement = turns.update().where(turns.c.turn_id == turn_id, *conditions)
    return statement.values({"unpublished": turns.c.unpublished + 1} | fields)
