"""`oracle scan`: speed beside a peer, growth with size, and start-up. Usage: python -m benchmarks.scan"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.timing import ORACLE, REPEATS, compile_source, report, timed
from tests.support.project import EXAMPLE, PUBLIC_DATA, ROOT

TAU = PUBLIC_DATA / "tau-bench"
PEER_PYTHON = ROOT / ".venv" / "peer" / "bin" / "python"
SCAN = (*ORACLE, "scan", "--json")
TOOLS = ("--tools", TAU / "tools-airline.json")


def copies(count: int) -> Iterator[dict[str, Any]]:
    """The tau-bench conversations over and over, each copy made distinct."""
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


def speed(folder: Path) -> None:
    records = list(copies(3_000))
    turns = sum(bool(m["role"] == "assistant" and m["content"]) for one in records for m in one["traj"])
    file = folder / "calls.json"
    file.write_text(json.dumps(records))
    one, two = (timed(*SCAN, file, *TOOLS, cwd=folder, cores=cores).seconds for cores in (1, 2))
    floor = timed(sys.executable, "-c", f"import json; json.load(open({str(file)!r}))", cwd=folder).seconds
    peer = [PEER_PYTHON, "-P", Path(__file__).with_name("peer.py"), file]
    runs = [subprocess.check_output(peer).split() for _ in range(REPEATS)]
    diagnosing, whole = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
    beside = f"peer {turns / diagnosing:,.0f} diagnosing only, {turns / whole:,.0f} with its reading"
    result = f"{turns / one:,.0f} turns/s; {beside}; JSON parsing {turns / floor:,.0f}"
    report("scan, one core", result, "at least the peer", one <= diagnosing)
    report(
        "scan, two cores", f"{turns / two:,.0f} turns/s, {one / two:.2f} times", "1.6 times", one / two >= 1.6
    )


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


def start_up() -> None:
    dagster = timed(sys.executable, "-c", "import dagster", cwd=EXAMPLE).seconds
    for words in (["--help"], ["scan", "calls/flagged.json"]):
        seconds = timed(*ORACLE, *words, cwd=EXAMPLE).seconds
        result = f"{seconds:.2f} s; importing Dagster {dagster:.2f} s"
        report(f"oracle {words[0]}", result, "under half", seconds < dagster / 2)


def main() -> None:
    compile_source()
    with tempfile.TemporaryDirectory() as folder:
        for measure in (speed, size, length):
            measure(Path(folder))
    start_up()


if __name__ == "__main__":
    main()
