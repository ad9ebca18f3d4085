"""The lines of `scan --json`, one for each turn of a conversation."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from oracle_pipeline.analysis.turns import Turn
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.grader import checks_rows
from oracle_pipeline.checks.rubric import grade_of, latest_rows
from oracle_pipeline.diagnosis.evidence import build_bundle, bundle_from
from oracle_pipeline.diagnosis.evidence_parts import leads
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import BEST_GRADE, LOW_GRADE, GradeRow, RowFinding
from oracle_pipeline.writing.explanation import explain
from oracle_pipeline.writing.fix_status import FixStatus

SCHEMA = "oracle-scan-v1"

Line = dict[str, Any]

_NO_TIME = datetime.min.replace(tzinfo=UTC)  # a scan's grades are never stored
_VERDICT = ("row", "bucket", "fixLayer", "fixTarget", "pr", "causeSig")


@dataclass(slots=True)
class ScannedTurns:
    conversation_id: str
    lines: list[Line] = field(default_factory=list)
    bundles: list[Bundle] = field(default_factory=list)  # of the low turns

    def add(
        self,
        turn: int | None,
        key: str,
        grade: int | None,
        findings: Iterable[RowFinding],
        unverified: Sequence[Finding] = (),
    ) -> None:
        self.lines.append(
            {
                "conversationId": self.conversation_id,
                "turn": turn,
                "turnKey": key,
                "grade": grade,
                "findings": [{"key": finding.key, "subject": finding.subject} for finding in findings],
                "unverified": leads(unverified) if unverified else [],
                "schema": SCHEMA,
            }
        )

    def explain_last(self, bundle: Bundle) -> None:
        verdict: Line = {name: value for name, value in bundle.items() if name in _VERDICT}
        text = explain(bundle, FixStatus("not_proposed" if bundle["pr"] else "none")).text
        findings = [
            {"key": found["key"], "subject": found["subject"]} for found in bundle["evidence"]["findings"]
        ]
        self.lines[-1] |= {"findings": findings, **verdict, "text": text}
        self.bundles.append(bundle)


def scan_conversation(
    conversation: Conversation, catalog: Catalog | None, rows: Sequence[GradeRow] = ()
) -> list[Line]:
    return scan_turns(conversation, catalog, rows).lines


def scan_turns(conversation: Conversation, catalog: Catalog | None, rows: Sequence[GradeRow]) -> ScannedTurns:
    """The rows are the conversation's, scrubbed. With built-in grading, checks rows are passed over."""
    transcript = GradedTranscript(conversation, catalog)
    scanned = ScannedTurns(conversation.id)
    builtin = transcript.catalog.grader == "builtin"
    by_turn: dict[int | None, list[GradeRow]] = defaultdict(list)
    for row in rows:
        if not (builtin and row.kind == "checks"):
            turn = transcript.turn_named(row.turn_key)
            by_turn[turn.number if turn else None].append(row)
    if builtin:
        for graded in transcript.graded:
            given = by_turn.get(graded.turn.number, [])
            if graded.findings or given:
                _scan_turn(
                    scanned, transcript, graded.turn, checks_rows(conversation, [graded], _NO_TIME) + given
                )
            else:
                scanned.add(graded.turn.number, graded.turn.key, BEST_GRADE, (), graded.unverified)
    else:
        for turn in transcript.turns:
            _scan_turn(scanned, transcript, turn, by_turn[turn.number])
    _scan_strays(scanned, transcript, catalog, by_turn[None])
    return scanned


def scan_rows_alone(conversation_id: str, catalog: Catalog | None, rows: Sequence[GradeRow]) -> ScannedTurns:
    """For rows whose conversation is in none of the files."""
    scanned = ScannedTurns(conversation_id)
    _scan_strays(scanned, None, catalog, rows)
    return scanned


def _scan_turn(scanned: ScannedTurns, transcript: GradedTranscript, turn: Turn, rows: list[GradeRow]) -> None:
    counting = latest_rows(rows)
    grade, checks = grade_of(counting), counting.checks
    key = checks.turn_key if checks else turn.key
    unverified = transcript.graded[turn.number - 1].unverified
    scanned.add(turn.number, key, grade, checks.findings if checks else (), unverified)
    if grade is not None and grade < LOW_GRADE:
        scanned.explain_last(bundle_from(transcript, rows, key))


def _scan_strays(
    scanned: ScannedTurns,
    transcript: GradedTranscript | None,
    catalog: Catalog | None,
    strays: Sequence[GradeRow],
) -> None:
    """Rows that name no known turn still get their line, so that none is dropped in silence."""
    by_key: dict[str, list[GradeRow]] = defaultdict(list)
    for row in sorted(strays, key=lambda row: (row.turn is None, row.turn or 0, row.turn_key)):
        by_key[row.turn_key].append(row)
    for key, rows in by_key.items():
        counting = latest_rows(rows)
        grade = grade_of(counting)
        scanned.add(rows[0].turn, key, grade, counting.checks.findings if counting.checks else ())
        if grade is not None and grade < LOW_GRADE:
            scanned.explain_last(
                bundle_from(transcript, rows, key)
                if transcript
                else build_bundle(None, rows, scanned.conversation_id, key, catalog)
            )
