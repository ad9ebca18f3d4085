"""Which files in a folder are input, going by their names."""

import os
from collections.abc import Iterator
from pathlib import Path

INPUT_ENDINGS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")
_TEMPORARY_ENDINGS = (
    "~",
    ".tmp",
    ".temp",
    ".part",
    ".partial",
    ".filepart",
    ".crdownload",
    ".download",
    ".swp",
)
_HOUSEKEEPING = (
    "_success",
    "_temporary",
    "__macosx",
    "__pycache__",
    "node_modules",
    "thumbs.db",
    "desktop.ini",
)


def ending_of(name: str) -> str:
    """In lower case, looking through `.gz`."""
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


def is_passed_over(name: str) -> bool:
    """Hidden, or still being written by a browser, an editor or a copy."""
    lower = name.lower()
    return lower.startswith((".", "~$")) or lower.endswith(_TEMPORARY_ENDINGS) or lower in _HOUSEKEEPING


def walk(folder: Path) -> Iterator[Path | OSError]:
    """Files in order of name, and the error for each folder that cannot be listed."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted((e for e in listing if not is_passed_over(e.name)), key=lambda e: e.name)
    except OSError as error:
        yield error
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from walk(Path(entry.path))
        elif os.path.isfile(entry):
            yield Path(entry.path)
