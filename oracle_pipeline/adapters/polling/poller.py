"""Polls a platform for conversations, and keeps its place.

Most lists filter on when a call began, so a long call ends behind the cursor. Listing therefore only
puts ids in a queue, which the cursor carries, and an id leaves the queue when its call is finished.
"""

import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime

from oracle_pipeline.adapters.cursors import cursor_state, cursor_text
from oracle_pipeline.adapters.files.reading import Defaults, Part, Refusal, read_parsed
from oracle_pipeline.adapters.files.refusal import printable_name
from oracle_pipeline.adapters.polling.api import Failed, Throttled
from oracle_pipeline.adapters.polling.service import Listed, Service
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.settings import Settings

FIRST_LOOKBACK = 72 * 3600  # seconds, like the next two
OVERLAP = 30 * 60
GIVE_UP_AFTER = 24 * 3600
PAGES_PER_POLL = 20
FETCHES_PER_POLL = 200
SECONDS_PER_POLL = 60
LONGEST_QUEUE = 2_000
FAULTS_IN_A_ROW = 3


@dataclass
class _Place:
    since: int  # calls that began before this, less the overlap, have been listed
    until: int = 0  # the end of the window being listed
    unlisted: list[str | None] = field(default_factory=list)  # the service's lists left in that window
    page: str | None = None  # the API's cursor, for the first of them
    queue: dict[str, int] = field(default_factory=dict)  # ids to fetch, and when each was first listed
    listed: dict[str, float] = field(default_factory=dict)  # ids that the overlap will show again, and when
    not_before: float = 0


def poll(
    platform: type[Service], settings: Settings, cursor: str | None, now: datetime, defaults: Defaults
) -> tuple[list[Part], str]:
    service, seconds = platform(settings), int(now.timestamp())
    with closing(service.api):
        source = ",".join(service.chosen)
        place = _Place(**cursor_state(source, cursor) or {"since": seconds - FIRST_LOOKBACK})
        records = [] if now.timestamp() < place.not_before else _Poll(service, place, seconds, defaults).run()
    return records, cursor_text(source, place)


class _Poll:
    def __init__(self, service: Service, place: _Place, now: int, defaults: Defaults) -> None:
        self._service = service
        self._title = service.api.title
        self._place = place
        self._now = now
        self._defaults = replace(defaults, format=service.format)
        self._began = time.monotonic()
        self._still_going: set[str] = set()
        self._records: list[Part] = []

    def run(self) -> list[Part]:
        try:
            self._list()
            self._fetch()
        except Throttled as throttled:
            self._place.not_before = self._now + self._elapsed() + throttled.seconds
        return self._records

    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _list(self) -> None:
        place = self._place
        if not place.unlisted:
            place.until, place.unlisted = self._now, self._service.lists()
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
            page = self._service.page(place.unlisted[0], after, place.until + 1, place.page)
        except Failed as failure:
            if place.page is None or failure.status not in (400, 404, 422):
                raise
            place.page = None  # the API no longer knows its own cursor: list the window again
            return
        for item in page.items:
            self._note(item)
        place.page = page.following or None
        if place.page is None:
            place.unlisted = place.unlisted[1:]

    def _note(self, item: Listed) -> None:
        place, name = self._place, item.name
        if not isinstance(name, str) or not name:
            self._records.append(Refusal(self._title, "the list", "a conversation has no id"))
            return
        if item.is_going:
            self._still_going.add(name)
        if name not in place.listed or item.at > place.listed[name]:
            place.queue.setdefault(name, self._now)
            if (at := item.at or self._now) >= place.until - OVERLAP:
                place.listed[name] = at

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
                outcome = "given up" if settled else "it will be tried again"
                self._records.append(Refusal(self._title, _place_of(name), f"{failure}; {outcome}"))
            first_listed = queue.pop(name)
            if not settled:
                queue[name] = first_listed  # at the back, so that it holds up no other

    def _fetch_one(self, name: str, overdue: bool) -> bool:
        record = self._service.fetch(name)
        if not (overdue or self._service.is_finished(record, self._now)):
            return False
        self._records += read_parsed(self._title, _place_of(name), record, self._defaults)
        return True


def _place_of(name: str) -> str:
    return f"conversation {printable_name(Pseudonyms().of(name))}"
