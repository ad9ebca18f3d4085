"""Grade rows from an outside grader: as JSON, or as the cells of a table, where all is text."""

import re
from typing import Any, get_args

from oracle_pipeline.formats.anchors import anchor_of
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.scores import pointer_of
from oracle_pipeline.formats.timeline import MAX_MESSAGES
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import Fields, Invalid, first_of, fold_fields, id_of
from oracle_pipeline.model.conversation import turn_key
from oracle_pipeline.model.grade_row import BEST_GRADE, WORST_GRADE, GradeRow, Level, RowFinding, RowKind
from oracle_pipeline.privacy.ids import public_id, public_turn_key
from oracle_pipeline.text.literals import data_in

FIELD_NAMES = (
    *("conversationId", "turnKey", "turn", "kind", "gradedAt", "propertyId", "rubricVersion", "grade"),
    *("findings", "judge", "level", "levels", "startedAt", "slack", "channel", "rootTs"),
)
MAX_FINDINGS = 1_000
_LONGEST_REMARK = 2_000  # characters kept of a subject or a reason
_NUMBERED_KEY = re.compile(r"(.*)#t([0-9]{1,9})")
_WHOLE_NUMBER = re.compile(r"\+?([0-9]{1,9})(?:[.,]0*)?")
_KEY_LIST = re.compile(r"[A-Za-z][\w.:-]*(?:\s*[,;|]\s*[\w.:-]+)*")
_KINDS: dict[str, RowKind] = {kind: kind for kind in get_args(RowKind)}
_LEVELS: dict[str, Level] = {
    **dict.fromkeys(("pass", "passed"), "pass"),
    **dict.fromkeys(("warn", "warning"), "warn"),
    **dict.fromkeys(("fail", "failed"), "fail"),
}


def is_grade_row(fields: Fields) -> bool:
    return "turnkey" in fields or "gradedat" in fields or fields.get("kind") in tuple(_KINDS)


def read_grade_row(fields: Fields, defaults: Defaults) -> GradeRow:
    """The fields' names are already folded."""
    conversation_id, key, turn = turn_of(fields)
    if key is None:
        raise Invalid("turnKey is missing: a verdict on a whole call has a `score` and a `value`")
    kind = _kind(fields)
    graded_at = time_of(fields.get("gradedat"), "gradedAt")
    if graded_at is None:
        raise Invalid("gradedAt is missing")
    grade = _whole_number(fields.get("grade"), "grade", WORST_GRADE, BEST_GRADE)
    judge = id_of(fields.get("judge"), "judge") if kind == "judge" else None
    if kind == "judge" and judge is None:
        raise Invalid("judge is missing")
    if kind == "checks" and grade is None and first_of(fields, "findings") is None:
        raise Invalid("a checks row needs a grade or a list of findings")
    return GradeRow(
        conversation_id=conversation_id,
        turn_key=key,
        kind=kind,
        graded_at=graded_at,
        property_id=id_of(fields.get("propertyid"), "propertyId") or defaults.property_id,
        rubric_version=_version(fields.get("rubricversion")),
        grade=grade,
        findings=findings_of(fields.get("findings")) if kind == "checks" else (),
        judge=judge,
        level=level_of(fields.get("level"), "level") if kind == "judge" else None,
        levels=_levels(fields.get("levels")) if kind == "internals" else (),
        turn=turn,
        started_at=time_of(fields.get("startedat"), "startedAt"),
        anchor=anchor_of(fields),
    )


def turn_of(fields: Fields) -> tuple[str, str | None, int | None]:
    """The conversation's id, the turn's key and its number, each filled in from the others."""
    conversation = id_of(fields.get("conversationid"), "conversationId")
    key = id_of(fields.get("turnkey"), "turnKey")
    numbered = _NUMBERED_KEY.fullmatch(key or "")
    stated = numbered[2] if numbered else first_of(fields, "turn", "turnordinal")
    number = _whole_number(stated, "the turn's number", 1, MAX_MESSAGES)
    if numbered and numbered[1]:
        if conversation is not None and public_id(conversation) != public_id(numbered[1]):
            raise Invalid("turnKey names another conversation than conversationId does")
        conversation = numbered[1]
    if conversation is None:
        raise Invalid("conversationId is missing")
    conversation = public_id(conversation)
    if key is not None and numbered is None:
        return conversation, public_turn_key(key), number
    return conversation, turn_key(conversation, number) if number else None, number


def _kind(fields: Fields) -> RowKind:
    stated = first_of(fields, "kind")
    if stated is None:
        return "judge" if fields.get("judge") else "internals" if fields.get("levels") else "checks"
    kind = _KINDS.get(str(stated).strip().lower())
    if kind is None:
        raise Invalid("kind must be checks, judge or internals")
    return kind


def _whole_number(value: Any, field: str, lowest: int, highest: int) -> int | None:
    if value is None or value == "":
        return None
    match = _WHOLE_NUMBER.fullmatch(str(value).strip())
    if match is None or not lowest <= int(match[1]) <= highest:
        raise Invalid(f"{field} must be a whole number from {lowest} to {highest:,}")
    return int(match[1])


def _version(value: Any) -> str | None:
    return id_of(str(value) if isinstance(value, float) else value, "rubricVersion")


def level_of(value: Any, field: str) -> Level:
    level = _LEVELS.get(str(value).strip().lower())
    if level is None:
        raise Invalid(f"{field} must be pass, warn or fail")
    return level


def _levels(value: Any) -> tuple[tuple[str, Level], ...]:
    levels = _cell(value, "levels") or {}
    if not isinstance(levels, dict) or len(levels) > MAX_FINDINGS:
        raise Invalid(f"levels must be an object of at most {MAX_FINDINGS:,} names")
    # Parquet gives every row the names of all rows, with nulls.
    named = {id_of(name, "a name in levels"): level for name, level in levels.items() if level}
    return tuple(sorted((name, level_of(level, "each of levels")) for name, level in named.items() if name))


def findings_of(value: Any) -> tuple[RowFinding, ...]:
    if isinstance(value, str) and _KEY_LIST.fullmatch(value.strip()):
        value = re.split(r"[,;|]", value)
    findings = _cell(value, "findings") or []
    if isinstance(findings, dict):
        findings = [findings]
    if not isinstance(findings, list) or len(findings) > MAX_FINDINGS:
        raise Invalid(f"findings must be a list of at most {MAX_FINDINGS:,}")
    return tuple(map(_finding, findings))


def _finding(finding: Any) -> RowFinding:
    fields = fold_fields(finding) if isinstance(finding, dict) else {"key": finding}
    key = id_of(fields.get("key"), "a finding's key")
    if key is None:
        raise Invalid("a finding's key is missing")
    subject, reason = _remark(fields.get("subject")), _remark(fields.get("reason"))
    return RowFinding(key, subject, reason, pointer_of(fields.get("quote")), pointer_of(fields.get("rule")))


def _remark(value: Any) -> str:
    if not isinstance(value, str | int | float):
        return ""
    return str(value)[:_LONGEST_REMARK].replace("\0", "")


def _cell(value: Any, field: str) -> Any:
    """A list or an object in a table's cell is JSON or, where pandas wrote it, a Python literal."""
    if not isinstance(value, str):
        return value
    data = None if value.strip() in ("", "None") else data_in(value)
    if isinstance(data, str) and data == value:
        raise Invalid(f"{field} is text that is not valid JSON")
    return data
