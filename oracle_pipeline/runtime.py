"""Everything that a step needs, each part opened on first use."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Self

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.conversations import ConversationStore
from oracle_pipeline.storage.home import make_home
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.objects import Objects, open_objects

if TYPE_CHECKING:
    from oracle_pipeline.adapters.catalog_source import Pinned
    from oracle_pipeline.storage.grade_rows import GradeRowStore
    from oracle_pipeline.storage.tables import Tables
    from oracle_pipeline.workflows.delivery.courier import Courier


def utc_now() -> datetime:
    return datetime.now(UTC)


class Runtime:
    """Lives for one run, tick or command, and so sees one commit of the catalog."""

    def __init__(
        self,
        settings: Settings,
        now: Callable[[], datetime] = utc_now,
        progress: Callable[[str], None] = lambda line: None,
    ) -> None:
        self.settings = settings
        self.calendar = settings.calendar
        self.now = now
        self.progress = progress

    def today(self) -> date:
        return self.calendar.day_of(self.now())

    @cached_property
    def ledger(self) -> Ledger:
        make_home(self.settings.home)
        return Ledger(self.settings.database_url or f"sqlite:///{self.settings.home / 'ledger.db'}")

    @cached_property
    def objects(self) -> Objects:
        return open_objects(self.settings.store or str(self.settings.home))

    @cached_property
    def tables(self) -> "Tables":
        from oracle_pipeline.storage.tables import Tables

        return Tables(self.objects)

    @cached_property
    def grade_rows(self) -> "GradeRowStore":
        from oracle_pipeline.storage.grade_rows import GradeRowStore

        return GradeRowStore(self.tables, self.ledger, self.calendar)

    @cached_property
    def conversations(self) -> ConversationStore:
        return ConversationStore(self.objects, self.ledger)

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

        return Courier(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "ledger" in vars(self):
            self.ledger.close()
