import gzip
import json
import re
import shutil
import subprocess
import sys
import time

import pytest

from oracle_pipeline.adapters.files.reading import Defaults
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.workflows.scan import scan_conversation, workers
from oracle_pipeline.workflows.scan.inputs import Inputs
from oracle_pipeline.workflows.scan.scanner import Scanner
from tests.support.cases import CASES, ROW, catalog_of, example_catalog, load_case, read_record, record_of
from tests.support.project import EXAMPLE, PUBLIC_DATA, needs_public_data, oracle

FLAGGED = EXAMPLE / "calls" / "flagged.json"
ROWS = EXAMPLE / "grade-rows.jsonl"
EXTERNAL = catalog_of({"catalog": {"grader": "external"}})
COMMAND = [sys.executable, "-m", "oracle_pipeline", "scan"]


def outputs(*paths, catalog):
    defaults = Defaults(catalog=catalog)
    inputs = Inputs(paths, defaults)
    return list(
        workers.outputs_of(
            inputs, Scanner(defaults, inputs.verdicts(Pseudonyms()).rows, as_json=True, for_report=False)
        )
    )


def scan(*paths, catalog):
    return [
        json.loads(line)
        for output in outputs(*paths, catalog=catalog)
        for line in output.printed.splitlines()
    ]


def verdicts(lines):
    return [(line["turn"], line["grade"], line.get("row")) for line in lines]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def many(tmp_path):
    cases = [load_case(path.stem) for path in sorted(CASES.glob("*.yaml"))]
    records = [record_of(case) | {"id": f"call-{n}"} for n, case in enumerate(cases) if "messages" in case]
    return write_lines(tmp_path / "many.jsonl", records)


def test_the_example_gives_the_same_right_bytes_in_every_process(many):
    first, second = (
        oracle(
            EXAMPLE, "scan", "calls", many, "--json", env={"PYTHONHASHSEED": seed}, new_interpreter=True
        ).stdout
        for seed in "12"
    )
    assert first == second
    lines = [json.loads(line) for line in first.splitlines()]
    assert verdicts(lines[:4]) == [(1, 10, None), (2, 6, "6a"), (3, 10, None), (4, 5, "7")]
    assert verdicts(lines[4:8]) == [(1, 10, None), (2, 6, "6b"), (3, 10, None), (4, 10, None)]
    assert lines[5]["causeSig"] == "0ebc2172a746d692"
    assert {"bucket", "fixLayer", "fixTarget", "pr", "text"} <= set(lines[5])
    private = "alex|rivera|noor|haddad|h-a-d|0100|double two|bedroom|ground floor|wren|okafor|quokka|marzipan"
    assert not re.search(private, first, re.IGNORECASE)


@pytest.mark.parametrize("paths", [(FLAGGED, ROWS), (ROWS, FLAGGED)])
def test_outside_rows_are_the_grades_in_either_order(paths):
    lines = scan(*paths, catalog=EXTERNAL)
    assert verdicts(lines) == [(1, 10, None), (2, 6, "6b"), (3, None, None), (4, None, None)]
    assert "not replayed" in lines[1]["text"]


def test_rows_are_found_after_their_conversation_in_one_file_even_packed(tmp_path):
    mixed = (json.dumps(json.loads(FLAGGED.read_text())) + "\n" + ROWS.read_text()).encode()
    (tmp_path / "a.jsonl").write_bytes(mixed.replace(b"gradedAt", b"Graded_At"))
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(mixed))
    for name in ("a.jsonl", "b.jsonl.gz"):
        assert scan(tmp_path / name, catalog=EXTERNAL) == scan(FLAGGED, ROWS, catalog=EXTERNAL)


def test_rows_with_no_conversation_or_no_such_turn_are_not_dropped(tmp_path):
    assert verdicts(scan(ROWS, catalog=EXTERNAL)) == [(1, 10, None), (2, 6, "20"), (3, None, None)]
    stray = ROW | {"conversationId": "conv_flagged", "turnKey": "conv_flagged#t9", "grade": 2, "findings": []}
    lines = scan(FLAGGED, write_lines(tmp_path / "rows.jsonl", [stray]), catalog=EXTERNAL)
    assert verdicts(lines)[-1] == (9, 2, "20")


