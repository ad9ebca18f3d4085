"""Scores that come apart from their call: as rows, and as Langfuse and LangSmith export them."""

from dataclasses import replace
from typing import Any

from oracle_pipeline.formats.grade_rows import findings_of, level_of, turn_of
from oracle_pipeline.formats.scores import pointer_of, verdict_of
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import Fields, Invalid, first_of, fold_fields, id_of, object_at
from oracle_pipeline.model.score import Score
from oracle_pipeline.privacy.ids import public_id, public_turn_key

FIELD_NAMES = ("score", "value", "quote", "rule")  # besides those of a grade row

_NO_VERDICT = "must be a number, true or false, or a label of up to three words: free text is never kept"


def is_score_row(fields: Fields) -> bool:
    """The names are folded. A row that reads as a grade row is one, whatever else it holds."""
    kind = str(fields.get("kind")).strip().lower()
    if kind == "score" or is_export(fields):
        return True
    if first_of(fields, "conversationid", "turnkey", "gradedat") is None:
        return False
    has_turn = first_of(fields, "turnkey", "turn", "turnordinal") is not None
    if first_of(fields, "findings") is not None and not has_turn:
        return _points_at_its_turns(fields["findings"])
    if kind in ("checks", "internals") or first_of(fields, "grade", "findings", "levels") is not None:
        return False
    if first_of(fields, "judge") and first_of(fields, "level"):
        return not has_turn
    return first_of(fields, "score", "value") is not None


def is_export(fields: Fields) -> bool:
    is_langfuse = "name" in fields and "datatype" in fields and ("value" in fields or "stringvalue" in fields)
    return is_langfuse or ("runid" in fields and "key" in fields and "score" in fields)


def read_scores(fields: Fields) -> list[Score]:
    """Empty for an exported score that is only text, or that is about no trace or session."""
    if is_export(fields) and first_of(fields, "conversationid") is None:
        return _exported(fields)
    conversation_id, key, turn = turn_of(fields)
    graded_at = time_of(fields.get("gradedat"), "gradedAt")
    if graded_at is None:
        raise Invalid("gradedAt is missing")
    whole = Score(conversation_id, "", "fail", graded_at, turn, key)
    if findings := findings_of(fields.get("findings")):
        return [replace(whole, name=one.key, quote=one.quote, rule=one.rule) for one in findings]
    name, value = _name_and_value(fields)
    quote, rule = pointer_of(fields.get("quote")), pointer_of(fields.get("rule"))
    return [replace(whole, name=name, value=value, quote=quote, rule=rule)]


def langfuse_value(fields: Fields) -> Any:
    """None where the score is only text."""
    kind, value = str(fields.get("datatype")).upper(), fields.get("value")
    if kind == "CATEGORICAL":
        return fields.get("stringvalue") or value
    if kind == "BOOLEAN" and (flag := verdict_of(first_of(fields, "value", "stringvalue"))) is not None:
        return bool(flag)
    return None if kind in ("TEXT", "CORRECTION") else value


def _points_at_its_turns(findings: Any) -> bool:
    """Else a checks row with no turn has lost a column, and is refused as a grade row."""
    try:
        return any(one.quote for one in findings_of(findings))
    except Invalid:
        return False


def _name_and_value(fields: Fields) -> tuple[str, bool | float | str]:
    other_name = first_of(fields, "name", "judge")
    name, value = first_of(fields, "score") or other_name, first_of(fields, "value")
    if value is None and other_name is not None:  # then `score` is the mark
        is_judged = first_of(fields, "level") is not None
        name, value = other_name, level_of(fields["level"], "level") if is_judged else fields.get("score")
    if value is None:
        raise Invalid("value is missing: `score` is the score's name, and `value` is its verdict")
    return _name(name, "score"), _verdict(value)


def _exported(fields: Fields) -> list[Score]:
    subject = fold_fields(object_at(fields, "subject"))
    about = {f"{subject.get('kind')}id".lower(): subject.get("id")} | subject
    is_langfuse = "datatype" in fields
    # LangSmith's `session_id` is a project.
    session = id_of(fields.get("sessionid") or about.get("sessionid"), "sessionId") if is_langfuse else None
    trace = id_of(first_of(fields, "traceid", "runid") or about.get("traceid"), "traceId")
    value = langfuse_value(fields) if is_langfuse else first_of(fields, "score", "value")
    if value is None or not (session or trace):
        return []
    moment = first_of(fields, "updatedat", "modifiedat", "timestamp", "createdat")
    return [
        Score(
            public_id(session) if session else "",
            _name(first_of(fields, "name", "key"), "name"),
            _verdict(value),
            time_of(moment, "the score's time"),
            turn_key=trace and public_turn_key(trace),
        )
    ]


def _name(value: Any, field: str) -> str:
    name = id_of(value, field)
    if name is None:
        raise Invalid(f"{field} is missing")
    return name


def _verdict(value: Any) -> bool | float | str:
    verdict = verdict_of(value)
    if verdict is None:
        raise Invalid(f"value {_NO_VERDICT}")
    return verdict
