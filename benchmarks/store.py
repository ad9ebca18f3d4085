"""An idle tick and one more call, with 10,000 turns stored and with a million.

Usage: python -m benchmarks.store
"""

import statistics
import tempfile
import time
import timeit
from datetime import timedelta
from pathlib import Path

import dagster as dg

from benchmarks.timing import REPEATS, report
from oracle_pipeline.definitions import defs
from oracle_pipeline.local_runs import LocalRunner
from oracle_pipeline.orchestration.day_reports import QUIET_DAYS_PER_RUN
from oracle_pipeline.orchestration.instance import open_instance
from oracle_pipeline.runtime import Runtime, utc_now
from tests.support.fleet import Fleet, flagged_call

TURNS_A_DAY = 10_000
TURNS_A_CALL = 20
DAYS = 100
CATCHING_UP = DAYS // QUIET_DAYS_PER_RUN + 1  # runs that tell Dagster of the days filled without it
QUESTIONS = [
    message
    for number in range(TURNS_A_CALL - 4)
    for message in (
        {"role": "caller", "text": f"I have question {number}."},
        {"role": "agent", "text": f"What would you like to know about item {number}?"},
    )
]


def fill(fleet: Fleet, days: int) -> None:
    """Through the real steps. One call in ten has a low turn, which is explained."""
    low = flagged_call()["messages"] + QUESTIONS
    clean = [message for message in low if message["role"] != "tool"]
    clean[2] = {"role": "agent", "text": "How many bedrooms do you need?"}
    for back in reversed(range(days)):
        fleet.now = utc_now() - timedelta(days=back)
        fleet.ingest(
            *(
                flagged_call(
                    id=f"d{back}_{at}", startedAt=fleet.now.isoformat(), messages=clean if at % 10 else low
                )
                for at in range(TURNS_A_DAY // TURNS_A_CALL)
            )
        )
        fleet.explain()


def idle_tick(fleet: Fleet) -> float:
    """Every sensor once, each with its own connection. By CPU time, since one waits on the folder."""
    with open_instance(fleet.settings) as instance:

        def tick() -> None:
            for sensor in defs.get_repository_def().sensor_defs:
                with Runtime(fleet.settings) as runtime:
                    resources = {"oracle": runtime}
                    sensor(dg.build_sensor_context(instance=instance, definitions=defs, resources=resources))

        return statistics.median(timeit.repeat(tick, timer=time.process_time, number=1, repeat=REPEATS))


def one_more_call(fleet: Fleet) -> float:
    """The ingest job, without the start of Python, which would hide any growth."""
    seconds = []
    with LocalRunner(fleet.settings) as runner:
        for _ in range(CATCHING_UP + REPEATS):
            file = fleet.write(flagged_call(id=f"more_{time.time_ns():x}", startedAt=utc_now().isoformat()))
            start = time.perf_counter()
            runner.ingest([file])
            seconds.append(time.perf_counter() - start)
        runner.catch_up()
    return statistics.median(seconds[CATCHING_UP:])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        fleets = [Fleet(Path(folder, name)) for name in ("small", "large")]
        for fleet, days in zip(fleets, (1, DAYS), strict=True):
            fill(fleet, days)
        for work, measure in (("one more call", one_more_call), ("an idle tick's CPU", idle_tick)):
            small, large = map(measure, fleets)
            result = f"{small * 1000:,.0f} ms, then {large * 1000:,.0f} ms: {large / small:.1f} times"
            report(f"{work}, 10,000 turns stored, then a million", result, "2 times", large <= 2 * small)


if __name__ == "__main__":
    main()
