"""Where a fix is proposed: on GitHub, or as a local branch. The choice is made only here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.fixes import Fix
from oracle_pipeline.workflows.delivery.courier import Message
from oracle_pipeline.workflows.fixes.draft import Base, Draft
from oracle_pipeline.workflows.fixes.pull_request.local_branch import LocalHost


class Host(Protocol):
    remote: bool  # it can be down, and has a rate limit

    def propose(self, fix: Fix, base: Base, drafted: Callable[[bool], Draft]) -> dict[str, Any]:
        """Returns the columns to record. To get a draft, it tells `drafted` whether the branch exists."""

    def read_state(self, fix: Fix) -> dict[str, Any]:
        """The columns that say what people have done with a proposed fix."""

    def comment(self, fix: Fix, text: str) -> None:
        """Adds to what a proposed fix's reviewer reads."""

    def signs_of_change(self, proposed: Collection[Fix]) -> object:
        """A value, found without the network, that changes when these fixes are worth reading again."""


@dataclass(frozen=True)
class Hosts:
    settings: Settings
    now: Callable[[], datetime]
    pinned: Callable[[], Pinned]
    send: Callable[[Message], object]

    def of(self, repository: str | None) -> Host:
        if repository:
            from oracle_pipeline.workflows.fixes.pull_request.github_host import GitHubHost  # slow to load

            return GitHubHost(self.settings, repository, self.now)
        return LocalHost(Base.of(self.pinned()), self.now, self.send)
