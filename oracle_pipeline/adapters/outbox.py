"""Messages as files, for use without Slack: a folder per channel and a file per message."""

import hashlib
import json
import os
import re
from pathlib import Path

FORMAT = "oracle-outbox-v1"
NO_CHANNEL = "no-channel"


class Outbox:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, key: str, text: str, channel: str | None, thread: str | None) -> str:
        """Returns the file's name. It follows from the key, so writing again is an edit, not a repeat."""
        digest = hashlib.sha256(key.encode()).hexdigest()[:8]
        path = self._folder / _file_safe(channel or NO_CHANNEL) / f"{_file_safe(key)}-{digest}.md"
        fields = {"format": FORMAT, "key": key, "channel": channel, "thread": thread}
        header = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{digest}.draft")
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(f"---\n{header}---\n{text}\n")
            file.flush()
            os.fsync(file.fileno())  # the ledger is about to say that it is there
        draft.replace(path)
        return path.name


def _file_safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:100] or "_"
