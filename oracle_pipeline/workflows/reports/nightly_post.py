"""The nightly as messages: a banner, the lines under it, then the morning message."""

from collections.abc import Iterator
from datetime import date
from itertools import count, takewhile, zip_longest

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.nightly import record_nightly
from oracle_pipeline.workflows.delivery.courier import Courier, Message, Receipt
from oracle_pipeline.writing.nightly import banner, into_messages

SUPERSEDED = "(No longer needed: the lines now fit in the messages above.)"


def post_nightly(runtime: Runtime, day: date, lines: list[str], morning: str) -> Receipt:
    """Each message has a lasting key, so a rerun edits it."""
    courier, channel, root = runtime.courier, runtime.catalog.nightly_channel, _key(day)
    courier.send(Message(root, banner(day, runtime.clock.calendar), channel))
    parts = zip_longest(into_messages(lines), list(_sent_parts(courier, day)))
    for number, (text, _) in enumerate(parts, start=1):
        courier.send(Message(_key(day, f"lines-{number}"), text or SUPERSEDED, channel, parent_key=root))
    # On the last message, so that the signal waits for all of them.
    courier.send(Message(_key(day, "morning"), morning, channel, parent_key=root, signal="nightly_posted"))
    record_nightly(runtime.ledger, day, runtime.clock.now())
    return post_receipt(courier, day)


def post_receipt(courier: Courier, day: date) -> Receipt:
    """That of the message which has fared worst."""
    keys = (_key(day), *_sent_parts(courier, day), _key(day, "morning"))
    receipts = [courier.receipt(key) or Receipt("pending") for key in keys]
    return max(receipts, key=lambda receipt: (receipt.state == "failed", receipt.state != "posted"))


def _sent_parts(courier: Courier, day: date) -> Iterator[str]:
    return takewhile(courier.receipt, (_key(day, f"lines-{number}") for number in count(1)))


def _key(day: date, *part: str) -> str:
    return "-".join(["nightly", day.isoformat(), *part])
