"""A model at an OpenAI-compatible endpoint. No error repeats its answer, which may echo the request."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import httpx

from oracle_pipeline.catalog.model import FixSettings
from oracle_pipeline.model.backoff import back_off
from oracle_pipeline.model.conversation import ToolCall, ToolSpec
from oracle_pipeline.model.errors import OracleError

TIMEOUT_SECONDS = 120
RETRIES = 2
FIRST_PAUSE = timedelta(seconds=1)
LONGEST_PAUSE = timedelta(seconds=60)

# Tried in turn until one is taken. A model that wants the second spends much of its limit on reasoning.
_OPTIONS: tuple[dict[str, int], ...] = (
    {"max_tokens": 400, "temperature": 1},
    {"max_completion_tokens": 4000},
    {},
)
_REFUSALS = (400, 413, 422)


class RequestRefused(OracleError):
    """This request will not do, as when it is too long. Another may."""


class OutOfRequests(OracleError):
    pass


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...]  # with no results


class ChatModel:
    def __init__(self, settings: FixSettings, environment: Mapping[str, str]) -> None:
        if not settings.model_url:
            raise OracleError("fixes.model_url: not set; name an OpenAI-compatible endpoint in the catalog")
        key = environment.get(settings.model_key_env or "", "").strip()
        if settings.model_key_env and not key:
            raise OracleError(f"fixes.model_key_env: {settings.model_key_env} is not set")
        self._settings = settings
        self._url = f"{settings.model_url.rstrip('/')}/chat/completions"
        self._headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {key}"} if key else {}
        )
        self._client = httpx.Client(timeout=TIMEOUT_SECONDS)
        self._options = _OPTIONS
        self.requests = 0

    def close(self) -> None:
        self._client.close()

    def ask(self, messages: Sequence[Mapping[str, Any]], tools: Sequence[ToolSpec]) -> Reply:
        fields = {
            "model": self._settings.model_name,
            "messages": messages,
            "tools": list(map(_function, tools)),
        }
        request = {name: value for name, value in fields.items() if value}
        for options in self._options:
            response = self._post(request | options)
            if response.is_success:
                self._options = (options,)
                return _reply(response)
            if response.status_code not in _REFUSALS:
                break
        kind = RequestRefused if response.status_code in _REFUSALS else OracleError
        raise kind(f"fixes.model_url: the model answered {response.status_code}")

    def _post(self, request: Mapping[str, Any]) -> httpx.Response:
        for failures in range(RETRIES):
            response = self._post_once(request)
            if response.status_code != 429 and not response.is_server_error:
                return response
            asked = response.headers.get("retry-after", "")
            pause = int(asked) if asked.isdecimal() else back_off(failures, FIRST_PAUSE).total_seconds()
            time.sleep(min(pause, LONGEST_PAUSE.total_seconds()))
        return self._post_once(request)

    def _post_once(self, request: Mapping[str, Any]) -> httpx.Response:
        if self.requests >= self._settings.max_requests:
            raise OutOfRequests(f"fixes.max_requests: all {self.requests} requests are used")
        self.requests += 1
        try:
            return self._client.post(self._url, content=json.dumps(request), headers=self._headers)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise OracleError(f"fixes.model_url: the model did not answer: {type(error).__name__}") from None


def _function(tool: ToolSpec) -> dict[str, Any]:
    parameters = json.loads(tool.schema) if tool.schema else {"type": "object", "properties": {}}
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def _reply(response: httpx.Response) -> Reply:
    try:
        message = response.json()["choices"][0]["message"]
        content = message.get("content") or message.get("refusal") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        return Reply(text.strip(), tuple(_call(call["function"]) for call in message.get("tool_calls") or ()))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise OracleError("fixes.model_url: the answer is not a chat completion") from None


def _call(function: Mapping[str, Any]) -> ToolCall:
    arguments = function.get("arguments") or "{}"
    return ToolCall(
        function["name"].strip(), arguments if isinstance(arguments, str) else json.dumps(arguments)
    )
