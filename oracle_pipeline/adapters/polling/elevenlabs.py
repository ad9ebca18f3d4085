"""The two calls that read conversations from ElevenLabs Agents."""

from oracle_pipeline.adapters.polling.api import PAGE_SIZE, Api
from oracle_pipeline.adapters.polling.service import Listed, Page, Service, names_in, time_in
from oracle_pipeline.formats.values import Fields, object_at
from oracle_pipeline.settings import Settings

_CONVERSATIONS = "v1/convai/conversations"
_UNFINISHED = ("initiated", "in-progress", "processing")


class ElevenLabs(Service):
    format = "elevenlabs"

    def __init__(self, settings: Settings) -> None:
        headers = {"xi-api-key": (settings.elevenlabs_key or "").strip()}
        self.api = Api("ElevenLabs", settings.elevenlabs_url, headers, "ELEVENLABS_API_KEY")
        self.chosen = names_in(settings.elevenlabs_agents)

    def page(self, which: str | None, after: int, before: int, cursor: str | None) -> Page:
        filters = {"agent_id": which, "call_start_after_unix": after, "call_start_before_unix": before}
        page = object_at(self.api.get(_CONVERSATIONS, filters | {"page_size": PAGE_SIZE, "cursor": cursor}))
        items = [
            Listed(
                summary.get("conversation_id"),
                time_in(summary.get("start_time_unix_secs")),
                summary.get("status") in _UNFINISHED,
            )
            for summary in self.api.listed(page.get("conversations"))
        ]
        return Page(items, page.get("next_cursor") if page.get("has_more", True) else None)

    def fetch(self, name: str) -> Fields:
        return {"conversation_id": name} | self.api.get_one(_CONVERSATIONS, name)

    def is_finished(self, record: Fields, now: int) -> bool:
        return record.get("status") not in _UNFINISHED
