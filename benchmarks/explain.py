"""`oracle explain` with nothing to do, as cron would run it. Usage: python -m benchmarks.explain"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import ORACLE, REPEATS, compile_source, cpu_of, report
from oracle_pipeline.runtime import utc_now
from tests.support.fleet import Fleet, flagged_call


def idle(work: str, repo: Path, home: Path) -> None:
    commands = [(*ORACLE, "explain", "--home", home), (sys.executable, "-c", "import dagster")]
    cpu_of(*commands[0], cwd=repo)  # whatever there is to do
    # In turns, so that both see the same load.
    pairs = [[cpu_of(*command, cwd=repo) for command in commands] for _ in range(2 * REPEATS)]
    explain, dagster = map(statistics.median, zip(*pairs, strict=True))
    result = f"{explain:.2f} s of CPU; importing Dagster {dagster:.2f} s: {explain / dagster:.2f} times"
    report(f"oracle explain with nothing to do, {work}", result, "1.5 times", explain <= 1.5 * dagster)


def open_fix(folder: Path) -> None:
    fleet = Fleet(folder)
    fleet.now = utc_now()
    fleet.ingest(*(flagged_call(id=f"call_{at}", startedAt=fleet.now.isoformat()) for at in range(20)))
    idle("one fix open", fleet.repo, fleet.settings.home)
    assert "local branch" in fleet.replies()[0]


def merged_fix(folder: Path) -> None:
    """For 30 days after its verdict, a merged fix has its rates counted again."""
    subprocess.run([*ORACLE, "demo", "--home", folder], capture_output=True, check=True)
    idle("the demo's fixes, one of them merged", folder / "demo" / "fleet", folder / "demo")


def main() -> None:
    compile_source()
    for measure in (open_fix, merged_fix):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder))


if __name__ == "__main__":
    main()
