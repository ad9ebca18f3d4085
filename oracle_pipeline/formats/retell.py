"""Retell's calls and chats. Recordings' links and SIP headers are never kept."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from oracle_pipeline.formats.assembly import assemble
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.details import people_in, split_secrets
from oracle_pipeline.formats.handoffs import receiver_of
from oracle_pipeline.formats.scores import score_of, with_scores
from oracle_pipeline.formats.speakers import HANDOFF, preferred_name
from oracle_pipeline.formats.speech import add_transcript
from oracle_pipeline.formats.timeline import Call, Timeline, each_message, known_role
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    first_of,
    has_role,
    id_of,
    object_at,
    object_in,
    payload_of,
    result_of,
    tool_name_of,
    with_columns_parsed,
)
from oracle_pipeline.model.conversation import Conversation

_WITH_CALLS = ("transcript_with_tool_calls", "message_with_tool_calls", "scrubbed_transcript_with_tool_calls")
_LISTS = (*_WITH_CALLS, "transcript_object")
_MARKS = frozenset((*_LISTS, "call_status", "chat_status"))
_ONLY_TEXT = "the transcript as text"
_OWN_ROLES = ("tool_call_invocation", "node_transition", "state_transition")
_TO_A_TELEPHONE = ("transfer_call", "bridge_transfer", "cancel_transfer")
_ENDED_BY: dict[Any, Literal["agent", "caller"]] = {"user_hangup": "caller", "agent_hangup": "agent"}


def recognises(record: Fields) -> bool:
    call = _inside(record)
    if not _MARKS.isdisjoint(call):
        return "call_id" in call or "chat_id" in call or "transcript_with_tool_calls" in call
    entries = record.get("messages") or record.get("transcript")
    is_chat_log = isinstance(entries, list) and has_role(entries[:3], ("system", "assistant"))  # no search
    return not is_chat_log and has_role(entries, _OWN_ROLES)


def _inside(record: Fields) -> Fields:
    """Webhooks and custom functions' requests wrap the call, and some put its transcript beside it."""
    call = object_at(record.get("call") or record.get("chat"))
    return call | {name: record[name] for name in _WITH_CALLS if name in record} if call else record


def read(record: Fields, defaults: Defaults) -> Iterator[Conversation]:
    """Gives nothing for a call that has not begun or never connected."""
    call = with_columns_parsed(_inside(record), _LISTS)
    # Where a list's column holds prose, the plain transcript is read.
    lists = [name for name in _LISTS if not isinstance(call.get(name), str)]
    source = next((name for name in (*lists, "messages") if call.get(name)), None)
    if source is None and has_role(call.get("transcript"), _OWN_ROLES):
        source = "transcript"
    if source is None and isinstance(call.get("transcript"), str) and call["transcript"].strip():
        source = _ONLY_TEXT
    if source is None:
        is_silent = any(call.get(name) == [] for name in _LISTS)
        has_ended = first_of(call, "call_status", "chat_status") in ("ended", None)
        if call.get("transcript") or (has_ended and not is_silent and call.get("duration_ms") != 0):
            raise Invalid("the Retell call has no transcript_with_tool_calls: fetch it whole, by its id")
        return
    conversation = _conversation(call, source, defaults)
    analysis = object_at(first_of(call, "call_analysis", "chat_analysis"))
    verdicts = ("call_successful", "chat_successful", "user_sentiment")
    scores = (score_of(name, analysis.get(name), call.get("end_timestamp")) for name in verdicts)
    conversation = with_scores(conversation, scores)
    if _inside(record) is not record:  # each event tells of the same call again
        conversation = replace(conversation, origin=replace(conversation.origin, snapshot_of=conversation.id))
    yield conversation


def _conversation(call: Fields, source: str, defaults: Defaults) -> Conversation:
    agent_id = preferred_name(defaults.catalog, call.get("agent_id"), call.get("agent_name"))
    transcript = _Transcript(Timeline(defaults.catalog), agent_id, call)
    kind = source.removeprefix("scrubbed_")
    prefix = source.removesuffix(kind)
    for name in (f"{prefix}pre_session_{kind}", source, f"{prefix}post_session_{kind}"):
        each_message(call.get(name) or [], transcript.add)
    if source == _ONLY_TEXT:
        add_transcript(call["transcript"], transcript.timeline)
    given = call.get("retell_llm_dynamic_variables")
    briefing, secrets = split_secrets(object_at(given))
    # What was collected during the call, or stored beside it, is not what the agent was told.
    others, more = split_secrets(object_at(call, "metadata") | object_at(call, "collected_dynamic_variables"))
    if transcript.injected:
        briefing["injected"] = transcript.injected
    number = call.get("to_number" if call.get("direction") == "outbound" else "from_number")
    labelled = [("phone", number if number != "anonymous" else None), *briefing.items(), *others.items()]
    labelled += object_at(first_of(call, "call_analysis", "chat_analysis"), "custom_analysis_data").items()
    return assemble(
        transcript.timeline,
        defaults,
        own_id=id_of(first_of(call, "call_id", "chat_id", "id"), "call_id"),
        started_at=time_of(call.get("start_timestamp"), "start_timestamp"),
        agent_id=agent_id,
        agent_version=id_of(first_of(call, "agent_version", "version"), "agent_version"),
        property_id=defaults.property_for(others | briefing, agent_id),
        channel="text" if "chat_id" in call else "voice",
        briefing=briefing if briefing or given is not None else None,
        people=people_in(labelled),
        secrets=secrets + more,
        ended_by=_ENDED_BY.get(str(call.get("disconnection_reason"))),
        has_place_for_calls=source not in ("transcript_object", _ONLY_TEXT),
    )


