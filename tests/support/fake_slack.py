"""A Slack on loopback, with the real one's awkward habits.

with FakeSlack() as slack:
    os.environ.update(slack.env)
    root = slack.add_message("C0CAMELLIA", "A call came in")     # by someone else
    slack.fail_next("chat.postMessage", "hang_up_after")
    slack.fail_randomly(0.2, seed=1)                             # and 0 to stop
    slack.ours("C0CAMELLIA", thread_ts=root)                     # what the Oracle has posted there
"""

import json
import random
import re
import threading
import time
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "xoxb-loopback-only"
BOT = {"bot_id": "B0ORACLE", "user": "U0ORACLE"}
POST, UPDATE, DELETE = "chat.postMessage", "chat.update", "chat.delete"
REPLIES, HISTORY = "conversations.replies", "conversations.history"

# A fault is an HTTP status, "hang_up", "garbage" or an error's name. With "_after", the call takes effect.
FAULTS = (
    "hang_up", "hang_up_after", "internal_error", "internal_error_after", "fatal_error_after", "500",
    "502_after", "503", "service_unavailable", "request_timeout_after", "something_new_after",
    "garbage_after", "429", "rate_limited",
)  # fmt: skip
REFUSALS = ("invalid_auth", "not_in_channel", "restricted_action")
_SCOPES = {POST: "chat:write", UPDATE: "chat:write", DELETE: "chat:write"}
_SCOPES |= {REPLIES: "channels:history", HISTORY: "channels:history"}

Call = namedtuple("Call", "method arguments at fault")


class Refusal(Exception):
    pass


