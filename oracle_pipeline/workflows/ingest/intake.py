"""Stores what the readers give: conversations, grade rows and refusals."""

import hashlib
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from oracle_pipeline.adapters.files.joining import Session, Waiting
from oracle_pipeline.adapters.files.reading import Defaults, Part, Record, Refusal
from oracle_pipeline.analysis.turns import turn_speeches
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.score import Score
from oracle_pipeline.model.span import Span
from oracle_pipeline.privacy.outside import scrub_row
from oracle_pipeline.storage.conversations import DamagedConversation, encode, with_origin
from oracle_pipeline.storage.ledger.base import chunks
from oracle_pipeline.storage.ledger.conversations import IndexEntry, entries_by_id, put_entries
from oracle_pipeline.storage.ledger.scores import mark_scores_stale
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.ingest.copies import differences, is_stale, merged
from oracle_pipeline.workflows.ingest.future_dates import refusal_if_ahead
from oracle_pipeline.workflows.ingest.refusals import keep_refusals
from oracle_pipeline.workflows.ingest.score_intake import keep_scores
from oracle_pipeline.workflows.input_notes import InputNotes

CONVERSATIONS_PER_BATCH = 200
ROWS_PER_BATCH = 100_000
BYTES_HELD_IN_MEMORY = 64 << 20


@dataclass
class Ingested:
    conversations: int = 0  # new or changed
    unchanged: int = 0
    stale: int = 0  # stops sooner than the stored copy
    forgotten: int = 0
    rows: int = 0
    scores: int = 0
    failed_scores: int = 0
    waiting_scores: int = 0  # their conversation is not stored
    graded_turns: int = 0
    low_turns: int = 0
    refusals: list[Refusal] = field(default_factory=list)
    notes: InputNotes = field(default_factory=InputNotes)


class Copy(NamedTuple):
    source: str  # the file or service
    conversation: Conversation
    spans: tuple[Span, ...] = ()  # that it was made from
    is_joined: bool = False  # to the stored copy's spans, so it is that call, and holds all of it


@dataclass
class _Held:
    """Copies by conversation, out of memory when there are many."""

    file: IO[bytes]
    places: dict[str, list[int]] = field(default_factory=dict)

    def add(self, copy: Copy) -> None:
        self.places.setdefault(copy.conversation.id, []).append(self.file.tell())
        pickle.dump(copy, self.file)

    def copies_of(self, conversation_id: str) -> Iterator[Copy]:
        for place in self.places[conversation_id]:
            self.file.seek(place)
            yield pickle.load(self.file)


