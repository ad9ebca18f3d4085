"""An id for a conversation that has none. Stored turns depend on this recipe: never change it."""

import hashlib
from collections.abc import Sequence
from typing import Any

import orjson

from oracle_pipeline.formats.values import payload_of
from oracle_pipeline.model.conversation import Message, Speech

# Letters only, so that no id can be mistaken for a phone number or a signature.
_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")


def derived_id(messages: Sequence[Message], context: Sequence[Any]) -> str:
    """`context` is whatever else in the record tells apart two conversations with the same words."""
    content = [
        (m.role, m.text) if isinstance(m, Speech) else (m.name, m.input, m.result, m.error) for m in messages
    ]
    digest = hashlib.sha256(orjson.dumps(("oracle-id-v1", list(map(payload_of, context)), content)))
    return "conv_" + digest.hexdigest()[:16].translate(_LETTERS)
