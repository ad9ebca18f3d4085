"""Writes a turn's reply from its decision, and keeps it true as grades and fixes change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.decisions import Decision, current_decision
from oracle_pipeline.storage.ledger.marks import muted_causes
from oracle_pipeline.storage.ledger.sends import sends
from oracle_pipeline.storage.ledger.turns import (
    UNDELIVERED,
    StartedTurn,
    TurnState,
    find_turns,
    turn_update,
    turns,
)
from oracle_pipeline.workflows.delivery.courier import Receipt
from oracle_pipeline.workflows.delivery.replies import send_reply
from oracle_pipeline.workflows.explain.attempts import WAITING, Step, for_each
from oracle_pipeline.workflows.explain.publish import UNPUBLISHED
from oracle_pipeline.workflows.fixes.claims.requests import fix_status
from oracle_pipeline.workflows.ingest.graded_conversations import Standing, TurnStanding, load_standings
from oracle_pipeline.writing.explanation import explain
from oracle_pipeline.writing.fix_status import FixStatus
from oracle_pipeline.writing.scorecard import ScoreLine

MUTED = "refused:muted"

_STATE_BY_RECEIPT: dict[str, TurnState] = {
    "posted": "done",
    "pending": "sending",
    "unconfirmed": "sending",
    "failed": "failed",
}


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    outcome: str | None  # None while the post is unconfirmed
    guard_failures: tuple[str, ...]


class Replier:
    def __init__(self, runtime: Runtime, batch: Sequence[StartedTurn]) -> None:
        self._runtime = runtime
        self._batch = batch
        self._muted = muted_causes(runtime.ledger)

    def answer(self, turn: StartedTurn) -> Reply:
        """The end of a run: claims the fix if no other turn has, and settles the turn."""
        decision = self._decision(turn)
        muted = decision.cause_sig in self._muted
        fix = (
            fix_status(self._runtime.ledger, decision)
            if muted
            else self._runtime.claims.request_fix(decision)
        )
        # If the inputs changed during the run, the turn stays waiting and goes round again.
        return self._send(turn, decision, fix, turns.c.inputs == turn.attempted_inputs, in_a_run=True)

    def update(self, turn: StartedTurn) -> Reply:
        decision = self._decision(turn)
        return self._send(turn, decision, fix_status(self._runtime.ledger, decision), ~WAITING)

    def _decision(self, turn: StartedTurn) -> Decision:
        decision = current_decision(self._runtime.ledger, turn.turn_id)
        if decision is None:
            raise OracleError("the turn has no decision yet: materialize bucket_decision first")
        return decision

    def _send(
        self, turn: StartedTurn, decision: Decision, fix: FixStatus, may_settle: Any, in_a_run: bool = False
    ) -> Reply:
        explanation = explain(decision.bundle, fix, turn.grade if turn.grade != decision.grade else None)
        receipt = self._deliver(turn, decision, explanation.text)
        ending = _ending(turn, receipt, fix)
        if ending["state"] != turn.state:
            ending["finished_at"] = self._runtime.clock.now()
        written = {"text": explanation.text, "guard_failures": "; ".join(explanation.guard_failures) or None}
        with self._runtime.ledger.begin() as connection:
            if in_a_run:
                # Another run has settled it, so this text may have replaced an edit that was newer.
                replaced = (~WAITING, turns.c.text != explanation.text)
                connection.execute(turn_update(turn.turn_id, *replaced, reply_stale=turns.c.reply_stale + 1))
            connection.execute(turn_update(turn.turn_id, **written))
            connection.execute(turn_update(turn.turn_id, may_settle, due_at=None, **ending))
        return Reply(explanation.text, ending["outcome"], explanation.guard_failures)

    def _deliver(self, turn: StartedTurn, decision: Decision, text: str) -> Receipt | None:
        """None for a muted cause. A reply from before the mute is still kept true."""
        silent = decision.cause_sig in self._muted or turn.outcome == MUTED
        if silent and self._runtime.courier.receipt(turn.turn_id) is None:
            return None
        return send_reply(
            self._runtime,
            turn.turn_id,
            turn.conversation_id,
            turn.property_id,
            Anchor(turn.channel, turn.root_ts),
            text,
            lambda: _scorecard(self._standings[turn.conversation_id]),
        )

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        return load_standings(self._runtime, {turn.conversation_id for turn in self._batch})


def outdated_replies(runtime: Runtime, limit: int | None = None) -> list[StartedTurn]:
    """Turns whose fix has moved on, or whose message has been confirmed or refused since the run ended."""
    sent = sa.exists().where(sends.c.key == turns.c.turn_id)
    kinds = (
        # A turn that was given up on before it had a reply has none to keep true.
        (turns.c.reply_stale > 0, ~WAITING, (turns.c.state != "failed") | sent),
        (turns.c.state == "sending", sent.where(sends.c.state.in_(("posted", "failed")))),
        (turns.c.state == "failed", turns.c.outcome == UNDELIVERED, sent.where(sends.c.state != "failed")),
    )
    found = (turn for kind in kinds for turn in find_turns(runtime.ledger, *kind, limit=limit))
    return list({turn.turn_id: turn for turn in found}.values())


def anything_to_update(runtime: Runtime) -> bool:
    return bool(
        outdated_replies(runtime, limit=1) or find_turns(runtime.ledger, UNPUBLISHED, ~WAITING, limit=1)
    )


def update_replies(runtime: Runtime) -> Step[Reply]:
    runtime.pinned  # noqa: B018 - a broken catalog fails the run, rather than each reply in it
    with runtime.ledger.lock("replies"):
        batch = outdated_replies(runtime)
        step = for_each(runtime, "explanation", batch, Replier(runtime, batch).update)
        with runtime.ledger.begin() as connection:
            for turn in batch:
                if turn.partition_key in step.done:
                    connection.execute(
                        turn_update(turn.turn_id, turns.c.reply_stale == turn.reply_stale, reply_stale=0)
                    )
    return step


def _ending(turn: StartedTurn, receipt: Receipt | None, fix: FixStatus) -> dict[str, Any]:
    if receipt is None:
        return {"state": "done", "outcome": MUTED, "detail": None}
    state = _STATE_BY_RECEIPT[receipt.state]
    outcome = UNDELIVERED if state == "failed" else None
    if state == "done":
        first = turn.outcome if turn.state == "done" else None
        outcome = first or ("posted_linked_existing" if fix.for_earlier_turn else "posted")
    return {"state": state, "outcome": outcome, "detail": receipt.detail}


def _scorecard(standing: Standing) -> list[ScoreLine]:
    stored = range(1, len(standing.entry.outline) + 1) if standing.entry else ()
    lines: dict[int | str, ScoreLine] = {number: ScoreLine(number, None, ()) for number in stored}
    for turn in standing.turns:
        lines[turn.number or turn.key] = ScoreLine(turn.number, turn.grade, _reasons(turn))
    return list(lines.values())


def _reasons(turn: TurnStanding) -> tuple[str, ...]:
    checks = turn.counted.checks
    keys = [finding.key for finding in checks.findings] if checks else []
    judges = [f"judge:{row.judge}" for row in turn.counted.judges if row.level != "pass"]
    return tuple(dict.fromkeys(keys + judges))
