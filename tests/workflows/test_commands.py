import json

import pytest

from tests.support.fleet import replies_in
from tests.support.project import EXAMPLE, PUBLIC_DATA, example_repo, needs_public_data, oracle

FLAGGED = ("--conversation", "conv_flagged", "--turn", "2")


def sql(cwd, query):
    return [json.loads(line) for line in oracle(cwd, "sql", query, "--json").stdout.splitlines()]


def test_the_example_from_files_to_a_flagged_call(tmp_path):
    repo = example_repo(tmp_path / "agents")
    (repo / "calls" / "broken.json").write_text('{"id": "x", "messages": [{"role": 7}]}')
    ingested = oracle(repo, "ingest", "calls", expect=2)
    assert "Stored 2 conversations" in ingested.stdout
    assert "broken.json" in ingested.stderr

    bundle = oracle(repo, "evidence", *FLAGGED, "--json").stdout
    assert bundle == oracle(repo, "evidence", *FLAGGED, "--json", new_interpreter=True).stdout
    assert [json.loads(bundle)[key] for key in ("grade", "row", "causeSig")] == [6, "6b", "0ebc2172a746d692"]

    dry = oracle(repo, "run", *FLAGGED, "--dry-run").stdout
    assert dry.startswith("oracle-conv_flagged-conv_flagged#t2\n")
    assert replies_in(repo / ".oracle") == []
    assert "#t2: started" in oracle(repo, "run", *FLAGGED).stdout
    assert "#t2: already_started" in oracle(repo, "run", *FLAGGED).stdout
    assert len(replies_in(repo / ".oracle")) == 1

    assert "Forgot 1" in oracle(repo, "forget", "--conversation", "conv_flagged").stdout
    assert json.loads(oracle(repo, "evidence", *FLAGGED, "--json").stdout)["row"] == "6b"


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (("evidence", *FLAGGED), {}, "conv_flagged is not stored"),
        (("forget", "--older-than", "soon"), {}, "not an age"),
        (("forget",), {}, "either --conversation"),
        (("explain",), {"ORACLE_TIMEZONE": "Mars/Base"}, "ORACLE_TIMEZONE"),
        (
            ("evidence", *FLAGGED),
            {"ORACLE_DATABASE_URL": "mysql://a:secret@127.0.0.1/b"},
            "ORACLE_DATABASE_URL",
        ),
        (("evidence", *FLAGGED), {"ORACLE_HOME": "/dev/null/home"}, "/dev/null/home"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, env, cause):
    [line] = oracle(tmp_path, *arguments, env=env, expect=2).stderr.splitlines()
    assert cause in line
    assert "secret" not in line


@needs_public_data
def test_public_conversations_are_ingested_and_explained_as_scan_explains_them(tmp_path):
    files = [PUBLIC_DATA / "tau2-bench" / "gpt-4.1-retail.json", PUBLIC_DATA / "eva" / "conversations.jsonl"]
    assert "Stored 108 conversations" in oracle(tmp_path, "ingest", *files).stdout
    oracle(tmp_path, "explain", "--any-age")
    scanned = [json.loads(line) for line in oracle(tmp_path, "scan", "--json", *files).stdout.splitlines()]
    decided = sql(
        tmp_path, "select turnKey, row, outcome, guardFailures from decisions join outcomes using (turnKey)"
    )
    assert {one["turnKey"]: one["row"] for one in decided} == {
        line["turnKey"]: line["row"] for line in scanned if line["grade"] < 8
    }
    assert {(one["outcome"], one["guardFailures"]) for one in decided} == {("posted", None)}
    assert len(replies_in(tmp_path / ".oracle")) == len(decided)


def test_a_catalog_drafted_from_calls_agrees_with_them(tmp_path):
    oracle(tmp_path, "init", EXAMPLE / "calls")
    oracle(tmp_path, "ingest", EXAMPLE / "calls")
    assert "2 recent calls agree" in oracle(tmp_path, "doctor", expect=1).stdout
