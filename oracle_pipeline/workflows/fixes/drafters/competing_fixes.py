"""Whether a change to a file can be merged beside the other open fixes to it."""

from collections.abc import Iterable
from dataclasses import dataclass

from oracle_pipeline.adapters.git import Repository
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.fixes import Fix
from oracle_pipeline.workflows.fixes.draft import Draft


@dataclass(frozen=True, slots=True)
class CompetingEdit:
    before: bytes
    after: bytes

    def merges_with(self, data: bytes, scratch: Repository) -> bool:
        versions = {"ours": data, "base": self.before, "theirs": self.after}
        for name, content in versions.items():
            (scratch.path / name).write_bytes(content)
        try:
            scratch.run("merge-file", "--quiet", *versions)
        except OracleError:
            return False
        return True


def competing_edits(path: str, repo: Repository, others: Iterable[Fix]) -> list[CompetingEdit]:
    """A fix keeps its draft until it is merged or declined."""
    return [
        CompetingEdit(source.data, file.data)
        for draft in filter(None, (Draft.from_json(fix.draft_json) for fix in others))
        for file in draft.files
        if file.path == path and (source := repo.read(draft.parent, path))
    ]
