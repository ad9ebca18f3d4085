"""Takes a claimed cause from the queue to a held pull request, resuming from whatever already exists."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.adapters.github_faults import RateLimited, Unavailable
from oracle_pipeline.model.backoff import back_off
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import describe
from oracle_pipeline.storage.ledger.causes import tally_causes
from oracle_pipeline.storage.ledger.claims import slots_taken, take_slot, withdraw_claim
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.decisions import Decision
from oracle_pipeline.storage.ledger.fixes import (
    Fix,
    due_fixes,
    merged_fixes,
    open_fixes,
    rate_limited,
    rounds_of,
    update_if_held,
)
from oracle_pipeline.storage.ledger.marks import causes_not_to_fix
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.workflows.fixes.claims.lease import Leases
from oracle_pipeline.workflows.fixes.claims.naming import eval_path
from oracle_pipeline.workflows.fixes.claims.requests import turns_to_fix
from oracle_pipeline.workflows.fixes.draft import Base, CannotDraft, Draft
from oracle_pipeline.workflows.fixes.followup.behaviour import topics_of
from oracle_pipeline.workflows.fixes.followup.tracking import track
from oracle_pipeline.workflows.fixes.pull_request.hosts import Hosts

FIRST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(minutes=30)
QUIET_ATTEMPTS = 6  # an outage that outlasts these is reported, and the attempts go on


class _Stop(Exception):
    """There is nothing more for this worker to do or record."""


@dataclass
class _Claim:
    """A fix under this worker's lease, as last recorded."""

    ledger: Ledger
    fix: Fix

    def record(self, **values: Any) -> None:
        """Stops a worker whose lease another has taken over."""
        changed = update_if_held(self.ledger, self.fix, **values)
        if changed is None:
            raise _Stop
        self.fix = changed

    def fail(self, error: Exception, **values: Any) -> None:
        """The cap is on pull requests, so a failure gives its slot back."""
        self.record(state="failed", detail=describe(error), slot_day=None, **values)


@dataclass(frozen=True)
class FixQueue:
    ledger: Ledger
    clock: Clock
    pinned: Callable[[], Pinned]
    leases: Leases
    hosts: Hosts
    make_draft: Callable[[Base, Fix, list[Decision], bool], Draft]
    announce: Callable[[], None]
    measure: Callable[[], None]

    def due(self, patient: bool = False) -> list[str]:
        """The causes to work on, most frequent first, within the day's cap.

        `patient` leaves out those that failed a moment ago, as a caller that asks all day must.
        """
        pending = due_fixes(self.ledger)
        if not pending or not (base := Base.of(self.pinned())) or rate_limited(self.ledger, self.clock.now()):
            return []
        held_back, today = causes_not_to_fix(self.ledger), self.clock.today()
        tallies = tally_causes(self.ledger, [fix.cause_sig for fix in pending])
        pending = [fix for fix in pending if fix.cause_sig in tallies and fix.cause_sig not in held_back]
        pending.sort(key=lambda fix: (-tallies[fix.cause_sig].turns, fix.claimed_at, fix.cause_sig))
        free = max(0, base.catalog.fixes.max_per_day - slots_taken(self.ledger, today))
        next_in_line = [fix for fix in pending if fix.slot_day != today][:free]
        return [
            fix.cause_sig
            for fix in pending
            if (fix.slot_day == today or fix in next_in_line)
            and not (patient and fix.due_at and fix.due_at > self.clock.now())
            and not self.leases.is_leased(fix)
        ]

    def draft(self, cause_sig: str) -> Fix | None:
        """The cause's latest fix as this leaves it. What goes wrong is recorded on the fix, not raised."""
        rounds, base = rounds_of(self.ledger, cause_sig), Base.of(self.pinned())
        if rounds and rounds[-1].due_at and base and not rate_limited(self.ledger, self.clock.now()):
            with self.leases.take(rounds[-1]) as fix, suppress(_Stop):
                if fix:
                    self._attempt(_Claim(self.ledger, fix), base)
            self.announce()
        return next(reversed(rounds_of(self.ledger, cause_sig)), None)

    def _attempt(self, claim: _Claim, base: Base) -> None:
        # Recorded first, so that an attempt which crashes is not repeated at once for ever.
        claim.record(
            attempts=claim.fix.attempts + 1,
            due_at=self.clock.now() + back_off(claim.fix.attempts, FIRST_PAUSE, LONGEST_PAUSE),
            eval_path=claim.fix.eval_path or eval_path(claim.fix.claim_key, base.catalog, base.pinned.folder),
        )
        try:
            self._withdraw_if_covered(claim.fix)
            host = self.hosts.of(base.catalog.github)
            values = host.propose(claim.fix, base, partial(self._drafted, claim, base))
            claim.record(**{"proposed_at": self.clock.now(), "due_at": None} | values)
        except RateLimited as limit:
            until = self.clock.now() + timedelta(seconds=limit.seconds)
            claim.record(detail=str(limit), limited_until=until, due_at=until)
        except Unavailable as error:
            if claim.fix.attempts < QUIET_ATTEMPTS:
                claim.record(detail=str(error))
            else:
                claim.fail(error)
        except CannotDraft as error:
            claim.fail(error, due_at=None, base_commit=base.commit)
        except _Stop:
            raise
        except Exception as error:
            claim.fail(error)  # such as a wrong token, so it stays due, and heals once that is put right

    def _withdraw_if_covered(self, fix: Fix) -> None:
        """A turn explained just after a merge can claim a fix, though the change was not live in its call."""
        track(self.ledger, self.clock.now, self.hosts, open_fixes(self.ledger, fix.symptom))
        if merged_fixes(self.ledger, fix.symptom):
            self.measure()
        if fix.draft_json is None and not turns_to_fix(self.ledger, fix.cause_sig):
            withdraw_claim(self.ledger, fix)
            mark_replies_stale(self.ledger, fix.cause_sig)
            raise _Stop

    def _drafted(self, claim: _Claim, base: Base, branch_exists: bool) -> Draft:
        if not take_slot(self.ledger, claim.fix, self.clock.today(), base.catalog.fixes.max_per_day):
            claim.record(state="waiting", due_at=self.clock.now(), attempts=0)
            raise _Stop
        if claim.fix.state == "waiting":
            claim.record(state="queued")
        draft = Draft.from_json(claim.fix.draft_json)
        # After a failure, a new commit may be the very remedy that was asked for.
        if draft and (claim.fix.state != "failed" or draft.parent == base.commit):
            return draft
        self.announce()
        turns = turns_to_fix(self.ledger, claim.fix.cause_sig)
        topics = sorted({topic for turn in turns for topic in topics_of(turn.bundle)})
        # The built-in drafter is quick, and steers clear of the drafts that were recorded before it began.
        with nullcontext() if base.catalog.fixes.drafter_command else self.ledger.lock("drafts"):
            draft = self.make_draft(base, claim.fix, turns, branch_exists)
            claim.record(
                draft_json=draft.to_json(), base_commit=draft.parent, title=draft.title, topics=topics
            )
        return draft
