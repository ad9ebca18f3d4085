"""Turns the queue into runs: one per turn while few are waiting, ranges of partitions when many are."""

from collections.abc import Sequence
from dataclasses import dataclass

import dagster as dg

from oracle_pipeline.storage.ledger.turns import StartedTurn

TURNS_JOB = "explain_turns"
TURNS_SENSOR = "low_grades"
RANGE_START = "dagster/asset_partition_range_start"
RANGE_END = "dagster/asset_partition_range_end"
PARTITION = "dagster/partition"

FEW = 3
TURNS_PER_RANGE = 200
# Dagster writes events for every partition as it creates a run, and does so within the tick.
TURNS_PER_TICK = 50
# Dagster slows as keys pile up. The ledger and the tables keep every turn, whatever is pruned here.
KEYS_KEPT = 3_000
KEYS_PRUNED_PER_TICK = 200


@dataclass(frozen=True)
class TurnPlan:
    add: list[str]
    prune: list[str]
    runs: list[list[str]]  # each a stretch of keys that are next to each other in Dagster's order


def plan_runs(
    due: Sequence[StartedTurn],
    keys: Sequence[str],
    under_way: Sequence[dg.DagsterRun] = (),
    most: int = TURNS_PER_TICK,
) -> TurnPlan:
    """`keys` are the existing partitions, oldest first. A range takes in every key between its ends."""
    place = {key: index for index, key in enumerate(keys)}
    busy = {key for run in under_way for key in _keys_of(run, keys, place)}
    chosen = [turn for turn in due if turn.partition_key not in busy][:most]
    attempts = {turn.partition_key: turn.attempts for turn in chosen}
    add = [key for key in attempts if key not in place]
    place |= {key: len(keys) + index for index, key in enumerate(add)}
    runs: list[list[str]] = []
    for key in sorted(attempts, key=place.__getitem__):
        last = runs[-1] if runs else []
        if last and place[last[-1]] + 1 == place[key] and len(last) < _room(attempts[last[0]], attempts[key]):
            last.append(key)
        else:
            runs.append([key])
    # Keys go only while nothing runs, since a range that loses an end cannot be resolved.
    surplus = [] if under_way else keys[: max(0, len(keys) - KEYS_KEPT)]
    return TurnPlan(add, [key for key in surplus if key not in attempts][:KEYS_PRUNED_PER_TICK], runs)


def run_requests(runs: list[list[str]], single_up_to: int = FEW) -> list[dg.RunRequest]:
    if sum(map(len, runs)) <= single_up_to:
        runs = [[key] for run in runs for key in run]
    return [
        dg.RunRequest(partition_key=run[0])
        if len(run) == 1
        else dg.RunRequest(tags={RANGE_START: run[0], RANGE_END: run[-1]})
        for run in runs
    ]


def _room(*attempts: int) -> int:
    """Ranges shrink with each try, so that a turn that kills its process ends up alone."""
    return TURNS_PER_RANGE >> 2 * max(attempts)


def _keys_of(run: dg.DagsterRun, keys: Sequence[str], place: dict[str, int]) -> Sequence[str]:
    first = run.tags.get(RANGE_START) or run.tags.get(PARTITION)
    last = run.tags.get(RANGE_END, first)
    return keys[place[first] : place[last] + 1] if first in place and last in place else []
