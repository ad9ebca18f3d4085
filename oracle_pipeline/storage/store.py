"""All that one home keeps, each part opened on first use."""

from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.conversations import ConversationStore
from oracle_pipeline.storage.home import make_home
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.ids import earlier_id, id_key
from oracle_pipeline.storage.objects import S3, Objects, open_objects, s3_client

if TYPE_CHECKING:  # they load pyarrow or word lists, which an idle tick does without
    from oracle_pipeline.privacy.pseudonyms import Pseudonyms
    from oracle_pipeline.storage.grade_rows import GradeRowStore
    from oracle_pipeline.storage.tables import Tables


class Store:
    def __init__(self, settings: Settings, s3: S3 = s3_client) -> None:
        self._settings = settings
        self.s3 = cache(s3)

    @cached_property
    def ledger(self) -> Ledger:
        make_home(self._settings.home)
        return Ledger(self._settings.database_url or f"sqlite:///{self._settings.home / 'ledger.db'}")

    @cached_property
    def ids(self) -> "Pseudonyms":
        from oracle_pipeline.privacy.pseudonyms import Pseudonyms

        return Pseudonyms(id_key(self.ledger), partial(earlier_id, self.ledger))

    @cached_property
    def objects(self) -> Objects:
        return open_objects(self._settings.store or str(self._settings.home), self.s3)

    @cached_property
    def tables(self) -> "Tables":
        from oracle_pipeline.storage.tables import Tables

        return Tables(self.objects)

    @cached_property
    def grade_rows(self) -> "GradeRowStore":
        from oracle_pipeline.storage.grade_rows import GradeRowStore

        return GradeRowStore(self.tables, self.ledger, self._settings.calendar)

    @cached_property
    def conversations(self) -> ConversationStore:
        return ConversationStore(self.objects, self.ledger)

    def close(self) -> None:
        if "ledger" in vars(self):
            self.ledger.close()
