"""Retell's calls and chats. Its lists have no transcripts, so each is fetched."""

from typing import Any

from oracle_pipeline.adapters.polling.api import PAGE_SIZE, Api, bearer
from oracle_pipeline.adapters.polling.service import (
    GRADED_WITHIN,
    Listed,
    Page,
    Service,
    names_in,
    time_in,
)
from oracle_pipeline.formats.values import Fields, first_of, object_at
from oracle_pipeline.settings import Settings

_UNFINISHED = ("registered", "ongoing")
_CHAT = "chat:"  # marks a chat's id in the queue


class Retell(Service):
    format = "retell"

    def __init__(self, settings: Settings) -> None:
        self.api = Api("Retell", settings.retell_url, bearer(settings.retell_key), "RETELL_API_KEY")
        self.chosen = names_in(settings.retell_agents)

    def lists(self) -> list[str | None]:
        return ["call", "chat"]

    def page(self, which: str | None, after: int, before: int, cursor: str | None) -> Page:
        criteria: dict[str, Any] = {
            "start_timestamp": {"type": "range", "op": "bt", "value": [after * 1000, before * 1000]}
        }
        if self.chosen:
            criteria["agent"] = [{"agent_id": agent} for agent in self.chosen]
        body = {"filter_criteria": criteria, "limit": PAGE_SIZE, "pagination_key": cursor}
        page = object_at(self.api.post(f"v3/list-{which}s", body | {"sort_order": "ascending"}))
        items = [
            Listed(
                f"{_CHAT}{item['chat_id']}" if item.get("chat_id") else item.get("call_id"),
                time_in(item.get("start_timestamp")),
                item.get(f"{which}_status") in _UNFINISHED,
            )
            for item in self.api.listed(page.get("items"))
        ]
        return Page(items, page.get("pagination_key") if page.get("has_more", True) else None)

    def fetch(self, name: str) -> Fields:
        path = "get-chat" if name.startswith(_CHAT) else "v2/get-call"
        return self.api.get_one(path, name.removeprefix(_CHAT))

    def is_finished(self, record: Fields, now: int) -> bool:
        if first_of(record, "call_status", "chat_status") in _UNFINISHED:
            return False
        ended = time_in(record.get("end_timestamp"))
        return bool(first_of(record, "call_analysis", "chat_analysis")) or now - ended > GRADED_WITHIN