@dataclass
class Intake:
    store: Store
    clock: Clock
    declared: Catalog | None
    progress: Callable[[str], None]
    tally: Ingested
    date_by_start: bool = False
    defaults: Defaults = field(default_factory=Defaults)  # for joining traces
    _copies: dict[str, Copy] = field(default_factory=dict, repr=False)
    _rows: list[GradeRow] = field(default_factory=list, repr=False)
    _scores: list[Score] = field(default_factory=list, repr=False)

    def take(self, records: Iterable[Part], source: str = "the input") -> None:
        self.take_from([(source, records)])

    def take_from(self, sources: Iterable[tuple[str, Iterable[Part]]]) -> None:
        """Writes them in batches. They are only safe once this has returned.

        A copy of a stored conversation is held until the end, since a later copy may undo its changes.
        """
        noted = len(self.tally.refusals)
        with SpooledTemporaryFile(BYTES_HELD_IN_MEMORY) as file:
            held, waiting = _Held(file), Waiting()
            for source, records in sources:
                for record in waiting.sift(records, source):
                    self._add(source, record, held)
            for source, snapshot in waiting.snapshots():
                self._add(source, snapshot, held)
            self._flush_conversations(held)
            for ids in chunks(held.places):
                self._store({one: list(held.copies_of(one)) for one in ids})
        self._join(waiting)
        self._flush_rows()
        self._flush_scores()
        keep_refusals(self.store, self.clock, self.tally.refusals[noted:])

    def _as_stored(self, source: str, record: Record) -> Record:
        if isinstance(record, Conversation):
            record = self.store.ids.conversation(record, self.declared)
        elif isinstance(record, GradeRow):
            record = self.store.ids.row(scrub_row(record, self.declared), self.declared)
        elif isinstance(record, Score):
            record = self.store.ids.score(record)
        return refusal_if_ahead(source, record, self.clock.now()) or record

    def _add(self, source: str, record: Record, held: _Held) -> None:
        record = self._as_stored(source, record)
        if isinstance(record, Conversation):
            self.tally.notes.count(record)
            if record.id in self._copies or len(self._copies) >= CONVERSATIONS_PER_BATCH:
                self._flush_conversations(held)
            self._copies[record.id] = Copy(source, record)
        elif isinstance(record, GradeRow):
            self._rows.append(record)
            if len(self._rows) >= ROWS_PER_BATCH:
                self._flush_rows()
        elif isinstance(record, Score):
            self._scores.append(replace(record, graded_at=record.graded_at or self.clock.now()))
            if len(self._scores) >= ROWS_PER_BATCH:
                self._flush_scores()
        else:
            self.tally.refusals.append(record)

    def _join(self, waiting: Waiting) -> None:
        """Reads each session together with the spans that earlier files or polls brought of it."""
        self.tally.refusals += waiting.refusals()
        sessions = {self.store.ids.of(session.id): session for session in waiting.sessions()}
        for ids in chunks(sessions):
            with self.store.ledger.lock("sessions"):
                known = entries_by_id(self.store.ledger, ids)
                copies = (self._copy_of(sessions[one], known.get(one)) for one in ids)
                self._store({copy.conversation.id: [copy] for copy in copies if copy})

    def _copy_of(self, session: Session, known: IndexEntry | None) -> Copy | None:
        earlier = self.store.conversations.spans(known) if known else ()
        session = session.after(earlier)
        joined = session.read(self.defaults)
        read = joined and self._as_stored(session.file, joined)
        if isinstance(read, Refusal):
            self.tally.refusals.append(read)
        if not isinstance(read, Conversation):
            return None
        self.tally.notes.count(read)
        return Copy(session.file, read, session.spans, bool(earlier))

    def _flush_rows(self) -> None:
        added = self.store.grade_rows.add(self._rows, self.clock.today())
        self.tally.rows += len(added)
        if (self.declared or Catalog()).grader == "builtin":
            self.tally.notes.rows_against_ours += sum(row["kind"] == "checks" for row in added)
        self._rows = []

    def _flush_scores(self) -> None:
        kept = keep_scores(self.store.ledger, self.clock, self.declared or Catalog(), self._scores)
        self.tally.scores += kept.added
        self.tally.failed_scores += kept.failed
        self.tally.waiting_scores += kept.waiting
        self.tally.notes.undirected |= kept.undirected
        self._scores = []

    def _flush_conversations(self, held: _Held) -> None:
        known = entries_by_id(self.store.ledger, self._copies)
        new = {}
        for one, copy in self._copies.items():
            if one in known:
                held.add(copy)
            else:
                new[one] = [copy]
        self._store(new)
        self._copies = {}

    def _store(self, copies: Mapping[str, Sequence[Copy]]) -> None:
        if not copies:
            return
        ledger = self.store.ledger
        with ledger.lock("conversations"):
            known = entries_by_id(ledger, copies)
            written = [self._write(of_one, known.get(one)) for one, of_one in copies.items()]
            entries = list(filter(None, written))
            put_entries(ledger, entries)
        turn_ids = (own_id for entry in entries for own_id, _ in entry.outline if own_id)
        mark_scores_stale(ledger, [entry.conversation_id for entry in entries], turn_ids)
        self.progress(f"conversations read: {self.tally.conversations + self.tally.unchanged:,}")

    def _write(self, copies: Sequence[Copy], known: IndexEntry | None) -> IndexEntry | None:
        if known and known.forgotten:
            self.tally.forgotten += len(copies)
            return None
        now = self.clock.now()
        before = self._readable(known)
        conversation, taken = self._latest(copies, before)
        started_at = conversation.started_at or (known.started_at if known else now)
        self._scores += (replace(one, graded_at=one.graded_at or started_at) for one in conversation.scores)
        data = encode(replace(conversation, started_at=started_at))
        digest = hashlib.sha256(data).hexdigest()[:32]
        day = known.stored_day if known else self.clock.today()
        if taken and copies[-1].spans:
            self.store.conversations.put_spans(conversation.id, day, copies[-1].spans)
        if before and known and (not taken or digest == known.digest):
            self.tally.unchanged += taken
            return None
        self.store.conversations.put(conversation.id, day, with_origin(data, conversation.origin))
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

    def _latest(self, copies: Sequence[Copy], before: Conversation | None) -> tuple[Conversation, int]:
        """The conversation after these copies, and how many of them were taken."""
        latest, taken = before or copies[0].conversation, 0
        for source, new, _, is_joined in copies:
            if is_joined:
                latest, taken = merged(new, latest), taken + 1
            elif new is not latest and (differing := differences(new, latest)):
                reason = f"another call has this id (they differ in {', '.join(differing)}): give it its own"
                self.tally.refusals.append(Refusal(source, f"conversation {new.id}", reason))
            elif is_stale(new, latest):
                self.tally.stale += 1
            else:
                latest, taken = merged(new, latest), taken + 1
        return latest, taken

    def _readable(self, known: IndexEntry | None) -> Conversation | None:
        try:
            return self.store.conversations.load(known) if known else None
        except DamagedConversation:
            return None
