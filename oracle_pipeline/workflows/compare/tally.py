"""Grades and explains one side's calls as a scan does, and counts what it finds, call by call."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.workflows.fixes.followup.behaviour import symptom_of
from oracle_pipeline.workflows.real_calls import RealCall
from oracle_pipeline.workflows.scan.lines import scan_turns


class Measure(NamedTuple):
    kind: Literal["all", "check", "cause", "behaviour"]
    key: str


LOW_TURNS = Measure("all", "low turns")


@dataclass(slots=True)
class Count:
    turns: int = 0
    calls: int = 0
    squares: int = 0  # the sum, over calls, of the square of their turns that had it


@dataclass
class Side:
    name: str
    calls: int = 0
    turns: int = 0  # that have a grade
    counts: defaultdict[Measure, Count] = field(default_factory=lambda: defaultdict(Count))
    examples: dict[str, Bundle] = field(default_factory=dict)  # by cause

    def add(self, call: RealCall, catalog: Catalog | None) -> None:
        scanned = scan_turns(call.conversation, catalog, call.rows)
        graded = [line for line in scanned.lines if line["grade"] is not None]
        self.calls += bool(graded)
        self.turns += len(graded)
        found = Counter(LOW_TURNS for line in graded if line["grade"] < LOW_GRADE)
        for line in graded:
            found.update({Measure("check", finding["key"]) for finding in line["findings"]})
        for bundle in scanned.bundles:
            if bundle["grade"] is not None:
                self.examples.setdefault(bundle["causeSig"], bundle)
                found.update([Measure("cause", bundle["causeSig"]), behaviour_in(bundle)])
        for measure, turns in found.items():
            count = self.counts[measure]
            count.turns += turns
            count.calls += 1
            count.squares += turns**2


def behaviour_in(bundle: Bundle) -> Measure:
    """What stays the same when a change of prompt or tools files a fault under another cause."""
    if (deciding := bundle["evidence"]["deciding"]) is None:
        return Measure("behaviour", bundle["causeSig"])
    return Measure("behaviour", f"{symptom_of(bundle)}|{deciding['tool']}")
