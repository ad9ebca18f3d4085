"""Whether the agent was told today's date, and what it is."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.text.dates import days_held
from oracle_pipeline.text.vocabulary import key_words

_SAYS_TODAY = re.compile(
    r"(?i)(?:\btoday(?:'s date)?|current[ _-]?(?:local |utc )?(?:date|time|day)\w*|\bnow\b|\bit is"
    r"|system_+time\w*"
    r"|\bthe date|^\W*date(?:time)?\b|\bcall[ _](?:date|time)|\bas[ _]of)(?=([^\n]{0,70}))",
    re.MULTILINE,
)
_FILLED_IN_LATER = re.compile(
    r"(?i)\{[^{}\n]{0,30}(?:today|now|current_?(?:date|time)|system_+time|\bdate\b)[^{}\n]{0,60}\}"
)
_CLOCK_WORDS = frozenset(("today", "now", "current", "get", "date", "time", "datetime", "day", "local", "s"))


class Today(NamedTuple):
    was_told: bool
    day: date | None = None


def today_in(conversation: Conversation, background: str, position: int) -> Today:
    """`standing` is the text of the prompts and the briefing."""
    told = _stated_in(background)
    if told.day is None:
        briefed = (str(v) for k, v in (conversation.briefing or {}).items() if _is_a_clock(k))
        calls = (
            m for m in conversation.messages[max(0, position - 200) : position] if isinstance(m, ToolCall)
        )
        texts = [
            *briefed,
            *(f"today {c.result}" if _is_a_clock(c.name) else _about_today(c.result) for c in calls),
        ]
        day = next((day for text in texts for day in days_held(text)), None)
        return Today(told.was_told or day is not None, day)
    return told


def _is_a_clock(name: str) -> bool:
    return bool(key_words(name)) and _CLOCK_WORDS.issuperset(key_words(name))


def _about_today(result: str | None) -> str:
    found = re.search(r"""["'](?:today|now|current_?[dD]ate\w*)["']: ?([^}]{8,40})""", result or "")
    return found[1] if found else ""


@lru_cache(maxsize=64)
def _stated_in(background: str) -> Today:
    day = next((day for found in _SAYS_TODAY.finditer(background) for day in days_held(found[1])), None)
    return Today(day is not None or _FILLED_IN_LATER.search(background) is not None, day)
