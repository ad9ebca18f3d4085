"""The files of a repository that make up the app itself."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from oracle_pipeline.adapters.catalog_source import read_source
from oracle_pipeline.adapters.files.names import is_passed_over
from oracle_pipeline.catalog.model import PARSED_ENDINGS

_NOT_THE_APP = re.compile(
    r"tests?|__tests__|dist|build|site-packages|test_.*\.py|.*_test\.py|conftest\.py|.*\.(?:test|spec|d|min)\.\w+"
)
_MAY_BEAR_ON_AGENTS = re.compile(rb"agent|tool|handoff|instructions", re.IGNORECASE)
_LARGEST = 1_000_000  # bytes; a larger source file was generated


def app_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(
            f for f in folders if _is_of_app(f) and not Path(parent, f, "pyvenv.cfg").exists()
        )
        yield from (Path(parent, name) for name in sorted(files) if _is_of_app(name))


def agent_sources(folder: Path, catalog_folder: Path) -> list[str]:
    """The source files that are worth parsing, by their paths from the catalog."""
    files = app_files(folder) if folder.is_dir() else [folder]
    paths = (path for path in files if path.suffix in PARSED_ENDINGS and path.is_file())
    return [
        Path(os.path.relpath(path, catalog_folder)).as_posix()
        for path in paths
        if path.stat().st_size < _LARGEST
        and (source := read_source(path))
        and _MAY_BEAR_ON_AGENTS.search(source.data)
    ]


def _is_of_app(name: str) -> bool:
    return not (is_passed_over(name) or _NOT_THE_APP.fullmatch(name))
