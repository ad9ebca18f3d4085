"""The message that opens a thread for a conversation that has none: a line per turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.grade_row import LOW_GRADE

REASON_BELOW = 7
MAX_LENGTH = 3500


@dataclass(frozen=True, slots=True)
class ScoreLine:
    turn: int | None
    grade: int | None
    reasons: tuple[str, ...] = ()  # check keys, or `judge:<name>`


def write_scorecard(conversation_id: str, ticker: str | None, lines: Sequence[ScoreLine]) -> str:
    """Where the turns do not all fit in one message, the lowest are shown and the rest counted."""
    title = f"*Scorecard* - conversation {_label(conversation_id)}"
    title += f" at {_label(ticker)}" if ticker else ""
    texts = [_line(line) for line in lines]
    room = MAX_LENGTH - len(title)
    shown = set()
    for place in sorted(range(len(lines)), key=lambda place: lines[place].grade or LOW_GRADE):
        room -= len(texts[place]) + 1
        if room < 0:
            break
        shown.add(place)
    left_out = [line for place, line in enumerate(lines) if place not in shown]
    low = sum(line.grade is not None and line.grade < LOW_GRADE for line in left_out)
    footer = [f"Turns not shown: {len(left_out)}, of which below {LOW_GRADE}: {low}"] if left_out else []
    return "\n".join([title, *(texts[place] for place in sorted(shown)), *footer])


def _line(line: ScoreLine) -> str:
    turn = "Unnumbered turn" if line.turn is None else f"Turn {line.turn}"
    if line.grade is None:
        return f"{turn}: not graded"
    reasons = dict.fromkeys(map(_reason, line.reasons)) if line.grade < REASON_BELOW else {}
    return f"{turn}: {line.grade}" + (f" - {'; '.join(reasons)}" if reasons else "")


def _reason(key: str) -> str:
    if key.startswith("judge:"):
        return f"flagged by the {_label(key.removeprefix('judge:')).replace('_', ' ')} judge"
    return CHECKS[key].words.scorecard if key in CHECKS else "flagged by an outside check"


def _label(name: str) -> str:
    """Ids and names come from outside. Reduced to this, none can be a link, a mention or a new line."""
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("_-")[:80]
