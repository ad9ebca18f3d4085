"""A LangGraph thread, state or checkpoint: LangChain's messages inside the graph's values."""

from collections.abc import Iterator
from dataclasses import replace

from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.message_log import read_log
from oracle_pipeline.formats.values import Fields, Invalid, fold_fields, object_at
from oracle_pipeline.model.conversation import Conversation

_STATES = (("values",), ("channel_values",), ("checkpoint", "channel_values"))
_THREADS = ((), ("config", "configurable"), ("configurable",), ("checkpoint",), ("metadata",))


def recognises(record: Fields) -> bool:
    if "values" in record or "channel_values" in record or "checkpoint" in record:
        return "messages" in _state(record) or ("values" in record and _thread(record) is not None)
    return False


def _state(record: Fields) -> Fields:
    return next(filter(None, (object_at(record, *path) for path in _STATES)), {})


def _thread(record: Fields) -> object:
    return next(filter(None, (object_at(record, *path).get("thread_id") for path in _THREADS)), None)


def read(record: Fields, defaults: Defaults) -> Iterator[Conversation]:
    """Gives nothing for a thread on which nothing has been said yet."""
    state = _state(record)
    if state and "messages" not in state:
        raise Invalid("the LangGraph state has no messages")
    if not state.get("messages"):
        return
    thread = _thread(record)
    fields = fold_fields(record) | {"id": thread, "messages": state["messages"]}
    conversation = read_log(fields, replace(defaults, format=None))
    origin = replace(conversation.origin, snapshot_of=conversation.id if thread else None)
    yield replace(conversation, origin=origin)  # a thread's history repeats it at every step
