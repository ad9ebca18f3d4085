"""Vapi's, Retell's and Langfuse's APIs on loopback, with the paths and paging that their SDKs use."""

import operator
from base64 import b64encode
from datetime import datetime

from tests.support.fake_elevenlabs import KEY, FakeElevenLabs

_BOUNDS = {"Ge": operator.ge, "Gt": operator.gt, "Le": operator.le, "Lt": operator.lt}
_at = datetime.fromisoformat


class FakePlatforms(FakeElevenLabs):
    keys = (f"Bearer {KEY}", "Basic " + b64encode(f"public:{KEY}".encode()).decode())

    def __init__(self, page_size=100):
        super().__init__(page_size)
        self.vapi, self.retell, self.observations, self.scores = {}, {}, [], []

    def route(self, path, query):
        if path == "/call":
            return 200, {}, self._vapi_list(query)
        if path in ("/v3/list-calls", "/v3/list-chats"):
            return 200, {}, self._retell_list(path[-5:-1], query)
        if path == "/api/public/v2/observations":
            return 200, {}, self._langfuse_page(self._observations(query), query)
        if path == "/api/public/v3/scores":
            scores = [score for score in self.scores if score["subject"]["id"] == query["traceId"]]
            return 200, {}, self._langfuse_page(scores, query)
        folder, _, name = path.rpartition("/")
        found = (self.vapi if folder == "/call" else self.retell).get(name)
        is_there = found and folder in ("/call", "/get-chat" if "chat_id" in found else "/v2/get-call")
        return (200, {}, found) if is_there else (404, {}, {})

    def _vapi_list(self, query):
        bounds = [
            (name[:-2], _BOUNDS[name[-2:]], _at(at)) for name, at in query.items() if name[-2:] in _BOUNDS
        ]
        calls = [
            call
            for call in self.vapi.values()
            if all(holds(_at(call[field]), at) for field, holds, at in bounds)
            and query.get("assistantId", call["assistantId"]) == call["assistantId"]
        ]
        return sorted(calls, key=lambda call: call["createdAt"], reverse=True)[: int(float(query["limit"]))]

    def _retell_list(self, kind, body):
        criteria = body["filter_criteria"]
        after, before = criteria["start_timestamp"]["value"]
        agents = [agent["agent_id"] for agent in criteria.get("agent", ())]
        listed = [
            {name: value for name, value in call.items() if not name.endswith("_with_tool_calls")}
            for call in self.retell.values()
            if f"{kind}_id" in call
            and after <= call["start_timestamp"] <= before
            and call["agent_id"] in (agents or [call["agent_id"]])
        ]
        items, key = self._cut(listed, body.get("pagination_key"))
        return {"items": items, "has_more": key is not None, "pagination_key": key}

    def _observations(self, query):
        if "traceId" in query:
            return [row for row in self.observations if row["traceId"] == query["traceId"]]
        after, before = _at(query["fromStartTime"]), _at(query["toStartTime"])
        return [
            {name: row[name] for name in ("id", "traceId", "startTime", "type", "projectId")}
            for row in self.observations
            if after <= _at(row["startTime"]) < before
            and query.get("environment", row["environment"]) == row["environment"]
        ]

    def _langfuse_page(self, rows, query):
        """The first page is empty, as any may be."""
        data, cursor = self._cut(rows, query["cursor"]) if "cursor" in query else ([], "0")
        return {"data": data, "meta": {"limit": self.page_size} | ({"cursor": cursor} if cursor else {})}

    def _cut(self, listed, cursor):
        start = int(cursor or 0)
        end = start + self.page_size
        return listed[start:end], str(end) if end < len(listed) else None
