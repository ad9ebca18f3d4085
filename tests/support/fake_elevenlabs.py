"""The ElevenLabs conversations API on loopback.

`faults` is a list of (path ending, status, headers): each answers the next matching request, once.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "test-key"


class FakeElevenLabs:
    keys = (KEY,)

    def __init__(self, page_size=100):
        self.page_size = page_size
        self.conversations = {}
        self.faults = []
        self.requests = []
        self._server = HTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add(self, name, started_at, status="done", agent_id="agent_triage", **fields):
        self.conversations[name] = {
            "conversation_id": name,
            "agent_id": agent_id,
            "status": status,
            "transcript": [{"role": "agent", "message": "Hello.", "time_in_call_secs": 0}],
            "metadata": {"start_time_unix_secs": int(started_at.timestamp())},
        } | fields

    def answer(self, path, query, key):
        self.requests.append((path, query))
        if key not in self.keys:
            return 401, {}, {"detail": "invalid_api_key"}
        if fault := next((f for f in self.faults if path.endswith(f[0])), None):
            self.faults.remove(fault)
            return fault[1], fault[2], {"detail": "a body that must not be repeated"}
        return self.route(path, query)

    def route(self, path, query):
        if path == "/v1/convai/conversations":
            return 200, {}, self._page(query)
        found = self.conversations.get(path.removeprefix("/v1/convai/conversations/"))
        return (200, {}, found) if found else (404, {}, {"detail": "not found"})

    def _page(self, query):
        summaries = [
            {name: c[name] for name in ("conversation_id", "agent_id", "status")} | c["metadata"]
            for c in self.conversations.values()
            if query.get("agent_id", c["agent_id"]) == c["agent_id"]
        ]
        after, before = int(query["call_start_after_unix"]), int(query["call_start_before_unix"])
        listed = [s for s in summaries if after < s["start_time_unix_secs"] < before]
        listed.sort(key=lambda summary: -summary["start_time_unix_secs"])
        start = int(query.get("cursor", 0))
        end = start + min(self.page_size, int(query.get("page_size", 30)))
        more = end < len(listed)
        return {
            "conversations": listed[start:end],
            "has_more": more,
            "next_cursor": str(end) if more else None,
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        posted = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = json.loads(posted) if posted else dict(parse_qsl(url.query))
        key = self.headers.get("xi-api-key") or self.headers.get("Authorization")
        status, headers, body = self.server.fake.answer(url.path, query, key)
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in (
            headers | {"Content-Length": len(data), "Content-Type": "application/json"}
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
