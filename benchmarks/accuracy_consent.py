"""How many low turns of the checks on consent, cost and facts are real, by verdicts_consent.json."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy_eva import MEASURES, WithLabelledEva, clean_ids
from benchmarks.accuracy_sets import HELD_OUT, Line, Row, Sets, low, share

VERDICTS = Path(__file__).with_name("verdicts_consent.json")
CHECKS = ("action_unconfirmed", "cost_undisclosed", "fact_contradicted")
REAL = ("right", "wrong cause")


def rows(sets: Sets) -> Iterator[Row]:
    """A verdict is on one check's finding in one turn. A finding without one counts against."""
    sets = WithLabelledEva(sets)
    verdicts = {(v["turnKey"], v["check"]): v["verdict"] for v in json.loads(VERDICTS.read_text())["turns"]}
    groups = {"tuned sets": [line for name in sets.names if name != HELD_OUT for line in low(sets[name])]}
    if HELD_OUT in sets.names:
        groups["held out"] = low(sets[HELD_OUT])
    for check in CHECKS:
        for group, lines in groups.items():
            turns = [line["turnKey"] for line in lines if check in _checks(line)]
            real = sum(verdicts.get((turn, check)) in REAL for turn in turns)
            result = share(real, len(turns), (0.85).__le__) if turns else "no low turn"
            yield f"Real low turns of {check}, {group} (at least 85%)", result
            yield from ((f"  {turn}", "no verdict") for turn in turns if (turn, check) not in verdicts)
    clean = {call for measure in MEASURES for call in clean_ids(sets.data, measure)}
    for line in low(sets["eva"]):
        if line["conversationId"] in clean:
            given = (f"{key}: {verdicts.get((line['turnKey'], key), 'no verdict')}" for key in _checks(line))
            yield f"Low in a clean eva call: {line['turnKey']}", "; ".join(given)


def _checks(line: Line) -> list[str]:
    return list(dict.fromkeys(finding["key"] for finding in line["findings"]))
