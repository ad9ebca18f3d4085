"""The spans of a conversation that came as traces, kept so that a later trace can be joined to them."""

import lzma
from datetime import datetime
from typing import Any

import orjson

from oracle_pipeline.model.conversation import Message, Speech, ToolCall, ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.score import Score
from oracle_pipeline.model.span import Span

FORMAT_VERSION = 1


def encode_spans(spans: tuple[Span, ...]) -> bytes:
    """Each model call repeats the prompt and the history, too far apart for gzip to see."""
    return lzma.compress(orjson.dumps({"format": FORMAT_VERSION, "spans": spans}), preset=1)


def decode_spans(data: bytes, address: str) -> tuple[Span, ...]:
    """None at all from damaged bytes, so that ingesting the traces again mends them."""
    try:
        stored = orjson.loads(lzma.decompress(data))
        if stored["format"] > FORMAT_VERSION:
            raise OracleError(f"{address}: written by a newer release; upgrade the Oracle")
        return tuple(map(_span, stored["spans"]))
    except (lzma.LZMAError, ValueError, KeyError, TypeError):
        return ()


def message_from(fields: dict[str, Any]) -> Message:
    return Speech(**fields) if "role" in fields else ToolCall(**fields)


def score_from(fields: dict[str, Any]) -> Score:
    graded_at: Any = fields["graded_at"] and datetime.fromisoformat(fields["graded_at"])
    return Score(**(fields | {"graded_at": graded_at}))


def _span(fields: dict[str, Any]) -> Span:
    tools = fields["tools"]
    rebuilt: dict[str, Any] = {
        "given": tuple(map(message_from, fields["given"])),
        "produced": tuple(map(message_from, fields["produced"])),
        "tools": None if tools is None else tuple(ToolSpec(**tool) for tool in tools),
        "people": tuple(fields["people"]),
        "scores": tuple(map(score_from, fields["scores"])),
        "skipped": tuple(map(tuple, fields["skipped"])),
    }
    return Span(**(fields | rebuilt))
