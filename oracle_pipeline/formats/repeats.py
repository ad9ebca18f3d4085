"""Logs of every request to a model, each of which repeats the dialogue so far or names the last reply."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from oracle_pipeline.formats.traces.payloads import with_results_rejoined
from oracle_pipeline.formats.traces.thread import is_caller, key_of
from oracle_pipeline.model.conversation import Conversation


def chained(conversations: Sequence[Conversation]) -> Iterator[tuple[int, Conversation]]:
    """Each with its place, less those that are joined to the response that they name. A fork stands alone."""
    replies = {one.origin.reply_id for one in conversations} - {None}
    following = {
        one.origin.follows: at for at, one in enumerate(conversations) if one.origin.follows in replies
    }
    left = dict(enumerate(conversations))
    for first in sorted(left, key=set(following.values()).__contains__):  # those that open a chain first
        chain, at = [], first
        while at in left:
            chain.append(left.pop(at))
            at = following.get(chain[-1].origin.reply_id, first)
        if chain:
            yield first, _joined(chain) if len(chain) > 1 else chain[0]


def _joined(chain: list[Conversation]) -> Conversation:
    messages = with_results_rejoined(tuple(message for one in chain for message in one.messages))
    tools = {tool.name: tool for one in chain for tool in one.tools or ()}
    skipped = sum((Counter(dict(one.origin.skipped)) for one in chain), Counter[str]())
    origin = replace(chain[0].origin, skipped=tuple(skipped.items()))
    return replace(chain[0], messages=messages, tools=tuple(tools.values()) or chain[0].tools, origin=origin)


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
