"""ElevenLabs Agents conversations. Only the fields named here are kept, so webhook headers never are."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal

from oracle_pipeline.formats.assembly import assemble
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.details import people_in
from oracle_pipeline.formats.elevenlabs_transcript import read_transcript
from oracle_pipeline.formats.scores import score_of, with_scores
from oracle_pipeline.formats.speech import is_utterance_list
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    check_depth,
    first_of,
    flag_of,
    has_role,
    id_of,
    label_of,
    object_at,
    objects_among,
    renamed,
    text_of,
)
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.model.score import Score

_NOTICES = ("post_call_audio", "call_initiation_failure")
_LISTS = ("transcript", "simulated_conversation", "simulatedConversation", "messages")
_FREE_FORM = ("dynamicVariables", "dataCollectionResults")
_CALLER_LEFT = re.compile(
    r"client disconnected|remote party|(?:user|caller)[ _](?:hung|hang|ended)", re.IGNORECASE
)


def recognises(record: Fields) -> bool:
    return _is_webhook(record) or _is_conversation(record) or _simulation(record) is not None


def unpack(record: Fields) -> list[Any] | None:
    """The runs of a suite of tests."""
    runs = record.get("test_runs")
    return runs if isinstance(runs, list) else None


def _simulation(record: Fields) -> list[Any] | None:
    """The entries of a simulated call, of a test's run, or of a transcript that was saved as a bare list."""
    if "test_run_id" in record:
        history = object_at(record, "test_info").get("chat_history")
        return [*objects_among(history), *objects_among(record.get("agent_responses"))]
    entries = first_of(record, *_LISTS[1:])
    if not isinstance(entries, list) or not entries:
        return None
    first = object_at(entries[0])
    is_entry = (
        "time_in_call_secs" in first
        or "timeInCallSecs" in first
        or ("message" in first and "tool_results" in first)
    )
    is_entry = is_entry or ("message" in first and any(map(_has_own_calls, objects_among(entries))))
    return entries if is_entry or "simulated_conversation" in record else None


def _has_own_calls(entry: Fields) -> bool:
    return any("tool_name" in call for call in objects_among(entry.get("tool_calls")))


def _is_webhook(record: Fields) -> bool:
    return record.get("type") in ("post_call_transcription", *_NOTICES) or (
        {"type", "event_timestamp", "data"} <= record.keys() and "messages" not in record
    )


def _is_conversation(record: Fields) -> bool:
    entries = record.get("transcript")
    if has_role(entries, ("tool_calls",)):  # Vapi's, which also keep their words under `message`
        return False
    if isinstance(entries, list) and entries:
        is_own = any("message" in object_at(e) or "time_in_call_secs" in object_at(e) for e in entries[:3])
        return is_own and not is_utterance_list(entries)
    return (
        "conversation_id" in record
        and "agent_id" in record
        and ("transcript" in record or "start_time_unix_secs" in record)
    )


def read(record: Fields, defaults: Defaults) -> Iterator[Conversation]:
    """Gives nothing for the events that carry no transcript."""
    if any("timeInCallSecs" in entry for entry in objects_among(first_of(record, *_LISTS))[:1]):
        check_depth(record, "the conversation")
        record = renamed(record, _in_snake_case, _FREE_FORM)  # from the JavaScript SDK
    data = object_at(record, "data")
    if (entries := _simulation(record)) is not None:
        named = {"conversation_id": first_of(record, "conversation_id", "test_run_id", "id")}
        yield read_conversation({**record, **named, "transcript": entries}, defaults)
    elif not _is_webhook(record):
        yield read_conversation(record, defaults)
    elif record["type"] == "post_call_transcription" or "transcript" in data:
        yield read_conversation(data, defaults)


def _in_snake_case(name: str) -> str:
    return re.sub("(?<=[a-z])[A-Z]", lambda found: f"_{found[0].lower()}", name)


def read_conversation(record: Fields, defaults: Defaults) -> Conversation:
    if "transcript" not in record:
        raise Invalid("the ElevenLabs conversation has no transcript: fetch it whole, by its id")
    metadata = object_at(record, "metadata")
    client = object_at(record, "conversation_initiation_client_data")
    variables = client.get("dynamic_variables")
    briefing = _briefing(variables)
    agent_id = id_of(record.get("agent_id"), "agent_id")
    timeline, secrets, feedback = read_transcript(record["transcript"] or [], defaults.catalog)
    secrets += [value for name, value in object_at(variables).items() if name.startswith("secret__")]
    override = object_at(client, "conversation_config_override", "agent", "prompt")
    if prompt := text_of(override.get("prompt"), "the prompt override"):
        timeline.prompts.append(prompt)
    started_at = time_of(metadata.get("start_time_unix_secs"), "start_time_unix_secs")
    conversation = assemble(
        timeline,
        defaults,
        own_id=id_of(record.get("conversation_id"), "conversation_id"),
        id_context=[agent_id, started_at, briefing],
        started_at=started_at,
        agent_id=agent_id,
        property_id=defaults.property_for(object_at(variables), agent_id),
        channel="text" if metadata.get("text_only") is True else "voice",
        briefing=briefing,
        people=_people(record, object_at(variables)),
        secrets=secrets,
        agent_version=_version(record),
        ended_by=_ended_by(str(metadata.get("termination_reason"))),
        test=flag_of(record.get("test"), "test"),
    )
    return with_scores(conversation, [*_scores(record), *feedback])


def _scores(record: Fields) -> Iterator[Score | None]:
    analysis, feedback = object_at(record, "analysis"), object_at(record, "metadata", "feedback")
    for name, criterion in object_at(analysis, "evaluation_criteria_results").items():
        yield score_of(name, object_at(criterion).get("result"))
    yield score_of("call_successful", analysis.get("call_successful"))
    yield score_of("feedback", feedback.get("overall_score"))
    yield score_of("rating", feedback.get("rating"))


def _version(record: Fields) -> str | None:
    entries = (object_at(entry, "agent_metadata") for entry in objects_among(record["transcript"]))
    stated = filter(None, (one.get("version_id") for one in chain([record], entries)))
    return next(filter(None, map(label_of, stated)), None)


def _ended_by(reason: str) -> Literal["agent", "caller"] | None:
    """The reason is free text. A time limit, an error or a transfer is neither's doing."""
    if "end_call" in reason:
        return "agent"
    return "caller" if _CALLER_LEFT.search(reason) else None


def _briefing(variables: Any) -> Fields | None:
    """The platform's own variables are no briefing: one is the transcript, which would back any figure."""
    if not isinstance(variables, dict):
        return None
    check_depth(variables, "dynamic_variables")
    return {
        name: value
        for name, value in variables.items()
        if name.startswith("system__time") or not name.startswith(("secret__", "system__"))
    }


def _people(record: Fields, variables: Fields) -> tuple[Fields, ...]:
    collected = object_at(record, "analysis", "data_collection_results")
    labelled = [
        ("phone", object_at(record, "metadata", "phone_call").get("external_number")),
        ("phone", variables.get("system__caller_id")),
        *variables.items(),
        *((name, object_at(result).get("value")) for name, result in collected.items()),
    ]
    return people_in(labelled)
