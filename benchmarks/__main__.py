"""Every benchmark, one after another, each in a process of its own."""

import subprocess
import sys

failed = [
    name
    for name in ("accuracy", "scan", "daemon", "explain", "nightly", "store", "soak")
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode
]
sys.exit(f"could not finish: {', '.join(failed)}" if failed else 0)
