import gzip
import json
import pickle

import pytest

from oracle_pipeline.adapters.files import json_entries
from oracle_pipeline.adapters.files.reading import (
    Batch,
    Defaults,
    Refusal,
    find_files,
    read_batch,
    read_file,
    read_tools,
    split_file,
)
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.model.errors import OracleError
from tests.support.reading import ROW, call, jsonl, read, read_one, refusal_of

RECORDS = [call("conv_a"), ROW, call("conv_b")]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
PRETTY = json.dumps(RECORDS, indent=2, ensure_ascii=False)
SAVED = {
    "pretty array": PRETTY.encode(),
    "one-line array": json.dumps(RECORDS).encode(),
    "array with a record a line": ("[\n" + LINES.strip().replace("\n", ",\n") + "\n]").encode(),
    "pretty records end to end": "\n".join(json.dumps(r, indent=1) for r in RECORDS).encode(),
    "wrapped": json.dumps({"conversations": RECORDS[:1], "rows": RECORDS[1:]}).encode(),
    "byte-order mark": LINES.encode("utf-8-sig"),
    "joined files with marks": b"".join(line.encode("utf-8-sig") for line in LINES.splitlines(True)),
    "UTF-16": LINES.encode("utf-16"),
    "UTF-16 with no mark": PRETTY.encode("utf-16-be"),
    "CRLF and blank lines": ("\r\n" + LINES.replace("\n", "\r\n \r\n")).encode(),
    "CR": LINES.replace("\n", "\r").encode(),
    "no last line break": LINES.strip().encode(),
    "gzip of UTF-16": gzip.compress(PRETTY.encode("utf-16")),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_alike(form):
    expected = [read_one(record) for record in RECORDS]
    for name in ("CALLS.JSON", "calls.jsonl.gz", "calls.txt"):
        assert read(SAVED[form], name) == expected


@pytest.mark.parametrize("bad", [0, 1, 2])
@pytest.mark.parametrize("line", [b'{"id": "x", "messages": [', b"\xff{}", b"[1]", b"oops"])
def test_good_lines_come_out_beside_a_bad_one(bad, line):
    lines = jsonl(call("a"), call("b")).splitlines()
    lines.insert(bad, line)
    records = read(b"\n".join(lines) + b"\n")
    refusal = records.pop(bad)
    assert (refusal.place, refusal.incomplete) == (f"line {bad + 1}", False)
    assert [record.id for record in records] == ["a", "b"]


def test_a_bad_record_in_an_array_is_named_by_its_number():
    first, refusal, last = read(json.dumps([call("a"), 7, call("b")], indent=1).encode())
    assert (first.id, refusal.place, last.id) == ("a", "record 2", "b")


@pytest.mark.parametrize("form", ["pretty array", "one-line array", "UTF-16 with no mark", "gzip of UTF-16"])
def test_a_document_cut_anywhere_is_incomplete(form):
    data = SAVED[form]
    for size in (0, *range(4, len(data), 3)):
        assert refusal_of(data[:size]).incomplete, size


def test_a_half_written_last_line_is_incomplete():
    first, refusal = read(jsonl(call("a"), call("b"))[:-9])
    assert (first.id, refusal.place, refusal.incomplete) == ("a", "line 2", True)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b" \n", "calls.json: the file is empty"),
        (b"[]", "is an empty list"),
        (b'{"name": "package"}', "is neither a conversation"),
        (b'\n{\n"id": 1,\n}', "line 4: is not valid JSON: a trailing comma"),
        (b"// export\n{\n}", "line 1: is not valid JSON: a comment"),
        (PRETTY.encode("cp1252"), "line 7: is not UTF-8 text"),
        (b"PK\x03\x04", "is a workbook or a zip archive"),
        (b"\x1f\x8b" + b"x" * 20, "the gzip data is damaged"),
        (b'[{"name": "rent", "parameters": {}}]', "pass it with --tools"),
    ],
)
def test_a_file_with_nothing_usable_gets_one_refusal(data, expected):
    assert expected in str(refusal_of(data))


def test_values_that_cannot_be_stored_are_mended():
    messages = [{"role": "agent", "text": "a\0b\ud83d"}]
    conversation = read_one(call(messages=messages, briefing={"a": float("nan"), "b": 10**30, "c": 10**400}))
    assert conversation.messages[0].text == "ab\ufffd"
    assert conversation.briefing == {"a": None, "b": 1e30, "c": None}


@pytest.mark.parametrize("field", ["briefing", "result"])
@pytest.mark.parametrize("depth", [300, 100_000])
def test_nesting_past_the_limit(field, depth):
    def saved(levels):
        record = call(briefing="X") if field == "briefing" else [{"role": "tool", "name": "x", "result": "X"}]
        return json.dumps(record).replace('"X"', "[" * levels + "]" * levels).encode()

    assert read_one(saved(190)).messages
    assert "nested more than 200 levels" in refusal_of(saved(depth)).reason


