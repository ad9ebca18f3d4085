"""Picks what to rerun: all that one agent said and did, from the caller's last words or its taking over."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Literal, TypeVar

from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.analysis.turns import Turn, is_handoff
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall
from oracle_pipeline.storage.store import Store

T = TypeVar("T")
Group = Literal["cause", "good", "faulty"]

MOST_CALLS_READ = 2000


@dataclass(frozen=True, slots=True)
class Exchange:
    conversation: Conversation
    start: int  # the messages before this one are its context
    speaker: str
    group: Group


def exchanges_of_cause(
    store: Store, catalog: Catalog, bundles: Sequence[Bundle], most: int
) -> list[Exchange]:
    """Newest first. A forgotten conversation has none."""
    found: dict[tuple[str, int], Exchange] = {}
    for bundle in reversed(bundles):
        if len(found) == most:
            break
        conversation = store.conversations.get(bundle["conversationId"])
        transcript = Transcript(conversation, catalog) if conversation else None
        if transcript and (turn := transcript.turn_named(bundle["turnKey"])) and turn.speaker:
            start = _start_of(turn, transcript)
            exchange = Exchange(transcript.conversation, start, turn.speaker.slug, "cause")
            found[bundle["conversationId"], start] = exchange
    return list(found.values())


def sample_exchanges(
    conversations: Iterable[Conversation],
    catalog: Catalog,
    speakers: Collection[str],
    sizes: dict[Group, int],
) -> list[Exchange]:
    """So many of each group for each speaker, from as many conversations as can be, and always the same."""
    by_call: dict[tuple[str, Group], list[list[Exchange]]] = {
        (speaker, group): [] for speaker in speakers for group in sizes
    }
    for conversation in islice(conversations, MOST_CALLS_READ):
        wanted = [key for key, calls in by_call.items() if len(calls) < sizes[key[1]]]
        if not wanted:
            break
        own = sorted(_exchanges_in(conversation, catalog), key=_shuffled)
        for key in wanted:
            if alike := [exchange for exchange in own if (exchange.speaker, exchange.group) == key]:
                by_call[key].append(alike)
    return in_turn(*(in_turn(*calls)[: sizes[group]] for (_, group), calls in by_call.items()))


def in_turn(*lists: Sequence[T]) -> list[T]:
    """One of each, then the next of each, so that stopping early leaves none of them out."""
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]


def _exchanges_in(conversation: Conversation, catalog: Catalog) -> list[Exchange]:
    transcript = GradedTranscript(conversation, catalog)
    findings: dict[tuple[int, str], int] = defaultdict(int)
    for graded in transcript.graded:
        turn = graded.turn
        if turn.speaker and transcript.inbound(turn) is not None:
            findings[_start_of(turn, transcript), turn.speaker.slug] += len(graded.findings)
    return [
        Exchange(conversation, start, speaker, "faulty" if count else "good")
        for (start, speaker), count in findings.items()
    ]


def _start_of(turn: Turn, transcript: Transcript) -> int:
    others = {other.position for other in transcript.turns if _slug(other) != _slug(turn)}
    for position in reversed(range(turn.position)):
        message = transcript.conversation.messages[position]
        if (
            position in others
            or (isinstance(message, Speech) and message.role == "caller")
            or (isinstance(message, ToolCall) and is_handoff(message, transcript.catalog))
        ):
            return position + 1
    return 0


def _slug(turn: Turn) -> str | None:
    return turn.speaker.slug if turn.speaker else None


def _shuffled(exchange: Exchange) -> int:
    return zlib.crc32(f"{exchange.conversation.id} {exchange.start}".encode(errors="replace"))
