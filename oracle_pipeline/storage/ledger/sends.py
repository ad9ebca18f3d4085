"""Every message, recorded before it is sent. This record is what keeps one from going out twice."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from oracle_pipeline.storage.ledger.base import UtcDateTime, table_of
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.signals import signal_upsert

Via = Literal["slack", "outbox"]
SendState = Literal[
    "spare",  # a parent that is posted only once a reply needs it
    "pending",  # known not to be posted
    "unconfirmed",  # perhaps posted: it must be looked for before it is sent again
    "astray",  # posted, but in the channel, since its thread was gone
    "posted",
    "failed",  # refused until a person acts
]
UNSENT: tuple[SendState, ...] = ("spare", "pending", "failed")


@dataclass(frozen=True, slots=True)
class Send:
    key: str
    via: Via
    state: SendState
    text: str  # what it should say
    address: str  # where it was asked to go; the next three fields are where it is going
    created_at: datetime
    channel: str | None = None
    thread_ts: str | None = None
    parent_key: str | None = None
    fallback_key: str | None = None  # the parent to use if the thread is gone
    channel_use: str | None = None  # the entry of the catalog that gave the channel
    signal: str | None = None  # cleared once recorded
    due_at: datetime | None = None  # None: nothing is left to do
    faults: int = 0
    moves: int = 0  # times that its thread turned out to be gone
    detail: str | None = None
    sent_text: str | None = None  # what it does say; None while that is not known
    ts: str | None = None
    posted_at: datetime | None = None
    # The search for an unconfirmed post.
    after_ts: str | None = None  # an earlier message in the channel, at which the search can stop
    thread_gone: bool = False
    next_page: str | None = None
    missed_at: datetime | None = None  # when the first complete read ended without it


sends = table_of(Send, "oracle_sends", key=["key"], indexed=("state", "parent_key", "due_at"))
sa.Index("ix_oracle_sends_place", sends.c.channel, sends.c.thread_ts, sends.c.ts)

_BY_KEY = sends.select().where(sends.c.key == sa.bindparam("wanted"))


def get_send(ledger: Ledger, key: str) -> Send | None:
    with ledger.read() as connection:
        row = connection.execute(_BY_KEY, {"wanted": key}).first()
    return Send(**row._asdict()) if row else None


def find_sends(ledger: Ledger, *conditions: sa.ColumnElement[bool], limit: int | None = None) -> list[Send]:
    """Oldest first. Conditions are over the `sends` table."""
    query = sends.select().where(*conditions).order_by(sends.c.created_at, sends.c.key).limit(limit)
    return [Send(**row) for row in ledger.rows(query)]


def due_sends(ledger: Ledger, by: datetime | None, limit: int | None = None) -> list[Send]:
    """With no time given, all that are unfinished."""
    return find_sends(ledger, sends.c.due_at <= by if by else sends.c.due_at.is_not(None), limit=limit)


def held_up_sends(ledger: Ledger, queued_before: datetime) -> list[Send]:
    """Unfinished, and either met with a fault or waiting since before that time."""
    late = (sends.c.state == "pending") & (sends.c.created_at < queued_before)
    return find_sends(ledger, sends.c.due_at.is_not(None), sends.c.detail.is_not(None) | late)


def record_send(ledger: Ledger, wanted: Send) -> None:
    """Adds a message, or gives a known one its new text and, unless it may be out, its new address."""
    known = get_send(ledger, wanted.key)
    if known and (known.text, known.address) == (wanted.text, wanted.address):
        return
    values = {name: getattr(wanted, name) for name in Send.__slots__}
    with ledger.begin() as connection:
        if connection.execute(ledger.insert(sends).on_conflict_do_nothing(), values).rowcount:
            return
        this = sends.update().where(sends.c.key == wanted.key)
        moved = this.where(_may_move(wanted), sends.c.address != wanted.address)
        connection.execute(moved.values(values | {"created_at": sends.c.created_at}))
        connection.execute(this.values(text=wanted.text))
        outdated = this.where(sends.c.state == "posted", sends.c.sent_text.is_distinct_from(wanted.text))
        connection.execute(outdated.where(sends.c.due_at.is_(None)).values(due_at=wanted.created_at))


def change_send(ledger: Ledger, send: Send, **values: Any) -> Send | None:
    """None, with nothing changed, if another process has moved the message on since it was read."""
    with ledger.begin() as connection:
        changed = connection.execute(_unchanged(send), values).rowcount
    return replace(send, **values) if changed else None


def mark_posted(ledger: Ledger, send: Send, now: datetime, **values: Any) -> None:
    """It stays due if its text changed while it was on its way."""
    settled = {"state": "posted", "faults": 0, "detail": None, "posted_at": send.posted_at or now} | values
    sent_text = values.get("sent_text", send.sent_text)
    due_at = sa.case((sends.c.text == sent_text, sa.null()), else_=sa.literal(now, UtcDateTime))
    with ledger.begin() as connection:
        if send.parent_key and connection.dialect.name != "sqlite":
            # Otherwise the last two replies could each see the other as unposted, and leave the signal.
            connection.execute(sa.select(sends.c.key).where(sends.c.key == send.parent_key).with_for_update())
        connection.execute(_unchanged(send).values(due_at=due_at), settled)
        for name in _take_signals(connection, send):
            connection.execute(signal_upsert(ledger, name, now))


def latest_ts(ledger: Ledger, channel: str | None) -> str | None:
    """Of our own top-level messages in a Slack channel."""
    top_level = (sends.c.channel == channel, sends.c.thread_ts.is_(None), sends.c.via == "slack")
    return ledger.scalar(sa.select(sa.func.max(sends.c.ts)).where(*top_level))


def _may_move(wanted: Send) -> sa.ColumnElement[bool]:
    """A reply that went to the outbox for want of a thread has not been seen in the one now known."""
    has_own_thread = wanted.via == "slack" and wanted.thread_ts and not wanted.parent_key
    unsent = sends.c.state.in_(UNSENT)
    return unsent | (sends.c.via == "outbox") if has_own_thread else unsent


def _unchanged(send: Send) -> sa.Update:
    return sends.update().where(
        sends.c.key == send.key,
        sends.c.state == send.state,
        sends.c.via == send.via,
        sends.c.ts.is_not_distinct_from(send.ts),
    )


def _take_signals(connection: sa.Connection, send: Send) -> set[str]:
    """The replies under one parent are one piece of work, which is finished when all of them are posted."""
    if send.parent_key is None and send.signal is None:
        return set()
    family = sends.c.parent_key == send.parent_key if send.parent_key else sends.c.key == send.key
    members = connection.execute(sa.select(sends.c.state, sends.c.signal).where(family)).all()
    names = {member.signal for member in members if member.signal}
    if not names or any(member.state != "posted" for member in members):
        return set()
    connection.execute(sends.update().where(family).values(signal=None))
    return names
