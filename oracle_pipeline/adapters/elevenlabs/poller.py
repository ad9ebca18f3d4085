"""Conversations from the ElevenLabs API.

Its list filters on when a call began, so a long call ends behind the cursor. Listing therefore only
puts ids in a queue, which the cursor carries, and an id leaves the queue when its call is finished.
"""

import time
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from oracle_pipeline.adapters.cursors import cursor_state, cursor_text
from oracle_pipeline.adapters.elevenlabs.client import ElevenLabs, Failed, Throttled
from oracle_pipeline.adapters.files.json_text import parse_values
from oracle_pipeline.adapters.files.reading import Defaults, Refusal
from oracle_pipeline.adapters.files.refusal import Unreadable, shown
from oracle_pipeline.formats.elevenlabs import read_conversation
from oracle_pipeline.formats.values import Invalid, object_at
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.settings import Settings

SOURCE = "ElevenLabs"
FIRST_LOOKBACK = 72 * 3600  # seconds, like the next two
OVERLAP = 30 * 60
GIVE_UP_AFTER = 24 * 3600
PAGES_PER_POLL = 20
FETCHES_PER_POLL = 200
SECONDS_PER_POLL = 60
LONGEST_QUEUE = 2_000
FAULTS_IN_A_ROW = 3

_UNFINISHED = ("initiated", "in-progress", "processing")


@dataclass
class _Place:
    since: int  # calls that began before this, less the overlap, have been listed
    until: int = 0  # the end of the window being listed
    unlisted: list[str | None] = field(default_factory=list)  # agents left in that window; None is all
    page: str | None = None  # the API's cursor, for the first of them
    queue: dict[str, int] = field(default_factory=dict)  # ids to fetch, and when each was first listed
    listed: dict[str, float] = field(default_factory=dict)  # ids that the overlap will show again, by start
    not_before: float = 0


def poll(
    settings: Settings, cursor: str | None, now: datetime, defaults: Defaults
) -> tuple[list[Conversation | Refusal], str]:
    agents = sorted(set((settings.elevenlabs_agents or "").replace(",", " ").split()))
    source = ",".join(agents)
    place = _Place(**cursor_state(source, cursor) or {"since": int(now.timestamp()) - FIRST_LOOKBACK})
    if now.timestamp() < place.not_before:
        return [], cursor_text(source, place)
    with closing(ElevenLabs(settings.elevenlabs_url, settings.elevenlabs_key or "")) as api:
        records = _Poll(api, place, int(now.timestamp()), defaults).run([*agents] or [None])
    return records, cursor_text(source, place)


class _Poll:
    def __init__(self, api: ElevenLabs, place: _Place, now: int, defaults: Defaults) -> None:
        self._api = api
        self._place = place
        self._now = now
        self._defaults = defaults
        self._began = time.monotonic()
        self._still_going: set[str] = set()
        self._records: list[Conversation | Refusal] = []

    def run(self, agents: list[str | None]) -> list[Conversation | Refusal]:
        try:
            self._list(agents)
            self._fetch()
        except Throttled as throttled:
            self._place.not_before = self._now + self._elapsed() + throttled.seconds
        return self._records

    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _list(self, agents: list[str | None]) -> None:
        place = self._place
        if not place.unlisted:
            place.until, place.unlisted = self._now, agents
        for _ in range(PAGES_PER_POLL):
            if len(place.queue) >= LONGEST_QUEUE or self._elapsed() > SECONDS_PER_POLL / 2:
                return
            self._list_page()
            if not place.unlisted:
                place.since = place.until
                place.listed = {name: at for name, at in place.listed.items() if at >= place.since - OVERLAP}
                return

    def _list_page(self) -> None:
        place = self._place
        after = min(place.since, place.until) - OVERLAP
        try:
            page = _parsed(self._api.list_page(place.unlisted[0], after, place.until + 1, place.page))
        except Failed as failure:
            if place.page is None or failure.status not in (400, 404, 422):
                raise
            place.page = None  # the API no longer knows its own cursor: list the window again
            return
        if not isinstance(page.get("conversations"), list):
            raise Failed("answered without a list of conversations: check ORACLE_ELEVENLABS_URL")
        for summary in page["conversations"]:
            self._note(object_at(summary))
        place.page = page.get("next_cursor") if page.get("has_more", True) else None
        if not place.page:
            place.page, place.unlisted = None, place.unlisted[1:]

    def _note(self, summary: dict[str, Any]) -> None:
        place, name = self._place, summary.get("conversation_id")
        if not isinstance(name, str) or not name:
            self._records.append(Refusal(SOURCE, "the list", "a conversation has no conversation_id"))
            return
        if summary.get("status") in _UNFINISHED:
            self._still_going.add(name)
        if name not in place.listed:
            place.queue.setdefault(name, self._now)
            began = summary.get("start_time_unix_secs")
            began = began if isinstance(began, int | float) else self._now
            if began >= place.until - OVERLAP:
                place.listed[name] = began

    def _fetch(self) -> None:
        queue, faults = self._place.queue, 0
        for name in [name for name in queue if name not in self._still_going][:FETCHES_PER_POLL]:
            if self._elapsed() > SECONDS_PER_POLL or faults >= FAULTS_IN_A_ROW:
                return
            overdue = self._now - queue[name] > GIVE_UP_AFTER
            try:
                settled, faults = self._fetch_one(name, overdue), 0
            except Failed as failure:
                settled = overdue or failure.status == 404
                faults += failure.status != 404
                self._refuse(
                    name, Invalid(f"{failure}; {'given up' if settled else 'it will be tried again'}")
                )
            first_listed = queue.pop(name)
            if not settled:
                queue[name] = first_listed  # at the back, so that it holds up no other

    def _fetch_one(self, name: str, overdue: bool) -> bool:
        record = _parsed(self._api.conversation(name))
        if record.get("status") in _UNFINISHED and not overdue:
            return False
        try:
            self._records.append(read_conversation({"conversation_id": name} | record, self._defaults))
        except Invalid as error:
            self._refuse(name, error)
        return True

    def _refuse(self, name: str, error: Invalid) -> None:
        place = error.within(f"conversation {shown(Pseudonyms().of(name))}").place
        self._records.append(Refusal(SOURCE, place, error.reason))


def _parsed(body: bytes) -> dict[str, Any]:
    try:
        return object_at(next(iter(parse_values(body)), None))
    except Unreadable as error:
        raise Failed(f"sent an answer that {error.reason}") from None
