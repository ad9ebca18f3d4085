"""The lines of `scan --json`, one for each turn of a conversation."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from oracle_pipeline.analysis.scores import failing, fails
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.checks.grader import checks_rows
from oracle_pipeline.checks.rubric import TurnRows, grade_of, is_flagged, latest_rows
from oracle_pipeline.diagnosis.call_verdicts import CallVerdicts
from oracle_pipeline.diagnosis.evidence import build_bundle, bundle_from
from oracle_pipeline.diagnosis.evidence_parts import leads
from oracle_pipeline.diagnosis.graded_transcript import GradedTranscript
from oracle_pipeline.diagnosis.outside_rows import as_catalogued
from oracle_pipeline.model.bundle import UNDETERMINED, Bundle
from oracle_pipeline.model.conversation import Conversation, call_key
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.grade_row import BEST_GRADE, WORST_GRADE, GradeRow, RowFinding
from oracle_pipeline.model.score import Score
from oracle_pipeline.writing.explanation import explain
from oracle_pipeline.writing.fix_status import FixStatus
from oracle_pipeline.writing.scores import ScoreCount, one_call

SCHEMA = "oracle-scan-v1"

Line = dict[str, Any]

_NO_TIME = datetime.min.replace(tzinfo=UTC)  # a scan's grades are never stored
_VERDICT = ("row", "bucket", "fixLayer", "fixTarget", "pr", "causeSig")


@dataclass(slots=True)
class ScannedTurns:
    conversation_id: str
    lines: list[Line] = field(default_factory=list)
    bundles: list[Bundle] = field(default_factory=list)  # of the turns that are explained
    whole: tuple[Line, Bundle] | None = None  # for a call that a score failed, and that has no such turn
    scores: list[ScoreCount] = field(default_factory=list)

    @property
    def explained(self) -> list[Bundle]:
        return [self.whole[1]] if self.whole else self.bundles

    @property
    def all_lines(self) -> list[Line]:
        return [*self.lines, self.whole[0]] if self.whole else self.lines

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
        keys = {found["key"] for found in findings}
        is_shared = "others" in bundle["evidence"]  # then a second grader's findings may be on the line
        findings += [one for one in self.lines[-1]["findings"] if is_shared and one["key"] not in keys]
        self.lines[-1] |= {"findings": findings, **verdict, "text": text}
        self.bundles.append(bundle)

    def explain_call(self, bundle: Bundle) -> None:
        self.add(None, bundle["turnKey"], None, ())
        self.explain_last(bundle)
        self.whole = self.lines.pop(), self.bundles.pop()

    def count_scores(self, scores: Sequence[Score], catalog: Catalog) -> None:
        has_cause = any(bundle["bucket"] != UNDETERMINED for bundle in self.explained)
        for name in dict.fromkeys(score.name for score in scores):
            verdicts = {fails(score, catalog) for score in scores if score.name == name}
            self.scores.append(one_call(name, verdicts, has_cause if self.explained else None))


class _Slot(NamedTuple):
    """A turn, or rows that name no known one: those get a line too, so that none is dropped in silence."""

    number: int | None
    key: str
    rows: Sequence[GradeRow]  # none where the built-in checks alone looked at it, and found nothing
    unverified: Sequence[Finding] = ()


def scan_conversation(
    conversation: Conversation, catalog: Catalog | None, rows: Sequence[GradeRow] = ()
) -> list[Line]:
    return scan_turns(conversation, catalog, rows).lines


def scan_turns(
    conversation: Conversation,
    catalog: Catalog | None,
    rows: Sequence[GradeRow],
    scores: Sequence[Score] = (),
) -> ScannedTurns:
    """The rows and scores are its own, scrubbed. Under `grader: builtin` checks rows are passed over."""
    return scan_transcript(GradedTranscript(conversation, catalog), rows, scores)


def scan_transcript(
    transcript: GradedTranscript, rows: Sequence[GradeRow], scores: Sequence[Score]
) -> ScannedTurns:
    conversation = transcript.conversation
    scanned = ScannedTurns(conversation.id)
    slots = _slots(transcript, as_catalogued(rows, transcript.catalog))
    counted = [latest_rows(slot.rows) if slot.rows else None for slot in slots]
    verdicts = CallVerdicts(failing(scores, transcript.catalog), _worst_first(slots, counted))
    clean = None if transcript.catalog.grader == "external" else BEST_GRADE
    for slot, counting in zip(slots, counted, strict=True):
        if counting is None:
            scanned.add(slot.number, slot.key, clean, (), slot.unverified)
            continue
        key = counting.checks.turn_key if counting.checks else slot.key
        scanned.add(slot.number, key, grade_of(counting), counting.findings, slot.unverified)
        if is_flagged(counting):
            scanned.explain_last(bundle_from(transcript, slot.rows, key, verdicts=verdicts))
    if verdicts.failed and not verdicts.flagged:
        scanned.explain_call(bundle_from(transcript, (), call_key(conversation.id), verdicts=verdicts))
    scanned.count_scores(scores, transcript.catalog)
    return scanned


def scan_rows_alone(
    conversation_id: str, catalog: Catalog | None, rows: Sequence[GradeRow], scores: Sequence[Score] = ()
) -> ScannedTurns:
    """For rows and scores whose conversation is in none of the files."""
    scanned, declared = ScannedTurns(conversation_id), catalog or Catalog()
    slots = _strays(as_catalogued(rows, declared))
    counted = [latest_rows(slot.rows) for slot in slots]
    verdicts = CallVerdicts(failing(scores, declared), _worst_first(slots, counted))
    for slot, counting in zip(slots, counted, strict=True):
        scanned.add(slot.number, slot.key, grade_of(counting), counting.findings)
        if is_flagged(counting):
            bundle = build_bundle(None, slot.rows, conversation_id, slot.key, catalog, verdicts=verdicts)
            scanned.explain_last(bundle)
    scanned.count_scores(scores, declared)
    return scanned


def _slots(transcript: GradedTranscript, rows: Iterable[GradeRow]) -> list[_Slot]:
    grader = transcript.catalog.grader
    by_turn: dict[int | None, list[GradeRow]] = defaultdict(list)
    for row in rows:
        if not (grader == "builtin" and row.kind == "checks"):
            turn = transcript.turn_named(row.turn_key)
            by_turn[turn.number if turn else None].append(row)
    slots = []
    for graded in transcript.graded:
        given = by_turn.get(graded.turn.number, [])
        if grader != "external" and (graded.findings or given):
            given = checks_rows(transcript.conversation, [graded], _NO_TIME) + given
        slots.append(_Slot(graded.turn.number, graded.turn.key, given, graded.unverified))
    return slots + _strays(by_turn[None])


def _strays(rows: Iterable[GradeRow]) -> list[_Slot]:
    by_key: dict[str, list[GradeRow]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.turn is None, row.turn or 0, row.turn_key)):
        by_key[row.turn_key].append(row)
    return [_Slot(own[0].turn, key, own) for key, own in by_key.items()]


def _worst_first(slots: Sequence[_Slot], counted: Sequence[TurnRows | None]) -> list[int | str]:
    flagged = [(slot, rows) for slot, rows in zip(slots, counted, strict=True) if rows and is_flagged(rows)]
    flagged.sort(key=lambda pair: grade_of(pair[1]) or WORST_GRADE)
    return [slot.number or slot.key for slot, _ in flagged]
