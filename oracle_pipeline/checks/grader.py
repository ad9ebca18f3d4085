"""Runs the checks over a conversation."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from oracle_pipeline.analysis.turn_context import RecordSoFar
from oracle_pipeline.analysis.turns import Turn, split_turns
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.checks.rubric import RUBRIC_VERSION, grade_of_findings
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import GradeRow, RowFinding


class GradedTurn(NamedTuple):
    turn: Turn
    findings: tuple[Finding, ...]  # in the order of the checks, then of the sentences


def grade_conversation(conversation: Conversation, catalog: Catalog) -> list[GradedTurn]:
    """`catalog` is the one that `catalog_for` gives for this conversation."""
    return grade_turns(conversation, catalog, split_turns(conversation, catalog))


def grade_turns(conversation: Conversation, catalog: Catalog, turns: Sequence[Turn]) -> list[GradedTurn]:
    so_far = RecordSoFar(conversation, catalog, turns)
    detectors = [check.detector(so_far) for check in CHECKS.values()]
    return [
        GradedTurn(context.turn, tuple({found: None for detect in detectors for found in detect(context)}))
        for context in so_far.turn_contexts()
    ]


def checks_rows(
    conversation: Conversation, graded_turns: Iterable[GradedTurn], graded_at: datetime
) -> list[GradeRow]:
    return [
        GradeRow(
            conversation_id=conversation.id,
            turn_key=graded.turn.key,
            kind="checks",
            graded_at=graded_at,
            property_id=conversation.property_id,
            rubric_version=RUBRIC_VERSION,
            grade=grade_of_findings(f.key for f in graded.findings),
            findings=tuple(RowFinding(f.key, f.subject, f.reason) for f in graded.findings),
            turn=graded.turn.number,
            started_at=conversation.started_at,
            anchor=conversation.anchor,
        )
        for graded in graded_turns
    ]
