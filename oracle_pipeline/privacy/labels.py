"""The labels of a conversation that go on into findings, tables, messages and pull requests."""

import re
from dataclasses import replace

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Anchor, Conversation, Message, ToolCall
from oracle_pipeline.model.tool_outcomes import FAULTS, outcome_of
from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.privacy.ids import public_id
from oracle_pipeline.privacy.known import Known
from oracle_pipeline.privacy.vocabulary import FUNCTION_WORDS, GIVEN_NAMES, is_english
from oracle_pipeline.privacy.words import identifier_parts

UNNAMED_TOOL = "unnamed_tool"


def with_public_labels(conversation: Conversation, catalog: Catalog | None) -> Conversation:
    """Done once, as it is read, so that nothing later has to remember to."""
    return replace(
        conversation,
        messages=_with_public_tool_names(conversation, catalog),
        property_id=public_property(conversation.property_id, catalog),
        channel=conversation.channel and public_id(conversation.channel),
        anchor=public_anchor(conversation.anchor),
    )


def public_property(property_id: str | None, catalog: Catalog | None) -> str | None:
    """One that the catalog lists is the team's own, however much it looks like a phone number."""
    is_listed = catalog is not None and property_id in catalog.properties
    return property_id if is_listed or not property_id else public_id(property_id)


def public_anchor(anchor: Anchor) -> Anchor:
    """Slack's own ids, such as C0123456789, can pass for phone numbers."""
    channel = anchor.channel
    if not channel or (channel.isalnum() and channel[0].isupper()):
        return anchor
    return replace(anchor, channel=public_id(channel))


def _with_public_tool_names(conversation: Conversation, catalog: Catalog | None) -> tuple[Message, ...]:
    """A model can make up a name, with the caller's details in it. It is on no list, and its call faults."""
    listed = {*(catalog.tools if catalog else ()), *(tool.name for tool in conversation.tools or ())}
    calls = (m for m in conversation.messages if isinstance(m, ToolCall) and m.name not in listed)
    made_up = {call.name for call in calls if outcome_of(call) in FAULTS}
    if not made_up:
        return conversation.messages
    known = Known(conversation)
    personal = {name for name in made_up if _is_personal(name, known)}
    return tuple(
        replace(m, name=UNNAMED_TOOL) if isinstance(m, ToolCall) and m.name in personal else m
        for m in conversation.messages
    )


def _is_personal(name: str, known: Known) -> bool:
    if public_id(name) != name or details_in(name.replace("_", " ")):
        return True
    words = set(identifier_parts(name)) - FUNCTION_WORDS
    return bool(words & known.names) or any(not is_english(word) for word in words & GIVEN_NAMES)


def shown_tool(name: str, catalog: Catalog) -> str:
    """Only what is shaped like the name of a tool is shown as one."""
    if name in catalog.tools and not catalog.inferred:
        return name
    return name if re.fullmatch(r"[\w.:/-]{1,80}", name) and not details_in(name) else UNNAMED_TOOL
