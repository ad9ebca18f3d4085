"""Recall and false alarms against the labels that eva's authors gave to whole calls."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy_sets import Row, Scanned, Sets, low, share

MEASURES = ("faithfulness", "progression")
CLEAN = 3


def rows(sets: Sets) -> Iterator[Row]:
    for group, scanned in sets.halves("eva").items():
        faulty = rated(scanned, sets.data, "faithfulness", is_clean=False)
        yield (
            f"Faulty eva faithfulness calls with a low turn, {group} (at least 45%)",
            share(sum(bool(low([call])) for call in faulty), len(faulty), (0.45).__le__),
        )
        faulty = rated(scanned, sets.data, "progression", is_clean=False)
        found = sum(any(line["findings"] for line in lines) for _, lines in faulty)
        yield (
            f"Faulty eva progression calls with any finding, {group} (at least 50%)",
            share(found, len(faulty), (0.5).__le__),
        )
        for measure in MEASURES:
            clean = rated(scanned, sets.data, measure, is_clean=True)
            yield (
                f"Clean eva {measure} calls with a low turn, {group} (at most 10%)",
                share(sum(bool(low([call])) for call in clean), len(clean), (0.1).__ge__),
            )


def rated(scanned: Scanned, data: Path, measure: str, is_clean: bool) -> Scanned:
    given = ratings(data, measure)
    return [(one, lines) for one, lines in scanned if given.get(one.id) is is_clean]


def ratings(data: Path, file: str) -> dict[str, bool]:
    """Whether each call of the file was rated clean."""
    calls = map(json.loads, (data / "eva" / f"{file}.jsonl").read_text().splitlines())
    return {call["id"]: call["label"]["rating"] == CLEAN for call in calls}
