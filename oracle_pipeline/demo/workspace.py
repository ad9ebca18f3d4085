"""The demo's own folder: its store, its calls and the fleet's git repository."""

import json
import os
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from oracle_pipeline.adapters.git import Repository
from oracle_pipeline.demo.dialogue import Dialogue
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings

_MARKER = ".made-by-oracle-demo"
_FLEET = Path(__file__).with_name("fleet")


@dataclass(frozen=True)
class Workspace:
    home: Path

    @property
    def fleet(self) -> Path:
        return self.home / "fleet"

    @property
    def config(self) -> Path:
        return self.fleet / "oracle.yaml"

    @property
    def calls(self) -> Path:
        return self.home / "calls"

    @property
    def report(self) -> Path:
        return self.home / "report.html"

    def create(self, committed_at: datetime) -> None:
        """Starts afresh, but removes only a folder that an earlier demo made."""
        try:
            if (self.home / _MARKER).is_file():
                shutil.rmtree(self.home.resolve())
            elif self.home.exists() and any(self.home.iterdir()):
                raise OracleError(f"{self.home} holds files that the demo did not make; try --home FOLDER")
            self.home.resolve().mkdir(parents=True, exist_ok=True)
            (self.home / _MARKER).touch()
            (self.home / ".gitignore").write_text("*\n")
            self.calls.mkdir()
            shutil.copytree(_FLEET, self.fleet)
        except OSError as error:
            raise OracleError(f"{self.home}: {error.strerror or 'cannot be written'}") from None
        self._git(committed_at, "init", "--initial-branch=main")
        self._git(committed_at, "add", "--all")
        self._git(committed_at, "commit", "--message=Add the leasing agents")

    def write_calls(self, name: str, calls: list[Dialogue]) -> Path:
        records = [record for call in calls for record in (call.record(), *call.verdicts)]
        path = self.calls / f"{name}.jsonl"
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        return path

    def changes_on(self, branch: str, path: str) -> list[str]:
        """The lines that the branch removes from a file and adds to it."""
        diff = self._git(None, "diff", "--unified=0", f"main...{branch}", "--", path).splitlines()
        return [line for line in diff if line.startswith(("-", "+")) and not line.startswith(("---", "+++"))]

    def merge(self, branch: str, at: datetime) -> str:
        """What a reviewer would do. The pipeline itself never merges."""
        self._git(at, "merge", "--no-ff", "--message=Merge the reviewed fix", branch)
        return self._git(at, "rev-parse", "--short=7", "HEAD")

    def _git(self, at: datetime | None, *args: str) -> str:
        # The user's own settings could sign the commit or run hooks.
        env = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("GIT_AUTHOR", "GIT_COMMITTER"):
            env |= {f"{role}_NAME": "Oracle demo", f"{role}_EMAIL": "demo@example.com"}
            if at is not None:
                env[f"{role}_DATE"] = at.isoformat(timespec="seconds")
        return Repository(self.fleet, Settings(self.home).environment).run(*args, env=env)
