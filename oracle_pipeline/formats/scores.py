"""A platform's own verdicts. Only a number, a flag or a short label is kept: anything longer is a remark."""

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

_LONGEST_NAME = 100
_NUMBER = re.compile(r"-?[0-9]{1,6}(?:\.[0-9]+)?")
_LABEL = re.compile(r"[\w-]{1,24}(?: [\w-]{1,24}){0,2}")
_FLAGS = {"true": True, "false": False}


def score_of(name: Any, value: Any, graded_at: Any = None) -> Score | None:
    verdict = _verdict(value)
    is_name = isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME and name.isprintable()
    if verdict is None or not is_name or details_in(name):
        return None
    moment = None
    with suppress(Invalid):  # a score is not worth refusing its conversation for
        moment = time_of(graded_at, "a score's time")
    return Score("", name, verdict, moment)


def with_scores(conversation: Conversation, scores: Iterable[Score | None]) -> Conversation:
    named = (replace(score, conversation_id=conversation.id) for score in scores if score)
    return replace(conversation, scores=tuple(dict.fromkeys(named)))


def _verdict(value: Any) -> bool | float | str | None:
    if isinstance(value, int | float):
        return value if isinstance(value, bool) else float(value)
    if not isinstance(value, str):
        return None
    text = value.strip()
    if _NUMBER.fullmatch(text):
        return float(text)
    return _FLAGS.get(text.lower(), text) if _LABEL.fullmatch(text) and not details_in(text) else None
