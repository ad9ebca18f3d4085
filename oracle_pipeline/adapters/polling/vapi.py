"""Vapi's calls. They are listed by when they last changed, which brings late analyses and scheduled calls."""

from oracle_pipeline.adapters.polling.api import PAGE_SIZE, Api, bearer, iso_time
from oracle_pipeline.adapters.polling.service import Listed, Page, Service, names_in, time_in
from oracle_pipeline.formats.values import Fields
from oracle_pipeline.settings import Settings

_UNFINISHED = ("scheduled", "queued", "ringing", "in-progress", "forwarding")


class Vapi(Service):
    format = "vapi"

    def __init__(self, settings: Settings) -> None:
        self.api = Api("Vapi", settings.vapi_url, bearer(settings.vapi_key), "VAPI_API_KEY")
        self.chosen = names_in(settings.vapi_assistants)
        self._whole: dict[str, Fields] = {}  # calls that the list gave with their messages

    def page(self, which: str | None, after: int, before: int, cursor: str | None) -> Page:
        """The API has no cursor. It lists newest first, so ours is a bound on the time of creation."""
        query = {"updatedAtGe": iso_time(after), "updatedAtLt": iso_time(before), "limit": PAGE_SIZE}
        bound, _, created = (cursor or "").partition(" ")
        calls = self.api.listed(
            self.api.get("call", query | {"assistantId": which} | ({bound: created} if cursor else {}))
        )
        self._whole |= {str(call.get("id")): call for call in calls if call.get("artifact")}
        items = [
            Listed(call.get("id"), time_in(call.get("updatedAt")), call.get("status") in _UNFINISHED)
            for call in calls
        ]
        if len(calls) < PAGE_SIZE:
            return Page(items, None)
        # Calls made in one instant may straddle pages, so that instant is listed again, unless it fills one.
        oldest = min(str(call.get("createdAt")) for call in calls)
        return Page(items, f"{'createdAtLt' if oldest == created else 'createdAtLe'} {oldest}")

    def fetch(self, name: str) -> Fields:
        return self._whole.pop(name, None) or self.api.get_one("call", name)

    def is_finished(self, record: Fields, now: int) -> bool:
        return record.get("status") not in _UNFINISHED
