"""Takes a claimed cause from the queue to a held pull request, resuming from whatever already exists."""

from contextlib import nullcontext, suppress
from datetime import timedelta
from typing import Any

from oracle_pipeline.adapters.git import Repository
from oracle_pipeline.adapters.github import RateLimited, Unavailable
from oracle_pipeline.model.errors import describe
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.causes import tally_causes
from oracle_pipeline.storage.ledger.claims import slots_taken, take_slot, withdraw_claim
from oracle_pipeline.storage.ledger.decisions import decisions
from oracle_pipeline.storage.ledger.fixes import (
    Fix,
    find_fixes,
    fixes,
    rate_limited,
    rounds_of,
    update_fix,
)
from oracle_pipeline.storage.ledger.marks import muted_causes
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.workflows.delivery.courier import Message
from oracle_pipeline.workflows.fixes.claims.lease import is_leased, leased, still_held
from oracle_pipeline.workflows.fixes.claims.naming import eval_path, stem_of
from oracle_pipeline.workflows.fixes.claims.requests import pinned_source, turns_to_fix
from oracle_pipeline.workflows.fixes.draft import CannotDraft, Draft
from oracle_pipeline.workflows.fixes.drafting import make_draft
from oracle_pipeline.workflows.fixes.followup.announcing import announce
from oracle_pipeline.workflows.fixes.followup.symptoms import topics_of
from oracle_pipeline.workflows.fixes.followup.tracking import track
from oracle_pipeline.workflows.fixes.pull_request import local_branch
from oracle_pipeline.workflows.fixes.pull_request.body import local_text
from oracle_pipeline.workflows.fixes.pull_request.holding import hold, standing
from oracle_pipeline.workflows.fixes.pull_request.opening import connect, find_base, open_pull, push

FIRST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(minutes=30)
QUIET_ATTEMPTS = 6  # an outage that outlasts these is reported, and the attempts go on


class _Stop(Exception):
    """There is nothing more for this worker to do or record."""


def fixes_due(runtime: Runtime, patient: bool = False) -> list[str]:
    """The causes to work on, most frequent first, within the day's cap.

    `patient` leaves out those that failed a moment ago, as a caller that asks all day must.
    """
    pending = find_fixes(runtime.ledger, fixes.c.due_at.is_not(None))
    if not pending or pinned_source(runtime) is None or rate_limited(runtime.ledger, runtime.clock.now()):
        return []
    muted, today = muted_causes(runtime.ledger), runtime.clock.today()
    tallies = tally_causes(runtime.ledger, decisions.c.cause_sig.in_([fix.cause_sig for fix in pending]))
    pending = [fix for fix in pending if fix.cause_sig in tallies and fix.cause_sig not in muted]
    pending.sort(key=lambda fix: (-tallies[fix.cause_sig].turns, fix.claimed_at, fix.cause_sig))
    free = max(0, runtime.catalog.fixes.max_per_day - slots_taken(runtime.ledger, today))
    next_in_line = [fix for fix in pending if fix.slot_day != today][:free]
    return [
        fix.cause_sig
        for fix in pending
        if (fix.slot_day == today or fix in next_in_line)
        and not (patient and fix.due_at and fix.due_at > runtime.clock.now())
        and not is_leased(runtime, fix)
    ]


def draft_fix(runtime: Runtime, cause_sig: str) -> Fix | None:
    """The cause's latest fix as this leaves it. What goes wrong with a fix is recorded on it, not raised."""
    rounds, source = rounds_of(runtime.ledger, cause_sig), pinned_source(runtime)
    if rounds and rounds[-1].due_at and source and not rate_limited(runtime.ledger, runtime.clock.now()):
        with leased(runtime, rounds[-1]) as fix:
            if fix:
                _Work(runtime, fix, *source).run()
        announce(runtime)
    return next(reversed(rounds_of(runtime.ledger, cause_sig)), None)


