"""The repository's source with a drafter's edits laid over it, so that an edit can be read back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from oracle_pipeline.catalog.code.agents import Agents
from oracle_pipeline.catalog.code.named import Named
from oracle_pipeline.catalog.code.project import Project
from oracle_pipeline.catalog.code.syntax import Span
from oracle_pipeline.catalog.model import SourceFile
from oracle_pipeline.catalog.parse_files import Read
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit, still_parses

Splice = tuple[Span, str]  # what is there, and what takes its place


@dataclass(frozen=True)
class Checkout:
    base: Read
    sources: Sequence[str] = ()  # every file in which an agent may be built
    edited: Mapping[str, str] = field(default_factory=dict)  # new text by path

    @cached_property
    def agents(self) -> Agents:
        project = Project(self.read)
        return Agents(project, filter(None, map(project.module, self.sources)))

    def read(self, path: str) -> SourceFile | None:
        if path in self.edited:
            return SourceFile(self.edited[path].encode("utf-8", "surrogateescape"), "")
        return self.base(path)

    def find(self, file: str, name: str) -> Named:
        return Named.find(self.agents, file, name)

    def spliced(self, *splices: Splice) -> "Checkout":
        texts: dict[str, str] = {}
        for at, words in sorted(splices, key=lambda splice: splice[0].start)[::-1]:
            text = texts.get(at.module.file, at.module.text)
            words = words.replace("\n", "\r\n") if "\r\n" in text else words
            texts[at.module.file] = text[: at.start] + words + text[at.end :]
        after = replace(self, edited={**self.edited, **texts})
        for module in {at.module for at, _ in splices}:
            parsed = after.agents.project.module(module.file) if module.scope.names or module.calls else None
            is_broken = parsed is not None and parsed.is_broken and not module.is_broken
            if is_broken or not still_parses(module.text, texts[module.file], module.file):
                raise CannotEdit(f"the change would leave {module.file} invalid")
        return after


def at_end(span: Span) -> Span:
    return Span(span.module, span.end, span.end)


def line_before(span: Span) -> str:
    """What stands before it on its line."""
    text = span.module.text
    return text[text.rfind("\n", 0, span.start) + 1 : span.start]


def line_end(span: Span) -> Span:
    """Past any comment that follows it."""
    rest = span.module.text[span.end :].partition("\n")[0].removesuffix("\r")
    return at_end(Span(span.module, span.start, span.end + len(rest)))
