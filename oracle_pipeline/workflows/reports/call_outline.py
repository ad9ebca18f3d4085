"""A conversation's outline for the report: who spoke, which tools ran and the grades, but no words."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from oracle_pipeline.analysis.turns import is_handoff, split_turns
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.privacy.known import Known
from oracle_pipeline.privacy.labels import public_tool_name
from oracle_pipeline.privacy.words import identifier_parts

_LETTERS = re.compile(r"[^\W\d_]+")


class Step(NamedTuple):
    kind: Literal["caller", "turn", "tool", "handoff"]
    name: str | None = None  # the speaker, tool or receiver
    outcome: str | None = None
    number: int | None = None
    grade: int | None = None


def call_outline(
    conversation: Conversation, declared: Catalog | None, grades: Mapping[int | None, int]
) -> tuple[Step, ...]:
    """`grades` are by turn number."""
    catalog = catalog_for(conversation, declared)
    turns = {turn.position: turn for turn in split_turns(conversation, catalog)}
    steps: list[Step] = []
    for position, message in enumerate(conversation.messages):
        if turn := turns.get(position):
            speaker = turn.speaker.slug if turn.speaker else None
            outcome = "interrupted" if turn.speech.interrupted else None
            steps.append(Step("turn", speaker, outcome, turn.number, grades.get(turn.number)))
        elif isinstance(message, ToolCall):
            steps += _call_steps(message, catalog)
        elif steps[-1:] != [Step("caller")]:
            steps.append(Step("caller"))
    return tuple(steps)


def source_of(conversation: Conversation) -> str:
    """Where it was read from. Its path was hashed by the rules for ids, which cannot know a rare name."""
    origin = conversation.origin
    if not origin.file:
        return ""
    names = Known(conversation).names
    file = _LETTERS.sub(
        lambda run: "[name]" if names.intersection(identifier_parts(run[0])) else run[0], origin.file
    )
    return replace(origin, file=file).location


def _call_steps(call: ToolCall, catalog: Catalog) -> list[Step]:
    if call.by_caller:
        return []
    steps = [Step("tool", public_tool_name(call.name, catalog), outcome_of(call).replace("_", " "))]
    if is_handoff(call, catalog):
        receiver = catalog.agent_with_id(call.handoff_to)
        steps.append(Step("handoff", receiver.slug if receiver else None))
    return steps
