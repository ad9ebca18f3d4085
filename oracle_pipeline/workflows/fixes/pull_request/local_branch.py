"""A fix as a branch of the user's own repository. Only objects and that one ref are ever written."""

from collections.abc import Callable, Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from oracle_pipeline.adapters.git import NO_HOOKS, Repository
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.fixes import Fix
from oracle_pipeline.workflows.delivery.courier import Message
from oracle_pipeline.workflows.fixes.claims.naming import stem_of
from oracle_pipeline.workflows.fixes.draft import AUTHOR, Base, Draft


class LocalHost:
    remote = False

    def __init__(
        self, base: Base | None, now: Callable[[], datetime], send: Callable[[Message], object]
    ) -> None:
        self._base, self._now, self._send = base, now, send

    def propose(self, fix: Fix, base: Base, drafted: Callable[[bool], Draft]) -> dict[str, Any]:
        repo, branch = base.repo, fix.branch
        if merged := _merged_at(base, fix, self._now()):
            return {"state": "merged", "proposed_at": merged, "closed_at": merged, "detail": None}
        exists = branch_head(repo, branch) is not None
        draft = drafted(exists)
        if not exists:
            create_branch(repo, branch, draft, self._now())
        stranded = share(repo, branch)
        text = local_text(draft.title, draft.body, branch, bool(repo.remote), repo.path if stranded else None)
        self._send(Message(f"pull-request-{stem_of(fix.claim_key)}", text, channel=None))
        return {"state": "proposed", "head_commit": branch_head(repo, branch), "detail": stranded}

    def read_state(self, fix: Fix) -> dict[str, Any]:
        if self._base is None:
            return {}
        if merged := _merged_at(self._base, fix, self._now()):
            return {"state": "merged", "closed_at": merged, "detail": None}
        if is_shared(self._base.repo, fix.branch):
            written = fix.columns_for_changes(_files_changed(self._base, fix)) if fix.is_unwritten else {}
            return {"state": "proposed", "closed_at": None, "detail": None} | written
        # The detail says that it was never pushed, and then its absence proves nothing.
        return {} if fix.detail else {"state": "declined", "closed_at": fix.closed_at or self._now()}

    def comment(self, fix: Fix, text: str) -> None:
        key = f"pull-request-{stem_of(fix.claim_key)}-{int(self._now().timestamp())}"
        self._send(Message(key, f"{text}\n\nBranch: {fix.branch}\n", channel=None))

    def signs_of_change(self, proposed: Collection[Fix]) -> object:
        if self._base is None:
            return None
        refs = [ref for fix in proposed for ref in refs_of(self._base.repo, fix.branch)]
        return self._base.commit, self._base.repo.run("for-each-ref", *refs)


def local_text(title: str, body: str, branch: str, remote: bool, mirror: Path | None) -> str:
    """For the outbox, where there is no GitHub. `mirror` holds a branch that could not be pushed."""
    review = f"git fetch && git show origin/{branch}" if remote else f"git show {branch}"
    how = f"Review it with `{review}`. Merge it to accept, or delete the branch to decline."
    if mirror:
        how = (
            f"It is in a worker's mirror. Get it with `git fetch {mirror} {branch}:{branch}`, then merge it."
        )
    return f"# {title}\n\n{body}\nBranch: {branch}\n\n{how}\n"


def refs_of(repo: Repository, branch: str) -> list[str]:
    """A mirror has the branches that it made itself, and those that another worker has pushed."""
    return [f"refs/remotes/origin/{branch}"] * bool(repo.remote) + [f"refs/heads/{branch}"]


def branch_head(repo: Repository, branch: str) -> str | None:
    return next(filter(None, map(repo.resolve, refs_of(repo, branch))), None)


def is_shared(repo: Repository, branch: str) -> bool:
    """Whether people can see it. The remote is asked too, as it may have been pushed since the fetch."""
    if repo.resolve(refs_of(repo, branch)[0]):
        return True
    return bool(repo.remote and repo.run("ls-remote", "origin", f"refs/heads/{branch}"))


