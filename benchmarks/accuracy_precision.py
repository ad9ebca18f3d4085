"""How many low turns are real faults with the right cause, by the verdicts in accuracy_verdicts.json."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy_sets import HELD_OUT, Line, Row, Sets, low, share
from oracle_pipeline.analysis.turns import turn_speeches
from oracle_pipeline.model.conversation import Conversation, Speech

VERDICTS = Path(__file__).with_name("accuracy_verdicts.json")
LABELS = {
    "tau2-models": "tau2-models, the 3 tuned agents",
    HELD_OUT: "tau2-models, the 2 held-out agents",
    "tau-bench": "tau-bench",
    "tau2-bench": "tau2-bench",
}
BEFORE, AFTER, WIDTH = 10, 4, 1200  # messages around a turn, and characters of each other message


def rows(sets: Sets) -> Iterator[Row]:
    """A verdict holds only for the row that it was given for: a turn without one counts against."""
    verdicts = _verdicts()
    for name in (name for name in LABELS if name in sets.names):
        given = [verdicts.get(_key(line)) for line in low(sets[name])]
        result = share(given.count("right"), len(given), (0.85).__le__) if given else "no low turn"
        yield f"Right low turns in {LABELS[name]} (at least 85%)", result
        if None in given:
            yield "  with no verdict yet: see --unlabelled", str(given.count(None))
    for name in (name for name in ("tau2-models", HELD_OUT) if name in sets.names):
        ids = {one.id for one, _ in sets[name]}
        real = {turn for turn in _labelled_real(sets.data) if turn[0] in ids}
        kept = real & {(line["conversationId"], line["turn"]) for line in low(sets[name])}
        yield f"Real sample turns still low, {LABELS[name]}", share(len(kept), len(real), (1.0).__le__)
        yield from ((f"  {call} turn {turn}", "not low") for call, turn in sorted(real - kept))


def unlabelled(sets: Sets) -> Iterator[str]:
    """For each, the entry to fill in, the explanation, and the messages around the turn."""
    verdicts = _verdicts()
    for conversation, lines in (each for name in LABELS if name in sets.names for each in sets[name]):
        for line in low([(conversation, lines)]):
            if _key(line) not in verdicts:
                entry = {
                    "turnKey": line["turnKey"],
                    "row": line["row"],
                    "verdict": "right | wrong cause | false",
                }
                yield "\n".join([json.dumps(entry), line["text"], *_around(conversation, line["turn"]), ""])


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


def _key(line: Line) -> tuple[str, str]:
    return line["turnKey"], line["row"]


def _verdicts() -> dict[tuple[str, str], str]:
    return {_key(entry): entry["verdict"] for entry in json.loads(VERDICTS.read_text())["turns"]}


def _labelled_real(data: Path) -> set[tuple[str, int]]:
    _, *labels = csv.reader(
        (data / "tau2-models" / "sample-labels.tsv").read_text().splitlines(), delimiter="\t"
    )
    return {(call, int(turn)) for call, turn, label in labels if label.startswith("real")}
