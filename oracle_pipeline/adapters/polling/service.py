"""What the poller needs of a platform."""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, NamedTuple

from oracle_pipeline.adapters.polling.api import Api
from oracle_pipeline.formats.times import seconds_of
from oracle_pipeline.formats.values import Fields, Invalid
from oracle_pipeline.settings import Settings

GRADED_WITHIN = 120  # seconds for which an ended call waits for the platform's own scores


class Listed(NamedTuple):
    name: Any  # the id to fetch
    at: float  # the time that the list filters on; where it advances, the call is fetched again
    is_going: bool = False


class Page(NamedTuple):
    items: list[Listed]
    following: str | None


class Service(ABC):
    format: str  # the reader of what `fetch` gives
    api: Api
    chosen: list[str]  # the agents, or the like, that the settings name

    @abstractmethod
    def __init__(self, settings: Settings) -> None: ...

    def lists(self) -> list[str | None]:
        """The lists to go through for each window of time."""
        return [*self.chosen] or [None]

    @abstractmethod
    def page(self, which: str | None, after: int, before: int, cursor: str | None) -> Page:
        """Part of a list, between two Unix times."""

    @abstractmethod
    def fetch(self, name: str) -> Fields: ...

    @abstractmethod
    def is_finished(self, record: Fields, now: int) -> bool: ...


def names_in(setting: str | None) -> list[str]:
    return sorted(set((setting or "").replace(",", " ").split()))


def time_in(value: Any) -> float:
    """Unix seconds, or 0."""
    with suppress(Invalid):  # the reader will say what is wrong with it
        return seconds_of(value, "a time")
    return 0
