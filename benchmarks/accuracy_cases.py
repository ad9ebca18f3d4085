"""The small inputs that were once misjudged or misread. Their tests say what the right result is."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy_sets import Row, Sets

TESTS = {
    "Known false alarms (all right)": "tests/checks/test_false_alarms.py",
    "Known missed faults (all 6 caught, their twins clean)": "tests/checks/test_missed.py",
    "Known misread files (all right)": "tests/formats/test_misread.py",
}


def rows(_: Sets) -> Iterator[Row]:
    for label, file in TESTS.items():
        command = [sys.executable, "-m", "pytest", "-q", "--tb=no", file]
        run = subprocess.run(
            command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False
        )
        counts = run.stdout.strip().rpartition("\n")[2].partition(" in ")[0]
        yield label, counts + ("  MISSED" if run.returncode else "  met")
