"""Langfuse's traces and observations, as its API, its pages and its exports write them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.score_rows import langfuse_value
from oracle_pipeline.formats.scores import score_of
from oracle_pipeline.formats.times import seconds_of
from oracle_pipeline.formats.traces.attributes import TRACER, described
from oracle_pipeline.formats.traces.payloads import decoded
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    first_of,
    fold_fields,
    id_of,
    object_at,
    objects_in,
    payload_of,
)
from oracle_pipeline.model.score import Score
from oracle_pipeline.model.span import Span
from oracle_pipeline.text.vocabulary import word_set

TITLE = "Langfuse"

_TYPES = word_set("SPAN GENERATION EVENT AGENT TOOL CHAIN RETRIEVER EVALUATOR EMBEDDING GUARDRAIL")
_CUT_AT = 200  # characters of a metadata value that the API gives, unless it is asked for that key
_LIFTED = ("gen_ai.input.messages", "gen_ai.output.messages", "ai.prompt.messages")
_LISTED = ("llm.input_messages", "llm.output_messages", "gen_ai.prompt", "gen_ai.completion")
_TRACE_MARKS = frozenset(("observations", "htmlPath", "html_path", "bookmarked", "projectId", "project_id"))


def recognises(record: Fields) -> bool:
    if isinstance(record.get("observations"), list) and ("trace" in record or "id" in record):
        return True
    traces = record.get("traces")
    return (
        _is_observation(record)
        or _is_trace(record)
        or (isinstance(traces, list) and any(_is_trace(object_at(trace)) for trace in traces[:1]))
    )


def _is_observation(record: Fields) -> bool:
    return ("traceId" in record or "trace_id" in record) and str(record.get("type")) in _TYPES


def _is_trace(record: Fields) -> bool:
    return (
        "timestamp" in record
        and "id" in record
        and ("input" in record or "output" in record)
        and ("sessionId" in record or "session_id" in record or "tags" in record)
        and not _TRACE_MARKS.isdisjoint(record)
    )


def read(record: Fields, defaults: Defaults) -> Iterator[Span]:
    if _is_observation(record):
        yield _observation(record, None, defaults.catalog)
        return
    for one in objects_in(record.get("traces", [record]), "traces"):  # a session lists its traces
        trace = fold_fields(object_at(one, "trace") or one)
        trace_id = id_of(trace.get("id"), "the trace's id")
        listed = one.get("observations") or trace.get("observations")
        # A list of traces has only their observations' ids.
        rows = [row for row in listed if not isinstance(row, str)] if isinstance(listed, list) else listed
        for number, row in enumerate(objects_in(rows, "observations"), start=1):
            try:
                span = _observation(row, trace_id, defaults.catalog)
            except Invalid as error:
                raise error.within(f"observation {number}") from None
            trace_id = span.trace_id
            yield span
        if trace_id is None:
            raise Invalid("the Langfuse trace has no id")
        start = seconds_of(trace.get("timestamp"), "timestamp")
        scores = one.get("scores") or trace.get("scores")
        around = Span(TITLE, trace_id, trace_id, start=start, scores=tuple(_scores(scores)))
        yield described(around, None, _attributes(trace), (), None, defaults.catalog)


def _observation(row: Fields, trace_id: str | None, catalog: Catalog | None) -> Span:
    fields = fold_fields(row)
    trace_id = id_of(fields.get("traceid"), "traceId") or trace_id
    own_id = id_of(fields.get("id"), "id")
    if trace_id is None or own_id is None:
        raise Invalid("a Langfuse observation needs an id and a traceId")
    parent = id_of(fields.get("parentobservationid"), "parentObservationId")
    start, end = (seconds_of(fields.get(name.lower()), name) for name in ("startTime", "endTime"))
    # The trace itself stands as a span around its observations, under its own id.
    span = Span(TITLE, trace_id, f"/{own_id}", f"/{parent}" if parent else trace_id, start=start, end=end)
    error = payload_of(fields.get("statusmessage")) if fields.get("level") == "ERROR" else None
    span = described(span, fields.get("name"), _attributes(fields), (), error, catalog)
    return replace(span, scores=(*span.scores, *_scores(fields.get("scores"))))


def _attributes(fields: Fields) -> Fields:
    """Langfuse keeps the attributes of an OpenTelemetry span, and lifts some into its own fields."""
    metadata = object_at(decoded(fields.get("metadata")))
    kept = object_at(decoded(metadata.get("attributes"))) | {
        name.removeprefix("attributes."): value
        for name, value in metadata.items()
        if name.startswith("attributes.")
    }
    own = {
        "session.id": fields.get("sessionid"),
        "user.id": fields.get("userid"),
        "langfuse.version": first_of(fields, "version", "release"),
        "langfuse.observation.type": None if fields.get("type") == "SPAN" else fields.get("type"),
        "input.value": fields.get("input"),
        "output.value": fields.get("output"),
        "tools": metadata.get("tools"),
        "metadata": metadata,
        TRACER: metadata.get("scope.name") or object_at(metadata, "scope").get("name"),
    }
    if own["input.value"]:  # its copies may be cut short, so Langfuse's own input and output come first
        cut = [name for name, value in kept.items() if isinstance(value, str) and len(value) == _CUT_AT]
        is_listing_cut = any(name.startswith(_LISTED) for name in cut)
        dropped = (*_LIFTED, *cut, *(_LISTED if is_listing_cut else ()))
        kept = {name: value for name, value in kept.items() if not name.startswith(dropped)}
    return kept | {name: value for name, value in own.items() if value is not None}


def _scores(listed: Any) -> Iterator[Score]:
    for row in listed if isinstance(listed, list) else ():
        fields = fold_fields(object_at(row))
        moment = first_of(fields, "updatedat", "timestamp")
        if score := score_of(fields.get("name"), langfuse_value(fields), moment):
            yield score
