"""The real daemon with default settings: its idle load, one call's latency, and a burst.

Usage: python -m benchmarks.daemon [idle] [latency] [burst]
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from dagster._core.scheduler.instigation import InstigatorTick

from benchmarks.timing import compile_source, cpu_below, report
from oracle_pipeline.orchestration.instance import open_instance
from oracle_pipeline.runtime import utc_now
from oracle_pipeline.storage.ledger.turns import count_turns, turns
from tests.support.daemon import oracle_ui, wait_for
from tests.support.fleet import Fleet, flagged_call

DROPS = 11
IDLE_MINUTES = 3
TICKS_BEFORE = 21  # a minute, when a file took 23 s
BURST = 1_000
RUN_PER_TURN = 19  # turns a minute, measured with trivial assets


def seconds_to_explain(fleet: Fleet, name: str, calls: int) -> float:
    def posted() -> int:
        return count_turns(fleet.runtime.ledger, turns.c.state == "done")

    goal = posted() + calls
    began = utc_now().isoformat()
    lines = (json.dumps(flagged_call(id=f"{name}_{at}", startedAt=began)) for at in range(calls))
    start = time.perf_counter()
    (fleet.settings.home / "inbox" / f"{name}.jsonl").write_text("\n".join(lines))
    wait_for(lambda: posted() >= goal, 1_800, every=0.5)
    return time.perf_counter() - start


def ticks(fleet: Fleet) -> list[InstigatorTick]:
    with open_instance(fleet.settings) as instance:
        return [
            tick
            for state in instance.all_instigator_state()
            for tick in instance.get_ticks(state.instigator_origin_id, state.selector_id)
            if tick.end_timestamp
        ]


def idle_load(fleet: Fleet) -> None:
    wait_for(lambda: ticks(fleet), 180, every=5)
    time.sleep(30)  # every sensor ticks at the start
    began, before = time.time(), cpu_below(os.getpid())
    time.sleep(60 * IDLE_MINUTES)
    cpu = (cpu_below(os.getpid()) - before) / IDLE_MINUTES
    rate = sum(tick.timestamp > began for tick in ticks(fleet)) / IDLE_MINUTES
    result = f"{rate:.0f} ticks and {cpu:.1f} s of CPU a minute"
    report("idle", result, f"{TICKS_BEFORE} ticks", rate <= TICKS_BEFORE)


def latency(fleet: Fleet) -> None:
    chance, waits = random.Random(0), []
    for drop in range(DROPS):
        time.sleep(chance.uniform(0, 10))  # so that drops do not keep step with the sensors
        waits.append(seconds_to_explain(fleet, f"drop{drop}", 1))
    median = statistics.median(waits)
    report("file to explanation", f"median {median:.1f} s, most {max(waits):.1f} s", "15 s", median <= 15)


def burst(fleet: Fleet) -> None:
    before = len(fleet.replies())
    rate = BURST / seconds_to_explain(fleet, "burst", BURST) * 60
    assert len(fleet.replies()) == before + BURST
    tick = max(tick.end_timestamp - tick.timestamp for tick in ticks(fleet))
    result = f"{rate:,.0f} turns a minute; longest tick {tick:.1f} s"
    met = rate >= 10 * RUN_PER_TURN and tick <= 10
    report(f"a burst of {BURST:,}", result, f"{10 * RUN_PER_TURN} a minute, 10 s", met)


def main() -> None:
    parts = {"idle": idle_load, "latency": latency, "burst": burst}
    chosen = [parts[name] for name in sys.argv[1:] or parts]
    compile_source()
    with tempfile.TemporaryDirectory() as folder:
        fleet = Fleet(Path(folder))
        with oracle_ui(fleet.repo, fleet.settings.home):
            for measure in chosen:
                measure(fleet)


if __name__ == "__main__":
    main()
