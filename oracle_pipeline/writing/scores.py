"""Scores in bulk: how many failures have a cause, and what a score with no direction needs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from oracle_pipeline.writing.plain import counted, one_line

MOST_NAMED = 5
LONGEST_NAME = 64


@dataclass(frozen=True, slots=True)
class ScoreCount:
    """Each is a number of calls."""

    name: str
    calls: int
    failed: int
    explained: int  # of the failed: a cause was found in it
    untraced: int = 0  # of the failed: never looked into, being too old, not stored or still waiting
    undirected: int = 0  # its value has no direction


def one_call(name: str, verdicts: Collection[bool | None], has_cause: bool | None) -> ScoreCount:
    """`verdicts`: whether each of its values fails. `has_cause` is None if the call was not looked into."""
    failed = int(True in verdicts)
    return ScoreCount(
        name, 1, failed, failed * bool(has_cause), failed * (has_cause is None), int(None in verdicts)
    )


def pooled(counts: Iterable[ScoreCount]) -> list[ScoreCount]:
    """One for each name. Most failures first."""
    by_name: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    for one in counts:
        by_name[one.name].append((one.calls, one.failed, one.explained, one.untraced, one.undirected))
    totals = (ScoreCount(name, *map(sum, zip(*own, strict=True))) for name, own in by_name.items())
    return sorted(totals, key=lambda count: (-count.failed, count.name))


def explained_line(counts: Sequence[ScoreCount], most: int | None = MOST_NAMED) -> str | None:
    failed = [count for count in counts if count.failed]
    parts = [
        f"{one_line(count.name, LONGEST_NAME)} {count.explained:,} of {count.failed:,}"
        + (f" ({count.untraced:,} not looked into)" if count.untraced else "")
        for count in failed[:most]
    ]
    if rest := len(failed) - len(parts):
        parts.append(f"and {counted(rest, 'other score')}")
    return f"Failed calls explained, by score: {', '.join(parts)}." if parts else None


def direction_advice(name: str, is_number: bool) -> str:
    name = one_line(name, LONGEST_NAME)
    entry = "{fail_below: N}` or `{fail_above: N}" if is_number else "{fail: [LABEL]}"
    return (
        f"the score {name} has no direction, so it fails no call: under `scores:` in the catalog, "
        f"add `{name}: {entry}`, or `{name}: off`"
    )


def undirected_line(names: Iterable[str]) -> str | None:
    listed = ", ".join(one_line(name, LONGEST_NAME) for name in sorted(names)[:MOST_NAMED])
    return (
        f"Scores with no direction: {listed}. Say when each fails, under scores in the catalog."
        if listed
        else None
    )
