"""Logs of every request to a model, each of which repeats the dialogue so far."""

from collections import defaultdict
from collections.abc import Sequence

from oracle_pipeline.formats.traces.thread import is_caller, key_of
from oracle_pipeline.model.conversation import Conversation


def repeated(conversations: Sequence[Conversation]) -> set[int]:
    """The places of the logged requests that another goes on from, word for word. Each goes on from one."""
    found: set[int] = set()
    steps: dict[object, int] = {}  # numbers each dialogue, by the one before it and its last message
    ends: dict[int, list[int]] = defaultdict(list)
    requests = [(at, one) for at, one in enumerate(conversations) if one.origin.is_repeated]
    for at, one in sorted(requests, key=lambda pair: len(pair[1].messages)):
        dialogue = steps.setdefault(
            (None if one.origin.is_id_derived else one.id, one.property_id), len(steps)
        )
        earlier: list[int] = []
        for message in one.messages:
            earlier = ends.get(dialogue) or earlier
            dialogue = steps.setdefault((dialogue, key_of(message)), len(steps))
        if earlier:
            found.add(earlier.pop())
        if not all(map(is_caller, one.messages)):
            ends[dialogue].append(at)
    return found
