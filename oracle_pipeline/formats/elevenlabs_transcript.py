"""An ElevenLabs transcript, in which a call, its result and the speech that follows are separate entries."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.scores import score_of
from oracle_pipeline.formats.timeline import Call, Timeline, each_message, known_role
from oracle_pipeline.formats.values import (
    MAX_DEPTH,
    TOO_DEEP,
    Fields,
    Invalid,
    flag_of,
    id_of,
    object_at,
    object_in,
    objects_in,
    payload_of,
    text_of,
    tool_name_of,
)
from oracle_pipeline.model.conversation import Speech
from oracle_pipeline.model.score import Score

TITLE = "ElevenLabs Agents"

_ABANDONED = re.compile(r"abandoned (?:due to|because of) user input", re.IGNORECASE)
_LEVELS_PER_WORKFLOW = 5  # result, steps, step, results, result


def read_transcript(entries: Any, catalog: Catalog | None) -> tuple[Timeline, list[Any], list[Score]]:
    """The messages, the values that tools put into secret variables, and the caller's thumbs."""
    transcript = _Transcript(catalog)
    each_message(entries, transcript.add_entry)
    # New roles are passed over, unless that leaves the agent without a word.
    if transcript.has_unknown_speaker and not any(
        isinstance(m, Speech) and m.role == "agent" for m in transcript.timeline.messages()
    ):
        raise Invalid("the transcript has unknown roles, and no entry with the role agent")
    return transcript.timeline, transcript.secrets, transcript.feedback


class _Transcript:
    def __init__(self, catalog: Catalog | None) -> None:
        self.timeline = Timeline(catalog)
        self.timeline.format = TITLE
        self.secrets: list[Any] = []
        self.feedback: list[Score] = []
        self.has_unknown_speaker = False
        self._agent: str | None = None
        self._node: str | None = None

    def add_entry(self, entry: Fields) -> None:
        speaker = object_at(entry, "agent_metadata")
        self._agent = id_of(speaker.get("agent_id"), "agent_id")
        self._node = id_of(speaker.get("workflow_node_id"), "workflow_node_id")
        if object_at(entry, "rag_retrieval_info").get("chunks") or entry.get("used_static_kb_document_ids"):
            self.timeline.consulted_knowledge_base = True
        self._add_speech(entry)
        if entry.get("toolCalls"):
            self.timeline.skip("a field", "toolCalls")
        if thumb := score_of("feedback", object_at(entry, "feedback").get("score")):
            turns = sum(isinstance(m, Speech) and m.role == "agent" for m in self.timeline.messages())
            self.feedback.append(replace(thumb, turn=turns or None))
        for request in objects_in(entry.get("tool_calls"), "tool_calls"):
            self.timeline.ask(request.get("request_id"), self._call(request))
        for result in objects_in(entry.get("tool_results"), "tool_results"):
            call = self.timeline.answer(result.get("request_id"), result.get("tool_name"), "")
            call.stands_for = self._what_ran(call, result, depth=1)

    def _add_speech(self, entry: Fields) -> None:
        # Never `original_message`: it holds words that an interruption kept from being spoken.
        text = text_of(entry.get("message"), "message")
        role = known_role(entry)
        if role == "agent":
            about = {"id": entry.get("id"), "agent": self._agent, "interrupted": entry.get("interrupted")}
            self.timeline.say("agent", text, about, self._node)
        elif role == "caller" and text.strip(".… "):  # dots alone stand for silence
            self.timeline.say("caller", text, {})
        elif role is None and text:
            self.has_unknown_speaker = True
            self.timeline.skip("an entry with an unknown role")
        elif role == "tool" and text:
            self.timeline.skip("an entry with the role", role)

    def _call(self, request: Fields) -> Call:
        name = tool_name_of(request.get("tool_name"))
        return Call(name, payload_of(request.get("params_as_json")), agent=self._agent, node=self._node)

    def _what_ran(self, call: Call, result: Fields, depth: int) -> list[Call]:
        """The call itself or, where it only drove a workflow, the tools that ran inside it."""
        text = payload_of(result.get("result_value"))
        detail = object_at(result, "result")
        if not detail and ('"steps"' in text or '"result_type"' in text):
            detail = object_in(text)  # older data has only the text
        self.secrets += [
            update.get("new_value")
            for update in objects_in(result.get("dynamic_variable_updates"), "dynamic_variable_updates")
            if str(update.get("variable_name")).startswith("secret__")
        ]
        if not _is_workflow(call, result, detail):
            _settle(call, result, text, detail)
            return [call]
        # The workflow's own text repeats the nested requests, headers and all, so it is never kept.
        steps = [object_at(step) for step in detail["steps"]]
        inner = list(self._nested_calls(steps, depth))
        if flag_of(result.get("is_error"), "is_error") and all(
            c.error is None and not c.interrupted for c in inner
        ):
            call.error = "the workflow failed"
            return [*inner, call]
        call.handoff_to = self._new_agent(steps, inner)
        return [*inner, call] if call.handoff_to else inner

    def _nested_calls(self, steps: list[dict[str, Any]], depth: int) -> Iterator[Call]:
        if depth * _LEVELS_PER_WORKFLOW > MAX_DEPTH:
            raise Invalid(f"a workflow is {TOO_DEEP}")
        for step in steps:
            results = {str(r.get("request_id")): r for r in objects_in(step.get("results"), "results")}
            for request in objects_in(step.get("requests"), "requests"):
                result = results.pop(str(request.get("request_id")), None)
                call = self._call(request)
                yield from [call] if result is None else self._what_ran(call, result, depth + 1)
            for result in results.values():
                yield from self._what_ran(self._call(result), result, depth + 1)

    def _new_agent(self, steps: list[dict[str, Any]], inner: list[Call]) -> str | None:
        """Crossing an edge is a hand-off only where the catalog gives the new node to another agent."""
        catalog = self.timeline.catalog
        if catalog is None or any(call.name.startswith("transfer_to_") for call in inner):
            return None
        current = catalog.agent_with_id(self._node) or catalog.agent_with_id(self._agent)
        for step in reversed(steps):
            node = id_of(step.get("target_node_id"), "target_node_id")
            if receiver := catalog.agent_with_id(node):
                return node if receiver is not current else None
        return None


def _is_workflow(call: Call, result: Fields, detail: Fields) -> bool:
    """A webhook may well answer with `steps` of its own."""
    routed = result.get("type") == "workflow" or call.name.startswith("notify_condition")
    return isinstance(detail.get("steps"), list) and (routed or detail is result.get("result"))


def _settle(call: Call, result: Fields, text: str, detail: Fields) -> None:
    kind = str(detail.get("result_type"))
    # The text of a knowledge-base tool only says that it ran. What it found is in the detail.
    if kind.startswith(("transfer_to_agent", "knowledge_base")) or not text:
        text = payload_of(detail or text)
    call.result = text
    if flag_of(result.get("is_error"), "is_error") or kind.endswith("_error"):
        call.interrupted = _ABANDONED.search(text) is not None
        call.error = None if call.interrupted else text
    elif flag_of(result.get("is_blocked"), "is_blocked"):
        call.error = text or "blocked"
    elif result.get("tool_has_been_called") is False and not text:
        call.interrupted = True  # it never ran, which is no fault of the tool's
