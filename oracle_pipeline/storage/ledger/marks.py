"""What people have said of decisions and causes. Append-only: the latest mark counts."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from oracle_pipeline.model.opinions import Opinions
from oracle_pipeline.storage.ledger.base import UtcDateTime, metadata
from oracle_pipeline.storage.ledger.database import Ledger

MarkKind = Literal["right", "wrong", "missed", "mute", "unmute", "ask_again", "deployed"]

marks = sa.Table(
    "oracle_marks",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False, index=True),
    sa.Column("marked_at", UtcDateTime, nullable=False),
    sa.Column("cause_sig", sa.Text, nullable=False),
    sa.Column("conversation_id", sa.Text),
    sa.Column("turn_id", sa.Text),
    sa.Column("digest", sa.Text),
    sa.Column("row", sa.Text),
    sa.Column("bucket", sa.Text),
    sa.Column("should_be", sa.Text),
)


@dataclass(frozen=True, slots=True)
class Mark:
    kind: MarkKind
    marked_at: datetime
    cause_sig: str  # empty for a missed fault, which has no cause
    # The rest belong to a verdict on one turn, and name the decision that was judged.
    conversation_id: str | None = None
    turn_id: str | None = None
    digest: str | None = None
    row: str | None = None
    bucket: str | None = None
    should_be: str | None = None


def record_mark(ledger: Ledger, mark: Mark) -> None:
    ledger.write(marks.insert().values(asdict(mark)))


def find_marks(ledger: Ledger, *kinds: MarkKind) -> list[Mark]:
    """Of these kinds, or of all. Oldest first."""
    query = sa.select(*(column for column in marks.c if column is not marks.c.id)).order_by(marks.c.id)
    return [Mark(**row) for row in ledger.rows(query.where(marks.c.kind.in_(kinds)) if kinds else query)]


def muted_causes(ledger: Ledger) -> frozenset[str]:
    latest = {mark.cause_sig: mark.kind for mark in find_marks(ledger, "mute", "unmute")}
    return frozenset(cause_sig for cause_sig, kind in latest.items() if kind == "mute")


def verdicts(ledger: Ledger) -> dict[tuple[str | None, str | None], Mark]:
    """The latest `right` or `wrong` on each decision, by its turn and digest."""
    return {(mark.turn_id, mark.digest): mark for mark in find_marks(ledger, "right", "wrong")}


def opinions(ledger: Ledger) -> dict[str, Opinions]:
    """By signature, for each cause that has any."""
    counts = Counter((mark.cause_sig, mark.kind) for mark in verdicts(ledger).values())
    return {sig: Opinions(counts[sig, "right"], counts[sig, "wrong"]) for sig, _ in counts}


def causes_not_to_fix(ledger: Ledger) -> frozenset[str]:
    return muted_causes(ledger) | {sig for sig, said in opinions(ledger).items() if said.all_wrong}


def missed_faults(ledger: Ledger) -> list[Mark]:
    """The latest mark on each turn or call, oldest first."""
    return list(
        {(mark.conversation_id, mark.turn_id): mark for mark in find_marks(ledger, "missed")}.values()
    )
