"""Grade rows in their append-only table."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.grade_row import GradeRow, RowFinding
from oracle_pipeline.storage.ledger.conversations import days_with_rows, mark_grades_stale
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.scores import pointers, pointers_of
from oracle_pipeline.storage.schemas import GRADE_ROWS
from oracle_pipeline.storage.tables import Tables

FILES_IN_AN_OPEN_DAY = 16


class GradeRowStore:
    def __init__(self, tables: Tables, ledger: Ledger, calendar: Calendar) -> None:
        self._tables = tables
        self._ledger = ledger
        self._calendar = calendar

    def add(self, rows: Iterable[GradeRow], today: date) -> list[dict[str, Any]]:
        """Stores the rows that are not there yet, and returns them as the table has them."""
        by_day: dict[date, dict[str, dict[str, Any]]] = defaultdict(dict)
        pointing = {}
        for row in rows:
            record = _to_record(row)
            by_day[self._calendar.day_of(row.graded_at)][record["rowId"]] = record
            if any(finding.quote or finding.rule for finding in row.findings):
                pointing[record["rowId"]] = row
        self._ledger.upsert(pointers, [_pointers(row_id, row) for row_id, row in pointing.items()])
        ids = {day: {record["conversationId"] for record in found.values()} for day, found in by_day.items()}
        added = []
        for day, records in by_day.items():
            stored = set(self._tables.read(GRADE_ROWS, day, ids[day])["rowId"].to_pylist())
            if new := [record for row_id, record in records.items() if row_id not in stored]:
                self._tables.append(GRADE_ROWS, day, new)
                self.compact(day, above=FILES_IN_AN_OPEN_DAY if day >= today else 1)
                added += new
        # Repeats are marked too: an earlier try may have died between the write and this line.
        mark_grades_stale(self._ledger, ids)
        return added

    def of_conversations(self, ids: Collection[str]) -> dict[str, list[GradeRow]]:
        """Each conversation's rows, oldest first."""
        records = {
            record["rowId"]: record
            for day, of_day in days_with_rows(self._ledger, ids).items()
            for record in self._tables.read(GRADE_ROWS, day, of_day).to_pylist()
        }
        rows, pointing = defaultdict(list), pointers_of(self._ledger, ids)
        for record in sorted(records.values(), key=lambda record: (record["gradedAt"], record["rowId"])):
            rows[record["conversationId"]].append(_from_record(record, pointing.get(record["rowId"])))
        return rows

    def compact(self, day: date, above: int = 1) -> None:
        if len(self._tables.files(GRADE_ROWS, day)) > above:
            with self._ledger.lock(f"compact {day}"):
                self._tables.compact(GRADE_ROWS, day)


def _to_record(row: GradeRow) -> dict[str, Any]:
    record = {
        "conversationId": row.conversation_id,
        "turnKey": row.turn_key,
        "turn": row.turn,
        "propertyId": row.property_id,
        "kind": row.kind,
        "gradedAt": row.graded_at,
        "startedAt": row.started_at,
        "rubricVersion": row.rubric_version,
        "grade": row.grade,
        "findings": [{"key": f.key, "subject": f.subject, "reason": f.reason} for f in row.findings],
        "judge": row.judge,
        "level": row.level,
        "levels": [{"name": name, "level": level} for name, level in row.levels],
        "channel": row.anchor.channel,
        "rootTs": row.anchor.root_ts,
    }
    digest = hashlib.sha256(json.dumps(record, default=datetime.isoformat).encode())
    return {"rowId": digest.hexdigest()[:32], **record}


def _pointers(row_id: str, row: GradeRow) -> dict[str, Any]:
    """They go in the ledger, where forgetting can reach them and analysts cannot."""
    pairs = [[finding.quote, finding.rule] for finding in row.findings]
    return {"conversation_id": row.conversation_id, "row_id": row_id, "pairs": pairs}


def _from_record(record: dict[str, Any], pairs: list[list[str]] | None) -> GradeRow:
    findings = [RowFinding(**finding) for finding in record["findings"]]
    if pairs:
        findings = [
            replace(f, quote=quote, rule=rule) for f, (quote, rule) in zip(findings, pairs, strict=True)
        ]
    return GradeRow(
        conversation_id=record["conversationId"],
        turn_key=record["turnKey"],
        turn=record["turn"],
        property_id=record["propertyId"],
        kind=record["kind"],
        graded_at=record["gradedAt"],
        started_at=record["startedAt"],
        rubric_version=record["rubricVersion"],
        grade=record["grade"],
        findings=tuple(findings),
        judge=record["judge"],
        level=record["level"],
        levels=tuple((level["name"], level["level"]) for level in record["levels"]),
        anchor=Anchor(record["channel"], record["rootTs"]),
    )
