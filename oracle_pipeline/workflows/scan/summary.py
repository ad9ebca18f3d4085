"""The totals at the end of a scan."""

from collections import Counter
from dataclasses import dataclass, field

from oracle_pipeline.diagnosis.table import ROWS
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.workflows.scan.lines import ScannedTurns
from oracle_pipeline.writing.plain import counted, printable

MAX_CAUSES = 10

_ROW_NAMES = {row.id: row.name for row in ROWS}


@dataclass(slots=True)
class Summary:
    conversations: int = 0
    turns: int = 0
    unmeasured: int = 0
    causes: Counter[tuple[str, str]] = field(default_factory=Counter)  # low turns, by bucket and fault

    def count(self, scanned: ScannedTurns) -> None:
        self.conversations += 1
        self.turns += len(scanned.lines)
        self.unmeasured += sum(line["grade"] is None for line in scanned.lines)
        for bundle in scanned.bundles:
            self.causes[bundle["bucket"], _fault(bundle)] += 1

    def merge(self, other: "Summary") -> None:
        self.conversations += other.conversations
        self.turns += other.turns
        self.unmeasured += other.unmeasured
        self.causes.update(other.causes)

    def headline(self) -> str:
        read = f"{counted(self.conversations, 'conversation')}, {counted(self.turns, 'turn')}"
        unmeasured = f", {self.unmeasured} unmeasured" if self.unmeasured else ""
        return f"{read}: {self.causes.total() or 'none'} graded below {LOW_GRADE}{unmeasured}"

    def text(self) -> str:
        ranked = sorted(self.causes.items(), key=lambda cause: (-cause[1], cause[0]))
        lines = [
            f"{turns:>6}  {bucket:<19}  {printable(fault)}" for (bucket, fault), turns in ranked[:MAX_CAUSES]
        ]
        if rest := ranked[MAX_CAUSES:]:
            lines.append(f"{sum(turns for _, turns in rest):>6}  in {counted(len(rest), 'other cause')}")
        return "\n".join([f"Scanned {self.headline()}.", *lines])


def _fault(bundle: Bundle) -> str:
    detail = bundle["fixTarget"] or bundle["evidence"]["settledBy"]
    separator = ": " if bundle["fixTarget"] else "; to settle it: "
    return _ROW_NAMES[bundle["row"]] + (separator + detail if detail else "")
