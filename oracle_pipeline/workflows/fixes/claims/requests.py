"""Claims a cause for a turn, and gives the status of its fix. Quick, and never uses the network."""

import logging
from collections.abc import Callable
from dataclasses import replace

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.opinions import Opinions
from oracle_pipeline.storage.ledger.causes import fixable_turns, tally_fixable
from oracle_pipeline.storage.ledger.claims import create_claim, slots_taken
from oracle_pipeline.storage.ledger.database import Ledger, LedgerError
from oracle_pipeline.storage.ledger.decisions import Decision
from oracle_pipeline.storage.ledger.fixes import (
    Fix,
    merged_fixes,
    update_if_same_state,
)
from oracle_pipeline.storage.ledger.marks import muted_causes, opinions
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.workflows.fixes.claims.lineage import predates, rounds_for, rounds_of_cause
from oracle_pipeline.workflows.fixes.claims.naming import names_for
from oracle_pipeline.workflows.fixes.followup.behaviour import symptom_of, topics_of
from oracle_pipeline.writing.fix_status import FixState, FixStatus

logger = logging.getLogger(__name__)


class Claims:
    def __init__(self, ledger: Ledger, clock: Clock, catalog: Callable[[], Catalog]) -> None:
        self._ledger, self._clock, self._catalog = ledger, clock, catalog

    def request_fix(self, decision: Decision) -> FixStatus:
        """A ledger error starts no fix and holds up no explanation: the follower takes the claim later."""
        try:
            self.claim_if_needed(decision)
            return fix_status(self._ledger, decision)
        except LedgerError as error:
            logger.warning("cause %s could not be claimed: %s", decision.cause_sig, type(error).__name__)
            return FixStatus("failed" if decision.pr else "none")

    def ask_again(self, cause_sig: str) -> None:
        """A declined fix is left as it is, and a new one is drafted. A failed one is tried again."""
        rounds = rounds_of_cause(self._ledger, cause_sig)
        if not rounds or rounds[-1].state not in ("declined", "failed"):
            how = f"its fix is {rounds[-1].state.replace('_', ' ')}" if rounds else "it has no fix"
            raise OracleError(
                f"cause {cause_sig}: only a declined or failed fix can be asked for again; {how}"
            )
        if opinions(self._ledger).get(cause_sig, Opinions()).all_wrong:
            raise OracleError(
                f"cause {cause_sig}: all its marks say wrong; mark one of its turns right first"
            )
        turns = turns_to_fix(self._ledger, cause_sig)
        if not turns:
            raise OracleError(f"cause {cause_sig}: no explained turn has this cause any more")
        if rounds[-1].state == "failed":
            self._requeue(rounds[-1])
        else:
            self._claim(turns[0], rounds[-1].round + 1)
        mark_replies_stale(self._ledger, cause_sig)

    def claim_if_needed(self, decision: Decision) -> bool:
        """True if this call created a claim. A catalog that is not committed gets none."""
        if not decision.pr or not self._catalog().commit or _merged_before_diagnosis(self._ledger, decision):
            return False
        rounds = rounds_for(self._ledger, decision)
        if not rounds:
            return self._claim(decision, 1)
        last = rounds[-1]
        if last.was_live_for(decision.conversation_id, decision.started_at):
            return self._claim(decision, last.round + 1)
        # A draft that failed would fail again at the same commit.
        if last.state == "failed" and last.due_at is None and last.base_commit != self._catalog().commit:
            self._requeue(last)
        return False

    def unclaimed(self) -> list[Decision]:
        """A turn of each cause that lacks its claim: the ledger failed, or a merge was noticed late."""
        lacking = [
            cause_sig
            for cause_sig, tally in tally_fixable(self._ledger).items()
            if not (rounds := rounds_for(self._ledger, tally.example))
            or ((merged_at := rounds[-1].merged_at) and tally.last_seen > merged_at)
        ]
        if not (lacking and self._catalog().commit):
            return []
        return [turns[0] for cause_sig in lacking if (turns := turns_to_fix(self._ledger, cause_sig))]

    def _claim(self, decision: Decision, round_number: int) -> bool:
        claim_key, branch = names_for(decision.bundle, self._catalog(), round_number)
        return create_claim(
            self._ledger,
            cause_sig=decision.cause_sig,
            round=round_number,
            claim_key=claim_key,
            branch=branch,
            turn_id=decision.turn_id,
            row=decision.row,
            symptom=symptom_of(decision.bundle),
            topics=topics_of(decision.bundle),
            claimed_at=self._clock.now(),
            due_at=self._clock.now(),
            state=self._state_in_line(),
        )

    def _requeue(self, fix: Fix) -> None:
        fresh = {"attempts": 0, "due_at": self._clock.now(), "detail": None, "draft_json": None}
        update_if_same_state(self._ledger, fix, state=self._state_in_line(), **fresh)

    def _state_in_line(self) -> str:
        full = slots_taken(self._ledger, self._clock.today()) >= self._catalog().fixes.max_per_day
        return "waiting" if full else "queued"


def fix_status(ledger: Ledger, decision: Decision) -> FixStatus:
    said = opinions(ledger).get(decision.cause_sig, Opinions())
    return replace(_fix_status(ledger, decision, said), opinions=said)


def _fix_status(ledger: Ledger, decision: Decision, said: Opinions) -> FixStatus:
    fix = _fix_for(ledger, decision)
    if fix is None and not decision.pr:
        return FixStatus("none")
    earlier = fix is not None and fix.turn_id != decision.turn_id
    undrafted = fix is None or fix.state in ("queued", "waiting")
    if undrafted and decision.cause_sig in muted_causes(ledger):
        return FixStatus("muted", None, earlier)
    if undrafted and said.all_wrong:
        return FixStatus("marked_wrong", None, earlier)
    if fix is None:
        return FixStatus("not_proposed")
    if fix.state == "queued":
        return FixStatus("drafting" if earlier else "opening", None, earlier)
    state: FixState = "released" if fix.released else fix.state
    return FixStatus(state, fix.url, earlier, is_unwritten=fix.is_unwritten)


def turns_to_fix(ledger: Ledger, cause_sig: str) -> list[Decision]:
    """The cause's turns that no merged fix has answered, oldest first."""
    own = [fix for fix in rounds_of_cause(ledger, cause_sig) if fix.merged_at][-1:]
    turns = [
        turn
        for turn in fixable_turns(ledger, cause_sig, own)
        if all(fix.was_live_for(turn.conversation_id, turn.started_at) for fix in own)
    ]
    merged = merged_fixes(ledger)
    return [turn for turn in turns if not any(predates(turn, fix) for fix in merged)]


def _merged_before_diagnosis(ledger: Ledger, decision: Decision) -> Fix | None:
    """Another cause's merged fix that already covers this turn."""
    alike = (fix for fix in merged_fixes(ledger, symptom_of(decision.bundle)) if predates(decision, fix))
    return next((fix for fix in alike if fix.cause_sig != decision.cause_sig), None)


def _fix_for(ledger: Ledger, decision: Decision) -> Fix | None:
    """The first merged fix that the conversation did not have yet, or else the latest."""
    rounds = rounds_for(ledger, decision)
    began = (decision.conversation_id, decision.started_at)
    merged = next((fix for fix in rounds if fix.merged_at and not fix.was_live_for(*began)), None)
    return merged or _merged_before_diagnosis(ledger, decision) or (rounds[-1] if rounds else None)
