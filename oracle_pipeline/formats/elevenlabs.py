"""ElevenLabs Agents conversations. Only the fields named here are kept, so webhook headers never are."""

import re
from dataclasses import replace
from typing import Any

from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.derived_id import derived_id
from oracle_pipeline.formats.elevenlabs_transcript import read_transcript
from oracle_pipeline.formats.times import time_of
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    check_depth,
    flag_of,
    fold_name,
    id_of,
    object_at,
    text_of,
)
from oracle_pipeline.model.conversation import Conversation, Message, ToolCall
from oracle_pipeline.privacy.ids import public_id
from oracle_pipeline.privacy.labels import with_public_labels

_NOTICES = ("post_call_audio", "call_initiation_failure")
_PERSONAL = re.compile(
    r"(?:(?:user|caller|customer|client|contact|lead|prospect|resident|guest|patient)s?)?"
    r"(?:(?:first|last|full|sur)?(?P<name>name)|(?P<phone>phone)(?:number)?|(?P<email>email)(?:address)?)"
)
_SHORTEST_SECRET = 8  # anything shorter also occurs by chance, inside prices and ids


def is_webhook(record: Fields) -> bool:
    return record.get("type") in ("post_call_transcription", *_NOTICES) or (
        {"type", "event_timestamp", "data"} <= record.keys() and "messages" not in record
    )


def is_conversation(record: Fields) -> bool:
    entries = record.get("transcript")
    if isinstance(entries, list) and entries:
        return any("message" in object_at(e) or "time_in_call_secs" in object_at(e) for e in entries[:3])
    return (
        "conversation_id" in record
        and "agent_id" in record
        and ("transcript" in record or "start_time_unix_secs" in record)
    )


def read_webhook(record: Fields, defaults: Defaults) -> Conversation | None:
    """None for the events that carry no transcript."""
    data = object_at(record, "data")
    if record["type"] != "post_call_transcription" and "transcript" not in data:
        return None
    return read_conversation(data, defaults)


def read_conversation(record: Fields, defaults: Defaults) -> Conversation:
    if "transcript" not in record:
        raise Invalid("the ElevenLabs conversation has no transcript: fetch it whole, by its id")
    metadata = object_at(record, "metadata")
    client = object_at(record, "conversation_initiation_client_data")
    variables = client.get("dynamic_variables")
    briefing = _briefing(variables)
    agent_id = id_of(record.get("agent_id"), "agent_id")
    messages, secrets = read_transcript(record["transcript"] or [], defaults.catalog)
    secrets += [value for name, value in object_at(variables).items() if name.startswith("secret__")]
    secrets = [s for s in secrets if isinstance(s, str) and len(s) >= _SHORTEST_SECRET]
    override = object_at(client, "conversation_config_override", "agent", "prompt")
    started_at = time_of(metadata.get("start_time_unix_secs"), "start_time_unix_secs")
    own_id = id_of(record.get("conversation_id"), "conversation_id")
    conversation = Conversation(
        id=public_id(own_id) if own_id else derived_id(messages, [agent_id, started_at, briefing]),
        messages=tuple(_without_secrets(m, secrets) for m in messages) if secrets else messages,
        property_id=defaults.property_for(object_at(variables), agent_id),
        channel="text" if metadata.get("text_only") is True else "voice",
        started_at=started_at,
        agent_id=agent_id,
        people=_people(record, object_at(variables)),
        briefing=briefing,
        system_prompt=_redacted(text_of(override.get("prompt"), "the prompt override"), secrets) or None,
        tools=defaults.tools,
        test=flag_of(record.get("test"), "test"),
    )
    return with_public_labels(conversation, defaults.catalog)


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
    """Every detail of the caller that the record labels as one, so that quotes can be kept clear of it."""
    collected = object_at(record, "analysis", "data_collection_results")
    labelled = [
        ("phone", object_at(record, "metadata", "phone_call").get("external_number")),
        ("phone", variables.get("system__caller_id")),
        *variables.items(),
        *((name, object_at(result).get("value")) for name, result in collected.items()),
    ]
    details = {
        (match.lastgroup or "name", str(value))
        for name, value in labelled
        if value and isinstance(value, str | int) and (match := _PERSONAL.fullmatch(fold_name(name)))
    }
    return tuple({kind: value} for kind, value in sorted(details))


def _without_secrets(message: Message, secrets: list[str]) -> Message:
    if not isinstance(message, ToolCall):
        return replace(message, text=_redacted(message.text, secrets))
    return replace(
        message,
        input=_redacted(message.input, secrets),
        result=message.result and _redacted(message.result, secrets),
        error=message.error and _redacted(message.error, secrets),
    )


def _redacted(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[secret]")
    return text