def share(repo: Repository, branch: str) -> str | None:
    """Pushes a mirror's branch, never by force. If the remote refuses it, returns what a person must know."""
    if is_shared(repo, branch):
        return None
    try:
        repo.run(*NO_HOOKS, "push", "--quiet", "origin", f"refs/heads/{branch}:refs/heads/{branch}")
    except OracleError:
        if not is_shared(repo, branch):
            return (
                "it is only in one worker's mirror, since ORACLE_REPO refused the push; see the outbox there"
            )
    return None


def create_branch(repo: Repository, branch: str, draft: Draft, now: datetime) -> None:
    """fast-import needs no index or working tree, and refuses to overwrite a branch's commits."""
    identity = f"{AUTHOR['name']} <{AUTHOR['email']}> {int(now.timestamp())} +0000"
    stream = [f"commit refs/heads/{branch}\ncommitter {identity}\n".encode(), _data(draft.message.encode())]
    stream.append(f"from {draft.parent}\n".encode())
    for file in draft.files:
        path = file.path.replace("\\", "\\\\").replace('"', '\\"')
        stream += [f'M {file.mode} inline "{path}"\n'.encode(), _data(file.data)]
    repo.run(*NO_HOOKS, "fast-import", "--quiet", "--done", input=b"".join([*stream, b"done\n"]))


def _files_changed(base: Base, fix: Fix) -> int:
    head = branch_head(base.repo, fix.branch)
    return len(base.repo.run("diff", "--name-only", f"{base.commit}...{head}").splitlines()) if head else 0


def _merged_at(base: Base, fix: Fix, now: datetime) -> datetime | None:
    """When the fix reached the pinned ref, by whatever kind of merge."""
    repo, ref, pinned = base.repo, base.pinned.ref, base.commit
    landing = _brought_eval(repo, pinned, fix) or _brought_commit(repo, pinned, fix)
    if landing is None or _only_checked_out(repo, ref, landing, fix.branch):
        return None
    seconds, committer = repo.run("log", "-1", "--no-show-signature", "--format=%ct %ce", landing).split(
        " ", 1
    )
    if committer == AUTHOR["email"]:
        # A fast-forward makes no commit, and the fix's own is as old as its draft.
        return _ref_moved_at(repo, ref, landing) or now
    return datetime.fromtimestamp(int(seconds), UTC)


def _brought_eval(repo: Repository, pinned: str, fix: Fix) -> str | None:
    """The eval's name is this fix's alone, so it marks a squash or a rebase too."""
    if fix.eval_path is None:
        return None
    base = fix.base_commit and repo.resolve(fix.base_commit)
    if not base and repo.read(pinned, fix.eval_path) is None:
        return None
    since = f"{base}..{pinned}" if base else pinned
    commits = repo.run(
        "--literal-pathspecs", "rev-list", "--first-parent", since, "--", fix.eval_path
    ).split()
    return commits[-1] if commits else None


def _brought_commit(repo: Repository, pinned: str, fix: Fix) -> str | None:
    """For a branch that was merged without its eval."""
    head = fix.head_commit and repo.resolve(fix.head_commit)
    if not head or not _contains(repo, pinned, head):
        return None
    descendants = set(repo.run("rev-list", "--ancestry-path", f"{head}..{pinned}").split())
    line = repo.run("rev-list", "--first-parent", "--reverse", f"{head}..{pinned}").split()
    return next((commit for commit in line if commit in descendants), head)


def _only_checked_out(repo: Repository, ref: str, landing: str, branch: str) -> bool:
    """Someone who checks the branch out to review it has moved HEAD, and merged nothing."""
    if ref != "HEAD":
        return False
    holders = repo.run(
        "for-each-ref", "--format=%(refname)", "--contains", landing, "refs/heads", "refs/remotes"
    )
    return all(name.endswith(f"/{branch}") for name in holders.split())


def _ref_moved_at(repo: Repository, ref: str, landing: str) -> datetime | None:
    name = repo.run("rev-parse", "--symbolic-full-name", ref)
    if not name:
        return None
    moved = None
    log = repo.run(
        "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd", name, "--"
    )
    for commit, entry in map(str.split, log.splitlines()):
        if not _contains(repo, commit, landing):
            break
        moved = datetime.fromtimestamp(int(entry.rpartition("{")[2].rstrip("}")), UTC)
    return moved


def _contains(repo: Repository, commit: str, ancestor: str) -> bool:
    return not repo.run("rev-list", "-1", f"{commit}..{ancestor}")


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)
