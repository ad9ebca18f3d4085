"""The id of a channel that is given by name. Slack posts to a name, but reads and edits only by id."""

from typing import TYPE_CHECKING

from oracle_pipeline.adapters.slack_faults import ID_UNKNOWN, Refused
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.inputs import read_cursor, write_cursor

if TYPE_CHECKING:
    from oracle_pipeline.adapters.slack import Slack


def is_name(channel: str) -> bool:
    """An id has capitals, which a name cannot have."""
    return channel.startswith("#") or channel == channel.lower()


def id_of_channel(ledger: Ledger, slack: "Slack", channel: str) -> str:
    if not is_name(channel):
        return channel
    found = read_cursor(ledger, _key(channel)) or slack.find_channel(_bare(channel))
    if found is None:
        raise Refused(ID_UNKNOWN)
    return found


def note_id(ledger: Ledger, channel: str, answered: str) -> None:
    """From the answer to a post, which needs no scope and follows a name that moves to another channel."""
    if is_name(channel) and not is_name(answered):
        write_cursor(ledger, _key(channel), answered)


def _bare(name: str) -> str:
    return name.removeprefix("#").lower()


def _key(name: str) -> str:
    return f"Slack #{_bare(name)}"
