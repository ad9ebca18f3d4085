"""Whole calls in other trades, written and labelled by a model that never saw the checks.

They measure only while nobody changes a check to suit them, so this prints counts and never a call.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from benchmarks.accuracy_sets import Row, Sets, share
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.grade_row import LOW_GRADE
from tests.support.written_calls import judged

FILES = sorted(Path(__file__).with_name("unseen_calls").glob("*.txt"))


def rows(sets: Sets) -> Iterator[Row]:
    if not sets.with_held_out:
        return
    calls = [list(turns) for file in FILES for _, turns in groupby(judged(file), key=lambda each: each[0])]
    turns = [(label, graded) for call in calls for _, label, graded in call]
    low = [(label, graded) for label, graded in turns if graded.grade < LOW_GRADE]
    right = sum(label in {finding.key for finding in graded.findings} for label, graded in low)
    yield "Unseen calls, and their turns", f"{len(calls)} and {len(turns):,}"
    yield "Low turns with the fault that was written (at least 85%)", share(right, len(low), (0.85).__le__)
    faultless = [call for call in calls if not any(label for _, label, _ in call)]
    accused = sum(any(graded.grade < LOW_GRADE for *_, graded in call) for call in faultless)
    yield "Faultless unseen calls with a low turn", share(accused, len(faultless))
    written = Counter(label for label, _ in turns if label)
    fired = Counter((key, key == label) for label, g in turns for key in {f.key for f in g.findings})
    yield "Written faults that are found", share(sum(fired[key, True] for key in written), written.total())
    for key in (key for key in CHECKS if written[key] or fired[key, False]):
        yield f"  {key}", f"{fired[key, True]} of {written[key]} found; {fired[key, False]} more unlabelled"
