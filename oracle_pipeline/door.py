"""The push door: a team's own grader calls `on_low_turn` to have a turn explained at once.

It runs inside someone else's service, so it loads little, never raises and never holds the caller up.
"""

import json
import threading
import time
from collections.abc import Mapping
from typing import Any

from oracle_pipeline.model.payload import check_payload, turn_id

DEADLINE_SECONDS = 1.7  # leaves room, under 2 seconds, for a busy machine
SHUT_SECONDS = 300
MAX_ANSWER_BYTES = 65536

LAUNCH = """
mutation ($params: ExecutionParams!) {
  launchRun(executionParams: $params) { __typename }
}
"""
JOB = {"repositoryLocationName": "oracle", "repositoryName": "__repository__", "jobName": "flagged_turn"}

_shut_until: dict[str, float] = {}  # by address


def on_low_turn(payload: Mapping[str, Any]) -> str:
    """Answers `started` or `refused:<reason>`. Pushing a turn again is harmless."""
    try:
        from oracle_pipeline.settings import dagster_url

        if reason := check_payload(payload):
            return f"refused:{reason}"
        url = dagster_url()
        if not url.lower().startswith(("http://", "https://")):
            return "refused:not_configured"
        if url in _shut_until and time.monotonic() < _shut_until[url]:
            return "refused:door_shut"
        outcome = _dial_in_time(url, dict(payload))
        if outcome != "started":
            _shut_until[url] = time.monotonic() + SHUT_SECONDS
        return outcome
    except Exception:
        return "refused:internal_error"


def _dial_in_time(url: str, payload: dict[str, Any]) -> str:
    """In a thread, since a socket's timeout covers neither a name lookup nor an answer that trickles in."""
    outcomes: list[str] = []
    dial = threading.Thread(target=lambda: outcomes.append(_dial(url, payload)), daemon=True)
    dial.start()
    dial.join(DEADLINE_SECONDS)
    return outcomes[0] if outcomes else "refused:timeout"


def _dial(url: str, payload: dict[str, Any]) -> str:
    try:
        from urllib.request import Request, urlopen

        endpoint = url.rstrip("/").removesuffix("/graphql") + "/graphql"
        request = Request(endpoint, _launch_request(payload), {"Content-Type": "application/json"})
        with urlopen(request, timeout=DEADLINE_SECONDS + 1) as answer:
            result = json.loads(answer.read(MAX_ANSWER_BYTES))["data"]["launchRun"]["__typename"]
    except Exception:
        return "refused:dial_failed"
    return "started" if result == "LaunchRunSuccess" else "refused:not_launched"


def _launch_request(payload: dict[str, Any]) -> bytes:
    from oracle_pipeline.privacy.pseudonyms import Pseudonyms
    from oracle_pipeline.settings import id_key

    # Dagster keeps and shows a run's config, so an id that is a phone number must not get that far.
    ids = Pseudonyms(id_key())
    conversation, turn = ids.of(payload["conversationId"]), ids.of_turn(payload["turnKey"])
    public = payload | {"conversationId": conversation, "turnKey": turn}
    if payload.get("propertyId"):
        # The catalog may list it, which only the run can tell, so there it has to be found by its hash.
        public["propertyId"] = ids.of(payload["propertyId"])
    config = {"conversation": conversation, "turn": turn, "payload": json.dumps(public)}
    params = {
        "selector": JOB,
        "runConfigData": {"ops": {"start_turn": {"config": config}}},
        "executionMetadata": {"tags": [{"key": "oracle/turn", "value": turn_id(conversation, turn)}]},
    }
    return json.dumps({"query": LAUNCH, "variables": {"params": params}}).encode()
