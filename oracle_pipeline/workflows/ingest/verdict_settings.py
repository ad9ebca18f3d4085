"""Notices when the catalog gives another meaning to verdicts that are already stored."""

from datetime import timedelta

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.rubric import OUR_RUBRICS
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.ledger.conversations import mark_grades_stale
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.inputs import read_cursor, write_cursor
from oracle_pipeline.storage.schemas import GRADE_ROWS
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.explain.start import BACKFILL_FLOOR
from oracle_pipeline.workflows.ingest.scores import judged_otherwise

_CURSOR = "the meaning of outside rows"


def verdict_settings_changed(ledger: Ledger, catalog: Catalog) -> bool:
    return _rows_mean_otherwise(ledger, catalog) or bool(judged_otherwise(ledger, catalog))


def reread_outside_rows(store: Store, clock: Clock, catalog: Catalog) -> None:
    """If their meaning has changed, and as far back as a turn can still get a reply."""
    if not _rows_mean_otherwise(store.ledger, catalog):
        return
    for day in (clock.today() - timedelta(back) for back in range(BACKFILL_FLOOR.days + 1)):
        rows = store.tables.read(GRADE_ROWS, day).select(["conversationId", "kind", "rubricVersion"])
        checks = (row for row in rows.to_pylist() if row["kind"] == "checks")
        ids = {row["conversationId"] for row in checks if row["rubricVersion"] not in OUR_RUBRICS}
        mark_grades_stale(store.ledger, {day: ids})
    write_cursor(store.ledger, _CURSOR, _of_rows(catalog))


def _rows_mean_otherwise(ledger: Ledger, catalog: Catalog) -> bool:
    return (read_cursor(ledger, _CURSOR) or _of_rows(Catalog())) != _of_rows(catalog)


def _of_rows(catalog: Catalog) -> str:
    return repr((catalog.grader == "both", sorted(catalog.check_names.items())))
