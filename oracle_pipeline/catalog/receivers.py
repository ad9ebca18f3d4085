"""The agents that took over in a conversation that has no catalog."""

import hashlib
import re
from collections import defaultdict

from oracle_pipeline.catalog.model import Agent
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.text.vocabulary import name_words

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z _-]{1,40}")


def receivers_in(conversation: Conversation, first: Agent) -> tuple[Agent, ...]:
    """The record's prompt and tool list are the first agent's, so each has only the tools that it used."""
    messages = conversation.messages
    named = {m.agent for m in messages} | {m.handoff_to for m in messages if isinstance(m, ToolCall)}
    named -= {None, first.slug, *first.ids}
    if not named:
        return ()
    named -= {m.node for m in messages}  # a workflow's nodes are steps of one agent
    slugs = {name: _slug(name, first, conversation) for name in sorted(filter(None, named))}
    used: dict[str | None, dict[str, None]] = defaultdict(dict)
    current = None
    for message in messages:
        current = message.agent or current
        if isinstance(message, ToolCall) and not message.by_caller:
            outcome = outcome_of(message)
            if outcome != "unknown_tool":
                used[slugs.get(current or "")][message.name] = None
            if outcome in ("ok", "no_result"):
                current = message.handoff_to or current
    ids = defaultdict(list)
    for name, slug in slugs.items():
        ids[slug].append(name)
    return tuple(Agent(slug, tuple(ids[slug]), tools=tuple(used[slug]), tools_known=False) for slug in ids)


def _slug(name: str, first: Agent, conversation: Conversation) -> str:
    """It leaves the store, so anything but a plain name that is not a caller's becomes a digest."""
    words = name_words(name)
    personal = {word for person in conversation.people for word in name_words(str([*person.values()]))}
    if _PLAIN_NAME.fullmatch(name) and personal.isdisjoint(words) and words != (first.slug,):
        return "_".join(words)
    return f"agent_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"
