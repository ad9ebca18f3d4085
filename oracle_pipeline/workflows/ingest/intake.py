"""Stores what the readers give: conversations, grade rows and refusals."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date

from oracle_pipeline.adapters.files.reading import Refusal
from oracle_pipeline.analysis.turns import turn_speeches
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Anchor, Conversation
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.privacy.outside import scrub_row
from oracle_pipeline.storage.conversations import DamagedConversation, encode
from oracle_pipeline.storage.ledger.conversations import IndexEntry, entries_by_id, put_entries
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.ingest.refusals import keep_refusals
from oracle_pipeline.workflows.input_notes import InputNotes

Record = Conversation | GradeRow | Refusal

CONVERSATIONS_PER_BATCH = 200
ROWS_PER_BATCH = 100_000


@dataclass
class Ingested:
    conversations: int = 0  # new or changed
    unchanged: int = 0
    forgotten: int = 0
    rows: int = 0
    graded_turns: int = 0
    low_turns: int = 0
    row_days: set[date] = field(default_factory=set)
    refusals: list[Refusal] = field(default_factory=list)
    notes: InputNotes = field(default_factory=InputNotes)


@dataclass
class Intake:
    store: Store
    clock: Clock
    declared: Catalog | None
    progress: Callable[[str], None]
    tally: Ingested
    date_by_start: bool = False
    _conversations: dict[str, Conversation] = field(default_factory=dict, repr=False)
    _rows: list[GradeRow] = field(default_factory=list, repr=False)

    def take(self, records: Iterable[Record]) -> None:
        """Writes them in batches. They are only safe once this has returned."""
        refusals = []
        for record in records:
            if isinstance(record, Conversation):
                if record.id in self._conversations or len(self._conversations) >= CONVERSATIONS_PER_BATCH:
                    self._flush_conversations()
                self._conversations[record.id] = record
                self.tally.notes.count(record)
            elif isinstance(record, GradeRow):
                self._rows.append(scrub_row(record, self.declared))
                if len(self._rows) >= ROWS_PER_BATCH:
                    self._flush_rows()
            else:
                refusals.append(record)
        self._flush_conversations()
        self._flush_rows()
        keep_refusals(self.store, self.clock, refusals)
        self.tally.refusals += refusals

    def _flush_rows(self) -> None:
        added = self.store.grade_rows.add(self._rows, self.clock.today())
        self.tally.rows += len(added)
        self.tally.row_days |= {self.clock.calendar.day_of(row["gradedAt"]) for row in added}
        self._rows = []

    def _flush_conversations(self) -> None:
        if not self._conversations:
            return
        ledger = self.store.ledger
        with ledger.lock("conversations"):
            known = entries_by_id(ledger, self._conversations)
            written = [self._write(one, known.get(one.id)) for one in self._conversations.values()]
            put_entries(ledger, filter(None, written))
        self._conversations = {}
        self.progress(f"conversations read: {self.tally.conversations + self.tally.unchanged:,}")

    def _write(self, conversation: Conversation, known: IndexEntry | None) -> IndexEntry | None:
        if known and known.forgotten:
            self.tally.forgotten += 1
            return None
        now = self.clock.now()
        before = self._readable(known)
        started_at = conversation.started_at or (known.started_at if known else now)
        conversation = _merged(replace(conversation, started_at=started_at), before)
        data = encode(conversation)
        digest = hashlib.sha256(data).hexdigest()[:32]
        if before and known and digest == known.digest:
            self.tally.unchanged += 1
            return None
        day = known.stored_day if known else self.clock.today()
        self.store.conversations.put(conversation.id, day, data)
        self.tally.conversations += 1
        return IndexEntry(
            conversation_id=conversation.id,
            stored_day=day,
            started_at=started_at,
            property_id=conversation.property_id,
            test=conversation.test,
            channel=conversation.anchor.channel,
            root_ts=conversation.anchor.root_ts,
            digest=digest,
            outline=[(speech.id, None) for speech in turn_speeches(conversation)],
            grade_as_of=started_at if self.date_by_start else now,
            forgotten=False,
        )

    def _readable(self, known: IndexEntry | None) -> Conversation | None:
        try:
            return self.store.conversations.load(known) if known else None
        except DamagedConversation:
            return None


def _merged(new: Conversation, before: Conversation | None) -> Conversation:
    """A stale, shorter copy never replaces a conversation that has grown, and what was known stays known."""
    if before is None:
        return new
    if len(new.messages) < len(before.messages):
        return before
    return replace(
        new,
        property_id=new.property_id or before.property_id,
        tools=before.tools if new.tools is None else new.tools,
        anchor=before.anchor if new.anchor == Anchor() else new.anchor,
    )
