"""Measures false alarms, planted faults and privacy on the public data: `python -m benchmarks.accuracy`."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import privacy
from benchmarks.accuracy_faults import FAULTS, Place, Plant, places
from oracle_pipeline.adapters.files.reading import Defaults, read_file, read_tools
from oracle_pipeline.model.conversation import Conversation, ToolCall, ToolSpec
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.workflows.scan import scan_conversation

SEED = 3
PLANTS = 100  # of each kind, in each data set
SAMPLE = 60
VERDICTS = Path(__file__).with_name("accuracy_verdicts.json")

Line = dict[str, Any]
Row = tuple[str, str]
Scanned = list[tuple[Conversation, list[Line]]]


def load(data: Path) -> dict[str, Scanned]:
    airline_tools = read_tools(data / "tau-bench" / "tools-airline.json")
    sets: dict[str, Scanned] = {}
    for name, files in privacy.FILES.items():
        defaults = Defaults(tools=airline_tools if name == "tau-bench" else None)
        for file in files:
            read = [one for one in read_file(data / file, defaults) if isinstance(one, Conversation)]
            sets.setdefault(name, []).extend((one, scan_conversation(one, None)) for one in _with_tools(read))
    return sets


def _with_tools(conversations: list[Conversation]) -> list[Conversation]:
    """A tool cannot be removed from a list that a file lacks, so such a file gets the tools that it uses."""
    calls = (m for one in conversations for m in one.messages if isinstance(m, ToolCall) and not m.by_caller)
    used = tuple(ToolSpec(name) for name in sorted({call.name for call in calls}))
    return [replace(one, tools=one.tools or used) for one in conversations]


def low(scanned: Scanned) -> list[Line]:
    return [line for _, lines in scanned for line in lines if line["grade"] < LOW_GRADE]


def share(part: int, whole: int, is_met: Callable[[float], bool] | None = None) -> str:
    verdict = "" if is_met is None else "  met" if whole and is_met(part / whole) else "  MISSED"
    return f"{part} of {whole} ({part / max(whole, 1):.1%}){verdict}"


def false_alarm_rows(sets: dict[str, Scanned], data: Path) -> Iterator[Row]:
    calls = map(json.loads, (data / "eva" / "conversations.jsonl").read_text().splitlines())
    clean = {call["id"] for call in calls if call["label"]["rating"] == 3}
    rated_clean = [(one, lines) for one, lines in sets["eva"] if one.id in clean]
    for label, scanned, most in (("sgd-homes", sets["sgd-homes"], 0.01), ("eva rated 3", rated_clean, 0.03)):
        turns = sum(len(lines) for _, lines in scanned)
        yield f"Low turns in {label} (at most {most:.0%})", share(len(low(scanned)), turns, most.__ge__)


def known_fault_rows(sets: dict[str, Scanned]) -> Iterator[Row]:
    known = (
        ("eva-124", "figure_unbacked", "tool result ignored"),
        ("eva-144", "claim_unbacked", "missing tool"),
    )
    for call, check, bucket in known:
        lines = [line for line in low(sets["eva"]) if line["conversationId"] == call]
        found = "; ".join(f"turn {line['turn']}, {line['bucket']}" for line in lines) or "not caught"
        yield call, found + ("  met" if any(has_cause(line, check, bucket) for line in lines) else "  MISSED")


def has_cause(line: Line, check: str, bucket: str) -> bool:
    return line.get("bucket") == bucket and any(finding["key"] == check for finding in line["findings"])


def plants(scanned: Scanned, fault: Callable[[Place, Random], Plant | None], seed: int) -> Iterator[Plant]:
    random = Random(f"{seed} {fault.__name__}")
    clean = [place for one, lines in scanned if not low([(one, lines)]) for place in places(one)]
    random.shuffle(clean)
    planted = filter(None, (fault(place, random) for place in clean))
    return (plant for plant, _ in zip(planted, range(PLANTS), strict=False))


def planted_rows(sets: dict[str, Scanned], seed: int = SEED) -> Iterator[Row]:
    for fault in FAULTS:
        tried, caught, right = Counter[str](), Counter[str](), Counter[str]()
        for name, scanned in sets.items():
            for plant in plants(scanned, fault, seed):
                line = scan_conversation(plant.conversation, plant.catalog)[plant.turn - 1]
                tried[name] += 1
                caught[name] += line["grade"] < LOW_GRADE
                right[name] += has_cause(line, plant.check, plant.bucket)
        label = f"Planted: {fault.__name__.replace('_', ' ')} (at least 90%)"
        yield label, share(right.total(), tried.total(), (0.9).__le__)
        yield "  graded low, whatever the cause", share(caught.total(), tried.total())
        yield from ((f"  {name}", share(right[name], tried[name])) for name in tried)


def sample(sets: dict[str, Scanned]) -> list[Line]:
    lines = low(sets["tau-bench"] + sets["tau2-bench"])
    return Random(SEED).sample(lines, min(SAMPLE, len(lines)))


def sample_rows(sets: dict[str, Scanned]) -> Iterator[Row]:
    """A verdict holds only for the cause that it was given for: a turn without one counts against."""
    verdicts = {(v["turnKey"], v["row"]): v["verdict"] for v in json.loads(VERDICTS.read_text())["turns"]}
    drawn = {
        line["turnKey"]: verdicts.get((line["turnKey"], line["row"]), "not read") for line in sample(sets)
    }
    right = sum(verdict == "right" for verdict in drawn.values())
    yield (
        f"Low tau turns, up to {SAMPLE}, model-labelled (at least 85%)",
        share(right, len(drawn), (0.85).__le__),
    )
    yield from ((f"  {key}", verdict) for key, verdict in sorted(drawn.items()))


def main(data: Path = privacy.DATA) -> None:
    if not data.is_dir():
        raise SystemExit(f"No public data at {data}: set ORACLE_TEST_DATA.")
    sets = load(data)
    tables = (false_alarm_rows(sets, data), known_fault_rows(sets), planted_rows(sets), sample_rows(sets))
    for rows in (*tables, privacy.measure(data)):
        for label, result in rows:
            print(f"{label:<60}{result}", flush=True)


if __name__ == "__main__":
    main()
