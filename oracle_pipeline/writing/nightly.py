"""The nightly lines."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.writing.plain import counted, one_line

BASELINE_DAYS = 7
MISSING = "—"
LONGEST_TICKER = 64

# Slack refuses to edit a message of more than 4,000 characters, and does not say how it counts them.
BYTES_PER_MESSAGE = 3500


@dataclass(frozen=True, slots=True)
class Tally:
    """Whole numbers only, so that tallies pool and round exactly."""

    turns: int = 0
    points: int = 0  # the sum of their grades
    low: int = 0
    unmeasured: int = 0
    rows_only: bool = False

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.turns + other.turns,
            self.points + other.points,
            self.low + other.low,
            self.unmeasured + other.unmeasured,
            self.rows_only or other.rows_only,
        )

    @property
    def average(self) -> Decimal | None:
        """To one decimal, half up."""
        if not self.turns:
            return None
        return Decimal((20 * self.points + self.turns) // (2 * self.turns)).scaleb(-1)


@dataclass(frozen=True, slots=True)
class PropertyDay:
    property_id: str | None  # None, like the ticker, for the turns of no known property
    ticker: str | None
    tally: Tally
    baseline: Tally

    @property
    def delta(self) -> Decimal | None:
        """The difference of the two averages as shown, so that a reader's arithmetic agrees."""
        now, before = self.tally.average, self.baseline.average
        return None if now is None or before is None else now - before


def nightly_line(entry: PropertyDay, hours: int) -> str:
    """A fixed format that people search and parse, so it says "turns" even of one."""
    tally = entry.tally
    if entry.ticker is None:
        return f"unassigned: {tally.turns} turns"
    window = f"measured in the last {hours}h"
    baseline = f"{BASELINE_DAYS}d avg {entry.baseline.average or MISSING}"
    if tally.turns:
        delta = MISSING if entry.delta is None else f"{entry.delta:+}"
        figures = [
            f"avg {tally.average} over {tally.turns} turns {window}",
            f"below {LOW_GRADE}: {tally.low}",
            f"{baseline} (Δ {delta})",
        ]
    else:
        figures = [f"no turns {window}", baseline]
    return " · ".join(["oracle nightly", one_line(entry.ticker, LONGEST_TICKER), *figures, unmeasured(tally)])


def unmeasured(tally: Tally) -> str:
    return f"unmeasured: {tally.unmeasured}" + (" (rows only)" if tally.rows_only else "")


def banner(day: date, calendar: Calendar) -> str:
    start = f"{calendar.start_hour:02}:00 {calendar.timezone}"
    return f"The Oracle's nightly for {day}: the {calendar.hours(day)} hours from {start}."


def footer(without_rows: int) -> str:
    verb = "has" if without_rows == 1 else "have"
    stored = counted(without_rows, "stored conversation")
    return f"Calls with no grade rows are not counted; {stored} {verb} none."


def into_messages(lines: Iterable[str]) -> list[str]:
    """As few messages as can each still be edited. No line is split."""
    messages: list[str] = []
    for line in lines:
        if messages and _size(f"{messages[-1]}\n{line}") <= BYTES_PER_MESSAGE:
            messages[-1] += f"\n{line}"
        else:
            messages.append(line)
    return messages


def _size(text: str) -> int:
    escapes = sum(text.count(sign) for sign in "&<>")
    return len(text.encode()) + escapes * len("amp;")
