"""Follows every fix from its pull request to its verdict."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.causes import tally_causes, tally_row
from oracle_pipeline.storage.ledger.decisions import latest_decision_id
from oracle_pipeline.storage.ledger.fixes import Fix, find_fixes
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.claims.requests import Claims
from oracle_pipeline.workflows.fixes.followup.announcing import unannounced
from oracle_pipeline.workflows.fixes.followup.causes import publish_causes
from oracle_pipeline.workflows.fixes.followup.measuring import last_merged, measure
from oracle_pipeline.workflows.fixes.followup.symptoms import ALREADY_FORBIDDEN
from oracle_pipeline.workflows.fixes.followup.tracking import followed, track
from oracle_pipeline.workflows.fixes.pull_request.hosts import Hosts

# Later grades cannot be seen from the ledger, so the time says when to count them again.
RECOUNT_INTERVAL = timedelta(minutes=30)


@dataclass(frozen=True)
class Follower:
    store: Store
    clock: Clock
    claims: Claims
    hosts: Hosts
    announce: Callable[[], None]

    def follow(self) -> int:
        """Returns the number of causes."""
        ledger = self.store.ledger
        with ledger.lock("follow-fixes"):
            track(ledger, self.clock.now, self.hosts, followed(ledger, self.clock.now()))
            measure(self.store, self.clock)
            for decision in self.claims.unclaimed():
                if self.claims.claim_if_needed(decision):
                    mark_replies_stale(ledger, decision.cause_sig)
        self.announce()
        return publish_causes(self.store)

    def signs_of_change(self) -> str:
        """A digest that costs the same however many turns are stored. The next changes only when it does."""
        ledger = self.store.ledger
        news = [(fix.claim_key, fix.news, fix.announced) for fix in find_fixes(ledger)]
        return self._digest([latest_decision_id(ledger), news], followed(ledger, self.clock.now()))

    def state_to_follow(self) -> str | None:
        """A digest that changes when following could have something to do; None with nothing to follow."""
        ledger = self.store.ledger
        proposed, merged = followed(ledger, self.clock.now()), last_merged(ledger)
        state: list[object] = [(fix.claim_key, fix.news) for fix in unannounced(ledger)]
        state += [decision.id for decision in self.claims.unclaimed()]
        if merged:
            tallies = tally_row(ledger, ALREADY_FORBIDDEN) | tally_causes(
                ledger, [fix.cause_sig for fix in merged]
            )
            state.append([tally.turns for tally in tallies.values()])
        return self._digest(state, proposed) if state or proposed else None

    def _digest(self, state: list[object], proposed: list[Fix]) -> str:
        outside = [
            self.hosts.of(repository).signs_of_change(
                [fix for fix in proposed if fix.repository == repository]
            )
            for repository in dict.fromkeys(fix.repository for fix in proposed)
        ]
        period = self.clock.now().timestamp() // RECOUNT_INTERVAL.total_seconds()
        return hashlib.sha256(repr([state, outside, period]).encode()).hexdigest()[:16]
