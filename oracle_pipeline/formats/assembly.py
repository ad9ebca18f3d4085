"""The last step of every reader: a timeline, and what the record says around it, become a conversation."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal

from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.derived_id import derived_id
from oracle_pipeline.formats.details import redacted, usable_secrets, without_secrets
from oracle_pipeline.formats.timeline import Timeline
from oracle_pipeline.formats.values import Fields, Invalid
from oracle_pipeline.model.conversation import Anchor, Conversation, Origin, ToolCall, ToolSpec
from oracle_pipeline.model.score import Score
from oracle_pipeline.privacy.ids import public_id
from oracle_pipeline.privacy.labels import with_public_labels

_NO_ANCHOR = Anchor()


def assemble(
    timeline: Timeline,
    defaults: Defaults,
    *,
    own_id: str | None = None,
    id_context: Sequence[Any] | None = None,
    started_at: datetime | None = None,
    agent_id: str | None = None,
    agent_version: str | None = None,
    property_id: str | None = None,
    channel: str | None = None,
    briefing: Fields | None = None,
    people: tuple[Fields, ...] = (),
    tools: tuple[ToolSpec, ...] | None = None,
    secrets: Iterable[Any] = (),
    ended_by: Literal["agent", "caller"] | None = None,
    tools_recorded: bool | None = None,
    has_place_for_calls: bool = True,
    scores: tuple[Score, ...] = (),
    anchor: Anchor = _NO_ANCHOR,
    test: bool = False,
) -> Conversation:
    """The prompt is what the timeline was told as `system`. `id_context` goes into a derived id."""
    messages = timeline.messages()
    if own_id is None and not messages:
        raise Invalid("the conversation has no messages")
    prompt = timeline.prompt()
    if id_context is None:
        id_context = [prompt, started_at, agent_id, briefing]
    if timeline.sources:  # after the id's context is fixed, so that they change no id
        briefing = {**(briefing or {}), "documents given": list(timeline.sources)}
    says_calls_are_recorded = bool(tools_recorded) or any(
        listed is not None for listed in (tools, defaults.tools, timeline.added_tools)
    )
    if tools_recorded is None:
        tools_recorded = not defaults.speech_only and (
            has_place_for_calls or tools is not None or any(isinstance(m, ToolCall) for m in messages)
        )
    hidden = usable_secrets(secrets)
    conversation = Conversation(
        id=public_id(own_id) if own_id else derived_id(messages, id_context),
        messages=tuple(without_secrets(m, hidden) for m in messages) if hidden else messages,
        property_id=property_id or defaults.property_for(briefing, agent_id),
        channel=channel,
        started_at=started_at,
        agent_id=agent_id,
        people=people,
        briefing=briefing,
        system_prompt=prompt and redacted(prompt, hidden),
        tools=_with_added(defaults.tools if tools is None else tools, timeline.added_tools),
        anchor=anchor,
        test=test,
        speech_only=not tools_recorded,
        history_cut=timeline.history_cut,
        ended_by=ended_by,
        agent_version=agent_version and public_id(agent_version),
        scores=scores,
        origin=Origin(
            timeline.format or "native", tuple(timeline.skipped.items()), not own_id, says_calls_are_recorded
        ),
    )
    return with_public_labels(conversation, defaults.catalog)


def _with_added(
    tools: tuple[ToolSpec, ...] | None, added: list[ToolSpec] | None
) -> tuple[ToolSpec, ...] | None:
    if added is None:
        return tools
    return tuple(
        {tool.name: tool for tool in (*(tools or ()), *added, ToolSpec("additional_tools"))}.values()
    )
