"""`oracle explain` with nothing to do, as cron would run it, in a home that has an open fix to follow.

Usage: python -m benchmarks.explain
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import ORACLE, REPEATS, compile_source, cpu_of, report
from oracle_pipeline.runtime import utc_now
from tests.support.fleet import Fleet, flagged_call


def main() -> None:
    compile_source()
    with tempfile.TemporaryDirectory() as folder:
        fleet = Fleet(Path(folder))
        fleet.now = utc_now()
        fleet.ingest(*(flagged_call(id=f"call_{at}", startedAt=fleet.now.isoformat()) for at in range(20)))
        commands = [
            (*ORACLE, "explain", "--home", fleet.settings.home),
            (sys.executable, "-c", "import dagster"),
        ]
        cpu_of(*commands[0], cwd=fleet.repo)
        assert "local branch" in fleet.replies()[0]
        # In turns, so that both see the same load.
        pairs = [[cpu_of(*command, cwd=fleet.repo) for command in commands] for _ in range(2 * REPEATS)]
    explain, dagster = map(statistics.median, zip(*pairs, strict=True))
    result = f"{explain:.2f} s of CPU; importing Dagster {dagster:.2f} s: {explain / dagster:.2f} times"
    report("oracle explain with nothing to do", result, "1.5 times", explain <= 1.5 * dagster)


if __name__ == "__main__":
    main()
