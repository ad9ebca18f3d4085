"""Holds a pull request for a person. Only what is read back afterwards is believed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from oracle_pipeline.adapters.github import GitHub, PullRequest
from oracle_pipeline.adapters.github_faults import GitHubError, RateLimited

LABEL = "hold-for-review"
LABEL_DESCRIPTION = "Drafted by the Oracle. A person decides whether to merge it."


@dataclass(frozen=True, slots=True)
class Hold:
    pull: PullRequest  # as last read
    read_back: bool = True
    wait: float = 0  # the seconds of a rate limit that cut the work short

    @property
    def confirmed(self) -> bool:
        return self.read_back and LABEL in self.pull.labels and not self.pull.auto_merge

    @property
    def problem(self) -> str | None:
        if self.confirmed:
            return None
        if not self.read_back:
            return "GitHub did not show it again, so its label and auto-merge are unconfirmed"
        problems = [f"the {LABEL} label did not stay on it"] if LABEL not in self.pull.labels else []
        return " and ".join(problems + ["auto-merge is on"] * self.pull.auto_merge)


def hold(github: GitHub, pull: PullRequest, branch: str) -> Hold:
    """Label, turn auto-merge off, and fall back on a draft. One step's failure never skips the next."""
    state = Hold(pull)
    step = partial(_step, github, branch)
    if pull.open and LABEL not in pull.labels:
        state = step(state, partial(_label, github))
    # Asking when it is off is an error, and a merge bot may turn it on only after the opening.
    if state.pull.open and state.pull.auto_merge:
        state = step(state, github.disable_auto_merge)
    if state.pull.open and not state.confirmed and not state.pull.draft:
        state = step(state, github.convert_to_draft)
    return state


def fix_columns(state: Hold, now: datetime) -> dict[str, Any]:
    """What the ledger is to say of this pull request."""
    pull = state.pull
    values: dict[str, Any] = {"number": pull.number, "url": pull.url, "detail": None, "closed_at": None}
    if state.wait:
        values["limited_until"] = now + timedelta(seconds=state.wait)
    if pull.merged_at:
        return values | {"state": "merged", "closed_at": pull.merged_at}
    if not pull.open:
        return values | {"state": "declined", "closed_at": pull.closed_at or now}
    if state.confirmed:
        return values | {"state": "proposed", "labelled": True}
    if pull.draft:
        return values | {"state": "proposed", "detail": f"it is held as a draft only: {state.problem}"}
    return values | {"state": "not_held", "detail": f"{state.problem}, and it could not be made a draft"}


def _label(github: GitHub, pull: PullRequest) -> None:
    # Adding a label that does not exist can succeed and add nothing. Creating one that does is refused.
    with _unless_limited():
        github.create_label(LABEL, LABEL_DESCRIPTION)
    github.add_label(pull, LABEL)


def _step(github: GitHub, branch: str, state: Hold, change: Callable[[PullRequest], None]) -> Hold:
    if state.wait:
        return state
    try:
        with _unless_limited():
            change(state.pull)
        with _unless_limited():
            if read := github.read_pull(state.pull.number, branch):
                return Hold(read)
    except RateLimited as limit:
        return replace(state, read_back=False, wait=limit.seconds)
    return replace(state, read_back=False)


@contextmanager
def _unless_limited() -> Iterator[None]:
    """Carries on after any failure but a rate limit, which no further request may ignore."""
    try:
        yield
    except RateLimited:
        raise
    except GitHubError:
        pass