def test_a_judge_counts_with_built_in_grading(tmp_path):
    judge = ROW | {"conversationId": "conv_flagged", "turnKey": "conv_flagged#t3", "kind": "judge"}
    rows = write_lines(tmp_path / "rows.jsonl", [judge | {"judge": "tone", "level": "warn"}])
    assert verdicts(scan(FLAGGED, rows, catalog=example_catalog()))[1:3] == [(2, 6, "6b"), (3, 7, "5")]


def test_workers_print_what_one_process_prints(many, tmp_path, monkeypatch):
    records = [json.loads(line) | {"padding": "x" * 30_000} for line in many.read_text().splitlines()]
    (tmp_path / "large.json").write_text(json.dumps([*records[:30], {"messages": 3}, *records[30:]]))
    paths = (tmp_path / "large.json", ROWS, tmp_path / "absent.json", write_lines(many, records), FLAGGED)

    def run(cores):
        monkeypatch.setattr(workers, "_usable_cores", lambda: cores)
        done = outputs(*paths, catalog=example_catalog())
        return b"".join(each.printed for each in done), [line for each in done for line in each.refusals]

    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    alone = run(1)
    assert len(alone[1]) == 2
    assert run(2) == alone


def test_a_refusal_is_one_line_and_the_rest_is_still_scanned(tmp_path):
    (tmp_path / "calls.jsonl").write_text(
        '{"messages": [Wren Okafor\n' + json.dumps(json.loads(FLAGGED.read_text()))
    )
    report = tmp_path / "report.html"
    done = oracle(EXAMPLE, "scan", tmp_path / "calls.jsonl", "--report", report, expect=2)
    refusal, wrote = done.stderr.splitlines()
    assert "calls.jsonl" in refusal
    assert "line 1" in refusal
    assert "Wren" not in refusal
    assert wrote == f"Wrote {report}"
    assert "*Cause: prompt gap* - turn 2" in done.stdout
    assert "Scanned 1 conversation, 4 turns: 1 graded below 8." in done.stdout
    assert "0ebc2172a746d692" in report.read_text()


def test_an_edit_in_the_working_tree_is_seen_from_a_pipe_and_nothing_is_stored(tmp_path):
    fleet = shutil.copytree(EXAMPLE, tmp_path / "fleet")
    prompt = fleet / "agents/clara/lib/voice-agents/triage.ts"
    prompt.write_text(prompt.read_text().replace("renting, say", "renting, never say"))
    before = sorted(fleet.rglob("*"))
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "/dev/stdin", "--json"],
        input=FLAGGED.read_text(), cwd=fleet, capture_output=True, text=True, check=True,
    )  # fmt: skip
    assert json.loads(done.stdout.splitlines()[1])["row"] == "8"
    assert sorted(fleet.rglob("*")) == before
    assert not re.search(r"\| +(?:dagster|pandas|pyarrow|sqlalchemy|boto3)$", done.stderr, re.MULTILINE)


def test_a_closed_pipe_is_no_error(many):
    with subprocess.Popen(
        [*COMMAND, many], cwd=EXAMPLE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize("grader", ["builtin", "external"])
@pytest.mark.usefixtures("no_collections")
def test_time_is_linear_in_the_low_turns_of_one_conversation(grader):
    catalog = catalog_of({"catalog": {"grader": grader}})

    def seconds(turns):
        messages = []
        for number in range(turns):
            messages += [
                {"caller": f"And unit {number}?"},
                {"agent_leasing": f"Its rent is ${1000 + 7 * number}."},
            ]
        conversation = read_record(record_of({"messages": messages}))
        flagged = ROW | {"grade": 5, "findings": ["figure_unbacked"]}
        rows = [read_record(flagged | {"turnKey": f"c1#t{number + 1}"}) for number in range(turns)]
        started = time.process_time()
        lines = scan_conversation(conversation, catalog, rows)
        assert sum("text" in line for line in lines) > turns * 0.9
        return time.process_time() - started

    seconds(5)
    assert seconds(600) < 30 * seconds(60)  # ten times the turns; quadratic would be a hundred


@needs_public_data
def test_every_public_conversation_is_explained_in_full():
    sets = ("tau-bench/gpt-4o-airline.json", "tau2-bench", "eva", "sgd-homes")
    texts = [
        line["text"] for line in scan(*(PUBLIC_DATA / name for name in sets), catalog=None) if "text" in line
    ]
    assert texts
    assert not [text for text in texts if "privacy guard" in text]
