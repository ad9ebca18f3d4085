"""For records that name each speaker, and leave it to be seen which call handed over."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.values import id_of
from oracle_pipeline.model.conversation import Message, Speech, ToolCall
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.text.tool_names import sense_of

HANDOFF = "agent_handoff"  # stands for a hand-off that the record states, and that no call is named for


def preferred_name(catalog: Catalog | None, *names: Any) -> str | None:
    """Of the names that a record has for one agent, the one that the catalog lists, else the first."""
    stated = [name for name in (id_of(name, "an agent's name") for name in names) if name]
    listed = (name for name in stated if catalog and catalog.agent_with_id(name))
    return next(listed, stated[0] if stated else None)


def first_agent(messages: Sequence[Message]) -> str | None:
    return next((message.agent for message in messages if message.agent), None)


def with_handoffs(messages: Sequence[Message], *, is_stated: bool) -> list[Message]:
    """`is_stated`: a change of speaker is itself a hand-off, whether or not a call made it."""
    if len({message.agent for message in messages} - {None}) < 2:
        # A lone name is often the framework's default, and would hide the catalog's entry agent.
        return [replace(message, agent=None) if message.agent else message for message in messages]
    result: list[Message] = []
    current, since = None, 0
    for message in messages:
        if message.agent and message.agent != current:
            if found := _transfer_in(result, since):
                place, call = found
                result[place] = replace(call, handoff_to=message.agent)
            elif current and is_stated:
                result.append(ToolCall(HANDOFF, result="", handoff_to=message.agent, agent=current))
            current, since = message.agent, len(result)
        result.append(message)
    return result


def _transfer_in(messages: list[Message], since: int) -> tuple[int, ToolCall] | None:
    """The last call that could have handed over, unless the old agent went on talking with the caller."""
    has_spoken = False
    for place in reversed(range(since, len(messages))):
        message = messages[place]
        if isinstance(message, Speech):
            if has_spoken and message.role == "caller":
                break
            has_spoken |= message.role == "agent"
        elif outcome_of(message) in ("ok", "no_result") and (
            message.handoff_to or sense_of(message.name).kind.startswith("transfer")
        ):
            return place, message
    return None
