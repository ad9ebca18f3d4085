"""Reading made-up files through the real file layer."""

import io
import json

from oracle_pipeline.adapters.files.joining import joined
from oracle_pipeline.adapters.files.reading import Defaults, Refusal, read_stream
from oracle_pipeline.model.conversation import Speech

ROW = {
    "conversationId": "conv_a",
    "propertyId": "1700000000001",
    "turnKey": "conv_a#t2",
    "kind": "checks",
    "gradedAt": "2026-09-07T18:09:00Z",
    "rubricVersion": "acme-3",
    "grade": 6,
    "findings": [{"key": "intent_unfulfilled", "subject": "check pricing", "reason": "only transferred"}],
}


def call(name="conv_a", **fields):
    messages = [{"role": "caller", "text": "Is the café open?"}, {"role": "agent", "text": "Until nine."}]
    return {"id": name, "messages": messages} | fields


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def read_bytes(name, data, defaults):
    return joined(read_stream(name, lambda: io.BytesIO(data), defaults), defaults)


def read(content, name="calls.json", **defaults):
    """Bytes are the file itself; anything else is saved as JSON first."""
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return list(read_bytes(name, data, Defaults(**defaults)))


def read_one(content, name="calls.json", **defaults):
    [record] = read(content, name, **defaults)
    assert not isinstance(record, Refusal), str(record)
    return record


def refusal_of(content, name="calls.json"):
    [record] = read(content, name)
    assert isinstance(record, Refusal), record
    return record


def outline(conversation):
    return [(m.role, m.text) if isinstance(m, Speech) else (m.name, m.result) for m in conversation.messages]


def calls_in(conversation):
    return [m for m in conversation.messages if not isinstance(m, Speech)]
