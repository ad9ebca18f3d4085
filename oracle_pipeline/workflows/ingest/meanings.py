"""Notices when the catalog gives another meaning to verdicts that are already stored."""

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.inputs import read_cursor, write_cursor
from oracle_pipeline.workflows.ingest.scores import judged_otherwise

_CURSOR = "the meaning of outside rows"


def meanings_changed(ledger: Ledger, catalog: Catalog) -> bool:
    return rows_mean_otherwise(ledger, catalog) or bool(judged_otherwise(ledger, catalog))


def rows_mean_otherwise(ledger: Ledger, catalog: Catalog) -> bool:
    return (read_cursor(ledger, _CURSOR) or _of_rows(Catalog())) != _of_rows(catalog)


def note_meaning_of_rows(ledger: Ledger, catalog: Catalog) -> None:
    write_cursor(ledger, _CURSOR, _of_rows(catalog))


def _of_rows(catalog: Catalog) -> str:
    return repr((catalog.grader == "both", sorted(catalog.check_names.items())))
