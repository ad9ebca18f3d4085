"""Writes a turn's reply from its decision, and keeps it true as grades and fixes change."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.diagnosis.verdict_parts import with_later_verdicts
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.privacy.bundles import without_quotes
from oracle_pipeline.privacy.quotes import QUOTES_ARE_OFF
from oracle_pipeline.storage.ledger.decisions import Decision, current_decision, withdraw_decision
from oracle_pipeline.storage.ledger.marks import muted_causes
from oracle_pipeline.storage.ledger.turn_updates import Fields, mark_replies_fresh, record_answer, record_edit
from oracle_pipeline.storage.ledger.turns import (
    REMOVED,
    UNDELIVERED,
    WITHDRAWN,
    StartedTurn,
    outdated_replies,
)
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.delivery.courier import Courier, Receipt
from oracle_pipeline.workflows.delivery.replies import send_reply
from oracle_pipeline.workflows.explain.attempts import Step, for_each, with_evidence
from oracle_pipeline.workflows.fixes.claims.requests import Claims, fix_status
from oracle_pipeline.workflows.ingest.graded_conversations import GradedConversation, GradedTurn, load_graded
from oracle_pipeline.writing.explanation import explain
from oracle_pipeline.writing.fix_status import FixStatus
from oracle_pipeline.writing.scorecard import ScoreLine

MUTED = "refused:muted"
_NO_SCORE_FAILS = "no score fails this call any more"
_TOLD_BY_TURNS = "this call now has a low turn, which has its own reply"


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    outcome: str | None  # None while the post is unconfirmed
    guard_failures: tuple[str, ...]
    detail: str | None = None
    is_news: bool = True  # its text or its outcome has changed


class Replier:
    def __init__(
        self, store: Store, clock: Clock, catalog: Catalog, courier: Courier, claims: Claims
    ) -> None:
        self._store = store
        self._clock = clock
        self._catalog = catalog
        self._courier = courier
        self._claims = claims

    def post_explanations(self, partition_keys: Sequence[str]) -> Step[Reply]:
        """The end of a run: claims each fix if no other turn has, and settles the turns."""
        return self._reply_to(with_evidence(self._store.ledger, partition_keys), in_a_run=True)

    def update_outdated(self) -> Step[Reply]:
        ledger = self._store.ledger
        with ledger.lock("replies"):
            batch = outdated_replies(ledger)
            step = self._reply_to(batch, in_a_run=False)
            mark_replies_fresh(ledger, [turn for turn in batch if turn.partition_key in step.done])
        return step

    def _reply_to(self, batch: Sequence[StartedTurn], in_a_run: bool) -> Step[Reply]:
        ledger = self._store.ledger
        muted = muted_causes(ledger)
        graded = cache(
            partial(load_graded, self._store, {turn.conversation_id for turn in batch}, self._catalog)
        )

        def reply(turn: StartedTurn) -> Reply:
            if turn.outcome in (REMOVED, WITHDRAWN):
                return self._withdraw(turn, graded)
            decision = current_decision(ledger, turn.turn_id)
            if decision is None:
                raise OracleError("the turn has no decision yet: materialize bucket_decision first")
            is_muted = decision.cause_sig in muted
            may_claim = in_a_run and not is_muted
            fix = self._claims.request_fix(decision) if may_claim else fix_status(ledger, decision)
            is_quiet = self._catalog.quotes == "none"  # perhaps only since it was decided
            bundle = as_it_stands(decision, turn)
            bundle = without_quotes(bundle, QUOTES_ARE_OFF) if is_quiet else bundle
            explanation = explain(bundle, fix, turn.grade if turn.grade != decision.grade else None)
            ending = _ending(turn, self._deliver(turn, explanation.text, is_muted, graded), fix)
            if ending["state"] != turn.state:
                ending["finished_at"] = self._clock.now()
            written = {
                "text": explanation.text,
                "guard_failures": "; ".join(explanation.guard_failures) or None,
            }
            (record_answer if in_a_run else record_edit)(ledger, turn, written, ending)
            is_news = (explanation.text, ending["outcome"]) != (turn.text, turn.outcome)
            return Reply(
                explanation.text, ending["outcome"], explanation.guard_failures, ending["detail"], is_news
            )

        return for_each(ledger, self._clock, "explanation", batch, reply)

    def _withdraw(self, turn: StartedTurn, graded: Callable[[], dict[str, GradedConversation]]) -> Reply:
        text = f"*Withdrawn* - the conversation was corrected, and no longer has a turn {turn.turn}."
        if turn.outcome == WITHDRAWN:
            withdraw_decision(self._store.ledger, turn.turn_id)
            has_others = graded()[turn.conversation_id].flagged
            text = f"*Withdrawn* - {_TOLD_BY_TURNS if has_others else _NO_SCORE_FAILS}."
        self._deliver(turn, text, muted=True, graded=graded)
        record_edit(self._store.ledger, turn, {"text": text}, {})
        return Reply(text, turn.outcome, ())

    def _deliver(
        self, turn: StartedTurn, text: str, muted: bool, graded: Callable[[], dict[str, GradedConversation]]
    ) -> Receipt | None:
        """None for a muted cause. A reply from before the mute is still kept true."""
        if (muted or turn.outcome == MUTED) and self._courier.receipt(turn.turn_id) is None:
            return None
        return send_reply(
            self._courier,
            self._catalog,
            turn.turn_id,
            turn.conversation_id,
            turn.property_id,
            Anchor(turn.channel, turn.root_ts),
            text,
            lambda: _scorecard(graded()[turn.conversation_id]),
        )


def as_it_stands(decision: Decision, turn: StartedTurn) -> Bundle:
    if turn.bundle_json in (None, decision.bundle_json):
        return decision.bundle
    return with_later_verdicts(decision.bundle, json.loads(turn.bundle_json or ""))


def _ending(turn: StartedTurn, receipt: Receipt | None, fix: FixStatus) -> Fields:
    if receipt is None:
        return {"state": "done", "outcome": MUTED, "detail": None}
    if receipt.state == "failed":
        return {"state": "failed", "outcome": UNDELIVERED, "detail": receipt.detail}
    if receipt.state != "posted":
        return {"state": "sending", "outcome": None, "detail": receipt.detail}
    first = turn.outcome if turn.state == "done" else None
    outcome = first or ("posted_linked_existing" if fix.for_earlier_turn else "posted")
    return {"state": "done", "outcome": outcome, "detail": receipt.detail}


def _scorecard(graded: GradedConversation) -> list[ScoreLine]:
    stored = range(1, len(graded.outline) + 1)
    lines: dict[int | str, ScoreLine] = {number: ScoreLine(number, None, ()) for number in stored}
    for turn in graded.turns:
        lines[turn.number or turn.key] = ScoreLine(turn.number, turn.grade, _reasons(turn))
    return list(lines.values())


def _reasons(turn: GradedTurn) -> tuple[str, ...]:
    keys = [finding.key for finding in turn.counted.findings]
    judges = [f"judge:{row.judge}" for row in turn.counted.judges if row.level != "pass"]
    return tuple(dict.fromkeys(keys + judges))
