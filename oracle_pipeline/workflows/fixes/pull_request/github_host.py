"""A fix as a pull request on GitHub. Each step can be repeated after a crash or an unclear answer."""

import time
from collections.abc import Callable, Collection
from contextlib import closing
from datetime import datetime, timedelta
from typing import Any

from oracle_pipeline.adapters.git import Repository
from oracle_pipeline.adapters.github import PAUSES, GitHub, PullRequest
from oracle_pipeline.adapters.github_faults import GitHubError, RateLimited, Refused, Unavailable
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.fixes import RELEASED, Fix
from oracle_pipeline.workflows.fixes.draft import AUTHOR, Base, CannotDraft, Draft
from oracle_pipeline.workflows.fixes.pull_request.holding import LABEL, Hold, fix_columns, hold

HOLD_ATTEMPTS = 12
OPEN_PULL_INTERVAL = timedelta(minutes=5)


class GitHubHost:
    remote = True

    def __init__(self, settings: Settings, repository: str, now: Callable[[], datetime]) -> None:
        self._settings, self._repository, self._now = settings, repository, now

    def propose(self, fix: Fix, base: Base, drafted: Callable[[bool], Draft]) -> dict[str, Any]:
        with closing(self._connect()) as github:
            pull = github.find_pull(fix.branch)
            if pull is None:
                into, head = _find_base(github, base.catalog.fixes.base_branch, base.pinned.branch)
                pushed = github.branch_head(fix.branch) is not None
                draft = drafted(pushed)
                if not pushed:
                    _push(github, base.repo, fix.branch, draft, head)
                # A branch with no pull request is rare enough to be worth a second look.
                pull = (pushed and github.find_pull(fix.branch)) or _open_pull(
                    github, fix.branch, into, draft
                )
            state = hold(github, pull, fix.branch)
        opened = {
            "repository": self._repository,
            "proposed_at": pull.created_at or self._now(),
            "attempts": 0,
        }
        return opened | fix_columns(state, self._now())

    def read_state(self, fix: Fix) -> dict[str, Any]:
        with closing(self._connect()) as github:
            pull = github.read_pull(fix.number, fix.branch) if fix.number else None
            if pull is None:
                return {}
            return self._state_of(github, pull, fix) | fix.columns_for_changes(pull.changed_files)

    def _state_of(self, github: GitHub, pull: PullRequest, fix: Fix) -> dict[str, Any]:
        # Taking the label off is how a person says that the review is over.
        if pull.open and fix.labelled and LABEL not in pull.labels:
            return {"state": "proposed", "closed_at": None, "detail": RELEASED}
        if pull.open and not Hold(pull).confirmed and (pull.auto_merge or fix.attempts < HOLD_ATTEMPTS):
            return fix_columns(hold(github, pull, fix.branch), self._now()) | {"attempts": fix.attempts + 1}
        return fix_columns(Hold(pull), self._now())

    def comment(self, fix: Fix, text: str) -> None:
        with closing(self._connect()) as github:
            github.comment(fix.number or 0, text)

    def signs_of_change(self, proposed: Collection[Fix]) -> object:
        """GitHub cannot be seen from here, so only the time says when to look again."""
        is_open = any(fix.state != "declined" for fix in proposed)
        return is_open and self._now().timestamp() // OPEN_PULL_INTERVAL.total_seconds()

    def _connect(self) -> GitHub:
        if self._settings.github_token is None:
            raise GitHubError(
                f"the catalog names the GitHub repository {self._repository}, but GITHUB_TOKEN is not set"
            )
        return GitHub(self._settings.github_url, self._settings.github_token, self._repository)


def _find_base(github: GitHub, configured: str | None, pinned: str | None) -> tuple[str, str]:
    """The branch to merge into, and its head. A pinned branch that GitHub lacks gives way to its default."""
    name = configured or pinned
    head = name and github.branch_head(name)
    if not head and not configured:
        name = github.default_branch() or "main"
        head = github.branch_head(name)
    if not (name and head):
        raise GitHubError(
            f"GitHub shows no branch {name} in {github.repository}; check the token and fixes.base_branch"
        )
    return name, head


def _push(github: GitHub, repo: Repository, branch: str, draft: Draft, base_head: str) -> None:
    parent, tree = draft.parent, github.tree_of(draft.parent)
    if tree is None:
        _refuse_to_revert(github, repo, draft, base_head)
        parent, tree = base_head, github.tree_of(base_head)
    if tree is None:
        raise Unavailable(f"GitHub does not show its own commit {base_head[:7]}")
    entries = [github.tree_entry(file.path, file.mode, file.data) for file in draft.files]
    commit = github.create_commit(
        parent, tree, entries, message=draft.message, author=AUTHOR, committer=AUTHOR
    )
    github.create_branch(branch, commit)


def _open_pull(github: GitHub, branch: str, base: str, draft: Draft) -> PullRequest:
    as_draft = True
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            return github.create_pull(draft.title, draft.body, branch, base, as_draft)
        except RateLimited as limit:
            limit.wait_or_raise()
        except Refused as refusal:
            if "draft pull requests" in refusal.reason:
                as_draft = False
            elif "no commits between" in refusal.reason:
                raise CannotDraft(f"{branch} holds nothing that {base} lacks; delete that branch") from None
            elif "already exists" not in refusal.reason:
                raise
        except Unavailable:
            pass
        if found := github.find_pull(branch):
            return found
    raise Unavailable("GitHub neither opened the pull request nor shows one")


def _refuse_to_revert(github: GitHub, repo: Repository, draft: Draft, base_head: str) -> None:
    """Whole files are sent, so on another parent they must start from the same content."""
    for file in draft.files:
        source = repo.read(draft.parent, file.path)
        if source and github.file_differs(base_head, file.path, source.data, source.blob):
            raise GitHubError(
                f"commit {draft.parent[:7]} is not on GitHub, where {file.path} differs; "
                "push it, or set ORACLE_REF to a branch that is there"
            )
