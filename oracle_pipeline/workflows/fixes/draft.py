"""What a draft starts from, and the finished draft: all that is needed to open its pull request."""

import json
from dataclasses import asdict, dataclass

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.adapters.git import Repository
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.errors import OracleError

FORMAT_VERSION = 1
AUTHOR = {"name": "The Oracle", "email": "oracle@noreply.invalid"}


class CannotDraft(OracleError):
    """Trying again at the same commit would end the same way."""


@dataclass(frozen=True, slots=True)
class Base:
    """The pinned commit, from which every fix starts."""

    repo: Repository
    commit: str
    catalog: Catalog
    pinned: Pinned

    @classmethod
    def of(cls, pinned: Pinned) -> "Base | None":
        """Outside git there is none, and no fix."""
        repo, catalog = pinned.repo, pinned.catalog
        return cls(repo, catalog.commit, catalog, pinned) if repo and catalog and catalog.commit else None


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str  # from the top of the repository
    mode: str
    content: str  # the file's bytes, read as UTF-8 with surrogate escapes

    @property
    def data(self) -> bytes:
        return self.content.encode("utf-8", "surrogateescape")


@dataclass(frozen=True, slots=True)
class Draft:
    parent: str
    files: tuple[FileChange, ...]
    title: str
    body: str
    message: str  # the commit's

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT_VERSION, "draft": asdict(self)})

    @classmethod
    def from_json(cls, text: str | None) -> "Draft | None":
        """None also for another release's draft, which is then simply made again."""
        stored = json.loads(text or "{}")
        if stored.get("format") != FORMAT_VERSION:
            return None
        fields = stored["draft"]
        return cls(**fields | {"files": tuple(FileChange(**file) for file in fields["files"])})
