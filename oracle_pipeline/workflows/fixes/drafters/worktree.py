"""A throwaway checkout of one commit.

It is a repository of its own, not a `git worktree`: that would share the user's refs, hooks and remotes
with whatever runs in it.
"""

import os
from dataclasses import replace
from pathlib import Path

from oracle_pipeline.adapters.git import NO_HOOKS, Repository
from oracle_pipeline.workflows.fixes.draft import CannotDraft, FileChange

FILE_MODES = ("100644", "100755")
# With no filter or line-end conversion, a file here has exactly the bytes of its blob.
_AS_STORED = "* -text -filter -ident -working-tree-encoding\n"


class Worktree:
    def __init__(self, folder: Path, source: Repository, commit: str) -> None:
        self.scratch = Repository(folder, source.environment)  # beside the tree, so no part of a change
        self.path = folder / "tree"
        self._commit = commit
        self.path.mkdir()
        self._git("init", "--quiet", "--template=")
        (self.path / ".git" / "info").mkdir(exist_ok=True)
        (self.path / ".git" / "info" / "attributes").write_text(_AS_STORED)
        self._git("fetch", "--quiet", "--no-tags", "--no-auto-gc", "--depth=1", str(source.path), commit)
        self._git("checkout", "--quiet", "--detach", commit)

    def real_path(self, path: str) -> str:
        """Where a path from the top leads, once links are followed."""
        found = (self.path / path).resolve()
        if not found.is_relative_to(self.path):
            raise CannotDraft(f"{path} leads outside the repository")
        return found.relative_to(self.path).as_posix()

    def write(self, path: str, data: bytes) -> None:
        file = self.path / self.real_path(path)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        except OSError as error:
            raise CannotDraft(f"{path} cannot be written: {error.strerror}") from None

    def changes(self, allowed: set[str]) -> tuple[FileChange, ...]:
        """Everything that differs from the commit, committed since or not. Anything else refuses them all."""
        self._git("add", "--all")
        # The evals folder may be ignored.
        if present := [path for path in allowed if os.path.lexists(self.path / path)]:
            self._git("--literal-pathspecs", "add", "--force", "--", *present)
        fields = self._git("diff-index", "--cached", "--no-renames", "-z", self._commit).split("\0")
        modes = {path: entry.split()[1] for entry, path in zip(fields[::2], fields[1::2], strict=False)}
        if outside := modes.keys() - allowed:
            raise CannotDraft(f"the drafter changed {len(outside)} file(s) outside the target and its eval")
        if odd := [path for path, mode in modes.items() if mode not in FILE_MODES]:
            raise CannotDraft(f"the drafter removed {odd[0]}, or replaced it with a link")
        return tuple(
            FileChange(path, mode, (self.path / path).read_bytes().decode("utf-8", "surrogateescape"))
            for path, mode in sorted(modes.items())
        )

    def _git(self, *args: str) -> str:
        return replace(self.scratch, path=self.path).run(*NO_HOOKS, "-c", "core.fsmonitor=false", *args)
