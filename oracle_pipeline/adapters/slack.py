"""Slack's Web API, with each failure sorted by what it means for a post. Nothing here retries."""

import hashlib
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPException
from typing import Any, Protocol

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web import SlackResponse

from oracle_pipeline.adapters.slack_faults import (
    Refused,
    SlackFault,
    Throttled,
    Unclear,
    Unreachable,
    fault_named,
)
from oracle_pipeline.writing.slack_text import to_slack

TIMEOUT_SECONDS = 10
PAGE_SIZE = 200
IDENTITY_TRIES = 3
UNSTATED_RETRY_AFTER = 5.0
EVENT_TYPE = "oracle_message_v1"  # with a dot in it, Slack would drop the metadata
POST = "chat.postMessage"

# An edit falls back to other defaults, so these go with every post and every edit.
_AS_WRITTEN = {"parse": "none", "link_names": False}
_BEFORE_SENDING = (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)


class Limits(Protocol):
    def check(self, method: str) -> None:
        """Raises Throttled while a Retry-After is in force."""

    def obey(self, method: str, seconds: float) -> None: ...


@dataclass(frozen=True, slots=True)
class Posted:
    channel: str
    ts: str
    thread_ts: str | None


@dataclass(frozen=True, slots=True)
class Page:
    found: Posted | None
    next_page: str | None