class _Transcript:
    def __init__(self, timeline: Timeline, agent_id: str | None, call: Fields) -> None:
        self.timeline = timeline
        self.injected: list[str] = []
        self._is_chat = "chat_id" in call
        self._has_knowledge_base = bool(call.get("knowledge_base_retrieved_contents_url"))  # on some turn
        self._agent_id = agent_id
        self._node: str | None = None  # the latest that the catalog lists
        self._reply: tuple[Any, str] | None = None  # the id and last words of one that may go on
        self._has_called = False  # since those words

    def add(self, entry: Fields) -> None:
        role = entry.get("role")
        if role == "tool_call_invocation":
            self._add_call(entry)
        elif role == "tool_call_result":
            self._add_result(entry)
        elif role in ("node_transition", "state_transition"):
            self._move(*(entry.get(name) for name in ("new_node_id", "new_node_name", "new_state_name")))
        elif role == "injected":
            self.injected.append(self.timeline.words(entry.get("content")))
        elif role in ("dtmf", "sms") or known_role(entry) == "caller":
            self.timeline.say("caller", self.timeline.words(first_of(entry, "content", "digit")), {})
            self._reply = None
        elif known_role(entry) == "agent":
            self._add_reply(entry)
        elif role != "transfer_target":  # a person who took the call over: neither party
            self.timeline.skip("an entry with the role", role)

    def _add_reply(self, entry: Fields) -> None:
        about, text = object_at(entry, "metadata"), self.timeline.words(entry.get("content")).strip()
        if about.get("is_backchannel") or not text:
            return
        add = self.timeline.go_on if self._goes_on(about.get("response_id")) else self.timeline.say
        self.timeline.consulted_knowledge_base = self._has_knowledge_base
        add("agent", text, {"id": entry.get("message_id")}, self._node)
        self._reply, self._has_called = (about.get("response_id"), text), False

    def _goes_on(self, response_id: Any) -> bool:
        if self._reply is None or self._is_chat:
            return False
        earlier_id, words = self._reply
        if response_id is not None and earlier_id is not None:
            return bool(response_id == earlier_id)
        return not (self._has_called and words.endswith((".", "!", "?", "…")))

    def _add_call(self, entry: Fields) -> None:
        call = Call(tool_name_of(entry.get("name")), payload_of(entry.get("arguments")), node=self._node)
        named = receiver_of(call.name, call.input, None, self.timeline.catalog)
        if entry.get("type") in _TO_A_TELEPHONE:
            call.is_to_a_person = True
        elif entry.get("type") == "agent_swap":
            stated = first_of(object_in(call.input), "agent_id", "agentId")
            call.handoff_to = preferred_name(self.timeline.catalog, stated, named, call.name)
        if call.handoff_to or named:
            self._reply = self._node = None
        self._has_called = True
        self.timeline.ask(entry.get("tool_call_id"), call)

    def _add_result(self, entry: Fields) -> None:
        result = result_of(entry.get("content"))
        # `successful` says only that the tool's server answered.
        failed = (
            entry.get("successful") is False or object_at(object_in(result), "data").get("success") is False
        )
        call = self.timeline.answer(entry.get("tool_call_id"), None, result, result if failed else None)
        if failed:
            call.handoff_to = None

    def _move(self, *names: Any) -> None:
        """Reaching a node is a hand-off only where the catalog gives that node to another agent."""
        catalog = self.timeline.catalog
        node = preferred_name(catalog, *names)
        if catalog is None or (receiver := catalog.agent_with_id(node)) is None:
            return
        current = catalog.agent_with_id(self._node or self._agent_id) or catalog.entry_agent
        if receiver is not current:
            self.timeline.add(Call(HANDOFF, result="", handoff_to=node, node=self._node))
            self._reply = None
        self._node = node