class FakeSlack:
    def __init__(self, clock=time.time):
        self.clock = clock
        self.messages = []  # every one that has not been deleted, oldest first
        self.calls = []
        self.too_soon = []  # calls made against a Retry-After
        self.scopes = {"chat:write", "channels:history", "groups:history", "channels:read", "groups:read"}
        self.names = {}  # id by name. Only a post takes a name
        self.refusing = {}  # error by channel, such as not_in_channel
        self.absent_methods = set()
        self.down = None  # a fault that strikes every call
        self.page_size = 1000
        self.read_lag = 0  # the seconds before a post can be read
        self.retry_after = 1
        self.before_call = self.after_call = None  # called with (method, arguments), outside the lock
        self._planned = []
        self.fail_randomly(0)
        self._limited_until, self._count = {}, 0
        self._lock = threading.RLock()
        self._port = 0
        self.start()
        self.url = f"http://127.0.0.1:{self._port}/api/"
        self.env = {"ORACLE_SLACK_URL": self.url, "SLACK_BOT_TOKEN": TOKEN}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), _Handler)
        self._server.slack, self._port = self, self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        """Connections are refused until `start`."""
        self._server.shutdown()
        self._server.server_close()

    def fail_next(self, method, fault, times=1):
        self._planned += [(method, fault)] * times

    def fail_randomly(self, rate, seed=0, faults=FAULTS):
        self._rate, self._random, self._faults = rate, random.Random(seed), faults

    def add_message(self, channel, text, thread_ts=None, ts=None, **fields):
        with self._lock:
            self._count += 1
            ts = ts or f"1800000000.{self._count:06d}"
            message = {"channel": channel, "ts": ts, "text": text, "user": "U0PERSON", "readable_at": 0}
            self.messages.append(message | ({"thread_ts": thread_ts} if thread_ts else {}) | fields)
        return ts

    def delete(self, channel, ts):
        """A root that has replies leaves a tombstone."""
        with self._lock:
            message = self._find(channel, ts)
            if self._replies(channel, ts):
                message.pop("metadata", None)
                message.update(subtype="tombstone", text="This message was deleted.", user="USLACKBOT")
            else:
                self.messages.remove(message)

    def ours(self, channel=None, **fields):
        """`thread_ts=None` gives the top-level ones."""
        wanted = fields | {"user": BOT["user"]} | ({"channel": channel} if channel else {})
        with self._lock:
            return [m for m in self.messages if all(m.get(name) == value for name, value in wanted.items())]

    def calls_to(self, method):
        return [call for call in self.calls if call.method == method]

    def serve(self, method, arguments, token):
        """The status, headers and body, or None to hang up."""
        if self.before_call:
            self.before_call(method, arguments)
        with self._lock:
            fault = self._fault_for(method)
            self.calls.append(Call(method, arguments, self.clock(), fault))
            body = self._answer(method, arguments, token) if not fault or fault.endswith("_after") else None
        if self.after_call:
            self.after_call(method, arguments)
        if fault:
            return self._failure(fault.removesuffix("_after"))
        return 200, {"x-oauth-scopes": ",".join(sorted(self.scopes))}, json.dumps(body)

    def _fault_for(self, method):
        if self.clock() < self._limited_until.get(method, 0):
            self.too_soon.append(method)
            return "429"
        fault = self.down
        if planned := next((plan for plan in self._planned if plan[0] == method), None):
            self._planned.remove(planned)
            fault = planned[1]
        elif self._random.random() < self._rate:
            fault = self._random.choice(self._faults)
        if fault in ("429", "rate_limited"):
            self._limited_until[method] = self.clock() + self.retry_after
        return fault

    def _failure(self, fault):
        if fault == "hang_up":
            return None
        if fault in ("429", "rate_limited"):
            status, error = (429, "ratelimited") if fault == "429" else (200, fault)
            return status, {"Retry-After": str(self.retry_after)}, json.dumps({"ok": False, "error": error})
        if fault.isdecimal() or fault == "garbage":
            return int(fault) if fault.isdecimal() else 200, {}, "<html>Something went wrong</html>"
        return 200, {}, json.dumps({"ok": False, "error": fault})

    def _answer(self, method, arguments, token):
        methods = {
            POST: self._post,
            UPDATE: self._update,
            DELETE: self._delete,
            REPLIES: self._thread,
            HISTORY: self._history,
            "users.conversations": self._channels,
            "auth.test": lambda *_: {"bot_id": BOT["bot_id"], "user_id": BOT["user"]},
        }
        channel = arguments.get("channel")
        try:
            if method not in methods or method in self.absent_methods:
                raise Refusal("unknown_method")
            if token != TOKEN:
                raise Refusal("invalid_auth")
            if method in _SCOPES and _SCOPES[method] not in self.scopes:
                raise Refusal("missing_scope")
            if channel and channel.removeprefix("#") in self.names:
                if method != POST:
                    raise Refusal("channel_not_found")
                channel = self.names[channel.removeprefix("#")]
            if channel in self.refusing:
                raise Refusal(self.refusing[channel])
            return {"ok": True} | methods[method](channel, arguments)
        except Refusal as refusal:
            return {"ok": False, "error": str(refusal)}

    def _channels(self, _, arguments):
        """All are public, and come one to a page."""
        is_public = arguments["types"] == "public_channel"
        if ("channels:read" if is_public else "groups:read") not in self.scopes:
            raise Refusal("missing_scope")
        listed = [{"id": id_, "name": name} for name, id_ in self.names.items() if is_public]
        at = int(arguments.get("cursor", 0))
        following = str(at + 1) if at + 1 < len(listed) else ""
        return {"channels": listed[at : at + 1], "response_metadata": {"next_cursor": following}}

    def _post(self, channel, arguments):
        if not arguments.get("text"):
            raise Refusal("no_text")
        # A reply to a deleted message succeeds, at the top level.
        root = self._find(channel, arguments.get("thread_ts"))
        thread_ts = root and root.get("thread_ts", root["ts"])
        text, readable_at = _as_stored(arguments, arguments.get("parse")), self.clock() + self.read_lag
        for start in range(0, min(len(text), 40000), 4000):
            ts = self.add_message(
                channel, text[start : start + 4000], thread_ts, readable_at=readable_at, **BOT
            )
        message = self._find(channel, ts)
        _keep_metadata(message, arguments)
        return {"channel": channel, "ts": ts, "message": _shown(message, with_payload=True)}

    def _update(self, channel, arguments):
        message = self._own(channel, arguments, "cant_update_message")
        if len(arguments["text"].encode()) > 4000:
            raise Refusal("msg_too_long")
        message["text"] = _as_stored(arguments, arguments.get("parse", "client"))
        _keep_metadata(message, arguments)
        return {"channel": channel, "ts": message["ts"], "text": message["text"]}

    def _delete(self, channel, arguments):
        self.delete(channel, self._own(channel, arguments, "cant_delete_message")["ts"])
        return {}

    def _thread(self, channel, arguments):
        first = self._find(channel, arguments.get("ts"))
        if first is None or first["readable_at"] > self.clock():
            raise Refusal("thread_not_found")
        return self._page([first, *self._replies(channel, first["ts"])], arguments, default_limit=1000)

    def _history(self, channel, arguments):
        oldest = arguments.get("oldest", "")
        top = [
            m for m in self.messages if m["channel"] == channel and "thread_ts" not in m and m["ts"] > oldest
        ]
        return self._page(top[::-1], arguments, default_limit=100)

    def _page(self, messages, arguments, default_limit):
        """Pages are cut before unreadable posts are left out, so a short page is not the end."""
        stamps, cursor = [m["ts"] for m in messages], arguments.get("cursor")
        if cursor and cursor not in stamps:
            raise Refusal("invalid_cursor")
        start = stamps.index(cursor) if cursor else 0
        end = start + min(int(arguments.get("limit", default_limit)), self.page_size)
        with_payload = arguments.get("include_all_metadata") in ("1", "true", True)
        return {
            "messages": [
                _shown(m, with_payload) for m in messages[start:end] if m["readable_at"] <= self.clock()
            ],
            "has_more": end < len(stamps),
            "response_metadata": {"next_cursor": stamps[end] if end < len(stamps) else ""},
        }

    def _own(self, channel, arguments, error):
        message = self._find(channel, arguments.get("ts"))
        if message is None or message.get("subtype") == "tombstone":
            raise Refusal("message_not_found")
        if message["user"] != BOT["user"]:
            raise Refusal(error)
        return message

    def _find(self, channel, ts):
        return next((m for m in self.messages if m["ts"] == ts and m["channel"] == channel), None)

    def _replies(self, channel, ts):
        return [m for m in self.messages if m.get("thread_ts") == ts and m["channel"] == channel]


