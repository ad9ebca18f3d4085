"""Low turns in conversations that are known to be clean, and the two known faults in eva."""

from collections.abc import Iterator

from benchmarks.accuracy_eva import ratings
from benchmarks.accuracy_sets import Row, Scanned, Sets, has_cause, is_held_out_eva, low, share

KNOWN_FAULTS = (
    ("eva-124", "figure_unbacked", "tool result ignored"),
    ("eva-144", "claim_unbacked", "missing tool"),
)


def rows(sets: Sets) -> Iterator[Row]:
    yield _low_turns("sgd-homes", sets["sgd-homes"], 0.005)
    is_clean = ratings(sets.data, "conversations")
    halves = sets.halves("bare eva")
    for group, scanned in halves.items():
        yield _low_turns(f"eva rated 3, {group}", [each for each in scanned if is_clean[each[0].id]], 0.02)
    for call, check, bucket in KNOWN_FAULTS:
        if is_held_out_eva(call) and not sets.with_held_out:
            continue
        lines = [line for half in halves.values() for line in low(half) if line["conversationId"] == call]
        found = "; ".join(f"turn {line['turn']}, {line['bucket']}" for line in lines) or "not caught"
        yield call, found + ("  met" if any(has_cause(line, check, bucket) for line in lines) else "  MISSED")


def _low_turns(label: str, scanned: Scanned, most: float) -> Row:
    turns = sum(len(lines) for _, lines in scanned)
    return f"Low turns in {label} (at most {most:.1%})", share(len(low(scanned)), turns, most.__ge__)
