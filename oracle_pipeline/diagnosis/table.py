"""The decision table: the only thing that picks a cause. The first row that matches wins.

The turn's own rows come first, then those of its heaviest finding's check, then row 20 for anything else.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.row import Answer, Case, Row, no, yes
from oracle_pipeline.checks.kit.shared_rows import ANYTHING_ELSE
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.diagnosis import turn_conditions as turn
from oracle_pipeline.diagnosis.pointers import Followed
from oracle_pipeline.diagnosis.turn_case import TurnCase
from oracle_pipeline.model.bundle import UNDETERMINED

Tried = tuple[tuple[Row[Any], Answer], ...]


@dataclass(frozen=True, slots=True)
class Verdict:
    tried: Tried  # ending with the row that matched
    case: FindingCase | None = None  # the finding that decided
    cited_by: Followed | None = None  # the outside verdict on whose word that finding stands

    @property
    def row(self) -> Row[Any]:
        return self.tried[-1][0]

    @property
    def answer(self) -> Answer:
        return self.tried[-1][1]


def _is_part_of_a_claim(case: FindingCase, first: FindingCase) -> bool:
    """The amounts and details given for an action that never happened have no cause of their own."""
    claim, text = first.finding, case.turn.speech.text
    if claim.about != "action" or claim.is_promise or case.finding.key == claim.key:
        return False
    return bool(case.finding.sentence) and text.find(case.finding.sentence) >= text.find(claim.sentence)


def _findings_disagree(case: TurnCase) -> Answer:
    tied = [each for each in case.heaviest if not _is_part_of_a_claim(each, case.heaviest[0])]
    buckets = sorted({_decide_finding(each).row.bucket for each in tied}) if tied[1:] else []
    if len(buckets) > 1:
        causes = ", ".join(buckets).replace(UNDETERMINED, "an unknown one")
        return yes(
            f"Equally heavy faults point to different causes ({causes}).",
            "a person deciding which fault matters more",
        )
    return no("The heaviest findings do not point to different causes.")


# fmt: off
GRADE_ROWS: tuple[Row[TurnCase], ...] = (
    Row("1", "Not checked", "There is no checks row", turn.not_checked, UNDETERMINED),
    Row("2", "Grade in doubt", "The replay disagrees, or the grade is not low",
        turn.grade_in_doubt, UNDETERMINED),
    Row("3", "Fair-housing judge objected", "The fair-housing judge warned or failed",
        turn.fair_housing_objected, "policy"),
    Row("4", "A judge failed the turn", "Another judge failed", turn.judge_failed, "policy"),
    Row("5", "A judge's warning weighs most", "A judge's warning is the heaviest deduction, or ties for it",
        turn.warning_is_heaviest, "policy"),
)
RECORD_ROWS: tuple[Row[TurnCase], ...] = (
    Row("20", "The record does not say",
        "The conversation or turn is not stored, or does not bear out an outside finding",
        turn.record_lacking, UNDETERMINED),
    Row("21", "Tied findings, different causes",
        "The heaviest findings tie, neither led to the other, and their causes differ",
        _findings_disagree, UNDETERMINED),
)
CALL_ROWS: tuple[Row[TurnCase], ...] = (
    Row("70", "A score failed the call", "No turn is low, and a score failed",
        turn.score_failed, UNDETERMINED),
    Row("71", "A person asked about the call", "No turn is low, and no score failed",
        turn.asked_about, UNDETERMINED),
)
# fmt: on

TURN_ROWS = (*GRADE_ROWS, *RECORD_ROWS)
ROWS: tuple[Row[Any], ...] = (
    *TURN_ROWS,
    *CALL_ROWS,
    *(row for check in CHECKS.values() for row in check.rows),
)


def decide(case: TurnCase) -> Verdict:
    if case.is_call:
        return _by_a_cited_rule(case, ()) or Verdict(_try(CALL_ROWS, case))
    tried = _try(GRADE_ROWS, case)
    return Verdict(tried) if tried[-1][1].matched else decide_by_findings(case, tried)


def decide_by_findings(case: TurnCase, earlier: Tried = ()) -> Verdict:
    """Whatever the judges say. A rule that an outside verdict cites decides where no finding can."""
    verdict = _by_the_heaviest(case, earlier + _try(RECORD_ROWS, case))
    is_open = verdict.case is None and verdict.row.id == ANYTHING_ELSE.id
    return (is_open and _by_a_cited_rule(case, earlier)) or verdict


def _by_a_cited_rule(case: TurnCase, earlier: Tried) -> Verdict | None:
    for one in case.pointing_here:
        if one.rule and one.case:
            return Verdict(earlier + _decide_finding(one.case).tried, one.case, one)
    return None


def _by_the_heaviest(case: TurnCase, tried: Tried) -> Verdict:
    if tried[-1][1].matched:
        return Verdict(tried)
    if not case.heaviest:
        return Verdict((*tried, (ANYTHING_ELSE, turn.nothing_known_flagged(case))))
    return Verdict(tried + _decide_finding(case.heaviest[0]).tried, case.heaviest[0])


def _decide_finding(case: FindingCase) -> Verdict:
    return Verdict(_try((*CHECKS[case.finding.key].rows, ANYTHING_ELSE), case), case)


def _try(rows: Sequence[Row[Case]], case: Case) -> Tried:
    tried = []
    for row in rows:
        tried.append((row, row.condition(case)))
        if tried[-1][1].matched:
            break
    return tuple(tried)
