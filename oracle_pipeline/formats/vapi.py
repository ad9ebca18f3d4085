"""Vapi's calls, chats and server messages. Servers' addresses and recordings' links are never kept."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from oracle_pipeline.formats.assembly import assemble
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.details import people_in, split_secrets
from oracle_pipeline.formats.messages import add_message
from oracle_pipeline.formats.scores import score_of, with_scores
from oracle_pipeline.formats.speakers import first_agent, preferred_name, with_handoffs
from oracle_pipeline.formats.speech import add_transcript
from oracle_pipeline.formats.timeline import Call, Timeline, each_message, known_role
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.tools import tools_of
from oracle_pipeline.formats.values import (
    Fields,
    check_depth,
    error_of,
    first_of,
    has_role,
    id_of,
    object_at,
    object_in,
    objects_among,
    objects_in,
    payload_of,
    renamed,
    result_of,
    text_of,
    tool_name_of,
    with_columns_parsed,
)
from oracle_pipeline.model.conversation import Conversation, ToolSpec
from oracle_pipeline.model.score import Score

_MARKS = frozenset(("artifact", "endedReason", "phoneCallProvider", "costs", "assistantId", "squadId"))
_PLATFORM_VARIABLES = ("call", "customer", "phoneNumber", "transport", "assistant", "transcript", "messages")
_FREE_FORM = ("variable_values", "structured_data", "result", "arguments", "parameters", "body")
_NESTED = ("artifact", "messages", "analysis", "assistant", "customer")  # which a database holds as text
_NO_ANSWER = "No result returned"  # what Vapi tells the model when a tool's server gives it nothing
_FAILED_TRANSFERS = ("no-answer", "busy", "voicemail", "failed")


def recognises(record: Fields) -> bool:
    if _is_event(record.get("message")) or _is_event(record):
        return True
    if "orgId" in record and not _MARKS.isdisjoint(record):
        return True
    if "org_id" in record and ("artifact" in record or "ended_reason" in record):
        return True
    entries = _listed(record)
    if isinstance(entries, str):
        return "secondsFromStart" in entries
    if not isinstance(entries, list) or not entries or "content" in object_at(entries[0]):
        return False
    if "message" in object_at(entries[0]) and ("endedReason" in record or "artifact" in record):
        return True
    return any("secondsFromStart" in object_at(e) for e in entries[:3]) or has_role(entries, ("tool_calls",))


def _is_event(message: Any) -> bool:
    return (
        isinstance(message, dict)
        and isinstance(message.get("type"), str)
        and "orgId" not in message
        and (
            message["type"] in ("end-of-call-report", "conversation-update")
            or "orgId" in object_at(first_of(message, "call", "chat"))
        )
    )


def read(record: Fields, defaults: Defaults) -> Iterator[Conversation]:
    """Gives nothing for the server messages that carry no history."""
    record = with_columns_parsed(record, _NESTED)
    if "org_id" in record:
        check_depth(record, "the call")
        record = renamed(record, _in_camel_case, _FREE_FORM)  # from the Python SDK
    event = next(filter(_is_event, (record.get("message"), record)), None)
    call = record
    if event is not None:
        stated = {name: value for name, value in event.items() if value and name not in ("id", "type")}
        call = object_at(first_of(event, "call", "chat")) | stated
        if not _entries(call) and event["type"] != "end-of-call-report":
            return
    conversation = with_scores(_conversation(call, defaults), _scores(call))
    if event is not None or call.get("sessionId"):  # others may tell of the same call
        key = f"{conversation.id} {'' if call.get('sessionId') else call.get('createdAt')}"
        if conversation.origin.is_id_derived and (began := _first_time(_entries(call))):
            key = f"began {began}"  # what a browser is sent names no call; this is in milliseconds
        conversation = replace(conversation, origin=replace(conversation.origin, snapshot_of=key))
    yield conversation


def _in_camel_case(name: str) -> str:
    return re.sub("_([a-z])", lambda found: found[1].upper(), name)


def _listed(call: Fields) -> Any:
    """Apps often keep only the entries, under a name of their own."""
    transcript = call.get("transcript")
    return (
        object_at(call, "artifact").get("messages")
        or call.get("messages")
        or (transcript if isinstance(transcript, list) else None)
    )


def _entries(call: Fields) -> Any:
    artifact = object_at(call, "artifact")
    history = _listed(call) or artifact.get("messagesOpenAIFormatted") or []
    given = call.get("input") or []
    given = [{"role": "user", "content": given}] if isinstance(given, str) else given
    if not (given or call.get("output")):
        return history or call.get("conversation") or []
    history, given = objects_in(history, "messages"), objects_in(given, "input")  # a chat
    is_repeated = history[len(history) - len(given) :] == given
    return [*history, *([] if is_repeated else given), *objects_in(call.get("output"), "output")]


def _conversation(call: Fields, defaults: Defaults) -> Conversation:
    artifact = object_at(call, "artifact")
    entries = _entries(call)
    text = None if entries else artifact.get("transcript") or call.get("transcript")
    members = [object_at(member) for member in objects_in(object_at(call, "squad").get("members"), "members")]
    assistants = [object_at(member, "assistant") for member in members] or [object_at(call, "assistant")]
    activations = objects_in(artifact.get("assistantActivations"), "assistantActivations")
    history = _History(Timeline(defaults.catalog), activations or assistants, call)
    each_message(entries, history.add)
    timeline = history.timeline
    if text:
        add_transcript(text_of(text, "transcript"), timeline)
    if not timeline.prompts:
        for message in objects_in(object_at(assistants[0], "model").get("messages"), "model.messages"):
            if message.get("role") == "system":
                timeline.say("system", timeline.words(message.get("content")), {})
    timeline.prompts = list(dict.fromkeys(timeline.prompts))
    first = first_agent(timeline.messages())
    timeline.revise(with_handoffs(timeline.messages(), is_stated=True))

    overrides = object_at(first_of(call, "assistantOverrides", "squadOverrides", "workflowOverrides"))
    stated = [part["variableValues"] for part in (artifact, overrides) if object_at(part, "variableValues")]
    variables, secrets = split_secrets({name: value for part in stated for name, value in part.items()})
    briefing = {name: value for name, value in variables.items() if name not in _PLATFORM_VARIABLES}
    return assemble(
        timeline,
        defaults,
        own_id=id_of(first_of(call, "sessionId", "id", "call_id"), "id"),
        started_at=time_of(
            call.get("startedAt") or _first_time(entries) or call.get("createdAt"), "startedAt"
        ),
        agent_id=preferred_name(defaults.catalog, first, call.get("assistantId")),
        agent_version=id_of(first_of(call, "assistantVersion", "squadVersion"), "assistantVersion")
        or id_of(activations[0].get("assistantVersion") if activations else None, "assistantVersion"),
        channel="text" if "output" in call or "expirationSeconds" in call else "voice",
        briefing=briefing if stated else None,
        people=_people(call, variables),
        tools=_tools(assistants, members, overrides),
        secrets=secrets,
        ended_by=_ended_by(str(call.get("endedReason"))),
        tools_recorded=False if text else None,
    )


class _History:
    def __init__(self, timeline: Timeline, assistants: list[dict[str, Any]], call: Fields) -> None:
        self.timeline = timeline
        self._names = [name for one in assistants if (name := self._name_of(one, "name", "id"))]
        self._agent = self._names[0] if self._names else None
        self._transfers = objects_among(object_at(call, "artifact").get("transfers"))
        self._transfer: Call | None = None  # the latest, while it has only just been answered
        self._last_role: Any = None

    def add(self, entry: Fields) -> None:
        role = entry.get("role")
        if role == "function_call":  # before there were tools
            call = Call(tool_name_of(entry.get("name")), payload_of(entry.get("args")), agent=self._agent)
            self.timeline.ask(None, call)
        elif entry.keys().isdisjoint(("message", "toolCalls", "toolCallId", "result")):
            add_message(entry, self.timeline)
        elif role == "tool_calls":
            for request in objects_in(entry.get("toolCalls"), "toolCalls"):
                function = object_at(request, "function") or request
                given = payload_of(function.get("arguments"))
                call = Call(tool_name_of(function.get("name")), given, agent=self._agent)
                self.timeline.ask(request.get("id"), call)
        elif role in ("tool_call_result", "function_result"):
            self._add_result(entry)
        else:
            self._add_words(entry)
        self._last_role = role

    def _name_of(self, fields: Fields, *others: str) -> str | None:
        names = (fields.get(key) for key in ("assistantName", "assistantId", *others))
        return preferred_name(self.timeline.catalog, *names)

    def _add_words(self, entry: Fields) -> None:
        role, text = known_role(entry), self.timeline.words(entry.get("message"), "message")
        if role == "agent":
            speaker = self._name_of(entry) or self._agent
            goes_on = self._last_role == entry["role"] and speaker == self._agent
            self._agent = speaker
            (self.timeline.go_on if goes_on else self.timeline.say)(role, text, {"agent": speaker})
        elif role in ("caller", "system"):
            if role == "system" and self._last_role == "tool_call_result" and self._transfer:
                self._hand_over(self._transfer, _destination_of(self._transfer))  # a new prompt took over
            self.timeline.say(role, text, {})
        else:
            self.timeline.skip("an entry with the role", entry["role"])

    def _add_result(self, entry: Fields) -> None:
        result = result_of(entry.get("result"))
        error = error_of(entry.get("error") or result.startswith(_NO_ANSWER), result)
        call = self.timeline.answer(entry.get("toolCallId"), entry.get("name"), result or error or "", error)
        self._transfer = None
        if error is not None or not call.name.startswith(("transferCall", "handoff")):
            return
        destination = _destination_of(call)
        if destination in self._names:
            self._hand_over(call, destination)
        elif call.name.startswith("handoff"):
            self._agent = None  # until an entry names the next
        elif self._transfers and (status := self._transfers.pop(0).get("status")) in _FAILED_TRANSFERS:
            call.error = f"transfer: {status}"
        else:
            self._transfer = call

    def _hand_over(self, call: Call, receiver: str | None) -> None:
        self._agent = call.handoff_to = receiver


def _destination_of(call: Call) -> str | None:
    stated = object_in(call.input).get("destination")
    if isinstance(stated, str):
        return id_of(stated, "destination")
    return call.name.removeprefix("handoff_to_") if call.name.startswith("handoff_to_") else None


def _first_time(entries: list[Fields]) -> Any:
    return entries[0].get("time") if entries else None


def _tools(
    assistants: list[dict[str, Any]], members: list[dict[str, Any]], overrides: Fields
) -> tuple[ToolSpec, ...] | None:
    """None unless the record has them all: tools that are attached by id have no name in it."""
    models = [object_at(one, "model") for one in (*assistants, overrides)]
    if not all(models[:-1]) or any(model.get("toolIds") or model.get("toolRefs") for model in models):
        return None
    appended = [overrides, *(object_at(member, "assistantOverrides") for member in members)]
    lists = [*(model.get("tools") for model in models), *(one.get("tools:append") for one in appended)]
    lists += [model.get("functions") for model in models]
    listed: list[Any] = [tool for tools in lists for tool in objects_in(tools, "tools")]
    if any(tool.get("type") == "mcp" for tool in listed):
        return None
    listed = [tool | {"parameters": tool["body"]} if "body" in tool else tool for tool in listed]
    listed = [{**tool, "function": None} if tool.get("name") else tool for tool in listed]
    if any(
        one.get("assistantDestinations") or one.get("forwardingPhoneNumber") for one in members + assistants
    ):
        listed.append("transferCall")
    if any(one.get("endCallFunctionEnabled") for one in assistants):
        listed.append("endCall")
    return tuple({tool.name: tool for tool in tools_of(listed) or ()}.values())


def _people(call: Fields, variables: Fields) -> tuple[Fields, ...]:
    customer = object_at(variables, "customer") | object_at(call, "customer")
    outputs = map(object_at, object_at(call, "artifact", "structuredOutputs").values())
    labelled = [("phone", customer.get("number")), *customer.items(), *variables.items()]
    labelled += object_at(call, "analysis", "structuredData").items()
    for output in outputs:
        labelled += [(str(output.get("name")), output.get("result")), *object_at(output, "result").items()]
    return people_in(labelled)


def _ended_by(reason: str) -> Literal["agent", "caller"] | None:
    if reason.startswith("customer-ended-call"):
        return "caller"
    return "agent" if reason.startswith(("assistant-ended-call", "assistant-said-end-call")) else None


def _scores(call: Fields) -> Iterator[Score | None]:
    at = first_of(call, "endedAt", "timestamp")
    yield score_of("successEvaluation", object_at(call, "analysis").get("successEvaluation"), at)
    for card in map(object_at, object_at(call, "artifact", "scorecards").values()):
        yield score_of(card.get("name") or "scorecard", first_of(card, "scoreNormalized", "score"), at)
