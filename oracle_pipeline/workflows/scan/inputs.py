"""The files of a scan. Rows and scores may come after their conversation, so they are gathered first."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oracle_pipeline.adapters.files.reading import (
    Batch,
    Defaults,
    Part,
    Refusal,
    find_files,
    read_batch,
    read_parts,
    split_file,
)
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.model.score import Score
from oracle_pipeline.privacy.outside import scrub_row
from oracle_pipeline.privacy.pseudonyms import Pseudonyms

_CHUNK = 1 << 20
_SEARCHED_AT_ONCE = 1 << 16  # bytes, which stay in the processor's cache from one search to the next
_PLAIN_JSON = re.compile(rb'\s*(?:\{\s*"|\[\s*[\[{])')
# Every row has the first, in some spelling, and every exported score one of the others. All are searched for
# from a "d", since a pattern that begins with one fixed letter takes one quick pass.
_VERDICT_FIELD = re.compile(
    rb'd(?:ed(?<=graded)[^a-z"]{0,3}at[^a-z"]{0,3}"'
    rb'|ata(?<="data)_?type"'
    rb'|"(?:(?<="runid")|(?<="run_id")))'
)


class Verdicts(NamedTuple):
    """By conversation, and safe to show. A score that names only a trace is under the trace's id."""

    rows: dict[str, list[GradeRow]]
    scores: dict[str, list[Score]]


class Inputs:
    def __init__(self, paths: Sequence[Path], defaults: Defaults) -> None:
        self._defaults = defaults
        self._sources: list[Path | Batch | Refusal] = []
        for found in find_files(paths):
            if isinstance(found, Path) and _can_be_read_only_once(found):
                self._sources += split_file(found)
            else:
                self._sources.append(found)

    def size(self) -> int:
        return sum(map(size_of, self._sources))

    def verdicts(self, ids: Pseudonyms) -> Verdicts:
        rows, scores = defaultdict(list), defaultdict(list)
        for source in self._sources:
            if not isinstance(source, Path) or _may_hold_rows(source):
                for record in read(source, self._defaults):
                    if isinstance(record, GradeRow):
                        row = ids.row(scrub_row(record, self._defaults.catalog), self._defaults.catalog)
                        rows[row.conversation_id].append(row)
                    elif isinstance(record, Score):
                        score = ids.score(record)
                        scores[score.conversation_id or score.turn_key or ""].append(score)
        return Verdicts(dict(rows), dict(scores))

    def records(self) -> Iterator[Part]:
        for source in self._sources:
            yield from read(source, self._defaults)

    def pieces(self) -> Iterator[Path | Batch | Refusal]:
        """The same, unread and in parts of about a megabyte."""
        for source in self._sources:
            if isinstance(source, Path) and size_of(source) > _CHUNK:
                yield from split_file(source)
            else:
                yield source


def read(source: Path | Batch | Refusal, defaults: Defaults) -> Iterator[Part]:
    if isinstance(source, Refusal):
        return iter([source])
    return read_parts(source, defaults) if isinstance(source, Path) else read_batch(source, defaults)


def size_of(source: Path | Batch | Refusal) -> int:
    if isinstance(source, Batch):
        return sum(map(len, source.entries))
    with suppress(OSError):  # reading it will say why
        return source.stat().st_size if isinstance(source, Path) else 0
    return 0


def _can_be_read_only_once(path: Path) -> bool:
    with suppress(OSError):
        return not path.is_file()
    return False


def _may_hold_rows(path: Path) -> bool:
    """A look at the bytes, which spares a large file of conversations from being parsed twice."""
    with suppress(OSError), path.open("rb") as file:
        chunk = file.read(_CHUNK)
        if not _PLAIN_JSON.match(chunk):
            return True
        while not _VERDICT_FIELD.search(chunk.lower()):
            following = file.read(_SEARCHED_AT_ONCE)
            if not following:
                return False
            chunk = chunk[-20:] + following
    return True
