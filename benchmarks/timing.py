"""Times whole processes."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

REPEATS = 5
ORACLE = (sys.executable, "-m", "oracle_pipeline")


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float  # of the largest single process


def timed(*command: object, cwd: Path, cores: int | None = None, repeats: int = REPEATS) -> Timing:
    """The median of several runs, with output thrown away."""
    runs = [_once([str(word) for word in command], cwd, cores) for _ in range(repeats)]
    return Timing(statistics.median(run.seconds for run in runs), max(run.peak_mb for run in runs))


def _once(command: list[str], cwd: Path, cores: int | None) -> Timing:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    # GNU time, because a child forked from this process would count this process's memory as its own.
    wrapped = ["taskset", "-c", ",".join(map(str, allowed)), "time", "-f", "%M", *command]
    start = time.perf_counter()
    done = subprocess.run(wrapped, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return Timing(time.perf_counter() - start, int(done.stderr.splitlines()[-1]) / 1024)


def cpu_of(*command: object, cwd: Path) -> float:
    """Seconds of user and system time, with those of the processes that it starts."""
    before = os.times()
    subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def cpu_below(ancestor: int) -> float:
    """The same so far for the living descendants of a process."""
    seconds = 0.0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # it has just ended
            fields = path.read_text().rpartition(")")[2].split()
            if int(fields[1]) == ancestor:
                seconds += sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
                seconds += cpu_below(int(path.parent.name))
    return seconds


def compile_source() -> None:
    """As an installation does."""
    for folder in ("oracle_pipeline", "assets", "sensors"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)


def report(work: str, result: str, target: str, met: bool) -> None:
    print(f"{work}: {result} [target: {target}; {'met' if met else 'MISSED'}]", flush=True)
