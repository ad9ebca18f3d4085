"""Input under an S3 prefix."""

import shutil
from collections.abc import Iterator
from datetime import datetime
from tempfile import SpooledTemporaryFile

from botocore.exceptions import BotoCoreError, ClientError

from oracle_pipeline.adapters.files.names import is_passed_over
from oracle_pipeline.adapters.files.reading import Defaults, Part, read_stream
from oracle_pipeline.adapters.files.refusal import Refusal, printable_name
from oracle_pipeline.adapters.files.streams import MEGABYTE
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.aws import cause_of
from oracle_pipeline.storage.objects import S3

# Faults of one object. Any other is the service's, and ends the look. Either way the object is tried again.
_OBJECT_FAULTS = ("NoSuchKey", "AccessDenied", "InvalidObjectState", "KMS.")
_HELD_IN_MEMORY = 16 * MEGABYTE


def list_objects(location: str, s3: S3) -> Iterator[tuple[str, str, datetime]]:
    """Address, ETag and time of each. Keys do not sort by time, so the whole prefix is listed."""
    bucket, prefix = _split(location)
    prefix = prefix.rstrip("/") + "/" if prefix else ""
    try:
        pages = s3().get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=bucket, Prefix=prefix):
            for item in page.get("Contents", []):
                parts = item["Key"].removeprefix(prefix).split("/")
                if parts[-1] and not any(map(is_passed_over, parts)):
                    yield f"s3://{bucket}/{item['Key']}", item["ETag"].strip('"'), item["LastModified"]
    except (BotoCoreError, ClientError) as error:
        raise OracleError(f"{location} cannot be listed: {cause_of(error)}") from None


def read_object(uri: str, defaults: Defaults, s3: S3) -> Iterator[Part]:
    bucket, key = _split(uri)
    # Fetched whole first, so that a dropped connection is never taken for a broken file.
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as copy:
        try:
            body = s3().get_object(Bucket=bucket, Key=key)["Body"]
            shutil.copyfileobj(body, copy)
        except (BotoCoreError, ClientError) as error:
            if not cause_of(error).startswith(_OBJECT_FAULTS):
                raise OracleError(f"an object in s3://{bucket} cannot be read: {cause_of(error)}") from None
            yield Refusal(printable_name(uri), "", f"cannot be read: {cause_of(error)}", unfetched=True)
            return
        copy.seek(0)
        yield from read_stream(uri, lambda: copy, defaults)


def _split(uri: str) -> tuple[str, str]:
    bucket, _, key = uri.removeprefix("s3://").partition("/")
    return bucket, key
