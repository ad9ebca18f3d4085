"""The data that the report's page is drawn from."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from oracle_pipeline.catalog.model import Property
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.diagnosis.table import ROWS
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.conversation import call_key
from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.grade_row import BEST_GRADE, LOW_GRADE
from oracle_pipeline.workflows.reports.call_outline import Step
from oracle_pipeline.writing.cause_title import cause_title, fix_place, why_this_kind
from oracle_pipeline.writing.nightly import BASELINE_DAYS, Tally
from oracle_pipeline.writing.scores import ScoreCount, pooled

FORMAT_VERSION = 2
_EPOCH = date(1970, 1, 1)
_LISTS = ("tallies", "earlier", "faults", "missed", "scores", "scoreTotals")

Place = tuple[date | None, str | None]  # a day and a property
PlacedScore = tuple[date | None, str | None, ScoreCount]


@dataclass(frozen=True, slots=True)
class LowTurn:
    bundle: Bundle
    text: str
    day: date | None
    property_id: str | None
    steps: tuple[Step, ...]
    right: bool | None = None  # a person's mark on this decision
    should_be: str | None = None
    location: str = ""  # the file that its conversation was read from


def day_number(day: date | None) -> int | None:
    return None if day is None else (day - _EPOCH).days


class PageData:
    """Turns refer to everything by index, and what repeats is held once, which keeps the file small."""

    def __init__(
        self,
        source: str,
        properties: Sequence[Property],
        calendar: Calendar,
        open_day: date | None = None,
        since: date = date.min,
        notes: Sequence[str] = (),  # on what the figures leave out
        is_scan: bool = False,  # then there is no store, and so no fix or mark
    ) -> None:
        self._since = since
        self._about = {
            "source": source,
            "notes": notes,
            "isScan": is_scan,
            "dayStarts": f"{calendar.start_hour:02}:00 {calendar.timezone}",
            "openDay": day_number(open_day),
            "since": None if since == date.min else day_number(since),
        }
        self._properties = [{"id": one.id, "ticker": one.ticker, "name": one.name} for one in properties]
        self._property_at: dict[str | None, int] = {one.id: at for at, one in enumerate(properties)}
        self._lists: dict[str, list[dict[str, Any]]] = {name: [] for name in _LISTS}
        self._checks: dict[str, str | None] = {}
        self._turns: list[dict[str, Any]] = []
        self._calls: dict[Hashable, dict[str, Any]] = {}
        self._causes: dict[str, dict[str, Any]] = {}
        self._shared: dict[Hashable, int] = {}

    def add(self, name: str, day: date | None, property_id: str | None, /, **facts: Any) -> None:
        """An item for one of the page's lists, which it filters by day and property."""
        self._lists[name].append({"day": day_number(day), "property": self._property(property_id), **facts})

    def add_tallies(
        self, tallies: Iterable[tuple[Place, Tally]], unmeasured_again: Mapping[Place, int] | None = None
    ) -> None:
        """Those from before the first day are not shown, but a later day is compared with them."""
        for (day, property_id), tally in sorted(tallies, key=lambda item: str(item[0])):
            figures = {name: getattr(tally, name) for name in ("turns", "points", "low", "unmeasured")}
            rare = {"rowsOnly": tally.rows_only, "again": (unmeasured_again or {}).get((day, property_id))}
            figures |= {name: value for name, value in rare.items() if value}
            self.add("earlier" if day and day < self._since else "tallies", day, property_id, **figures)

    def add_faults(self, faults: Iterable[tuple[tuple[date | None, str | None, str], int]]) -> None:
        for (day, property_id, key), turns in faults:
            self._checks[key] = CHECKS[key].words.summary if key in CHECKS else None
            self.add("faults", day, property_id, check=key, turns=turns)

    def add_scores(self, daily: Iterable[PlacedScore], overall: Iterable[PlacedScore]) -> None:
        """The days need not add up to the whole period, since a call can be scored on two."""
        by_place = defaultdict(list)
        for day, property_id, count in daily:
            by_place["scores", day, property_id].append(count)
        for _, property_id, count in overall:
            by_place["scoreTotals", None, property_id].append(count)
        for place, own in by_place.items():
            for total in pooled(own):
                self.add(*place, **asdict(total))

    def add_turns(self, turns: Iterable[LowTurn]) -> None:
        self._turns += map(self._turn, turns)

    def has_cause(self, signature: str) -> bool:
        return signature in self._causes

    def add_cause(self, example: Bundle) -> int:
        """Adding a turn adds its cause, so this is needed only for a cause with no turn to show."""
        signature = example["causeSig"]
        if signature not in self._causes:
            self._causes[signature] = {
                "index": len(self._causes),
                "signature": signature,
                "title": cause_title(example),
                "target": fix_place(example),
                "bucket": example["bucket"],
                "whyThisKind": why_this_kind(example),
            }
        return int(self._causes[signature]["index"])

    def describe_cause(self, signature: str, property_ids: Iterable[str | None] = (), **facts: Any) -> None:
        """Adds what is known of its fix. `property_ids` are those of its turns on any day."""
        at = {self._property_at.get(id_, self._property_at.get(None)) for id_ in property_ids}
        self._causes[signature].update(facts, properties=sorted(one for one in at if one is not None))

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT_VERSION,
            **self._about,
            "lowGrade": LOW_GRADE,
            "baselineDays": BASELINE_DAYS,
            "rows": {row.id: row.name for row in ROWS},
            "checks": list(self._checks.items()),
            "properties": self._properties,
            **self._lists,
            "causes": list(self._causes.values()),
            "calls": list(self._calls.values()),
            "turns": sorted(self._turns, key=lambda turn: -(turn["day"] or 0)),
            "shared": list(self._shared),
        }

    def _turn(self, turn: LowTurn) -> dict[str, Any]:
        bundle, evidence = turn.bundle, turn.bundle["evidence"]
        return {
            "call": self._call(bundle["conversationId"], turn.steps, turn.location),
            "number": bundle["turn"],
            "key": bundle["turnKey"],
            "isCall": bundle["turnKey"] == call_key(bundle["conversationId"]),
            "day": day_number(turn.day),
            "property": self._property(turn.property_id),
            "cause": self.add_cause(bundle),
            "bucket": bundle["bucket"],
            "row": bundle["row"],
            "grade": bundle["grade"],
            "lost": BEST_GRADE - (bundle["grade"] or BEST_GRADE),
            "lines": self._share(turn.text.splitlines()),
            "tried": self._share((row["row"], row["matched"], row["fact"]) for row in evidence["tried"]),
            "settledBy": evidence["settledBy"],
            "right": turn.right,
            "shouldBe": turn.should_be,
        }

    def _property(self, property_id: str | None) -> int:
        known = property_id if property_id in self._property_at else None
        if known not in self._property_at:
            self._property_at[None] = len(self._properties)
            self._properties.append({"id": None, "ticker": "Unassigned", "name": "no known property"})
        return self._property_at[known]

    def _call(self, conversation_id: str, steps: tuple[Step, ...], location: str) -> int:
        key = conversation_id, steps, location  # in a scan, different records can share an id
        if key not in self._calls:
            call = {"index": len(self._calls), "id": conversation_id, "steps": self._share(steps)}
            self._calls[key] = call | ({"location": location} if location else {})
        return int(self._calls[key]["index"])

    def _share(self, values: Iterable[Hashable]) -> list[int]:
        return [self._shared.setdefault(value, len(self._shared)) for value in values]
