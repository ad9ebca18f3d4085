"""The conditions of the rows that look at the turn as a whole."""

from oracle_pipeline.checks.kit.row import Answer, no, yes
from oracle_pipeline.checks.rubric import JUDGE_WARNING, is_flagged
from oracle_pipeline.diagnosis.turn_case import TurnCase
from oracle_pipeline.model.grade_row import LOW_GRADE, GradeRow
from oracle_pipeline.privacy.safe_names import joined, named


def not_checked(case: TurnCase) -> Answer:
    if case.rows.checks is None and is_flagged(case.rows):
        return no("No checks are on record, but a judge's objection is.")
    if case.rows.checks is None:
        return yes("No checks have been recorded for this turn, so it has no grade.", "grading the turn")
    return no("The checks are on record.")


def grade_in_doubt(case: TurnCase) -> Answer:
    if case.replay_agrees is False:
        return yes(
            "Run again on the stored conversation, the checks do not find what the grader recorded.",
            "grading the turn again",
        )
    if case.grade is not None and case.grade >= LOW_GRADE:
        was_low = case.started_grade is not None and case.started_grade < LOW_GRADE
        return yes(
            f"The grade is {'no longer' if was_low else 'not'} below {LOW_GRADE}: there is nothing to trace.",
            "confirming which grade is right",
        )
    if case.grade is None:
        return no("There is no grade.")
    return no(
        "The grade is low, and " + ("the replay agrees." if case.replay_agrees else "was not replayed.")
    )


def fair_housing_objected(case: TurnCase) -> Answer:
    judge = case.fair_housing
    if judge is not None and judge.level in ("warn", "fail"):
        return _objected(judge)
    return no("The fair-housing judge did not object.")


def judge_failed(case: TurnCase) -> Answer:
    judge = case.other_judge
    return (
        _objected(judge) if judge is not None and judge.level == "fail" else no("No judge failed the turn.")
    )


def warning_is_heaviest(case: TurnCase) -> Answer:
    judge = case.other_judge
    if judge is None or judge.level != "warn":
        return no("No judge warned.")
    if case.heaviest_deduction > JUDGE_WARNING:
        return no("A check took more points than the judge's warning.")
    return _objected(judge)


def record_lacking(case: TurnCase) -> Answer:
    if case.transcript is None:
        return yes("The conversation is not stored, so what was said is unknown.", "storing the conversation")
    if case.turn is None:
        return yes(
            "The stored conversation has no such turn, so what was said is unknown.",
            "matching the grader's turn ids to the conversation",
        )
    settled_by = "comparing the grader's finding with the conversation"
    if case.lacks_heaviest:
        return yes("The stored turn does not show what the grader describes.", settled_by)
    if any(map(case.is_refuted, case.heaviest)):
        return yes("The tool calls and briefing on record do not bear out the grader's finding.", settled_by)
    return no("The conversation is stored and has this turn.")


def nothing_known_flagged(case: TurnCase) -> Answer:
    if case.findings:
        names = joined(named(finding.key, "one with no name") for finding in case.findings)
        return yes(
            f"The catalog does not say what is meant by {names}.",
            "mapping the team's check to a built-in one or a rule, under checks in the catalog, or having "
            "its finding cite the prompt's words as its rule",
        )
    return yes(
        "The grader gave a low grade and no reason for it.",
        "recording the grader's findings or, if its scale is not 1 to 10, sending its marks as scores",
    )


def score_failed(case: TurnCase) -> Answer:
    if not case.scores:
        return no("No score failed.")
    return yes(
        f"No turn was graded below {LOW_GRADE}, and no score cites a rule that gives a cause.",
        "having the score cite the agent's words as its quote and the prompt's as its rule, or stating "
        "what it demands under rules in the catalog",
    )


def asked_about(case: TurnCase) -> Answer:
    if case.transcript is None:
        return record_lacking(case)
    return yes(
        f"No turn was graded below {LOW_GRADE}, and no score failed.",
        "reading the call with oracle show, and recording the fault with oracle mark missed or stating the "
        "rule that it broke under rules in the catalog",
    )


def _objected(judge: GradeRow) -> Answer:
    verdict = "failed the turn" if judge.level == "fail" else "warned"
    return Answer(True, f"The {judge.judge} judge {verdict}.", judge=judge.judge or "unnamed")
