"""What the clients that read from AWS share."""

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

PATIENCE = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 3})


def cause_of(error: BotoCoreError | ClientError) -> str:
    """The fault's name alone: its message can repeat a key, and a key can hold a caller's number."""
    if isinstance(error, ClientError):
        return error.response.get("Error", {}).get("Code") or "ClientError"
    return type(error).__name__
