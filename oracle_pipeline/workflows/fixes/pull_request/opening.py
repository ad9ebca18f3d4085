"""Puts a draft on GitHub. Each step can be repeated after a crash or an unclear answer."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from oracle_pipeline.adapters.git import Repository
from oracle_pipeline.adapters.github import (
    LONGEST_WAIT,
    PAUSES,
    GitHub,
    GitHubError,
    PullRequest,
    RateLimited,
    Refused,
    Unavailable,
)
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.fixes.draft import AUTHOR, CannotDraft, Draft


@contextmanager
def connect(runtime: Runtime, repository: str) -> Iterator[GitHub]:
    if runtime.settings.github_token is None:
        raise GitHubError(
            f"the catalog names the GitHub repository {repository}, but GITHUB_TOKEN is not set"
        )
    with closing(GitHub(runtime.settings.github_url, runtime.settings.github_token, repository)) as github:
        yield github


def find_base(github: GitHub, configured: str | None, pinned: str | None) -> tuple[str, str]:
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


def push(github: GitHub, repo: Repository, branch: str, draft: Draft, base_head: str) -> None:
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


def open_pull(github: GitHub, branch: str, base: str, draft: Draft) -> PullRequest:
    as_draft = True
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            return github.create_pull(draft.title, draft.body, branch, base, as_draft)
        except RateLimited as limit:
            if limit.seconds > LONGEST_WAIT:
                raise
            time.sleep(limit.seconds)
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
