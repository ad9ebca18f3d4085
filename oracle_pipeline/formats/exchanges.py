"""A model API's request and response, as logs keep them: alone, side by side, or merged into one object."""

from typing import Any

from oracle_pipeline.formats.messages import is_message, is_message_list
from oracle_pipeline.formats.streamed import streamed_message
from oracle_pipeline.formats.timeline import Timeline
from oracle_pipeline.formats.values import Fields, first_of, fold_fields, object_at, objects_among, payload_of

_REQUEST_KEYS = ("request", "requestbody", "body", "params", "input", "inputs", "modelinput")
_RESPONSE_KEYS = (
    *("response", "responsebody", "output", "result", "completion", "reply"),
    *("outputs", "modeloutput"),
)
EXCHANGE_KEYS = (*_REQUEST_KEYS, *_RESPONSE_KEYS, "choices", "candidates")
_RESPONSE_MARKS = ("choices", "candidates", "stop_reason", "stopReason", "output")
_REQUEST_LISTS = ("messages", "contents", "input")
# What gateways, batch results and Bedrock's invocation log put around a body.
_ENVELOPES = ("body", "inputBodyJson", "outputBodyJson", "output", "message")
_DEEPEST = 4


def as_exchange(value: Any) -> Any:
    """A list of just a request and its response becomes one record. Any other value stays as it is."""
    if not isinstance(value, list) or len(value) != 2:
        return value
    request, response = map(object_at, value)
    is_request = "role" not in request and any(name in request for name in _REQUEST_LISTS)
    is_response = not response.keys().isdisjoint(_RESPONSE_MARKS) and response.keys().isdisjoint(
        _REQUEST_LISTS
    )
    return request | {"response": response} if is_request and is_response else value


def with_request(fields: Fields) -> Fields:
    """The record's folded fields, with those of a request that is nested in it."""
    if "messages" in fields:
        return fields
    for key in filter(fields.__contains__, _REQUEST_KEYS):
        request = object_at(fields, key)
        request = object_at(first_of(request, *_ENVELOPES)) or request
        if any(request.get(name) for name in _REQUEST_LISTS):
            return fold_fields(request) | {name: value for name, value in fields.items() if name != key}
    return fields


def continues_another(fields: Fields) -> bool:
    """Whether OpenAI held the earlier turns, so that the request has only the newest."""
    stored = fields.get("conversation") if "input" in fields and "model" in fields else None
    return bool(fields.get("previousresponseid") or (stored and isinstance(stored, str | dict)))


def response_ids(fields: Fields) -> tuple[str | None, str | None]:
    """Of the OpenAI response in the record, and of the one that its request goes on from."""
    responses = (object_at(fields, key) for key in _RESPONSE_KEYS)
    own = next((one.get("id") for one in responses if one.get("object") == "response"), None)
    return payload_of(own) or None, payload_of(fields.get("previousresponseid")) or None


def with_reply(sent: list[Any], fields: Fields, timeline: Timeline) -> list[Any]:
    """The messages that were sent and, where the record has it too, the reply."""
    last = object_at(sent[-1]) if sent else {}
    reply = reply_in(fields)
    if not reply and last.get("role") in ("user", "tool"):
        given = first_of(fields, "response", "output", "completion", "reply", "choices", "candidates")
        given = given or object_at(fields, "outputs") or object_at(fields, "modeloutput")
        if isinstance(given, str):
            reply = [{"role": "assistant", "content": given}]
        elif given:
            timeline.skip("the response beside the messages")
    if not sent or (len(sent) == 1 and "stop_reason" in last):  # a response without its request
        timeline.history_cut |= bool(sent or reply) and all(object_at(m).get("role") != "user" for m in reply)
    if sent and reply[: len(sent)] == sent:  # the output is the whole history again
        return reply
    # An app may have put the reply in its history before it logged both.
    return sent if not reply or _gist(last) == _gist(object_at(reply[-1])) else sent + reply


def _gist(message: Fields) -> Any:
    """A message, less the fields that an app drops when it keeps a reply."""
    if "role" not in message:
        return message
    content = first_of(message, "content", "parts")
    parts = [content] if isinstance(content, str) else [p.get("text") or p for p in objects_among(content)]
    return message["role"], parts, [call.get("id") for call in objects_among(message.get("tool_calls"))]


def reply_in(fields: Fields) -> list[Any]:
    """The messages of the response that the record is, or holds."""
    if "choices" in fields or "candidates" in fields:
        return _reply({key: fields.get(key) for key in ("choices", "candidates")}, 0)
    if fields.get("role") == "assistant" and "stopreason" in fields:
        return [
            {
                "id": fields.get("id"),
                "role": "assistant",
                "content": fields.get("content"),
                "stop_reason": None,
            }
        ]
    return next(filter(None, (_reply(fields[key], 0) for key in _RESPONSE_KEYS if key in fields)), [])


def _reply(value: Any, depth: int) -> list[Any]:
    if is_message_list(value):
        return list(value)
    if streamed := streamed_message(value):
        return [streamed]
    if isinstance(value, list):  # a list of choices, of which the first is what an app shows
        value = next(iter(value), None)
    if not isinstance(value, dict) or depth > _DEEPEST:
        return []
    if is_message(value):
        return [value]
    for candidate in objects_among(value.get("candidates"))[:1]:
        parts = object_at(candidate, "content").get("parts") or [{}]
        grounding = first_of(candidate, "groundingMetadata", "grounding_metadata")
        return [{"role": "model", "parts": parts, "groundingMetadata": grounding}]
    inner = (value[key] for key in ("choices", "messages", *_ENVELOPES) if key in value)
    return next(filter(None, (_reply(one, depth + 1) for one in inner)), [])
