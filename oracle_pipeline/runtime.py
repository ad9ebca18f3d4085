"""Wires the settings to the stores and adapters. Commands, assets and sensors hand each step its parts."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.objects import S3, s3_client
from oracle_pipeline.storage.store import Store

if TYPE_CHECKING:
    from oracle_pipeline.adapters.catalog_source import Pinned
    from oracle_pipeline.workflows.delivery.courier import Courier
    from oracle_pipeline.workflows.explain.replies import Replier
    from oracle_pipeline.workflows.fixes.claims.requests import Claims
    from oracle_pipeline.workflows.fixes.followup.follow import Follower
    from oracle_pipeline.workflows.fixes.pull_request.hosts import Hosts
    from oracle_pipeline.workflows.fixes.queue import FixQueue


def utc_now() -> datetime:
    return datetime.now(UTC)


class Runtime:
    """Lives for one run, tick or command, and so sees one commit of the catalog."""

    def __init__(
        self,
        settings: Settings,
        now: Callable[[], datetime] = utc_now,
        progress: Callable[[str], None] = lambda line: None,
        s3: S3 = s3_client,
    ) -> None:
        self.settings = settings
        self.store = Store(settings, s3)
        self.clock = Clock(settings.calendar, now)
        self.progress = progress

    @property
    def ledger(self) -> Ledger:
        return self.store.ledger

    @cached_property
    def pinned(self) -> "Pinned":
        from oracle_pipeline.adapters.catalog_source import read_pinned

        return read_pinned(self.settings)

    @cached_property
    def catalog(self) -> Catalog:
        """The declared catalog, or an empty one. The core takes `pinned.catalog`, which may be None."""
        return self.pinned.catalog or Catalog()

    @cached_property
    def courier(self) -> "Courier":
        from oracle_pipeline.workflows.delivery.courier import Courier

        return Courier(self.ledger, self.clock, self.settings, lambda: self.catalog)

    @cached_property
    def claims(self) -> "Claims":
        from oracle_pipeline.workflows.fixes.claims.requests import Claims

        return Claims(self.ledger, self.clock, lambda: self.catalog)

    @cached_property
    def replier(self) -> "Replier":
        from oracle_pipeline.workflows.explain.replies import Replier

        return Replier(self.store, self.clock, self.catalog, self.courier, self.claims)

    @cached_property
    def fix_queue(self) -> "FixQueue":
        from oracle_pipeline.workflows.fixes.claims.lease import Leases
        from oracle_pipeline.workflows.fixes.drafting import make_draft
        from oracle_pipeline.workflows.fixes.queue import FixQueue

        leases = Leases(self.ledger, self.clock.now, self.settings.home)
        drafter = partial(make_draft, self.store, self.settings.environment)
        return FixQueue(
            self.ledger,
            self.clock,
            lambda: self.pinned,
            leases,
            self.hosts,
            drafter,
            self._announce,
            self.fix_follower.measure,
        )

    @cached_property
    def fix_follower(self) -> "Follower":
        from oracle_pipeline.workflows.fixes.followup.follow import Follower

        return Follower(self.store, self.clock, self.claims, self.hosts, self._announce, lambda: self.pinned)

    @cached_property
    def hosts(self) -> "Hosts":
        from oracle_pipeline.workflows.fixes.pull_request.hosts import Hosts

        return Hosts(self.settings, self.clock.now, lambda: self.pinned, lambda sent: self.courier.send(sent))

    def _announce(self) -> None:
        from oracle_pipeline.workflows.fixes.followup.announcing import announce

        announce(self.ledger, self.clock, self.catalog, self.courier)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()
