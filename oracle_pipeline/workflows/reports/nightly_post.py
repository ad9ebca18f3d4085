"""The nightly as messages: a banner, the lines under it, then the morning message."""

from collections.abc import Iterator
from datetime import date
from itertools import count, takewhile, zip_longest

from oracle_pipeline.model.days import Calendar
from oracle_pipeline.storage.ledger.signals import NIGHTLY_POSTED
from oracle_pipeline.workflows.delivery.courier import Courier, Message, Receipt
from oracle_pipeline.writing.nightly import banner, into_messages

SUPERSEDED = "(No longer needed: the lines now fit in the messages above.)"


def post_nightly(
    courier: Courier, channel: str | None, calendar: Calendar, day: date, lines: list[str], morning: str
) -> None:
    """Each message has a lasting key, so a rerun edits it."""
    root = _key(day)
    courier.send(Message(root, banner(day, calendar), channel))
    parts = zip_longest(into_messages(lines), list(_sent_parts(courier, day)))
    for number, (text, _) in enumerate(parts, start=1):
        courier.send(Message(_key(day, f"lines-{number}"), text or SUPERSEDED, channel, parent_key=root))
    # On the last message, so that the signal waits for all of them.
    courier.send(Message(_key(day, "morning"), morning, channel, parent_key=root, signal=NIGHTLY_POSTED))


def post_receipt(courier: Courier, day: date) -> Receipt:
    """That of the message which has fared worst."""
    keys = (_key(day), *_sent_parts(courier, day), _key(day, "morning"))
    receipts = [courier.receipt(key) or Receipt("pending") for key in keys]
    return max(receipts, key=lambda receipt: (receipt.state == "failed", receipt.state != "posted"))


def _sent_parts(courier: Courier, day: date) -> Iterator[str]:
    return takewhile(courier.receipt, (_key(day, f"lines-{number}") for number in count(1)))


def _key(day: date, *part: str) -> str:
    return "-".join(["nightly", day.isoformat(), *part])
