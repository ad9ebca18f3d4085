"""The git command, run in one repository."""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from oracle_pipeline.catalog.model import SourceFile
from oracle_pipeline.model.errors import OracleError

TIMEOUT_SECONDS = 600
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")

# Git sets these for its hooks, and they would point every command at another repository.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_USER_AND_PASSWORD = re.compile(r"(?<=://)\S+@")
_PASSWORD = re.compile(r"://[^/@]*:[^/]*@")


def hide_credentials(text: str) -> str:
    return _USER_AND_PASSWORD.sub("", text)


def top_folder(folder: Path) -> Path | None:
    """The top of the working tree that holds the folder, found without starting git."""
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


@dataclass(frozen=True)
class Repository:
    path: Path
    environment: Mapping[str, str] = field(repr=False, compare=False)
    # A mirror's `origin`. It is given to each command, so that credentials in it are never written to disk.
    remote: str | None = field(default=None, repr=False)

    def run(
        self,
        *args: str,
        input: str | bytes | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> str:
        """The command's output, less its last line end. `env` adds to the environment."""
        data = input.encode("utf-8", "surrogateescape") if isinstance(input, str) else input
        return self._output(args, data, env, timeout).decode("utf-8", "surrogateescape").removesuffix("\n")

    def resolve(self, ref: str) -> str | None:
        """The commit that the ref names."""
        found = self._object(f"{ref}^{{commit}}")
        return found[0] if found and found[1] == "commit" else None

    def read(self, commit: str, path: str) -> SourceFile | None:
        """A file by its path from the top, following links that stay inside the repository."""
        found = None if path.startswith("../") else self._object(f"{commit}:{path}")
        return SourceFile(found[2], found[0]) if found and found[1] == "blob" else None

    def first_parents(self, commit: str) -> list[tuple[int, str]]:
        """Commit time in epoch seconds and id, from this commit backwards."""
        lines = self.run("rev-list", "--first-parent", "--timestamp", commit, "--").splitlines()
        return [(int(seconds), found) for seconds, found in map(str.split, lines)]

    def _object(self, name: str) -> tuple[str, str, bytes] | None:
        """Id, type and content. The name goes through stdin, where it cannot pass for an option."""
        if not name.isprintable():
            return None
        output = self._output(("cat-file", "--batch", "--follow-symlinks"), f"{name}\n".encode())
        header, _, content = output.partition(b"\n")
        found = re.fullmatch(r"([0-9a-f]{40,}) (\w+) (\d+)", header.decode())
        return (found[1], found[2], content[: int(found[3])]) if found else None

    def _output(
        self,
        args: tuple[str, ...],
        data: bytes | None,
        env: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> bytes:
        verb = next((arg for arg in args if re.fullmatch("[a-z][a-z-]*", arg)), "")
        try:
            done = subprocess.run(
                ["git", "-C", str(self.path), *args],
                input=data or b"",
                env=self._variables() | dict(env or {}),
                capture_output=True,
                timeout=timeout,
            )
        except FileNotFoundError:
            raise OracleError("git is not installed, or not on PATH") from None
        except subprocess.TimeoutExpired:
            raise OracleError(f"git {verb} did not finish in {timeout:g} s") from None
        if done.returncode:
            raise OracleError(f"git {verb} failed: {_reason(done.stderr) or f'exit {done.returncode}'}")
        return done.stdout

    def _variables(self) -> dict[str, str]:
        env = {name: value for name, value in self.environment.items() if name not in _LOCATION_VARIABLES}
        env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        if self.remote:
            config = {"remote.origin.url": self.remote}
            if _PASSWORD.search(self.remote):
                # Git hands a password that worked to every credential helper, to keep. Empty means none.
                config["credential.helper"] = ""
            for count, (key, value) in enumerate(config.items(), int(env.get("GIT_CONFIG_COUNT") or 0)):
                env |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
                env["GIT_CONFIG_COUNT"] = str(count + 1)
        return env


def _reason(stderr: bytes) -> str:
    lines = [line.strip() for line in stderr.decode(errors="replace").splitlines() if line.strip()]
    faults = [line.partition(" ")[2] for line in lines if line.startswith(("fatal: ", "error: ", "! "))]
    return hide_credentials("; ".join(faults[:2] or lines[:1]))
