"""An OpenAI-compatible endpoint on loopback, whose replies a test scripts."""

import json
import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from oracle_pipeline.adapters import chat_model


def reply(text=None, tool=None, **arguments):
    calls = [{"function": {"name": tool, "arguments": json.dumps(arguments)}}] if tool else None
    return {"content": text, "tool_calls": calls}


def follows_its_script(request):
    """Says what its prompt scripts, and hands off."""
    return reply(request["messages"][0]["content"].split('"')[1], "transfer_to_agent")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], request))
        status = self.server.status_for(request)
        message = self.server.answer(request) if status == 200 else None
        self.send_response(status)
        self.end_headers()
        # Real endpoints repeat the request in their errors.
        self.wfile.write(
            json.dumps({"choices": [{"message": message}]} if message else {"error": request}).encode()
        )

    def log_message(self, *_):
        pass


@contextmanager
def running_model(answer=follows_its_script):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.answer, server.status_for = [], answer, lambda _: 200
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def model(fleet, monkeypatch):
    """Also points the fleet at it. Retries do not pause."""
    monkeypatch.setattr(chat_model, "FIRST_PAUSE", timedelta())
    monkeypatch.setenv("MODEL_KEY", "sk-model")
    with running_model() as server:
        fleet.set_variables(MODEL_KEY="sk-model")
        url = server.url
        fleet.configure(
            f"fixes: {{model_url: '{url}', model_name: tiny, model_key_env: MODEL_KEY, model_samples: 3}}"
        )
        yield server
