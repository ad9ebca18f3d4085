"""Somebody else's verdict on a conversation or a turn: a vendor's evaluation, a judge's mark, a thumb."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Score:
    """It never holds a judge's remarks, which may quote the caller."""

    conversation_id: str
    name: str
    value: bool | float | str  # text is a label, such as `fail`
    graded_at: datetime | None = None  # in UTC; None where the record does not say
    turn: int | None = None  # with neither this nor a key, it is about the whole conversation
    turn_key: str | None = None
