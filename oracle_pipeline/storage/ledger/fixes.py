"""One row per attempt to fix a cause: its claim, its draft, its pull request and what came of it."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any, Literal

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.base import table_of
from oracle_pipeline.storage.ledger.database import Ledger

UNWRITTEN = "Fix still to be written: "  # how the title of such a fix starts
WRITTEN = "Written by a person: "  # and how it starts here once its branch changes more than the eval

# queued: claimed, and to be drafted. waiting: the same, behind the day's cap.
State = Literal["queued", "waiting", "proposed", "not_held", "merged", "declined", "failed"]
Verdict = Literal["verified", "regressed"]
# What says when a merged change went live: nothing, the calls' own record, or a person.
LiveBy = Literal["merge", "prompt", "version", "mark"]
RELEASED = "a person has taken its label off"  # the detail of an open pull request that is no longer held


@dataclass(frozen=True)
class Fix:
    cause_sig: str
    round: int  # from 1; a regression, or a person asking again, starts the next
    claim_key: str
    branch: str
    turn_id: str  # the turn that won the claim
    row: str  # of the decision table
    symptom: str  # the signature's ingredients, less the layer and target
    topics: list[str]
    claimed_at: datetime
    state: State
    holder: str | None
    lease_until: datetime | None
    slot_day: date | None  # the day whose cap it counts against
    attempts: int
    due_at: datetime | None  # when to work on it next; None once there is nothing to try
    limited_until: datetime | None  # GitHub asked for no requests before this
    detail: str | None  # what went wrong
    base_commit: str | None
    draft_json: str | None  # kept until it is merged or declined: for a retry, and for later drafts to avoid
    title: str | None
    eval_path: str | None
    head_commit: str | None  # of a local branch
    repository: str | None  # owner/name; None for a local branch
    number: int | None
    url: str | None
    labelled: bool  # the hold's label has been seen on it
    proposed_at: datetime | None
    closed_at: datetime | None  # when it was merged or declined
    counts: dict[str, Any] | None  # the turns behind the verdict
    verdict: Verdict | None
    verdict_at: datetime | None
    announced: str | None  # the news that replies and the fix channel last had
    live_by: LiveBy | None  # None until it is first measured
    live_at: datetime | None  # None by the merge, and while the record shows only the old version
    not_live_in: list[str] | None  # later conversations that still ran on the old version
    corrections: int  # how often a verdict was taken back

    @property
    def merged_at(self) -> datetime | None:
        return self.closed_at if self.state == "merged" else None

    @property
    def is_unwritten(self) -> bool:
        """Its branch has only a failing eval."""
        return (self.title or "").startswith(UNWRITTEN)

    def columns_for_changes(self, files: int) -> dict[str, Any]:
        """What to record of a branch that changes this many files. The eval and its export are two."""
        is_written = self.is_unwritten and files > 2
        return {"title": WRITTEN + str(self.title).removeprefix(UNWRITTEN)} if is_written else {}

    @property
    def news(self) -> str:
        if self.state == "proposed" and not self.released and (self.title or "").startswith(WRITTEN):
            return "written"
        return self.verdict or ("released" if self.released else self.state)

    @property
    def news_key(self) -> str:
        """Its news as `announced` keeps it. After a correction, the same news is worth telling again."""
        return f"{self.news}-{self.corrections}" if self.corrections else self.news

    def was_live_for(self, conversation_id: str, started_at: datetime) -> bool:
        if self.merged_at is None or conversation_id in self._behind:
            return False
        if self.live_by in (None, "merge"):
            return started_at > self.merged_at
        return self.live_at is not None and started_at >= self.live_at

    @cached_property
    def _behind(self) -> frozenset[str]:
        return frozenset(self.not_live_in or ())

    @property
    def released(self) -> bool:
        return self.state == "proposed" and self.detail == RELEASED


_DEFAULTS = {"attempts": 0, "labelled": False, "corrections": 0}
fixes = table_of(Fix, "oracle_fixes", ["cause_sig", "round"], ["state"], **_DEFAULTS)
fixes.append_constraint(sa.UniqueConstraint("claim_key"))
_OPEN = fixes.c.state.in_(("proposed", "not_held"))


def find_fixes(ledger: Ledger) -> list[Fix]:
    """Each cause's rounds in order, as in every list here."""
    return _select(ledger)


def rounds_of(ledger: Ledger, cause_sig: str) -> list[Fix]:
    return _select(ledger, fixes.c.cause_sig == cause_sig)


def due_fixes(ledger: Ledger) -> list[Fix]:
    """Now or later."""
    return _select(ledger, fixes.c.due_at.is_not(None))


def leased_fixes(ledger: Ledger) -> list[Fix]:
    return _select(ledger, fixes.c.holder.is_not(None))


def drafted_fixes(ledger: Ledger) -> list[Fix]:
    return _select(ledger, fixes.c.draft_json.is_not(None))


def fixes_alike(ledger: Ledger, symptom: str) -> list[Fix]:
    return _select(ledger, fixes.c.symptom == symptom)


def open_fixes(ledger: Ledger, symptom: str) -> list[Fix]:
    return _select(ledger, _OPEN, fixes.c.symptom == symptom)


def followed_fixes(ledger: Ledger, declined_since: datetime) -> list[Fix]:
    return _select(ledger, _OPEN | ((fixes.c.state == "declined") & (fixes.c.closed_at > declined_since)))


def merged_fixes(ledger: Ledger, symptom: str | None = None) -> list[Fix]:
    return _select(ledger, fixes.c.state == "merged", fixes.c.symptom == symptom if symptom else sa.true())


def rate_limited(ledger: Ledger, now: datetime) -> bool:
    """A limit is the token's, so one that any fix met holds them all back."""
    return bool(_select(ledger, fixes.c.limited_until > now))


def update_fix(ledger: Ledger, fix: Fix, **values: Any) -> Fix | None:
    return _update(ledger, fix, (), values)


def update_if_same_state(ledger: Ledger, fix: Fix, **values: Any) -> Fix | None:
    return _update(ledger, fix, ("state",), values)


def update_if_held(ledger: Ledger, fix: Fix, **values: Any) -> Fix | None:
    return _update(ledger, fix, ("holder",), values)


def take_lease(ledger: Ledger, fix: Fix, holder: str, until: datetime) -> Fix | None:
    return _update(ledger, fix, ("holder", "state", "attempts"), {"holder": holder, "lease_until": until})


def _select(ledger: Ledger, *conditions: sa.ColumnElement[bool]) -> list[Fix]:
    query = fixes.select().where(*conditions).order_by(fixes.c.cause_sig, fixes.c.round)
    return [Fix(**row) for row in ledger.rows(query)]


def _update(ledger: Ledger, fix: Fix, unchanged: tuple[str, ...], values: dict[str, Any]) -> Fix | None:
    """The row as changed, or None if one of the `unchanged` columns has changed since `fix` was read."""
    if values.get("state") in ("merged", "declined"):
        values["draft_json"] = None
    same = [fixes.c[name] == getattr(fix, name) for name in ("claim_key", *unchanged)]
    with ledger.begin() as connection:
        row = connection.execute(fixes.update().where(*same).values(**values).returning(fixes)).first()
    return Fix(**row._asdict()) if row else None
