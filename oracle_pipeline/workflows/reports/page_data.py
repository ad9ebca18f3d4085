"""The data that the report's page is drawn from."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from oracle_pipeline.catalog.model import Property
from oracle_pipeline.diagnosis.table import ROWS
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.grade_row import BEST_GRADE, LOW_GRADE
from oracle_pipeline.workflows.reports.call_outline import Step
from oracle_pipeline.writing.cause_title import cause_title, fix_place
from oracle_pipeline.writing.nightly import BASELINE_DAYS, Tally

FORMAT_VERSION = 1
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True, slots=True)
class LowTurn:
    bundle: Bundle
    text: str
    day: date | None
    property_id: str | None
    steps: tuple[Step, ...]
    right: bool | None = None  # a person's mark on this decision
    should_be: str | None = None
    location: str = ""  # of a conversation with no id of its own


def day_number(day: date | None) -> int | None:
    return None if day is None else (day - _EPOCH).days


class PageData:
    """Turns refer to everything by index, and what repeats is held once, which keeps the file small."""

    def __init__(self, source: str, properties: Sequence[Property], open_day: date | None = None) -> None:
        self._source = source
        self._open_day = open_day
        self._properties = [{"id": one.id, "ticker": one.ticker, "name": one.name} for one in properties]
        self._property_at: dict[str | None, int] = {one.id: at for at, one in enumerate(properties)}
        self._tallies: list[dict[str, Any]] = []
        self._turns: list[dict[str, Any]] = []
        self._calls: dict[str, dict[str, Any]] = {}
        self._causes: dict[str, dict[str, Any]] = {}
        self._buckets: dict[str, Counter[str]] = defaultdict(Counter)
        self._shared: dict[Hashable, int] = {}

    def add_tallies(self, tallies: Iterable[tuple[tuple[date | None, str | None], Tally]]) -> None:
        for (day, property_id), tally in tallies:
            figures = {name: getattr(tally, name) for name in ("turns", "points", "low", "unmeasured")}
            self._tallies.append({"day": day_number(day), "property": self._property(property_id), **figures})

    def add_turns(self, turns: Iterable[LowTurn]) -> None:
        self._turns += map(self._turn, turns)

    def describe_cause(self, signature: str, **facts: Any) -> None:
        """Adds what is known of a cause's fix, if any of its turns is shown."""
        self._causes.get(signature, {}).update(facts)

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT_VERSION,
            "source": self._source,
            "lowGrade": LOW_GRADE,
            "baselineDays": BASELINE_DAYS,
            "openDay": day_number(self._open_day),
            "rows": {row.id: row.name for row in ROWS},
            "properties": self._properties,
            "tallies": self._tallies,
            "causes": [
                cause | {"buckets": [bucket for bucket, _ in self._buckets[signature].most_common()]}
                for signature, cause in self._causes.items()
            ],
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
            "day": day_number(turn.day),
            "property": self._property(turn.property_id),
            "cause": self._cause(bundle),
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
            self._properties.append({"id": None, "ticker": "Unassigned", "name": None})
        return self._property_at[known]

    def _call(self, conversation_id: str, steps: tuple[Step, ...], location: str) -> int:
        if conversation_id not in self._calls:
            call = {"index": len(self._calls), "id": conversation_id, "steps": self._share(steps)}
            self._calls[conversation_id] = call | ({"location": location} if location else {})
        return int(self._calls[conversation_id]["index"])

    def _cause(self, bundle: Bundle) -> int:
        signature = bundle["causeSig"]
        self._buckets[signature][bundle["bucket"]] += 1
        if signature not in self._causes:
            named = {"signature": signature, "title": cause_title(bundle), "target": fix_place(bundle)}
            self._causes[signature] = {"index": len(self._causes), **named}
        return int(self._causes[signature]["index"])

    def _share(self, values: Iterable[Hashable]) -> list[int]:
        return [self._shared.setdefault(value, len(self._shared)) for value in values]
