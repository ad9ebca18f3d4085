"""LangSmith's runs: listed, nested, or in the batches that its SDK sends."""

from collections.abc import Iterator
from typing import Any

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.defaults import Defaults
from oracle_pipeline.formats.scores import score_of
from oracle_pipeline.formats.times import seconds_of
from oracle_pipeline.formats.traces.attributes import described
from oracle_pipeline.formats.values import (
    Fields,
    Invalid,
    check_depth,
    first_of,
    id_of,
    object_at,
    objects_in,
    payload_of,
)
from oracle_pipeline.model.score import Score
from oracle_pipeline.model.span import Span

TITLE = "LangSmith runs"

_LISTS = ("runs", "post", "patch")


def recognises(record: Fields) -> bool:
    if _is_run(record):
        return True
    lists = (record[name] for name in _LISTS if isinstance(record.get(name), list))
    return any(_is_run(object_at(run)) for runs in lists for run in runs[:1])


def _is_run(record: Fields) -> bool:
    return "dotted_order" in record or ("run_type" in record and ("inputs" in record or "trace_id" in record))


def read(record: Fields, defaults: Defaults) -> Iterator[Span]:
    check_depth(record, "the run")
    listed = [run for name in _LISTS for run in objects_in(record.get(name), name)]
    runs: dict[str, dict[str, Any]] = {}
    for run in listed or [dict(record)]:  # a patch completes the post with its id
        runs.setdefault(str(first_of(run, "id", "run_id")), {}).update({k: v for k, v in run.items() if v})
    for run in runs.values():
        yield from _tree(run, None, defaults.catalog)


def _tree(run: Fields, parent: Span | None, catalog: Catalog | None) -> Iterator[Span]:
    own_id = id_of(first_of(run, "id", "run_id"), "id")
    if own_id is None:
        raise Invalid("the LangSmith run has no id")
    parent_id = id_of(run.get("parent_run_id"), "parent_run_id") or (parent.id if parent else None)
    trace_id = id_of(run.get("trace_id"), "trace_id") or (parent.trace_id if parent else parent_id or own_id)
    start, end = (seconds_of(run.get(name), name) for name in ("start_time", "end_time"))
    span = Span(TITLE, trace_id, own_id, parent_id, start=start, end=end, scores=tuple(_scores(run)))
    given = run.get("inputs")
    if run.get("run_type") == "tool" and object_at(given).keys() == {"input"}:
        given = object_at(given)["input"]
    attributes = {  # never the run's `session_id`, which is its project
        "langsmith.span.kind": run.get("run_type"),
        "input.value": given,
        "output.value": run.get("outputs") or None,
        "tools": object_at(run, "extra", "invocation_params").get("tools"),
        "metadata": object_at(run, "extra", "metadata")
        or object_at(first_of(run, "metadata", "custom_metadata")),
    }
    error = payload_of(run["error"]) if run.get("error") else None
    yield described(span, run.get("name"), attributes, (), error, catalog)
    for child in objects_in(run.get("child_runs"), "child_runs"):
        yield from _tree(child, span, catalog)


def _scores(run: Fields) -> Iterator[Score]:
    for name, stats in object_at(run, "feedback_stats").items():
        labels = object_at(stats, "values")
        value = object_at(stats).get("avg")
        if score := score_of(name, next(iter(labels)) if value is None and len(labels) == 1 else value):
            yield score
