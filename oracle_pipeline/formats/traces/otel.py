"""OpenTelemetry spans: OTLP JSON, Tempo's and Jaeger's exports, and the flat lists of SDKs and Phoenix."""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.times import seconds_of
from oracle_pipeline.formats.traces.attributes import TRACER, described
from oracle_pipeline.formats.traces.span_messages import Event
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    check_depth,
    first_of,
    id_of,
    object_at,
    objects_among,
    objects_in,
    payload_of,
)
from oracle_pipeline.model.span import Span

TITLE = "OpenTelemetry spans"
OPENINFERENCE = "OpenInference spans"

_RESOURCES = ("resourceSpans", "resource_spans", "batches", "resourceLogs")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs")
_TRACE_IDS = ("traceId", "trace_id", "traceID", "context.trace_id")
_SPAN_IDS = ("spanId", "span_id", "spanID", "context.span_id")
_PARENT_IDS = ("parentSpanId", "parent_span_id", "parent_id", "parentId")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timeUnixNano")
_ENDS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_BASE64_ID = re.compile(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==")
_LOGGED_APART = "seems to be an AgentCore log record, which is not read: export whole spans as OTLP"
_ERRORS = ("2", "2.0", "ERROR", "STATUS_CODE_ERROR", "STATUSCODE.ERROR")


def recognises(record: Fields) -> bool:
    if _resources(record) is not None or _is_span(record):
        return True
    spans = record.get("spans")
    return isinstance(spans, list) and any(_is_span(object_at(span)) for span in spans[:3])


def _resources(record: Fields) -> list[Any] | None:
    found = first_of(object_at(record, "trace") or record, *_RESOURCES)
    is_otlp = isinstance(found, list) and (
        "batches" not in record or "resource" in object_at(next(iter(found), 0))
    )
    return found if is_otlp else None


def _is_span(record: Fields) -> bool:
    ids = _context(record)
    if ids.keys().isdisjoint(_SPAN_IDS) or ids.keys().isdisjoint(_TRACE_IDS):
        return False
    return (
        "attributes" in record or "operationName" in record or "context.span_id" in record or "kind" in record
    )


def _context(span: Fields) -> Fields:
    context = span.get("context") or span.get("spanContext") or span.get("_spanContext")
    return context if isinstance(context, dict) else span


def read(record: Fields, defaults: Defaults) -> Iterator[Span]:
    for number, (span, shared) in enumerate(_spans(record), start=1):
        try:
            yield _span(span, shared, defaults.catalog)
        except Invalid as error:
            raise error if span is record else error.within(f"span {number}") from None


def _spans(record: Fields) -> Iterator[tuple[Fields, Fields]]:
    """Each with its resource's attributes."""
    resources = _resources(record)
    if resources is None:
        for span in objects_in(record.get("spans", [record]), "spans"):
            resource = object_at(span, "resource")
            yield span, _attributes(resource.get("attributes", resource))
    for group in objects_in(resources, "resourceSpans"):
        shared = _attributes(object_at(group, "resource").get("attributes"))
        for scope in objects_in(first_of(group, *_SCOPES), "scopeSpans"):
            library = object_at(first_of(scope, "scope", "instrumentationLibrary")).get("name")
            spans = objects_in(scope.get("spans"), "spans") or _logged(scope.get("logRecords"))
            yield from ((span, shared | {TRACER: library}) for span in spans)


def _logged(records: Any) -> list[dict[str, Any]]:
    """Some instrumentations send a span's messages as log records, which are that span's events."""
    events = defaultdict(list)
    for record in objects_in(records, "logRecords"):
        fields = _attributes(record.get("attributes")) | object_at(_value(record.get("body")))
        name = str(record.get("eventName") or fields.get("event.name"))
        if name.startswith("gen_ai.") and record.get("spanId"):
            events[str(record.get("traceId")), str(record["spanId"])].append(
                {"name": name, "attributes": fields}
            )
    return [{"traceId": trace, "spanId": span, "events": listed} for (trace, span), listed in events.items()]


def _span(fields: Fields, shared: Fields, catalog: Catalog | None) -> Span:
    ids = _context(fields)
    trace_id, own_id = _id(first_of(ids, *_TRACE_IDS)), _id(first_of(ids, *_SPAN_IDS))
    if trace_id is None or own_id is None:
        raise Invalid("a span needs a traceId and a spanId")
    check_depth(fields, "the span")
    if any(object_at(one, "body", "input") for one in (fields, *objects_among(fields.get("span_events")))):
        raise Invalid(_LOGGED_APART)
    columns = {
        key.removeprefix("attributes."): v for key, v in fields.items() if key.startswith("attributes.")
    }
    attributes = {**shared, **_attributes(fields.get("attributes") or fields.get("tags") or columns)}
    attributes.setdefault(TRACER, object_at(first_of(fields, "scope", "instrumentationScope")).get("name"))
    if "span_kind" in fields:
        attributes.setdefault("openinference.span.kind", fields["span_kind"])
    events = [
        Event(event.get("name") or stated.get("event"), stated)
        for event in objects_in(first_of(fields, "events", "span_events", "logs"), "events")
        for stated in [_attributes(first_of(event, "attributes", "fields"))]
    ]
    references = [object_at(fields, "parentSpanContext"), *objects_in(fields.get("references"), "references")]
    parent = first_of(fields, *_PARENT_IDS) or first_of(references[-1], *_SPAN_IDS)
    start = _seconds(first_of(fields, *_STARTS), "the span's start")
    end = _seconds(first_of(fields, *_ENDS), "the span's end")
    if not end and isinstance(fields.get("duration"), int):
        end = start + fields["duration"] / 1e6
    title = OPENINFERENCE if "openinference.span.kind" in attributes else TITLE
    span = Span(title, trace_id, own_id, _id(parent), start=start, end=end)
    name = first_of(fields, "name", "operationName")
    return described(span, name, attributes, events, _error(fields, attributes), catalog)


def _id(value: Any) -> str | None:
    """In hex, as OTLP has it; a stock protobuf encoder writes base64."""
    text = id_of(value, "a span's id")
    if text and _BASE64_ID.fullmatch(text):
        return b64decode(text).hex()
    return text and text.removeprefix("0x")


def _seconds(value: Any, field: str) -> float:
    if isinstance(value, list) and len(value) == 2 and all(type(part) is int for part in value):
        value = value[0] + value[1] / 1e9  # JavaScript's seconds and nanoseconds
    return seconds_of(None if value in (0, "0") else value, field)


def _error(span: Fields, attributes: Fields) -> str | None:
    status = object_at(span, "status")
    code = (
        first_of(status, "code", "status_code")
        or span.get("status_code")
        or attributes.get("otel.status_code")
    )
    if str(code).upper() not in _ERRORS and attributes.get("error") is not True:
        return None
    message = first_of(status, "message", "description") or span.get("status_message")
    return payload_of(message or attributes.get("otel.status_description"))


def _attributes(stated: Any) -> dict[str, Any]:
    """By dotted key, from OTLP's list of pairs or from an object, which Phoenix may nest."""
    if isinstance(stated, list):
        return {str(pair.get("key")): _value(pair.get("value")) for pair in objects_in(stated, "attributes")}
    flat: dict[str, Any] = {}
    for key, value in object_at(stated).items():
        flat |= _flat(key, value, is_nested="." not in key and key not in ("metadata", "input", "output"))
        if key in ("input", "output") and "value" in object_at(value):
            flat[f"{key}.value"] = value["value"]
    return flat


def _flat(key: str, value: Any, *, is_nested: bool) -> dict[str, Any]:
    is_messages = key.startswith(("llm.input_messages", "llm.output_messages", "llm.tools"))
    is_whole = key.endswith(("json_schema", "variables", "arguments", "result", "message")) and not (
        is_messages and key.endswith("message")
    )
    if isinstance(value, list) and is_messages:
        value = dict(enumerate(value))
    if not isinstance(value, dict) or is_whole or not (is_nested or is_messages):
        return {} if value is None else {key: value}
    pairs = (_flat(f"{key}.{name}", inner, is_nested=is_nested) for name, inner in value.items())
    return {name: inner for pair in pairs for name, inner in pair.items()}


def _value(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict):
        return value
    kind, inner = next(iter(value.items()), ("", None))
    if kind in ("arrayValue", "array_value"):
        return [_value(item) for item in objects_in(object_at(inner).get("values"), "an attribute's values")]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(object_at(inner).get("values") or [])
    return inner
