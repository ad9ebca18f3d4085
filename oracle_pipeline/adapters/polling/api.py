"""Requests to a platform's API, within its rate limit."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import httpx

from oracle_pipeline.adapters.files.json_text import parse_values
from oracle_pipeline.adapters.files.refusal import Unreadable
from oracle_pipeline.formats.values import object_at
from oracle_pipeline.model.errors import OracleError

PAGE_SIZE = 100
TIMEOUT_SECONDS = 20
LONGEST_SLEEP = 5  # seconds; a longer wait is left to a later poll
DEFAULT_WAIT = 60
LONGEST_WAIT = 3600
_ATTEMPTS = 3


class Throttled(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class Failed(OracleError):
    """Holds the status, or None for no answer. Never the body, which may quote a conversation."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, title: str, url: str, headers: Mapping[str, str], key_setting: str) -> None:
        self.title = title
        self._key_setting = key_setting
        self._url_setting = f"ORACLE_{title.upper()}_URL"
        try:
            self._http = httpx.Client(base_url=url, headers=headers, timeout=TIMEOUT_SECONDS)
        except (httpx.InvalidURL, ValueError):
            raise OracleError(f"{self._url_setting} or {key_setting} is malformed") from None

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, query: Mapping[str, Any]) -> Any:
        return self._ask("GET", path, params=_without_nulls(query))

    def post(self, path: str, body: Mapping[str, Any]) -> Any:
        return self._ask("POST", path, json=_without_nulls(body))

    def get_one(self, path: str, name: str) -> dict[str, Any]:
        return object_at(self.get(f"{path}/{quote(name, safe='')}", {}))

    def listed(self, items: Any) -> list[dict[str, Any]]:
        if not isinstance(items, list):
            raise self.failure(f"answered without a list of conversations: check {self._url_setting}")
        return [object_at(item) for item in items]

    def failure(self, cause: str, status: int | None = None) -> Failed:
        return Failed(f"the {self.title} API {cause}", status)

    def _ask(self, method: str, path: str, **content: Any) -> Any:
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                answer = self._http.request(method, path, **content)
            except httpx.HTTPError as error:
                raise self.failure(f"cannot be reached ({type(error).__name__})") from None
            if answer.status_code != httpx.codes.TOO_MANY_REQUESTS:
                break
            wait = _retry_after(answer)
            if wait > LONGEST_SLEEP or attempt == _ATTEMPTS:
                raise Throttled(wait)
            time.sleep(wait)
        if not answer.is_success:
            advice = f": check {self._key_setting}" if answer.status_code in (401, 403) else ""
            raise self.failure(f"answered {answer.status_code}{advice}", answer.status_code)
        try:
            return next(iter(parse_values(answer.content)), None)
        except Unreadable as error:
            raise self.failure(f"sent an answer that {error.reason}") from None


def bearer(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {(key or '').strip()}"}


def iso_time(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _without_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _retry_after(answer: httpx.Response) -> float:
    try:
        seconds = float(answer.headers.get("retry-after", ""))
    except ValueError:
        return DEFAULT_WAIT
    return min(seconds, LONGEST_WAIT) if seconds >= 0 else DEFAULT_WAIT
