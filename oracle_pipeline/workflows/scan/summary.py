"""The totals at the end of a scan. Causes are named, counted and ranked as in the report."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.grade_row import BEST_GRADE, LOW_GRADE
from oracle_pipeline.workflows.scan.lines import ScannedTurns
from oracle_pipeline.writing.cause_title import cause_title, fix_place, why_this_kind
from oracle_pipeline.writing.plain import counted, printable
from oracle_pipeline.writing.scores import ScoreCount, explained_line, pooled

MAX_CAUSES = 10
_INDENT = " " * 8


@dataclass(slots=True)
class _Cause:
    example: Bundle
    buckets: Counter[str] = field(default_factory=Counter)  # its turns; the signature leaves the bucket out
    points_lost: int = 0

    def lines(self) -> Iterator[str]:
        yield f"{self.buckets.total():>6}  {cause_title(self.example)}"
        buckets = " or ".join(sorted(self.buckets, key=lambda bucket: (-self.buckets[bucket], bucket)))
        lost = f"{counted(self.points_lost, 'point')} lost" if self.points_lost else None
        facts = buckets, lost, fix_place(self.example)
        yield _INDENT + " · ".join(filter(None, facts))
        if why := why_this_kind(self.example):
            yield _INDENT + why


@dataclass(slots=True)
class Summary:
    conversations: int = 0
    turns: int = 0
    unmeasured: int = 0
    low: int = 0
    causes: dict[str, _Cause] = field(default_factory=dict)  # by signature
    needs: Counter[str] = field(default_factory=Counter)  # undetermined turns, by what would settle them
    scores: list[ScoreCount] = field(default_factory=list)

    def count_scores(self, counts: list[ScoreCount]) -> None:
        if counts:
            self.scores = pooled([*self.scores, *counts])

    def count(self, scanned: ScannedTurns) -> None:
        self.count_scores(scanned.scores)
        self.conversations += 1
        self.turns += len(scanned.lines)
        self.unmeasured += sum(line["grade"] is None for line in scanned.lines)
        self.low += sum(bundle["grade"] is not None for bundle in scanned.bundles)
        for bundle in scanned.explained:
            self._add(
                _Cause(bundle, Counter([bundle["bucket"]]), BEST_GRADE - (bundle["grade"] or BEST_GRADE))
            )
            if need := bundle["evidence"]["settledBy"]:
                self.needs[need] += 1

    def merge(self, other: "Summary") -> None:
        self.conversations += other.conversations
        self.turns += other.turns
        self.count_scores(other.scores)
        self.unmeasured += other.unmeasured
        self.low += other.low
        self.needs.update(other.needs)
        for cause in other.causes.values():
            self._add(cause)

    def headline(self) -> str:
        read = f"{counted(self.conversations, 'conversation')}, {counted(self.turns, 'turn')}"
        unmeasured = f", {self.unmeasured} unmeasured" if self.unmeasured else ""
        return f"{read}: {self.low or 'none'} graded below {LOW_GRADE}{unmeasured}"

    def text(self) -> str:
        ranked = sorted(
            self.causes.values(),
            key=lambda cause: (-cause.buckets.total(), -cause.points_lost, cause.example["causeSig"]),
        )
        lines = [
            f"Scanned {self.headline()}.",
            *(line for one in ranked[:MAX_CAUSES] for line in one.lines()),
        ]
        if rest := ranked[MAX_CAUSES:]:
            turns = sum(cause.buckets.total() for cause in rest)
            lines.append(f"{turns:>6}  in {counted(len(rest), 'other cause')}")
        if self.needs:
            lines.append("What would settle the undetermined turns:")
            needs = sorted(self.needs.items(), key=lambda need: (-need[1], need[0]))
            lines += [f"{turns:>6}  {need}" for need, turns in needs]
        lines += filter(None, [explained_line(self.scores, most=None)])
        return "\n".join(map(printable, lines))

    def _add(self, cause: _Cause) -> None:
        total = self.causes.setdefault(cause.example["causeSig"], _Cause(cause.example))
        total.buckets.update(cause.buckets)
        total.points_lost += cause.points_lost
