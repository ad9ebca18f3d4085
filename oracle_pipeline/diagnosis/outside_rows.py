"""An outside grader's rows as the catalog has them read. Nothing that is stored changes."""

from collections.abc import Iterable
from dataclasses import replace

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.checks.rubric import OUR_RUBRICS
from oracle_pipeline.model.grade_row import GradeRow, RowFinding
from oracle_pipeline.privacy.outside import check_key
from oracle_pipeline.text.fingerprints import fingerprint


def as_catalogued(rows: Iterable[GradeRow], catalog: Catalog) -> list[GradeRow]:
    if catalog.grader != "both" and not catalog.check_names:
        return list(rows)
    return [_read(row, catalog) if _is_outside(row) else row for row in rows]


def _is_outside(row: GradeRow) -> bool:
    return row.kind == "checks" and row.rubric_version not in OUR_RUBRICS


def _read(row: GradeRow, catalog: Catalog) -> GradeRow:
    findings = tuple(_mapped(finding, catalog) for finding in row.findings)
    return replace(row, findings=findings, is_beside_ours=catalog.grader == "both")


def _mapped(finding: RowFinding, catalog: Catalog) -> RowFinding:
    """A name that stands for a team rule points at that rule."""
    names = catalog.check_names.items()
    meant = next((meant for own, meant in names if finding.key in (own, check_key(own))), None)
    if meant is None:
        return finding
    return replace(finding, key=meant) if meant in CHECKS else replace(finding, rule=fingerprint(meant))
