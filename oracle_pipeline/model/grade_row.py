"""One grader's word on one turn."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from oracle_pipeline.model.conversation import Anchor

LOW_GRADE = 8  # a turn graded below this is explained
BEST_GRADE = 10
WORST_GRADE = 1

RowKind = Literal["checks", "judge", "internals"]
Level = Literal["pass", "warn", "fail"]


@dataclass(frozen=True, slots=True)
class RowFinding:
    key: str
    subject: str = ""
    reason: str = ""
    # Fingerprints of the words that it points at: the agent's, and the prompt's or a team rule's id.
    quote: str = field(default="", repr=False, compare=False)
    rule: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class GradeRow:
    """Rows are append-only. A judge's remarks have no field here, so they cannot travel."""

    conversation_id: str
    turn_key: str
    kind: RowKind
    graded_at: datetime  # in UTC
    property_id: str | None = None
    rubric_version: str | None = None
    grade: int | None = None  # as the row states it
    findings: tuple[RowFinding, ...] = ()  # kind "checks"
    judge: str | None = None  # kind "judge"
    level: Level | None = None  # kind "judge"
    levels: tuple[tuple[str, Level], ...] = ()  # kind "internals", sorted by name
    turn: int | None = None  # the turn's number, where the row or its key states it
    started_at: datetime | None = None
    anchor: Anchor = Anchor()
    is_beside_ours: bool = field(default=False, repr=False)  # under `grader: both`; never stored
