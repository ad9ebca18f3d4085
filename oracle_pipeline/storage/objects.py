"""Whole objects, in a folder or on S3. A reader sees an object's old bytes or its new ones, never a mix."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from oracle_pipeline.model.errors import OracleError

S3 = Callable[[], Any]  # makes a client


class Objects(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> None: ...

    def delete(self, key: str) -> None: ...

    def delete_drafts(self, folder: str) -> None:
        """What killed writers left below a folder. Call it under the lock that its writers hold."""

    def keys(self, folder: str) -> list[str]:
        """Every key below a folder, sorted."""

    def address(self, key: str) -> str:
        """A path, or an s3:// address."""


def s3_client() -> Any:
    """For commands. Under Dagster the `s3` resource makes the client."""
    import boto3

    from oracle_pipeline.storage.aws import PATIENCE

    return boto3.client("s3", config=PATIENCE)


def open_objects(location: str, s3: S3 = s3_client) -> Objects:
    if location.startswith("s3://"):
        return S3Objects(location, s3())
    if "://" in location:
        raise OracleError(f"ORACLE_STORE: expected an s3:// address or a folder, not {location!r}")
    return LocalObjects(Path(location))


class LocalObjects:
    def __init__(self, root: Path) -> None:
        self._root = root

    def get(self, key: str) -> bytes | None:
        try:
            return (self._root / key).read_bytes()
        except FileNotFoundError:
            return None

    def put(self, key: str, data: bytes) -> None:
        path = self._root / key
        path.parent.mkdir(parents=True, exist_ok=True)
        # The leading dot hides a half-written file from pandas, DuckDB and `keys`.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            draft = Path(folder, "draft")
            try:
                draft.write_bytes(data)
            except OSError as error:  # a failed write names no file
                raise OSError(error.errno, error.strerror, str(path)) from None
            draft.replace(path)

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)

    def delete_drafts(self, folder: str) -> None:
        for draft in (self._root / folder).glob("*/.*/draft"):
            shutil.rmtree(draft.parent)

    def keys(self, folder: str) -> list[str]:
        found = []
        for parent, folders, files in os.walk(self._root / folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += [Path(parent, name).relative_to(self._root).as_posix() for name in files]
        return sorted(found)

    def address(self, key: str) -> str:
        return str(self._root / key)


class S3Objects:
    def __init__(self, address: str, client: Any) -> None:
        self._bucket, _, prefix = address.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        self._client = client

    def get(self, key: str) -> bytes | None:
        with self._reporting(key):
            try:
                return bytes(
                    self._client.get_object(Bucket=self._bucket, Key=self._prefix + key)["Body"].read()
                )
            except self._client.exceptions.NoSuchKey:
                return None

    def put(self, key: str, data: bytes) -> None:
        with self._reporting(key):
            self._client.put_object(Bucket=self._bucket, Key=self._prefix + key, Body=data)

    def delete(self, key: str) -> None:
        with self._reporting(key):
            self._client.delete_object(Bucket=self._bucket, Key=self._prefix + key)

    def delete_drafts(self, folder: str) -> None:
        """An upload that is cut off leaves nothing."""

    def keys(self, folder: str) -> list[str]:
        with self._reporting(folder):
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/"
            )
            return sorted(
                item["Key"].removeprefix(self._prefix) for page in pages for item in page.get("Contents", ())
            )

    def address(self, key: str) -> str:
        return f"s3://{self._bucket}/{self._prefix}{key}"

    @contextmanager
    def _reporting(self, key: str) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        from oracle_pipeline.storage.aws import cause_of

        try:
            yield
        except (BotoCoreError, ClientError) as error:
            raise OracleError(f"{self.address(key)}: {cause_of(error)}") from None
