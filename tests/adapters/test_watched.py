import gzip
import os

import boto3
import pytest
from moto import mock_aws

from oracle_pipeline.adapters.files.reading import Defaults
from oracle_pipeline.adapters.files.watched import list_inputs, read_input
from oracle_pipeline.model.errors import OracleError
from tests.support.reading import call, jsonl

PASSED_OVER = (".a.json", "a.json.part", "a.json.TMP", "a.json~", ".staging/a.json", "day/_SUCCESS")


def test_a_folder_lists_all_but_hidden_and_temporary_files(tmp_path):
    for name in ("day/a.json", "notes.txt", *PASSED_OVER):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(jsonl(call()))
    os.mkfifo(tmp_path / "pipe.json")
    assert [one.uri for one in list_inputs(str(tmp_path))] == [
        f"{tmp_path}/day/a.json",
        f"{tmp_path}/notes.txt",
    ]
    assert list(list_inputs(str(tmp_path / "not made yet"))) == []


def test_the_fingerprint_changes_with_the_file(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(jsonl(call("a")))
    [before] = list_inputs(str(tmp_path))
    assert list(list_inputs(str(tmp_path))) == [before]
    (tmp_path / "a.jsonl").write_bytes(jsonl(call("a"), call("b")))
    [after] = list_inputs(str(tmp_path))
    assert after.fingerprint != before.fingerprint
    assert [record.id for record in read_input(after.uri, Defaults())] == ["a", "b"]


def test_a_name_that_is_not_text_can_be_stored_and_read(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.json")).write_bytes(jsonl(call("a")))
    [one] = list_inputs(str(tmp_path))
    assert one.uri.isascii()
    assert [record.id for record in read_input(one.uri, Defaults())] == ["a"]


@pytest.fixture
def s3():
    with mock_aws():
        client = boto3.client("s3")
        client.create_bucket(Bucket="calls")
        yield client


def test_a_prefix_is_listed_page_by_page_and_read(s3, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    assert list(list_inputs("s3://calls/in")) == []
    for key in (
        "in/",
        "in/z #1+.json.gz",
        "in/day/a.json",
        "inbox/b.json",
        *(f"in/{n}" for n in PASSED_OVER),
    ):
        s3.put_object(Bucket="calls", Key=key, Body=gzip.compress(jsonl(call("a"))))
    first, second = list_inputs("s3://calls/in")
    assert (first.uri, second.uri) == ("s3://calls/in/day/a.json", "s3://calls/in/z #1+.json.gz")
    assert [record.id for record in read_input(second.uri, Defaults())] == ["a"]
    s3.put_object(Bucket="calls", Key="in/day/a.json", Body=jsonl(call("b")))
    assert next(list_inputs("s3://calls/in/")).fingerprint != first.fingerprint


def test_a_missing_object_is_refused_but_a_missing_bucket_is_an_error(s3):
    [refusal] = read_input("s3://calls/gone.json", Defaults())
    assert refusal.reason == "cannot be read: NoSuchKey"
    with pytest.raises(OracleError, match="s3://other/in cannot be listed: NoSuchBucket"):
        list(list_inputs("s3://other/in"))
    with pytest.raises(OracleError, match="an object in s3://other cannot be read"):
        list(read_input("s3://other/a.json", Defaults()))
