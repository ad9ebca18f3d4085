"""From findings and judges' levels to a grade."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.kit.check import Check
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import BEST_GRADE, LOW_GRADE, WORST_GRADE, GradeRow, RowFinding

RUBRIC_VERSION = "oracle-2"
OUR_RUBRICS = {"oracle-1": 1, RUBRIC_VERSION: 2}
JUDGE_WARNING = 3

DEDUCTIONS = {key: check.takes for key, check in CHECKS.items()}  # in the order that breaks ties


@dataclass(frozen=True, slots=True)
class TurnRows:
    """The rows that count for one turn: the latest of each kind and judge."""

    checks: GradeRow | None = None
    judges: tuple[GradeRow, ...] = ()  # by judge's name
    internals: GradeRow | None = None
    beside: GradeRow | None = field(default=None, repr=False)  # under `grader: both`, the other checks row

    @property
    def findings(self) -> list[RowFinding]:
        return [finding for row in (self.checks, self.beside) if row for finding in row.findings]


def latest_rows(rows: Iterable[GradeRow]) -> TurnRows:
    """Rows of one instant are ordered by content, so that the order of arrival never matters."""
    ordered = list(rows)
    if len(ordered) > 1:
        ordered.sort(key=lambda row: (row.graded_at, repr(row)))
    latest = {(row.kind, row.judge if row.kind == "judge" else row.is_beside_ours): row for row in ordered}
    judges = sorted((row for row in latest.values() if row.kind == "judge"), key=lambda row: row.judge or "")
    ours, theirs = latest.get(("checks", False)), latest.get(("checks", True))
    # Ours can be traced to a cause, so it leads unless only the team's finds the turn low.
    if theirs and (
        ours is None or (grade_of(TurnRows(theirs)) or 0) < LOW_GRADE <= (ours.grade or BEST_GRADE)
    ):
        ours, theirs = theirs, ours
    return TurnRows(ours, tuple(judges), latest.get(("internals", False)), theirs)


def checks_in(catalog: Catalog, rubric: str = RUBRIC_VERSION) -> list[Check]:
    """The checks that run. The first rubric could not be configured."""
    number = OUR_RUBRICS[rubric]
    chosen = catalog.rubric.checks if number > 1 else {}
    return [c for key, c in CHECKS.items() if c.since <= number and chosen.get(key, c.is_on)]


def deductions_of(findings: Iterable[Finding], chosen: Mapping[str, int | None]) -> dict[str, int]:
    """Once for each check, by its heaviest finding."""
    deductions: dict[str, int] = {}
    for finding in findings:
        takes = finding.takes or chosen.get(finding.key) or DEDUCTIONS[finding.key]
        deductions[finding.key] = max(takes, deductions.get(finding.key, 0))
    return deductions


def counted_once(findings: Sequence[Finding], catalog: Catalog) -> tuple[Finding, ...]:
    """Where several checks see one fault in a call, the heaviest stands, or else the one about its input."""

    def weight(finding: Finding) -> tuple[int, bool]:
        return deductions_of([finding], catalog.rubric.checks)[finding.key], finding.argument is not None

    heaviest: dict[int | None, Finding] = {}
    for finding in (each for each in findings if each.is_one_per_call):
        heaviest[finding.call_at] = max(heaviest.get(finding.call_at, finding), finding, key=weight)
    return tuple(dict.fromkeys(f for f in findings if not f.is_one_per_call or heaviest[f.call_at] is f))


def grade_of_findings(findings: Iterable[Finding], catalog: Catalog) -> int:
    return max(WORST_GRADE, BEST_GRADE - sum(deductions_of(findings, catalog.rubric.checks).values()))


def gate_of(rows: TurnRows) -> str | None:
    """The first judge that failed the turn."""
    return next((row.judge for row in rows.judges if row.level == "fail"), None)


def is_flagged(rows: TurnRows) -> bool:
    """Whether the turn is explained: it is low or, while it has no grade, a judge objects to it."""
    grade = grade_of(rows)
    return any(row.level != "pass" for row in rows.judges) if grade is None else grade < LOW_GRADE


def grade_of(rows: TurnRows) -> int | None:
    """None while the turn has no checks row: such a turn is unmeasured, not perfect."""
    checks = rows.checks
    if checks is None:
        return None
    if rows.beside:
        each = (replace(rows, checks=row, beside=None) for row in (checks, rows.beside))
        return min(grade_of(one) or BEST_GRADE for one in each)
    if gate_of(rows) is not None:
        return WORST_GRADE
    warned = JUDGE_WARNING * sum(row.level == "warn" for row in rows.judges)
    if checks.rubric_version == RUBRIC_VERSION and checks.grade is not None:
        return max(WORST_GRADE, checks.grade - warned)  # only the row knows what the catalog had each take
    taken = sum(DEDUCTIONS.get(key, 0) for key in {finding.key for finding in checks.findings})
    computed = max(WORST_GRADE, BEST_GRADE - taken - warned)
    if checks.rubric_version in OUR_RUBRICS or checks.grade is None:
        return computed
    # An outside grade stands. It may already include a judge's warning, so that is never taken twice.
    return min(checks.grade, computed) if warned else checks.grade
