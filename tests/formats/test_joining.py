"""A session's traces are one conversation, however they are spread over files and runs."""

import json
from itertools import permutations

import pytest

from oracle_pipeline.adapters.files.reading import Defaults
from oracle_pipeline.storage.ledger.conversations import entries_by_id
from oracle_pipeline.workflows.ingest.forget import forget
from oracle_pipeline.workflows.ingest.inputs import IngestRequest, ingest
from oracle_pipeline.workflows.scan import workers
from oracle_pipeline.workflows.scan.inputs import Inputs
from oracle_pipeline.workflows.scan.scanner import Scanner
from tests.formats import one_call
from tests.support.reading import read_one
from tests.support.spans import agent, model, otlp, three_exchanges, user
from tests.support.store import runtime_at


def saved(folder, *records):
    paths = [folder / f"{number}.json" for number in range(len(records))]
    for path, record in zip(paths, records, strict=True):
        path.write_text(json.dumps(record))
    return paths


@pytest.fixture
def runtime(tmp_path):
    with runtime_at(tmp_path / "home") as opened:
        yield opened


def ingested(runtime, *paths):
    taken = ingest(runtime.store, runtime.clock, runtime.settings, None, print, IngestRequest(paths))
    assert taken.refusals == []
    return taken


@pytest.mark.parametrize("cores", [1, 2])
def test_scan_joins_across_files(tmp_path, monkeypatch, cores):
    monkeypatch.setattr(workers, "_usable_cores", lambda: cores)
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(workers, "_TASK_BYTES", 1)
    inputs = Inputs(saved(tmp_path, *one_call.otel_flat()[::-1]), Defaults())
    printed = b"".join(
        out.printed for out in workers.outputs_of(inputs, Scanner(Defaults(), {}, True, False))
    )
    lines = map(json.loads, printed.splitlines())
    assert [(line["turnKey"], line["grade"]) for line in lines] == [("call_1#t1", 10), ("call_1#t2", 5)]


def test_one_ingest_joins_across_files_and_a_second_changes_nothing(tmp_path, runtime):
    paths = saved(tmp_path, *map(otlp, three_exchanges()))
    assert ingested(runtime, *paths).conversations == 1
    assert len(runtime.store.conversations.get("s1").messages) == 6
    again = ingested(runtime, paths[1])
    assert (again.conversations, again.unchanged) == (0, 1)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_later_trace_joins_the_stored_session_though_it_shares_no_words(tmp_path, runtime, order):
    traces = [[model(60 * n, [user(f"Question {n}")], agent(f"Answer {n}"), trace=f"t{n}")] for n in range(3)]
    paths = saved(tmp_path, *traces)
    for number in order:
        ingested(runtime, paths[number])
    assert runtime.store.conversations.get("s1") == read_one([span for [span] in traces])


def test_a_trace_that_comes_span_by_span(tmp_path, runtime):
    for path in saved(tmp_path, *one_call.otel_flat()):
        ingested(runtime, path)
    assert runtime.store.conversations.get(one_call.ID) == read_one(one_call.otel_flat())


def test_forgetting_a_session_takes_its_spans_and_lets_none_back(tmp_path, runtime):
    first, second, _ = saved(tmp_path, *three_exchanges())
    ingested(runtime, first)
    assert list(tmp_path.rglob("*.spans.xz"))
    forget(runtime.store, entries_by_id(runtime.ledger, ["s1"]).values())
    assert ingested(runtime, second).forgotten == 1
    assert not list(tmp_path.rglob("*.spans.xz"))


def test_spans_that_a_crash_left_outside_the_index_are_strays(tmp_path, runtime):
    ingested(runtime, *saved(tmp_path, three_exchanges()[0]))
    runtime.store.conversations.put_spans("lost", runtime.clock.today(), ())
    [(key, entry)] = runtime.store.conversations.strays()
    assert key.endswith(".spans.xz") and entry is None
