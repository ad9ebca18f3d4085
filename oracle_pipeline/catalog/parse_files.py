"""The files that a catalog names: where they may be, and the prompts in them."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from oracle_pipeline.catalog import agent_config
from oracle_pipeline.catalog.model import PARSED_ENDINGS, Prompt, SourceFile
from oracle_pipeline.catalog.parse_yaml import Value
from oracle_pipeline.model.errors import OracleError

if TYPE_CHECKING:
    from oracle_pipeline.catalog.code.reader import CodeReader

Read = Callable[[str], SourceFile | None]  # by a path relative to the catalog


@dataclass(frozen=True)
class Files:
    read: Read
    commit: str | None
    folder: str | None  # the catalog's folder inside its repository; None outside git

    def path(self, value: Value) -> str | None:
        text = value.text()
        return text and self._checked(text, value)

    @cached_property
    def code(self) -> "CodeReader":
        from oracle_pipeline.catalog.code.reader import CodeReader  # a catalog of prose needs no parser

        return CodeReader(self.read)

    def read_together(self, places: Iterable[Value]) -> None:
        """The source files of those that hold `file::name`."""
        named = ((value, *(value.text() or "").partition("::")) for value in places)
        files = [self._checked(file, value) for value, file, _, name in named if name]
        if code := [file for file in files if file.lower().endswith(PARSED_ENDINGS)]:
            self.code.wire(code)

    def prompt(self, value: Value, called: tuple[str, ...], is_shared: bool) -> tuple[Prompt, SourceFile]:
        """Reads `file`, `file::name` or `file#/json/pointer`, for an agent that is `called` so."""
        place, has_pointer, pointer = value.required_text().partition("#/")
        path, name, source = self.source(place, value)
        try:
            is_code = path.lower().endswith(PARSED_ENDINGS) and not has_pointer
            named = self.code.prompt(path, name, called, is_shared) if is_code else None
            return named or prompt_in(source, path, f"/{pointer}" if has_pointer else None), source
        except OracleError as error:
            raise value.mistake(f"{path}: {error}") from None

    def source(self, place: str, value: Value) -> tuple[str, str | None, SourceFile]:
        file, _, name = place.partition("::")
        path = self._checked(file, value)
        if name and not path.lower().endswith(PARSED_ENDINGS):
            raise value.mistake("a name after `::` is followed only in Python, TypeScript and JavaScript")
        source = self.read(path)
        if source is None:
            where = f" at commit {self.commit[:7]}; commit it, or correct the path" if self.commit else ""
            raise value.mistake(f"no file {path!r}{where} (paths are relative to the catalog)")
        return path, name.strip() or None, source

    def _checked(self, text: str, value: Value) -> str:
        if not text.isprintable():
            raise value.mistake("expected the path of a file; move the text into one")
        path = posixpath.normpath(text.replace("\\", "/"))
        if self.folder is None:
            return path
        if re.match("/|~/|[A-Za-z]:/", path):
            raise value.mistake(f"{text!r} is absolute; give the path relative to the catalog")
        if posixpath.normpath(posixpath.join(self.folder, path)).split("/")[0] in ("..", ".git"):
            raise value.mistake(f"{text!r} is outside the repository's files, so no commit can hold it")
        return path


def prompt_in(source: SourceFile, path: str, pointer: str | None) -> Prompt:
    """An ElevenLabs config needs no pointer. Any other file without one is the prompt as a whole."""
    text = source.text
    if pointer is None and path.lower().endswith(".json") and agent_config.holds_prompt(text):
        pointer = agent_config.PROMPT_POINTER
    if pointer is None:
        return Prompt(_plain(text), path, source.blob)
    prompt, line = agent_config.read_prompt(text, pointer)
    return Prompt(_plain(prompt), path, source.blob, pointer, line)


def read_json(read: Read, path: str) -> object:
    """None where the file is absent or broken: for files that only add to what the catalog says."""
    source = read(path)
    try:
        return json.loads(source.data) if source else None
    except (ValueError, RecursionError):
        return None


def _plain(text: str) -> str:
    return re.sub("[\ud800-\udfff]", "\ufffd", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
