"""Measures precision, false alarms, planted faults and privacy on the public data.

A part is any module `benchmarks/accuracy_NAME.py` with a `rows(sets)` that yields a label and a result.
"""

import argparse
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

from benchmarks import accuracy_precision, privacy
from benchmarks.accuracy_sets import Row, Sets


def parts() -> dict[str, Callable[[Sets], Iterable[Row]]]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("accuracy_*.py"))
    modules = {name.removeprefix("accuracy_"): import_module(f"benchmarks.{name}") for name in names}
    found = {name: module.rows for name, module in modules.items() if hasattr(module, "rows")}
    return found | {"privacy": lambda sets: privacy.measure(sets.data, with_held_out=sets.with_held_out)}


def main() -> None:
    known = parts()
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(known)}; all by default")
    parser.add_argument("--tuned-only", action="store_true", help="leave out the held-out agents and calls")
    parser.add_argument("--unlabelled", action="store_true", help="list the findings that lack a verdict")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(known):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if not privacy.DATA.is_dir():
        raise SystemExit(f"No public data at {privacy.DATA}: set ORACLE_TEST_DATA.")
    sets = Sets(privacy.DATA, with_held_out=not options.tuned_only)
    if options.unlabelled:
        print(*accuracy_precision.unlabelled(sets), sep="\n")
        return
    for name in options.parts or known:
        for label, result in known[name](sets):
            print(f"{label:<79} {result}", flush=True)


if __name__ == "__main__":
    main()
