"""How many findings are real faults, by the model-labelled verdicts in verdicts_*.json.

A verdict is on one check's finding in one turn: `right`, `wrong cause` (real, but the turn is blamed on
something else), `unclear` or `false`. A finding without one counts against.
"""

import csv
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.accuracy_eva import MEASURES, rated
from benchmarks.accuracy_sets import Line, Row, Sets, low, share
from oracle_pipeline.analysis.turns import turn_speeches
from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.model.conversation import Conversation, Speech
from oracle_pipeline.model.grade_row import LOW_GRADE

READ_IN_FULL = ("tau2-models", "held-out agents")
REAL = ("right", "wrong cause")
BEFORE, AFTER, WIDTH = 10, 4, 1200  # messages around a turn, and characters of each other message


def rows(sets: Sets) -> Iterator[Row]:
    for group, names in sets.groups.items():
        lines = [line for name in names for _, each in sets[name] for line in each]
        for check in CHECKS:
            given = [_verdict(line, check) for line in _counted(lines, check)]
            real = sum(verdict in REAL for verdict in given)
            result = share(real, len(given), (0.85).__le__) if given else "none found"
            yield f"Real findings of {check}, {group} (at least 85%)", result
            if None in given:
                yield "  with no verdict yet: see --unlabelled", str(given.count(None))
        for name in (name for name in names if name in READ_IN_FULL):
            yield from _agent_rows(sets, name)
    for group, scanned in sets.halves("eva").items():
        for measure in MEASURES:
            for line in low(rated(scanned, sets.data, measure, is_clean=True)):
                told = (f"{key}: {_verdict(line, key) or 'no verdict'}" for key in _checks(line))
                yield f"Low in a clean eva call, {group}: {line['turnKey']}", "; ".join(told)


def _agent_rows(sets: Sets, name: str) -> Iterator[Row]:
    lines = low(sets[name])
    right = sum(any(_verdict(line, key) == "right" for key in _checks(line)) for line in lines)
    result = share(right, len(lines), (0.85).__le__) if lines else "no low turn"
    yield f"Low turns in {name} that are real, with the right cause (at least 85%)", result
    ids = {one.id for one, _ in sets[name]}
    if real := {turn for turn in _labelled_real(sets.data) if turn[0] in ids}:
        kept = real & {(line["conversationId"], line["turn"]) for line in lines}
        yield f"Real sample turns still low in {name}", share(len(kept), len(real), (1.0).__le__)
        yield from ((f"  {call} turn {turn}", "not low") for call, turn in sorted(real - kept))


def _counted(lines: list[Line], check: str) -> list[Line]:
    """The check's low turns, or all its turns if it takes too little to make one low."""
    is_light = 10 - CHECKS[check].takes >= LOW_GRADE
    return [line for line in lines if check in _checks(line) and (is_light or line["grade"] < LOW_GRADE)]


def unlabelled(sets: Sets) -> Iterator[str]:
    """For each, the entries to fill in, the explanation, and the messages around the turn."""
    for name in (name for names in sets.groups.values() for name in names):
        for conversation, lines in sets[name]:
            for line in lines:
                entries = [
                    json.dumps({"turnKey": line["turnKey"], "check": key, "row": line.get("row")})
                    for key in _checks(line)
                    if _verdict(line, key) is None
                ]
                if entries:
                    yield "\n".join(
                        [*entries, line.get("text", ""), *_around(conversation, line["turn"]), ""]
                    )


def _around(conversation: Conversation, turn: int) -> Iterator[str]:
    speech = list(turn_speeches(conversation))[turn - 1]
    at = next(at for at, message in enumerate(conversation.messages) if message is speech)
    for message in conversation.messages[max(0, at - BEFORE) : at + AFTER + 1]:
        if message is speech:
            yield f">>> agent: {speech.text}"
        elif isinstance(message, Speech):
            yield f"    {message.role}: {message.text[:WIDTH]!r}"
        else:
            answer = message.result or message.error or ""
            yield f"    {message.name} {message.input[:WIDTH]} -> {answer[:WIDTH]!r}"


def _checks(line: Line) -> list[str]:
    return list(dict.fromkeys(finding["key"] for finding in line["findings"]))


def _verdict(line: Line, check: str) -> str | None:
    """It holds only for the row that it was given for."""
    return _verdicts().get((line["turnKey"], check, line.get("row")))


@cache
def _verdicts() -> dict[tuple[str, str, str | None], str]:
    files = sorted(Path(__file__).parent.glob("verdicts_*.json"))
    entries = (entry for file in files for entry in json.loads(file.read_text())["turns"])
    return {(each["turnKey"], each["check"], each["row"]): each["verdict"] for each in entries}


def _labelled_real(data: Path) -> set[tuple[str, int]]:
    _, *labels = csv.reader(
        (data / "tau2-models" / "sample-labels.tsv").read_text().splitlines(), delimiter="\t"
    )
    return {(call, int(turn)) for call, turn, label in labels if label.startswith("real")}
