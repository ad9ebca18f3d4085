"""Somebody else's verdict on a conversation or a turn: a vendor's evaluation, a judge's mark, a thumb."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

_NO_TIME = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Score:
    """It never holds a judge's remarks, which may quote the caller."""

    conversation_id: str  # empty while it names only a trace, in `turn_key`
    name: str
    value: bool | float | str  # text is a label, such as `fail`
    graded_at: datetime | None = None  # in UTC; None where the record does not say
    turn: int | None = None  # with neither this nor a key, it is about the whole conversation
    turn_key: str | None = None
    # Fingerprints of the words that it points at: the agent's, and the prompt's or a team rule's id.
    quote: str = ""
    rule: str = ""

    @property
    def value_text(self) -> str:
        return f"{self.value:g}" if isinstance(self.value, float) else str(self.value).lower()

    @property
    def key(self) -> str | None:
        """Of the turn that it names, in whichever way."""
        return self.turn_key or (f"{self.conversation_id}#t{self.turn}" if self.turn else None)


def latest_scores(scores: Iterable[Score]) -> list[Score]:
    """Of one conversation, given in the order of arrival, which breaks a tie. By name."""
    in_time = sorted(scores, key=lambda score: score.graded_at or _NO_TIME)
    latest = {(score.name, score.key or ""): score for score in in_time}
    return [latest[slot] for slot in sorted(latest)]
