"""Messages as files, for use without Slack: a folder per channel and a file per message."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

FORMAT = "oracle-outbox-v1"
NO_CHANNEL = "no-channel"


class Outbox:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, key: str, text: str, channel: str | None, thread: str | None) -> str:
        """Returns the file's name. It follows from the key, so writing again is an edit, not a repeat."""
        digest = _digest(key)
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

    def reword(self, texts: Mapping[str, str]) -> None:
        """By key, in whichever channels a message has been written. A half-written copy is deleted."""
        by_digest = {_digest(key): text for key, text in texts.items()}
        for path in list(self._folder.glob("*/*")):
            digest = path.stem[-8:]
            if digest in by_digest and path.suffix == ".draft":
                path.unlink(missing_ok=True)
            elif digest in by_digest and path.suffix == ".md":
                header = path.read_text(encoding="utf-8").partition("\n---\n")[0]
                path.write_text(f"{header}\n---\n{by_digest[digest]}\n", encoding="utf-8", newline="")


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:8]


def _file_safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:100] or "_"
