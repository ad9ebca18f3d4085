"""Runs the checks over a conversation."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from oracle_pipeline.analysis.handoff_delivery import Deliveries
from oracle_pipeline.analysis.statements.statement import statements_of
from oracle_pipeline.analysis.turn_context import RecordSoFar
from oracle_pipeline.analysis.turns import Turn, split_turns
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks import claim_unbacked, intent_unfulfilled, tool_failed
from oracle_pipeline.checks.figure_unbacked import FigureCheck
from oracle_pipeline.checks.loop import LoopCheck
from oracle_pipeline.checks.rubric import RUBRIC_VERSION, grade_of_findings
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import GradeRow, RowFinding


class GradedTurn(NamedTuple):
    turn: Turn
    findings: tuple[Finding, ...]  # in the order of the checks, then of the sentences


def grade_conversation(conversation: Conversation, catalog: Catalog) -> list[GradedTurn]:
    """`catalog` is the one that `catalog_for` gives for this conversation."""
    so_far = RecordSoFar(conversation, catalog, split_turns(conversation, catalog))
    deliveries = Deliveries(conversation, catalog, so_far.turns)
    figures, loops = FigureCheck(conversation), LoopCheck()
    graded = []
    for context in so_far.turn_contexts():
        statements = statements_of(context)
        findings = (
            *intent_unfulfilled.findings(context, statements, deliveries),
            *claim_unbacked.findings(context, statements),
            *figures.findings(context),
            *tool_failed.findings(context),
            *loops.findings(context),
        )
        graded.append(GradedTurn(context.turn, tuple(dict.fromkeys(findings))))
    return graded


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
