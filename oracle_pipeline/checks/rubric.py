"""From findings and judges' levels to a grade."""

from collections.abc import Iterable
from dataclasses import dataclass

from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.grade_row import BEST_GRADE, WORST_GRADE, GradeRow

RUBRIC_VERSION = "oracle-1"
JUDGE_WARNING = 3

DEDUCTIONS = {key: check.takes for key, check in CHECKS.items()}  # in the order that breaks ties


@dataclass(frozen=True, slots=True)
class TurnRows:
    """The rows that count for one turn: the latest of each kind and judge."""

    checks: GradeRow | None = None
    judges: tuple[GradeRow, ...] = ()  # by judge's name
    internals: GradeRow | None = None


def latest_rows(rows: Iterable[GradeRow]) -> TurnRows:
    """Rows of one instant are ordered by content, so that the order of arrival never matters."""
    ordered = list(rows)
    if len(ordered) > 1:
        ordered.sort(key=lambda row: (row.graded_at, repr(row)))
    latest = {(row.kind, row.judge if row.kind == "judge" else None): row for row in ordered}
    judges = sorted((row for row in latest.values() if row.kind == "judge"), key=lambda row: row.judge or "")
    return TurnRows(latest.get(("checks", None)), tuple(judges), latest.get(("internals", None)))


def grade_of_findings(keys: Iterable[str]) -> int:
    return max(WORST_GRADE, BEST_GRADE - sum(DEDUCTIONS.get(key, 0) for key in set(keys)))


def gate_of(rows: TurnRows) -> str | None:
    """The first judge that failed the turn."""
    return next((row.judge for row in rows.judges if row.level == "fail"), None)


def grade_of(rows: TurnRows) -> int | None:
    """None while the turn has no checks row: such a turn is unmeasured, not perfect."""
    checks = rows.checks
    if checks is None:
        return None
    if gate_of(rows) is not None:
        return WORST_GRADE
    warnings = sum(row.level == "warn" for row in rows.judges)
    computed = max(WORST_GRADE, grade_of_findings(f.key for f in checks.findings) - JUDGE_WARNING * warnings)
    if checks.rubric_version == RUBRIC_VERSION or checks.grade is None:
        return computed
    # An outside grade stands. It may already include a judge's warning, so that is never taken twice.
    return min(checks.grade, computed) if warnings else checks.grade
