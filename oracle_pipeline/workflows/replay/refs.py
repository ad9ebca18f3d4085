"""Finds the two versions to replay: at refs that a person names, or around a cause's fix."""

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.fixes import Fix
from oracle_pipeline.workflows.fixes.draft import Base
from oracle_pipeline.workflows.replay.versions import Versions
from oracle_pipeline.writing.plain import one_line


def versions_at(base: Base, old: str, new: str) -> Versions:
    return Versions(*(base.pinned.catalog_of(commit_named(base, ref)) for ref in (old, new)))


def commit_named(base: Base, ref: str) -> str:
    """A mirror, or a checkout in CI, may have a branch only under its remote's name."""
    names = (f"origin/{ref}", ref) if base.repo.remote else (ref, f"origin/{ref}")
    if commit := next(filter(None, map(base.repo.resolve, names)), None):
        return commit
    raise OracleError(f"{one_line(ref, 200)}: no such branch, tag or commit here; it may need fetching")


def refs_around(base: Base, fix: Fix) -> tuple[str, str]:
    """A branch is taken as it is now, with any edits of its reviewer."""
    if fix.merged_at and fix.base_commit:
        return fix.base_commit, base.commit
    head = commit_named(base, fix.branch)
    return base.repo.run("merge-base", base.commit, head), head
