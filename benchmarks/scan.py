"""`oracle scan`: speed beside a peer, growth with cores and size, and start-up.

Usage: python -m benchmarks.scan [speed] [cores] [size] [length] [start_up]
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.accuracy_sets import TUNED
from benchmarks.timing import ORACLE, REPEATS, compile_source, cpu_of, report, timed
from tests.support.project import EXAMPLE, PUBLIC_DATA, ROOT

TAU = PUBLIC_DATA / "tau-bench"
PEER_PYTHON = ROOT / ".venv" / "peer" / "bin" / "python"
SCAN = (*ORACLE, "scan", "--json")
TOOLS = ("--tools", TAU / "tools-airline.json")


def copies(count: int) -> Iterator[dict[str, Any]]:
    """The tau-bench conversations over and over, each copy with an id of its own."""
    originals = json.loads((TAU / "gpt-4o-airline.json").read_bytes())
    for number in range(count):
        yield originals[number % len(originals)] | {"trial": number}


def long_call(turns: int) -> dict[str, Any]:
    """Each turn looks up 50 homes and quotes a rent, which one time in ten is wrong."""
    chance = random.Random(0)
    messages: list[dict[str, Any]] = []
    for turn in range(turns):
        homes = [
            {"unit": f"U{turn}-{at}", "rent": chance.randrange(900, 4000), "floor": at} for at in range(50)
        ]
        rent = homes[0]["rent"] if turn % 10 else 70_001 + 13 * turn
        messages += [
            {"role": "caller", "text": f"What about building {turn}?"},
            {"role": "tool", "name": "get_available_units", "input": {"building": turn}, "result": homes},
            {"role": "agent", "text": f"In building {turn} the rent is ${rent:,} a month."},
        ]
    return {"id": f"long_{turns}", "briefing": {}, "messages": messages}


def distinct() -> list[dict[str, Any]]:
    """The conversations of four agents, each once, since repeats would flatter a cache."""
    tools = json.loads((TAU / "tools-airline.json").read_bytes())
    airline = enumerate(json.loads((TAU / "gpt-4o-airline.json").read_bytes()))
    others = (
        line for file in TUNED["tau2-models"] for line in (PUBLIC_DATA / file).read_bytes().splitlines()
    )
    return [
        *({"id": f"airline_{at}", "tools": tools, "messages": one["traj"]} for at, one in airline),
        *({key: one[key] for key in ("id", "tools", "messages")} for one in map(json.loads, others)),
    ]


def speed(folder: Path) -> None:
    """By CPU time. The peer is timed without its start-up, so a scan of one call is taken off ours."""
    records = distinct()
    turns = sum(bool(m["role"] == "assistant" and m["content"]) for one in records for m in one["messages"])
    every, first = folder / "distinct.json", folder / "first.json"
    every.write_text(json.dumps(records))
    first.write_text(json.dumps(records[:1]))

    def one_round() -> list[float]:  # in turns, so that all see the same load
        ours = [cpu_of("taskset", "-c", "0", *SCAN, file, cwd=folder) for file in (every, first)]
        peer = subprocess.check_output([PEER_PYTHON, "-P", Path(__file__).with_name("peer.py"), every])
        return [*ours, *map(float, peer.split())]

    rounds = [one_round() for _ in range(REPEATS)]
    whole, start, diagnosing, reading_too = map(statistics.median, zip(*rounds, strict=True))
    ours = whole - start
    result = (
        f"{turns / ours:,.0f} turns/s, {turns / whole:,.0f} with start-up; "
        f"peer {turns / diagnosing:,.0f} diagnosing only, {turns / reading_too:,.0f} with its reading: "
        f"{diagnosing / ours:.2f} and {reading_too / ours:.2f} times its speed"
    )
    work = f"scan, one core, {len(records)} distinct conversations of {turns:,} turns"
    report(work, result, "the peer's diagnosing only", ours <= diagnosing)


def cores(folder: Path) -> None:
    file = folder / "calls.json"
    file.write_text(json.dumps(list(copies(3_000))))
    one, two = (timed(*SCAN, file, *TOOLS, cwd=folder, cores=count, repeats=3).seconds for count in (1, 2))
    result = f"{one:.1f} s, then {two:.1f} s: {one / two:.2f} times"
    report("3,000 copies, one core and then two", result, "1.6 times", one / two >= 1.6)


def size(folder: Path) -> None:
    timings = []
    for count in (3_000, 30_000):
        file = folder / "calls.jsonl"
        with file.open("w") as lines:
            lines.writelines(json.dumps(record) + "\n" for record in copies(count))
        timings.append(timed(*SCAN, file, *TOOLS, cwd=folder, cores=1, repeats=3))
    small, large = timings
    ratio = large.seconds / small.seconds
    result = (
        f"{small.seconds:.1f} s, then {large.seconds:.1f} s: {ratio:.1f} times; peak {large.peak_mb:.0f} MB"
    )
    report("JSON Lines, ten times the size", result, "11 times, 400 MB", ratio <= 11 and large.peak_mb < 400)


def length(folder: Path) -> None:
    seconds = []
    for turns in (200, 2_000):
        file = folder / "long.json"
        file.write_text(json.dumps(long_call(turns)))
        seconds.append(timed(*SCAN, file, cwd=folder, repeats=3).seconds)
    short, long = seconds
    result = f"{short:.2f} s, then {long:.2f} s: {long / short:.1f} times"
    report("200 turns, then 2,000", result, "15 times", long / short <= 15)


def start_up(_: Path) -> None:
    dagster = timed(sys.executable, "-c", "import dagster", cwd=EXAMPLE).seconds
    for words in (["--help"], ["scan", "calls/flagged.json"]):
        seconds = timed(*ORACLE, *words, cwd=EXAMPLE).seconds
        result = f"{seconds:.2f} s; importing Dagster {dagster:.2f} s"
        report(f"oracle {words[0]}", result, "under half", seconds < dagster / 2)


def main() -> None:
    parts = {part.__name__: part for part in (speed, cores, size, length, start_up)}
    chosen = [parts[name] for name in sys.argv[1:] or parts]
    compile_source()
    with tempfile.TemporaryDirectory() as folder:
        for measure in chosen:
            measure(Path(folder))


if __name__ == "__main__":
    main()