class _Work:
    def __init__(self, runtime: Runtime, fix: Fix, repo: Repository, commit: str) -> None:
        self._runtime, self._fix, self._repo, self._commit = runtime, fix, repo, commit

    def run(self) -> None:
        with suppress(_Stop):
            self._attempt()

    def _attempt(self) -> None:
        runtime = self._runtime
        # Recorded first, so that an attempt which crashes is not repeated at once for ever.
        pause = min(FIRST_PAUSE * 2 ** min(self._fix.attempts, 10), LONGEST_PAUSE)
        self._record(
            attempts=self._fix.attempts + 1,
            due_at=runtime.clock.now() + pause,
            eval_path=self._fix.eval_path
            or eval_path(self._fix.claim_key, runtime.catalog, runtime.pinned.folder),
        )
        try:
            self._withdraw_if_covered()
            repository = runtime.catalog.github
            values = self._on_github(repository) if repository else self._locally()
            self._record(**{"proposed_at": runtime.clock.now(), "due_at": None} | values)
        except RateLimited as limit:
            until = runtime.clock.now() + timedelta(seconds=limit.seconds)
            self._record(detail=str(limit), limited_until=until, due_at=until)
        except Unavailable as error:
            if self._fix.attempts < QUIET_ATTEMPTS:
                self._record(detail=str(error))
            else:
                self._fail(error)
        except CannotDraft as error:
            self._fail(error, due_at=None, base_commit=self._commit)
        except _Stop:
            raise
        except Exception as error:
            self._fail(error)  # such as a wrong token, so it stays due, and heals once that is put right

    def _withdraw_if_covered(self) -> None:
        """A turn explained just after a merge can claim a cause that exists only because of that merge."""
        runtime, fix = self._runtime, self._fix
        alike = (fixes.c.symptom == fix.symptom, fixes.c.state.in_(("proposed", "not_held")))
        track(runtime, find_fixes(runtime.ledger, *alike))
        if fix.draft_json is None and not turns_to_fix(runtime.ledger, fix.cause_sig):
            withdraw_claim(runtime.ledger, fix)
            mark_replies_stale(runtime.ledger, fix.cause_sig)
            raise _Stop

    def _on_github(self, repository: str) -> dict[str, Any]:
        runtime, branch = self._runtime, self._fix.branch
        with connect(runtime, repository) as github:
            pull = github.find_pull(branch)
            if pull is None:
                base, base_head = find_base(github, runtime.catalog.fixes.base_branch, runtime.pinned.branch)
                pushed = github.branch_head(branch) is not None
                draft = self._draft(pushed)
                if not pushed:
                    push(github, self._repo, branch, draft, base_head)
                # A branch with no pull request is rare enough to be worth a second look.
                pull = (pushed and github.find_pull(branch)) or open_pull(github, branch, base, draft)
            state = hold(github, pull, branch)
        opened = {
            "repository": repository,
            "proposed_at": pull.created_at or runtime.clock.now(),
            "attempts": 0,
        }
        return opened | standing(state, runtime.clock.now())

    def _locally(self) -> dict[str, Any]:
        runtime, repo, branch = self._runtime, self._repo, self._fix.branch
        if merged := local_branch.merged_at(
            repo, runtime.pinned.ref, self._commit, self._fix, runtime.clock.now()
        ):
            return {"state": "merged", "proposed_at": merged, "closed_at": merged, "detail": None}
        exists = local_branch.branch_head(repo, branch) is not None
        draft = self._draft(exists)
        if not exists:
            local_branch.create_branch(repo, branch, draft, runtime.clock.now())
        stranded = local_branch.share(repo, branch)
        text = local_text(draft.title, draft.body, branch, bool(repo.remote), repo.path if stranded else None)
        runtime.courier.send(Message(f"pull-request-{stem_of(self._fix.claim_key)}", text, channel=None))
        return {
            "state": "proposed",
            "head_commit": local_branch.branch_head(repo, branch),
            "detail": stranded,
        }

    def _draft(self, branch_exists: bool) -> Draft:
        runtime = self._runtime
        if not take_slot(runtime.ledger, self._fix, runtime.clock.today(), runtime.catalog.fixes.max_per_day):
            self._record(state="waiting", due_at=runtime.clock.now(), attempts=0)
            raise _Stop
        if self._fix.state == "waiting":
            self._record(state="queued")
        draft = Draft.from_json(self._fix.draft_json)
        # After a failure, a new commit may be the very remedy that was asked for.
        if draft and (self._fix.state != "failed" or draft.parent == self._commit):
            return draft
        announce(runtime)
        turns = turns_to_fix(runtime.ledger, self._fix.cause_sig)
        topics = sorted({topic for turn in turns for topic in topics_of(turn.bundle)})
        # The built-in drafter is quick, and steers clear of the drafts that were recorded before it began.
        with nullcontext() if runtime.catalog.fixes.drafter_command else runtime.ledger.lock("drafts"):
            draft = make_draft(runtime, self._repo, self._commit, self._fix, turns, branch_exists)
            self._record(
                draft_json=draft.to_json(), base_commit=draft.parent, title=draft.title, topics=topics
            )
        return draft

    def _fail(self, error: Exception, **values: Any) -> None:
        """The cap is on pull requests, so a failure gives its slot back."""
        self._record(state="failed", detail=describe(error), slot_day=None, **values)

    def _record(self, **values: Any) -> None:
        """Stops a worker whose lease another has taken over."""
        changed = update_fix(self._runtime.ledger, self._fix, still_held(self._fix), **values)
        if changed is None:
            raise _Stop
        self._fix = changed