def _as_stored(arguments, parse):
    text = arguments["text"]
    if arguments.get("link_names"):
        text = re.sub(r"@(here|channel|everyone)", r"<!\1>", text)
    return text if parse == "none" else re.sub(r"(?<!<)(https?://[^\s>]+)", r"<\1>", text)


def _keep_metadata(message, arguments):
    metadata = arguments.get("metadata")
    if metadata == {}:
        message.pop("metadata", None)
    elif metadata and re.fullmatch(r"[\w-]+", metadata["event_type"]):
        message["metadata"] = metadata


def _shown(message, with_payload):
    shown = {name: value for name, value in message.items() if name not in ("channel", "readable_at")}
    if "metadata" in shown and not with_payload:
        shown["metadata"] = {"event_type": shown["metadata"]["event_type"]}
    return shown


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("Content-Length") or 0)
        body = self.rfile.read(length)
        if len(body) < length:  # the sender was killed
            return
        is_json = "json" in self.headers.get("Content-Type", "")
        arguments = json.loads(body) if body and is_json else dict(parse_qsl(body.decode()))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        answer = self.server.slack.serve(urlsplit(self.path).path.removeprefix("/api/"), arguments, token)
        if answer is None:
            return
        status, headers, text = answer
        try:
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(text.encode())}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass
