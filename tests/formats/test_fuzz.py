"""Whatever a file holds, reading it gives records that can be stored, or refusals that quote nothing."""

import copy
import gzip
import json
from functools import reduce
from operator import getitem

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_pipeline.adapters.files.reading import Refusal
from oracle_pipeline.catalog.model import Agent, Catalog
from tests.formats.one_call import WRITERS
from tests.support.project import EXAMPLE
from tests.support.reading import ROW, call, jsonl, read

seeded = settings(derandomize=True, database=None, deadline=2_000, max_examples=200)

MARK = "Whitlock"
CATALOG = Catalog(agents={"a": Agent("a", ids=("agent_triage",)), "b": Agent("b", ids=("node_leasing",))})
PART = {"type": "text", "text": "Hello."}
SAMPLES = [
    json.loads((EXAMPLE / "calls/flagged.json").read_text()),
    json.loads((EXAMPLE / "calls/elevenlabs-post-call.json").read_text()),
    [
        ROW | {"slack": {"channel": "C01", "rootTs": "1788804300.000100"}},
        call(briefing={"a": 1}, tools=["x"]),
    ],
    [
        ROW | {"kind": "judge", "judge": "j", "level": "warn"},
        ROW | {"kind": "internals", "levels": {"a": "pass"}},
    ],
    {
        "info": {"environment_info": {"policy": "p", "tool_defs": {"x": {"doc": "d"}}}},
        "simulations": [call()],
    },
    [
        {"role": "assistant", "content": [PART], "tool_calls": [{"id": "a", "function": {"name": "x"}}]},
        {"role": "tool", "tool_call_id": "a", "name": "x", "content": [PART], "error": True},
        {"role": "assistant", "content": [PART, {"type": "tool_use", "id": "b", "name": "x", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "b", "content": [PART]}]},
        {"type": "function_call", "call_id": "c", "name": "transfer_to_agent", "arguments": {"agent": "a"}},
        {"type": "function_call_output", "call_id": "c", "output": {"to_agent": "b", "status": "ok"}},
        {"type": "mcp_call", "id": "d", "name": "x", "output": "1", "status": "completed"},
    ],
    *(write() for write in WRITERS),
    {"utterances": [{"speaker": "Agent", "text": "Hello."}]},
    {"request": {"messages": [{"role": "user"}]}, "response": {"choices": [{"message": {"role": "ai"}}]}},
]
CSV = b'conversationId,turnKey,gradedAt,grade,findings\nconv_a,#t1,1788804300,6,"[{""key"":""loop""}]"\n'
FILES = [CSV, jsonl(ROW, call()), json.dumps(SAMPLES[0], indent=1).encode(), gzip.compress(CSV, mtime=0)]


def paths_in(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in inner:
        yield (*path, key)
        yield from paths_in(item, (*path, key))


PLACES = [(sample, path) for sample in SAMPLES for path in paths_in(sample)]
NAMES = sorted({path[-1] for _, path in PLACES if isinstance(path[-1], str)})
AWKWARD = [
    None,
    True,
    -1,
    10**400,
    float("nan"),
    "",
    f"{MARK}\ud800\0",
    "['\\ud800']",
    [],
    [[MARK]],
    {MARK: {}},
]

values = st.recursive(
    st.sampled_from(AWKWARD) | st.integers() | st.floats() | st.text(st.characters(), max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
    max_leaves=8,
)


def check(content, name="calls.json"):
    records = read(content, name, catalog=CATALOG)
    for record in records:
        assert b"\\u0000" not in orjson.dumps(record).replace(b"\\\\", b"")
        if isinstance(record, Refusal):
            assert str(record).isprintable() and MARK not in str(record)
            assert not record.reason.startswith("could not be read")  # a reader broke
    return records


def changed(sample, path, value):
    sample = copy.deepcopy(sample)
    reduce(getitem, path[:-1], sample)[path[-1]] = value
    return sample


def test_awkward_values_in_every_kind_of_field():
    by_field = {tuple(key for key in path if isinstance(key, str)): (sample, path) for sample, path in PLACES}
    for number, (sample, path) in enumerate(by_field.values()):
        for value in AWKWARD[number % 2 :: 2]:
            check(changed(sample, path, value))


@seeded
@given(st.sampled_from(PLACES), values)
def test_any_value_in_any_field(place, value):
    check(changed(*place, value))


@seeded
@given(values)
def test_any_json_is_read_or_refused(value):
    check(value)


@seeded
@given(st.sampled_from(FILES), st.integers(0, 600), st.integers(0, 40), st.binary(max_size=8))
def test_damaged_bytes_never_pass_in_silence(data, start, length, noise):
    start %= len(data)
    assert check(data[:start] + noise + data[start + length :], "saved.txt")


@seeded
@given(st.text("0123456789:-/.,+ TZAPMeUTCSep()", max_size=32))
def test_any_time(written):
    assert check(ROW | {"gradedAt": written})