class Slack:
    def __init__(self, token: str, url: str, limits: Limits) -> None:
        # The default retry handler sends again after a hang-up, which posts twice.
        self._client = WebClient(token, base_url=url, timeout=TIMEOUT_SECONDS, retry_handlers=[])
        self._limits = limits

    def post(self, key: str, text: str, channel: str, thread_ts: str | None) -> Posted:
        body = {
            "channel": channel,
            "text": to_slack(text),
            "metadata": {
                "event_type": EVENT_TYPE,
                "event_payload": {"id": key[:200], "digest": _digest(key)},
            },
            "unfurl_links": False,
            "unfurl_media": False,
            **({"thread_ts": thread_ts} if thread_ts else {}),
        }
        answer = self._call(POST, json=body | _AS_WRITTEN)
        ts, message = answer.get("ts"), answer.get("message")
        if not isinstance(ts, str) or not isinstance(message, dict):
            raise Unclear("an incomplete answer")
        return Posted(answer.get("channel") or channel, ts, message.get("thread_ts"))

    def edit(self, channel: str, ts: str, text: str) -> None:
        """Metadata that is left out is kept."""
        self._call("chat.update", json={"channel": channel, "ts": ts, "text": to_slack(text)} | _AS_WRITTEN)

    def withdraw(self, channel: str, ts: str, note: str) -> None:
        """Deletes a message or, failing that, leaves only a note in its place."""
        try:
            self._call("chat.delete", json={"channel": channel, "ts": ts})
        except (Refused, Unclear):
            self._call("chat.update", json={"channel": channel, "ts": ts, "text": note, "metadata": {}})

    def root_of(self, channel: str, ts: str) -> str | None:
        """The root of the thread that a message is in, or None if it was deleted."""
        try:
            messages = self._read("conversations.replies", channel=channel, ts=ts, limit=1)["messages"]
        except Refused as refusal:
            if refusal.code == "thread_not_found":
                return None
            raise
        first = messages[0] if messages else {}
        return None if first.get("subtype") == "tombstone" else first.get("thread_ts") or ts

    def search_thread(self, key: str, channel: str, thread_ts: str, page: str | None) -> Page:
        answer = self._read("conversations.replies", channel=channel, ts=thread_ts, cursor=page)
        return self._search(answer, key, channel, thread_ts)

    def search_channel(self, key: str, channel: str, after_ts: str | None, page: str | None) -> Page:
        answer = self._read("conversations.history", channel=channel, oldest=after_ts, cursor=page)
        return self._search(answer, key, channel, None)

    def scopes(self) -> frozenset[str] | None:
        """None where Slack accepts the token but does not list them."""
        listed = _header(self._call("auth.test"), "x-oauth-scopes")
        return None if listed is None else frozenset(listed.replace(",", " ").split())

    def find_channel(self, name: str) -> str | None:
        """The id of a channel that the bot is in. Each kind needs its own scope, which the app may lack."""
        for kind in ("public_channel", "private_channel"):
            try:
                if found := next(
                    (one["id"] for one in self._channels(kind) if one.get("name") == name), None
                ):
                    return str(found)
            except SlackFault as fault:
                if fault.code != "missing_scope" and not fault.no_such_method:
                    raise
        return None

    def _channels(self, kind: str) -> Iterator[Mapping[str, Any]]:
        page: dict[str, str] = {}
        while True:
            answer = self._call("users.conversations", params={"types": kind, "limit": PAGE_SIZE, **page})
            yield from answer.get("channels") or ()
            if not (cursor := _next_page(answer)):
                return
            page = {"cursor": cursor}

    def newest_ts(self, channel: str) -> str | None:
        messages = self._read("conversations.history", channel=channel, limit=1)["messages"]
        return messages[0].get("ts") if messages else None

    def _search(self, answer: SlackResponse, key: str, channel: str, thread_ts: str | None) -> Page:
        for message in answer["messages"]:
            payload = (message.get("metadata") or {}).get("event_payload") or {}
            if payload.get("digest") == _digest(key) and self._is_ours(message):
                return Page(Posted(channel, message["ts"], thread_ts or message.get("thread_ts")), None)
        next_page = _next_page(answer)
        if answer.get("has_more") and not next_page:
            raise Unclear("an incomplete answer")
        return Page(None, next_page)

    def _is_ours(self, message: Mapping[str, Any]) -> bool:
        """Any app can read our metadata and copy it. With no author to compare, the metadata decides."""
        same = [message[name] == ours for name, ours in self._identity.items() if ours and message.get(name)]
        return any(same) or not same

    @cached_property
    def _identity(self) -> dict[str, str | None]:
        for _ in range(IDENTITY_TRIES):
            with suppress(Unclear):
                answer = self._call("auth.test")
                return {"bot_id": answer.get("bot_id"), "user": answer.get("user_id")}
        return {}

    def _read(self, method: str, limit: int = PAGE_SIZE, **arguments: str | None) -> SlackResponse:
        given = {name: value for name, value in arguments.items() if value}
        answer = self._call(method, params=given | {"limit": limit, "include_all_metadata": "true"})
        if not isinstance(answer.get("messages"), list):
            raise Unclear("an incomplete answer")
        return answer

    def _call(self, method: str, **request: Any) -> SlackResponse:
        self._limits.check(method)
        try:
            return self._client.api_call(method, **request)
        except SlackApiError as error:
            fault = _fault_in(error.response)
            if fault.retry_after:
                self._limits.obey(method, fault.retry_after)
            raise fault from None
        except (OSError, HTTPException, SlackClientError, ValueError, AttributeError) as error:
            # The last two are what the SDK raises for a body that is not a JSON object.
            cause = getattr(error, "reason", error)
            kind = Unreachable if isinstance(cause, _BEFORE_SENDING) else Unclear
            raise kind(type(cause).__name__) from None


def _fault_in(answer: SlackResponse) -> SlackFault:
    code = answer.data.get("error") if isinstance(answer.data, dict) else None
    if not (isinstance(code, str) and code.isidentifier()) or answer.status_code >= 500:
        code = f"HTTP {answer.status_code}"
    stated = (_header(answer, "retry-after") or "").strip()
    seconds = float(stated) if stated.replace(".", "", 1).isdecimal() and len(stated) < 9 else None
    if answer.status_code == 429 or code in ("ratelimited", "rate_limited"):
        return Throttled(code, UNSTATED_RETRY_AFTER if seconds is None else max(seconds, 1))
    return fault_named(code, seconds or 0)


def _next_page(answer: SlackResponse) -> str | None:
    return (answer.get("response_metadata") or {}).get("next_cursor") or None


def _header(answer: SlackResponse, name: str) -> str | None:
    return next((str(value) for key, value in answer.headers.items() if key.lower() == name), None)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]
