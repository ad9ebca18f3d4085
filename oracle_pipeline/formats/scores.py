"""A platform's own verdicts. Only a number, a flag or a short label is kept: anything longer is a remark."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import Invalid
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.score import Score
from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.text.fingerprints import fingerprint

_LONGEST_NAME = 100
_NUMBER = re.compile(
    r"[-+]?(?:[0-9]{1,6}(?:\.[0-9]*|,[0-9]{1,2}|,[0-9]{4,})?|0,[0-9]+|\.[0-9]+)(?:[eE]-[0-9]{1,3})?"
)
_LABEL = re.compile(r"[\w-]{1,24}(?: [\w-]{1,24}){0,2}")
_FLAGS = {"true": True, "false": False}
_THUMBS = {"👍": "like", "👎": "dislike"}
_LONGEST_POINTER = 2_000


def score_of(name: Any, value: Any, graded_at: Any = None) -> Score | None:
    if value is None:
        return None
    verdict = verdict_of(value)
    is_name = isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME and name.isprintable()
    if verdict is None or not is_name or details_in(name):
        return None
    moment = None
    with suppress(Invalid):  # a score is not worth refusing its conversation for
        moment = time_of(graded_at, "a score's time")
    return Score("", name, verdict, moment)


def with_scores(conversation: Conversation, scores: Iterable[Score | None]) -> Conversation:
    named = [replace(score, conversation_id=conversation.id) for score in scores if score]
    return replace(conversation, scores=tuple(dict.fromkeys(named))) if named else conversation


def pointer_of(value: Any) -> str:
    """The words that a verdict points at may be anyone's, so they go no further than here."""
    return fingerprint(value[:_LONGEST_POINTER]) if isinstance(value, str) else ""


def verdict_of(value: Any) -> bool | float | str | None:
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return float(value) if math.isfinite(value) else None
    if not isinstance(value, str):
        return None
    text = _THUMBS.get(value.strip(), value.strip().replace("−", "-"))
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    return _FLAGS.get(text.lower(), text) if _LABEL.fullmatch(text) and not details_in(text) else None