def test_size_past_the_limits(monkeypatch):
    assert "250 times its size" in refusal_of(gzip.compress(b"{}\n" * 13_000_000)).reason
    assert "100,000 messages" in refusal_of(call(messages=[{}] * 100_001)).reason
    assert "1,000,000 characters" in refusal_of([{"role": "agent", "text": "a" * 1_000_001}]).reason
    monkeypatch.setattr(json_entries, "MAX_VALUE_BYTES", 400)
    assert len(read(LINES.encode())) == 3
    for form in ("pretty array", "one-line array"):
        assert "limit of 256 MB" in refusal_of(SAVED[form]).reason


def test_a_long_file_of_something_else_is_given_up_on():
    noise = b"{}\n" * 5_000
    assert "not read from here on" in read(noise)[-1].reason
    assert read(b"{}\n" + jsonl(call("a")) + noise + jsonl(call("b")))[-1].id == "b"


def many_calls(count=600):
    """About 3 MB, with text that looks like the gap between two records."""
    return [
        call(f"c{n}", briefing={"note": '"}, {"id": }}' * (n % 9), "pad": "x" * 5_000}) for n in range(count)
    ]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_large_array_streams_and_keeps_its_places(indent):
    records = many_calls()
    text = json.dumps(records, indent=indent)
    assert read(text.encode()) == [read_one(record) for record in records]

    broken = text.replace('"c590"', "c590")
    with pytest.raises(json.JSONDecodeError) as error:
        json.loads(broken)
    *good, refusal = read(broken.encode())
    assert refusal.place == f"line {error.value.lineno}"
    assert refusal.reason.endswith(f"column {error.value.colno}")
    assert len(good) == 590
    assert read(text[:-9].encode())[-1].incomplete


def test_a_large_array_is_not_cut_at_inner_objects_that_look_like_its_records():
    inner = [call(f"inner{number}") for number in range(40)]
    records = [call(f"c{number}", briefing={"earlier": inner}) for number in range(500)]
    text = json.dumps(records)
    assert len(text) > 2**20
    assert read(text.encode()) == [read_one(record) for record in records]


def test_a_large_array_is_mended_as_a_small_file_is():
    odd = call(
        messages=[{"role": "agent", "text": "a\0\ud83d\xe9"}], briefing={"a": float("nan"), "b": 10**30}
    )
    records = read(json.dumps([odd, *many_calls(300), odd]).encode())
    assert records[0] == records[-1] == read_one(odd)


def test_a_stray_byte_after_a_byte_order_mark_costs_one_line():
    first, refusal, last = read(b"\xef\xbb\xbf" + jsonl(call("a")) + b"\xff{}\n" + jsonl(call("b")))
    assert (first.id, refusal.place, last.id) == ("a", "line 2", "b")


@pytest.mark.parametrize("save", [lambda records: jsonl(*records) + b"{", lambda r: json.dumps(r).encode()])
def test_batches_give_what_the_whole_file_gives(tmp_path, save):
    path = tmp_path / "calls.json"
    path.write_bytes(save([*many_calls(500), call(messages=3), ROW]))
    pieces = pickle.loads(pickle.dumps(list(split_file(path))))
    records = [r for p in pieces for r in (read_batch(p, Defaults()) if isinstance(p, Batch) else [p])]
    assert len(pieces) > 2
    assert records == list(read_file(path, Defaults()))
    assert records[500].place in ("line 501", "record 501")


def test_finding_files(tmp_path):
    for name in (
        "b.JSON",
        "a/c.jsonl.gz",
        "README.md",
        ".hidden.json",
        ".git/x.json",
        "b.json.tmp",
        "~$r.csv",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "empty").mkdir()
    *found, refusal = find_files([tmp_path, tmp_path / "b.JSON", tmp_path / "README.md", tmp_path / "empty"])
    assert [str(path.relative_to(tmp_path)) for path in found] == ["a/c.jsonl.gz", "b.JSON", "README.md"]
    assert "the folder has no" in refusal.reason


def test_a_missing_file_is_refused_on_one_line(tmp_path):
    assert list(read_file(tmp_path / "a\nb.json", Defaults())) == [
        Refusal(f"{tmp_path}/a?b.json", "", "cannot be read: no such file or directory", unfetched=True)
    ]


def test_the_tools_file(tmp_path):
    tools = [
        {"type": "function", "function": {"name": "rent", "description": "Rents"}},
        {"type": "web_search"},
    ]
    expected = (ToolSpec("rent", "Rents"), ToolSpec("web_search"))
    path = tmp_path / "tools.json"
    for data in (json.dumps(tools).encode("utf-16"), json.dumps({"tools": tools}).encode(), jsonl(*tools)):
        path.write_bytes(data)
        assert read_tools(path) == expected
    assert read(tools, tools=expected) == []
    for data in (b"", b"[", b"7", jsonl(call())):
        path.write_bytes(data)
        with pytest.raises(OracleError, match=r"tools\.json: "):
            read_tools(path)
