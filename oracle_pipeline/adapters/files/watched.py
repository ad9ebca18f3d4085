"""The watched folder or S3 prefix: what is in it, and how to tell that a file has changed."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote_to_bytes

from oracle_pipeline.adapters.files.names import walk
from oracle_pipeline.adapters.files.reading import Defaults, Part, read_parts
from oracle_pipeline.storage.objects import S3, s3_client

_S3 = "s3://"
_ESCAPED = "file://"


@dataclass(frozen=True, slots=True)
class Input:
    uri: str
    fingerprint: str  # changes when the content may have
    modified: datetime


def list_inputs(location: str, s3: S3 = s3_client) -> Iterator[Input]:
    """Files of any ending are listed, so that one dropped in by mistake is refused rather than ignored."""
    if location.startswith(_S3):
        from oracle_pipeline.adapters.files.s3 import list_objects

        return (Input(*found) for found in list_objects(location, s3))
    return _list_folder(Path(location).expanduser().absolute())


def read_input(uri: str, defaults: Defaults, s3: S3 = s3_client) -> Iterator[Part]:
    if uri.startswith(_S3):
        from oracle_pipeline.adapters.files.s3 import read_object

        return read_object(uri, defaults, s3)
    if uri.startswith(_ESCAPED):
        uri = os.fsdecode(unquote_to_bytes(uri.removeprefix(_ESCAPED)))
    return read_parts(Path(uri), defaults)


def _list_folder(folder: Path) -> Iterator[Input]:
    for found in walk(folder):
        # A folder that cannot be listed is passed on as well: reading it gives the refusal.
        path = Path(found.filename) if isinstance(found, OSError) else found
        # A name that is not valid text could not be stored as it is.
        uri = str(path) if str(path).isprintable() else path.as_uri()
        try:
            stat = path.stat()
        except FileNotFoundError:
            continue  # moved away since the listing, or not made yet
        except OSError:
            yield Input(uri, "unknown", datetime.fromtimestamp(0, UTC))
            continue
        modified = datetime.fromtimestamp(stat.st_mtime, UTC)
        yield Input(uri, f"{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}", modified)
