"""Where a polled source has got to, as text that the ledger keeps."""

from dataclasses import asdict
from typing import Any

import orjson

from oracle_pipeline.model.errors import OracleError

VERSION = 1


def cursor_text(source: str, state: Any) -> str:
    return orjson.dumps({"version": VERSION, "source": source, "state": asdict(state)}).decode()


def cursor_state(source: str, text: str | None) -> dict[str, Any] | None:
    """None where there is none for this source, as after a change of table: reading then starts afresh."""
    if text is None:
        return None
    cursor = orjson.loads(text)
    if cursor["version"] != VERSION:
        raise OracleError("its place was saved by a newer release of the Oracle: upgrade this one")
    state: dict[str, Any] = cursor["state"]
    return state if cursor["source"] == source else None
