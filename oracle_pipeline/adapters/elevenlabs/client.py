"""The two calls that read conversations from ElevenLabs Agents."""

import time
from typing import Any
from urllib.parse import quote

import httpx

from oracle_pipeline.model.errors import OracleError

PAGE_SIZE = 100
TIMEOUT_SECONDS = 20
LONGEST_SLEEP = 5  # seconds; a longer wait is left to a later poll
DEFAULT_WAIT = 60
LONGEST_WAIT = 3600
_ATTEMPTS = 3
_CONVERSATIONS = "v1/convai/conversations"


class Throttled(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class Failed(OracleError):
    """Holds the status, or None for no answer. Never the body, which may quote a conversation."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(f"the ElevenLabs API {cause}")
        self.status = status


class ElevenLabs:
    def __init__(self, url: str, key: str) -> None:
        try:
            self._http = httpx.Client(
                base_url=url, headers={"xi-api-key": key.strip()}, timeout=TIMEOUT_SECONDS
            )
        except (httpx.InvalidURL, ValueError):
            raise OracleError("ORACLE_ELEVENLABS_URL or ELEVENLABS_API_KEY is malformed") from None

    def close(self) -> None:
        self._http.close()

    def list_page(self, agent_id: str | None, after: int, before: int, cursor: str | None) -> bytes:
        """Summaries of the conversations that began between two Unix times."""
        filters = {"agent_id": agent_id, "call_start_after_unix": after, "call_start_before_unix": before}
        return self._get(_CONVERSATIONS, filters | {"page_size": PAGE_SIZE, "cursor": cursor})

    def conversation(self, conversation_id: str) -> bytes:
        return self._get(f"{_CONVERSATIONS}/{quote(conversation_id, safe='')}", {})

    def _get(self, path: str, parameters: dict[str, Any]) -> bytes:
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                answer = self._http.get(path, params={k: v for k, v in parameters.items() if v is not None})
            except httpx.HTTPError as error:
                raise Failed(f"cannot be reached ({type(error).__name__})") from None
            if answer.status_code != httpx.codes.TOO_MANY_REQUESTS:
                break
            wait = _retry_after(answer)
            if wait > LONGEST_SLEEP or attempt == _ATTEMPTS:
                raise Throttled(wait)
            time.sleep(wait)
        if not answer.is_success:
            advice = ": check ELEVENLABS_API_KEY" if answer.status_code in (401, 403) else ""
            raise Failed(f"answered {answer.status_code}{advice}", answer.status_code)
        return answer.content


def _retry_after(answer: httpx.Response) -> float:
    try:
        seconds = float(answer.headers.get("retry-after", ""))
    except ValueError:
        return DEFAULT_WAIT
    return min(seconds, LONGEST_WAIT) if seconds >= 0 else DEFAULT_WAIT
