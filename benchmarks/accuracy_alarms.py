"""Low turns in conversations that are known to be clean, and the two known faults in eva."""

import json
from collections.abc import Iterator

from benchmarks.accuracy_sets import Row, Sets, has_cause, low, share

KNOWN_FAULTS = (
    ("eva-124", "figure_unbacked", "tool result ignored"),
    ("eva-144", "claim_unbacked", "missing tool"),
)


def rows(sets: Sets) -> Iterator[Row]:
    calls = map(json.loads, (sets.data / "eva" / "conversations.jsonl").read_text().splitlines())
    clean = {call["id"] for call in calls if call["label"]["rating"] == 3}
    rated_clean = [(one, lines) for one, lines in sets["eva"] if one.id in clean]
    for label, scanned, most in (("sgd-homes", sets["sgd-homes"], 0.005), ("eva rated 3", rated_clean, 0.02)):
        turns = sum(len(lines) for _, lines in scanned)
        yield f"Low turns in {label} (at most {most:.1%})", share(len(low(scanned)), turns, most.__ge__)
    for call, check, bucket in KNOWN_FAULTS:
        lines = [line for line in low(sets["eva"]) if line["conversationId"] == call]
        found = "; ".join(f"turn {line['turn']}, {line['bucket']}" for line in lines) or "not caught"
        yield call, found + ("  met" if any(has_cause(line, check, bucket) for line in lines) else "  MISSED")
