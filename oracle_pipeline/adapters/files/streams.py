"""From a file's bytes to plain UTF-8, through gzip and UTF-16, without holding it all in memory."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from typing import IO, Any

from oracle_pipeline.adapters.files.refusal import Unreadable

MEGABYTE = 2**20
MAX_VALUE_BYTES = 256 * MEGABYTE  # one JSON document, or one line
TOO_LARGE = (
    f"is larger than the limit of {MAX_VALUE_BYTES // MEGABYTE} MB for one JSON document or line: "
    "save it as JSON Lines, one record a line"
)
MAX_EXPANSION = 250  # logs shrink about tenfold; gzip's own ceiling is a thousandfold
ALWAYS_EXPANDED = 32 * MEGABYTE

Stream = io.BufferedReader


def unpacked(source: IO[bytes]) -> Stream:
    stream = _stream(iter(lambda: source.read(MEGABYTE), b""))
    if stream.peek(2).startswith(b"\x1f\x8b"):
        return _stream(_gunzipped(stream))
    return stream


def as_utf8(stream: Stream) -> Stream:
    encoding = json.detect_encoding(stream.peek(4)[:4])
    return stream if encoding == "utf-8" else _stream(_transcoded(stream, encoding))


def _gunzipped(packed: Stream) -> Iterator[bytes]:
    expanded = 0
    try:
        with gzip.GzipFile(fileobj=packed) as file:
            # The first read is a long one, so that a bomb is refused before any of it is parsed.
            while chunk := file.read(MEGABYTE if expanded else ALWAYS_EXPANDED + MEGABYTE):
                expanded += len(chunk)
                if expanded > max(ALWAYS_EXPANDED, MAX_EXPANSION * packed.tell()):
                    raise Unreadable(f"expands to more than the limit of {MAX_EXPANSION} times its size")
                yield chunk
    except EOFError:
        raise Unreadable("the gzip data ends early, as if still being written", incomplete=True) from None
    except (gzip.BadGzipFile, zlib.error):
        raise Unreadable("the gzip data is damaged") from None


def _transcoded(stream: Stream, encoding: str) -> Iterator[bytes]:
    try:
        # A stray byte is passed on, so that it costs only the line that holds it.
        for text in codecs.iterdecode(iter(lambda: stream.read(MEGABYTE), b""), encoding, "surrogateescape"):
            yield text.encode(errors="surrogateescape")
    except UnicodeError as error:
        cut = "truncated" in str(error) or "end of data" in str(error)
        raise Unreadable("is not valid UTF-8 or UTF-16 text", incomplete=cut) from None


def _stream(chunks: Iterator[bytes]) -> Stream:
    return io.BufferedReader(_Chunks(chunks), MEGABYTE)


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        self._position += size
        return size
