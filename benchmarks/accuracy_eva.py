"""Recall and false alarms against the labels that eva's authors gave to whole calls."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from benchmarks.accuracy_sets import HELD_OUT, Line, Row, Scanned, Sets, share
from oracle_pipeline.adapters.files.reading import Defaults, read_file
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.workflows.scan import scan_conversation

MEASURES = ("faithfulness", "progression")
CLEAN = 3
COLUMN = 30


class WithLabelledEva(Sets):
    """The same sets, with the labelled files for eva's plain one, and their held-out calls apart."""

    def __init__(self, sets: Sets) -> None:
        super().__init__(sets.data, HELD_OUT in sets.names)
        self._sets = sets

    def __getitem__(self, name: str) -> Scanned:
        if name not in ("eva", HELD_OUT):
            return self._sets[name]
        agents = self._sets[name] if name == HELD_OUT else []
        return agents + [each for one in MEASURES for each in _scanned(self.data, one, name == HELD_OUT)]


def rows(sets: Sets) -> Iterator[Row]:
    yield "Calls in eva", f"{'tuned':<{COLUMN}}held out"
    yield (
        "Faulty faithfulness calls with a low turn (at least 45%)",
        _columns(sets, "faithfulness", False, _is_low, (0.45).__le__),
    )
    yield (
        "Faulty progression calls with any finding (at least 50%)",
        _columns(sets, "progression", False, lambda line: bool(line["findings"]), (0.5).__le__),
    )
    for measure in MEASURES:
        yield (
            f"Clean {measure} calls with a low turn (at most 10%)",
            _columns(sets, measure, True, _is_low, (0.1).__ge__),
        )


def clean_ids(data: Path, measure: str) -> set[str]:
    calls = map(json.loads, (data / "eva" / f"{measure}.jsonl").read_text().splitlines())
    return {call["id"] for call in calls if call["label"]["rating"] == CLEAN}


def _columns(
    sets: Sets, measure: str, is_clean: bool, counts: Callable[[Line], bool], is_met: Callable[[float], bool]
) -> str:
    clean = clean_ids(sets.data, measure)

    def column(is_held_out: bool) -> str:
        scanned = _scanned(sets.data, measure, is_held_out)
        calls = [any(map(counts, lines)) for one, lines in scanned if (one.id in clean) == is_clean]
        return share(sum(calls), len(calls), is_met)

    return f"{column(False):<{COLUMN}}{column(True) if HELD_OUT in sets.names else 'not scored'}"


def _is_low(line: Line) -> bool:
    return bool(line["grade"] < LOW_GRADE)


@cache
def _scanned(data: Path, measure: str, is_held_out: bool) -> Scanned:
    return [
        (one, scan_conversation(one, None))
        for one in read_file(data / "eva" / f"{measure}.jsonl", Defaults())
        if isinstance(one, Conversation) and (int(one.id.rpartition("-")[2]) % 3 == 0) == is_held_out
    ]
