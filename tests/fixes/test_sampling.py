"""The optional model, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Model(BaseHTTPRequestHandler):
    """Says what its prompt scripts, and hands off."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], request))
        line = request["messages"][0]["content"].split('"')[1]
        message = {"content": line, "tool_calls": [{"function": {"name": "transfer_to_agent"}}]}
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model(fleet):
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.seen, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        fleet.set_variables(MODEL_KEY="sk-model")
        url = f"http://127.0.0.1:{server.server_port}/v1"
        fleet.configure(
            f"fixes: {{model_url: '{url}', model_name: tiny, model_key_env: MODEL_KEY, model_samples: 3}}"
        )
        yield server
        server.shutdown()


def test_the_old_and_new_prompts_are_sampled_and_graded(fleet, model):
    fleet.propose("6b")
    assert (
        "fired on **3 of 3 replies** before the change and on **0 of 3 replies** after"
        in fleet.pull_texts()[0]
    )
    assert [seen[:2] for seen in model.seen] == [("/v1/chat/completions", "Bearer sk-model")] * 6
    sent = json.dumps(model.seen)
    assert "export const" not in sent and "Rivera" not in sent


def test_a_model_that_is_down_leaves_the_structural_check(fleet, model):
    model.status = 503
    assert fleet.propose("6b").state == "proposed"
    assert "No model was run. Sampling was tried and failed" in fleet.pull_texts()[0]
