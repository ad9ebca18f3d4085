"""A reply as the list of events that streamed it, which is how Bedrock's invocation log keeps one."""

from collections import defaultdict
from typing import Any

from oracle_pipeline.formats.values import Fields, first_of, object_at, objects_among, payload_of


def streamed_message(value: Any) -> Fields | None:
    """From Anthropic's events or Converse's, as an OpenAI chat message."""
    events = objects_among(value)
    if not events or not ("messageStart" in events[0] or events[0].get("type") == "message_start"):
        return None
    words: list[str] = []
    calls: dict[str, Fields] = {}  # by the block's index, like their inputs
    inputs: dict[str, list[str]] = defaultdict(list)
    for event in events:
        piece = object_at(first_of(event, "contentBlockStart", "contentBlockDelta")) or event
        index, delta = str(first_of(piece, "index", "contentBlockIndex")), object_at(piece, "delta")
        started = object_at(piece, "start", "toolUse") or object_at(piece, "content_block")
        if "name" in started:
            calls[index] = started
        words.append(payload_of(delta.get("text")))
        inputs[index].append(
            payload_of(delta.get("partial_json") or object_at(delta, "toolUse").get("input"))
        )
    requests = [
        {"id": first_of(call, "id", "toolUseId"), "name": call["name"], "arguments": "".join(inputs[index])}
        for index, call in calls.items()
    ]
    return {"role": "assistant", "content": "".join(words), "tool_calls": requests}
