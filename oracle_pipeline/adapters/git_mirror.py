"""A worker's own copy of ORACLE_REPO.

The remote's branches are kept under `origin/`, as in a clone. `git clone --mirror` would put them in
refs/heads, where each fetch would delete or overwrite the fix branches that are made there.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from oracle_pipeline.adapters.git import TIMEOUT_SECONDS, Repository, hide_credentials
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings

REFRESH_SECONDS = 20  # a sensor's tick has 60 s in all, and may wait this long for the lock too

_REFSPECS = ("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")


def fetch_mirror(address: str, settings: Settings) -> tuple[Repository, tuple[str, ...]]:
    """The mirror and any warnings. When the remote cannot be reached, the last fetch stands."""
    local = Path(address).expanduser()
    address = str(local.resolve()) if ":" not in address and local.exists() else address
    public_address = hide_credentials(address)
    folder = settings.home / "mirrors" / f"{hashlib.sha256(public_address.encode()).hexdigest()[:12]}.git"
    repo, fetched = Repository(folder, settings.environment, address), folder / "oracle-fetched"
    seconds = REFRESH_SECONDS if fetched.exists() else TIMEOUT_SECONDS
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock"), timeout=seconds):
            if not fetched.exists():
                repo.run("init", "--bare", "--quiet")
            repo.run(
                "fetch", "--quiet", "--prune", "--no-write-fetch-head", "origin", *_REFSPECS, timeout=seconds
            )
            fetched.touch()
    except (OracleError, OSError) as error:
        cause = "another process is still fetching it" if isinstance(error, Timeout) else error
        problem = f"ORACLE_REPO: cannot fetch {public_address}: {cause}"
        if not fetched.exists():
            raise OracleError(problem) from None
        return repo, (f"{problem}; using what was fetched last",)
    return repo, ()


def mirrored_ref(repo: Repository, ref: str) -> str:
    """The mirror's name for a ref: `main` and `HEAD` mean the remote's."""
    name = ref.removeprefix("refs/heads/").removeprefix("origin/")
    if name == "HEAD":
        return _default_branch(repo)
    return f"origin/{name}" if repo.resolve(f"refs/remotes/origin/{name}") else ref


def _default_branch(repo: Repository) -> str:
    """Asked of the remote once. One made with `git init --bare` may name a branch that was never pushed."""
    if not repo.resolve("origin/HEAD"):
        with suppress(OracleError):
            repo.run("remote", "set-head", "origin", "--auto", timeout=REFRESH_SECONDS)
    return next((name for name in ("origin/HEAD", "origin/main") if repo.resolve(name)), "origin/master")
