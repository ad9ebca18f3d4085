"""What one health check found."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["ok", "unknown", "warn", "fail"]


@dataclass(frozen=True, slots=True)
class Reading:
    level: Level
    summary: str
    items: tuple[str, ...] = ()
    age_hours: float | None = None
