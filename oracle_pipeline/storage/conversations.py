"""The conversation store: the only place that holds a caller's words, apart from what analysts read."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import date, datetime
from typing import Any

from oracle_pipeline.model.conversation import Anchor, Conversation, Origin, ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.span import Span
from oracle_pipeline.storage.ledger.conversations import IndexEntry, entries_by_id, stored_places
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.objects import Objects
from oracle_pipeline.storage.spans import decode_spans, encode_spans, message_from
from oracle_pipeline.text.vocabulary import word_set

FORMAT_VERSION = 2
# Format 2 adds fields, each empty by default. A conversation that uses none keeps the bytes, and so the
# digest, that format 1 gave it.
_FORMAT_1_FIELDS = word_set(
    "role text id agent node interrupted used_knowledge_base name input result error by_caller handoff_to "
    "description channel root_ts messages property_id started_at agent_id people briefing system_prompt "
    "tools anchor test"
)
_KEY = re.compile(r"conversations/day=([0-9-]{10})/[0-9a-f]{32}\.json")
_SPANS, _NOTES = _BESIDE = "spans.xz", "notes"  # the endings of what is kept beside a conversation


class DamagedConversation(OracleError):
    """Its stored bytes cannot be read back."""


class ConversationStore:
    def __init__(self, objects: Objects, ledger: Ledger) -> None:
        self._objects = objects
        self._ledger = ledger

    def get(self, conversation_id: str) -> Conversation | None:
        entry = entries_by_id(self._ledger, [conversation_id]).get(conversation_id)
        return self.load(entry) if entry else None

    def load(self, entry: IndexEntry) -> Conversation | None:
        key = _key(entry.conversation_id, entry.stored_day)
        data = None if entry.forgotten else self._objects.get(key)
        if data is None:
            return None
        try:
            stored = json.loads(data)
            if stored["format"] > FORMAT_VERSION:
                raise OracleError(
                    f"{self._objects.address(key)}: written by a newer release; upgrade the Oracle"
                )
            return replace(_decode(stored["conversation"]), origin=Origin(**stored.get("origin", {})))
        except (ValueError, KeyError, TypeError):
            raise DamagedConversation(
                f"{self._objects.address(key)}: damaged; ingest the conversation again"
            ) from None

    def put(self, conversation_id: str, day: date, data: bytes) -> None:
        self._objects.put(_key(conversation_id, day), data)

    def spans(self, entry: IndexEntry) -> tuple[Span, ...]:
        key = _key(entry.conversation_id, entry.stored_day, _SPANS)
        data = self._objects.get(key)
        return () if data is None else decode_spans(data, self._objects.address(key))

    def put_spans(self, conversation_id: str, day: date, spans: tuple[Span, ...]) -> None:
        self._objects.put(_key(conversation_id, day, _SPANS), encode_spans(spans))

    def notes(self, entry: IndexEntry) -> dict[str, str]:
        """What people wrote about it, by what each note is on."""
        return dict(
            json.loads(self._objects.get(_key(entry.conversation_id, entry.stored_day, _NOTES)) or "{}")
        )

    def put_note(self, entry: IndexEntry, on: str, note: str) -> None:
        notes = json.dumps(self.notes(entry) | {on: note})
        self._objects.put(_key(entry.conversation_id, entry.stored_day, _NOTES), notes.encode())

    def delete(self, entry: IndexEntry) -> None:
        for ending in (*_BESIDE, "json"):
            self._objects.delete(_key(entry.conversation_id, entry.stored_day, ending))

    def strays(self) -> Iterator[tuple[str, IndexEntry | None]]:
        """Objects that the index does not point to, each with the entry that it lacks; None if of no use."""
        indexed = {_key(*place) for place in stored_places(self._ledger)}
        for key in self._objects.keys("conversations"):
            if key.endswith(_BESIDE) and f"{key.partition('.')[0]}.json" not in indexed:
                yield key, None
            elif key not in indexed and (named := _KEY.fullmatch(key)):
                try:
                    stored = json.loads(self._objects.get(key) or b"")["conversation"]
                    day, started_at = (
                        date.fromisoformat(named[1]),
                        datetime.fromisoformat(stored["started_at"]),
                    )
                    yield (
                        key,
                        IndexEntry(
                            stored["id"], day, started_at, None, False, None, None, "", [], None, False
                        ),
                    )
                except (ValueError, KeyError, TypeError):
                    yield key, None


def encode(conversation: Conversation) -> bytes:
    used: set[str] = set()

    def set_fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        kept = {name: value for name, value in pairs if value or name in _FORMAT_1_FIELDS}
        used.update(kept)
        return kept

    # Its scores are kept in the ledger, so that a new one is no change to the conversation.
    bare = replace(conversation, origin=None, scores=())  # type: ignore[arg-type]
    fields = asdict(bare, dict_factory=set_fields)
    stored = {"format": 1 if used <= _FORMAT_1_FIELDS else FORMAT_VERSION, "conversation": fields}
    return json.dumps(stored, default=datetime.isoformat).encode()


def with_origin(data: bytes, origin: Origin) -> bytes:
    """Adds where the conversation was found. Its digest is taken first, so that a move is no change."""
    if not origin.file:
        return data
    return json.dumps(json.loads(data) | {"origin": {"file": origin.file, "place": origin.place}}).encode()


def _key(conversation_id: str, day: date, ending: str = "json") -> str:
    """An id is the user's text, so it is never a path."""
    return f"conversations/day={day}/{hashlib.sha256(conversation_id.encode()).hexdigest()[:32]}.{ending}"


def _decode(fields: dict[str, Any]) -> Conversation:
    tools = fields["tools"]
    rebuilt: dict[str, Any] = {
        "messages": tuple(map(message_from, fields["messages"])),
        "started_at": datetime.fromisoformat(fields["started_at"]),
        "people": tuple(fields["people"]),
        "tools": None if tools is None else tuple(ToolSpec(**tool) for tool in tools),
        "anchor": Anchor(**fields["anchor"]),
    }
    return Conversation(**(fields | rebuilt))
