"""Fills the HTML report from a scan's results, with no store."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from oracle_pipeline.catalog.model import Catalog, Property
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.workflows.reports.call_outline import Step, call_outline, source_of
from oracle_pipeline.workflows.reports.page_data import LowTurn, PageData, PlacedScore
from oracle_pipeline.workflows.reports.page_file import write_page
from oracle_pipeline.workflows.scan.lines import ScannedTurns
from oracle_pipeline.workflows.scan.summary import Summary
from oracle_pipeline.writing.nightly import Tally
from oracle_pipeline.writing.plain import counted
from oracle_pipeline.writing.scores import ScoreCount


@dataclass(frozen=True, slots=True)
class ScannedCall:
    """All that the report needs of one conversation. It holds no caller's words."""

    property_id: str | None
    started_at: datetime | None
    tally: Tally
    faults: Counter[str]  # measured turns, by the checks that fired
    steps: tuple[Step, ...]
    low_turns: tuple[tuple[Bundle, str], ...]  # each with its explanation
    location: str
    scores: Sequence[ScoreCount]


def scanned_call(
    conversation: Conversation | None, catalog: Catalog | None, scanned: ScannedTurns
) -> ScannedCall:
    lines, bundles = scanned.lines, scanned.explained
    measured = [line for line in lines if line["grade"] is not None]
    grades = [line["grade"] for line in measured]
    texts = {line["turnKey"]: line.get("text", "") for line in scanned.all_lines}
    by_number = {line["turn"]: line["grade"] for line in measured}
    bundled = next((bundle["propertyId"] for bundle in bundles), None)
    return ScannedCall(
        (conversation and conversation.property_id) or bundled,
        conversation.started_at if conversation else None,
        Tally(len(grades), sum(grades), sum(grade < LOW_GRADE for grade in grades), len(lines) - len(grades)),
        Counter(key for line in measured for key in {found["key"] for found in line["findings"]}),
        call_outline(conversation, catalog, by_number) if conversation and bundles else (),
        tuple((bundle, texts[bundle["turnKey"]]) for bundle in bundles),
        source_of(conversation) if conversation and bundles else "",
        scanned.scores,
    )


def write_scan_report(
    calls: Sequence[ScannedCall],
    summary: Summary,
    refused: int,
    catalog: Catalog | None,
    calendar: Calendar,
    path: Path,
) -> None:
    """A turn is put on the day its conversation began. Tests are shown, as the scan shows them."""
    tallies: dict[tuple[date | None, str | None], Tally] = defaultdict(Tally)
    faults: Counter[tuple[date | None, str | None, str]] = Counter()
    low_turns, scores = [], list[PlacedScore]()
    for call in calls:
        day = calendar.day_of(call.started_at) if call.started_at else None
        tallies[day, call.property_id] += call.tally
        faults.update({(day, call.property_id, key): turns for key, turns in sorted(call.faults.items())})
        scores += ((day, call.property_id, count) for count in call.scores)
        low_turns += [
            LowTurn(bundle, text, day, call.property_id, call.steps, location=call.location)
            for bundle, text in call.low_turns
        ]
    listed = catalog.properties if catalog else {}
    seen = {property_id for _, property_id in tallies if property_id}
    properties = [listed.get(id_) or Property(id_, id_) for id_ in sorted(seen)]
    source = f"A scan of {counted(summary.conversations, 'conversation')}"
    notes = [f"Left out, as the scan refused them: {counted(refused, 'record')}."] if refused else []
    page = PageData(source, properties, calendar, notes=notes, is_scan=True)
    page.add_tallies(tallies.items())
    page.add_scores(scores, scores)
    page.add_faults(faults.items())
    page.add_turns(low_turns)
    write_page(page, path)
