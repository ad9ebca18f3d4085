"""Follows every fix from its pull request to its verdict."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.causes import tally_causes
from oracle_pipeline.storage.ledger.decisions import latest_decision_id
from oracle_pipeline.storage.ledger.fixes import Fix, find_fixes
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.claims.requests import Claims
from oracle_pipeline.workflows.fixes.followup.announcing import unannounced
from oracle_pipeline.workflows.fixes.followup.behaviour import symptom_of
from oracle_pipeline.workflows.fixes.followup.causes import publish_causes
from oracle_pipeline.workflows.fixes.followup.measuring import last_merged, measure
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
    pinned: Callable[[], Pinned]

    def follow(self) -> int:
        """Returns the number of causes."""
        ledger = self.store.ledger
        with ledger.lock("follow-fixes"):
            self.track()
            self.measure()
            for decision in self.claims.unclaimed():
                if self.claims.claim_if_needed(decision):
                    mark_replies_stale(ledger, decision.cause_sig)
        self.announce()
        return publish_causes(self.store)

    def track(self) -> None:
        track(self.store.ledger, self.clock.now, self.hosts, followed(self.store.ledger, self.clock.now()))

    def measure(self) -> None:
        if last_merged(self.store.ledger):
            measure(self.store, self.clock, self.pinned())

    def signs_of_change(self) -> str:
        """A digest that costs the same however many turns are stored. The next changes only when it does."""
        ledger = self.store.ledger
        news = [(fix.claim_key, fix.news_key, fix.announced) for fix in find_fixes(ledger)]
        return self._digest([latest_decision_id(ledger), news], followed(ledger, self.clock.now()))

    def state_to_follow(self) -> str | None:
        """A digest that changes when following could have something to do; None with nothing to follow."""
        ledger = self.store.ledger
        proposed, merged = followed(ledger, self.clock.now()), last_merged(ledger)
        state: list[object] = [(fix.claim_key, fix.news_key) for fix in unannounced(ledger)]
        state += [decision.id for decision in self.claims.unclaimed()]
        if merged:
            checks = {fix.symptom.split("|")[0] for fix in merged}
            tallies = tally_causes(ledger).values()
            state.append(
                [one.turns for one in tallies if symptom_of(one.example.bundle).split("|")[0] in checks]
            )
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
