"""What the commands say of their input, and how a conversation with no id is found again."""

import pytest

from oracle_pipeline.adapters.files.reading import find_files
from oracle_pipeline.formats.registry import format_named
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.ingest.intake import Ingested, Intake
from oracle_pipeline.workflows.input_notes import MAX_ALIKE, InputNotes, RefusalLines
from oracle_pipeline.workflows.scan.scanner import Defaults, Scanner
from tests.formats import one_call
from tests.support.reading import ROW, call, jsonl, read, read_one, refusal_of
from tests.support.store import runtime_at

NO_ID = one_call.native() | {"id": None}


def test_formats_are_counted_and_each_unread_part_is_named_once():
    odd = {"role": "assistant", "content": [{"type": "use-tool"}, {"type": "+1 555 0100"}], "toolUses": [1]}
    notes = InputNotes()
    for conversation in read(jsonl(one_call.bedrock(), {"id": "a", "messages": [odd, odd]})):
        notes.count(conversation)
    assert list(notes.what_was_read()) == [
        "Read as Bedrock Converse: 1 conversation, 2 turns, 2 tool calls.",
        "Read as OpenAI chat: 1 conversation, 0 turns, 0 tool calls.",
    ]
    assert [warning.partition("left out: ")[2] for warning in notes.warnings()] == [
        "a content part (2 times)",
        "a content part `use-tool` (2 times)",
        "a field `toolUses` (2 times)",
    ]


def test_one_cause_of_refusal_is_not_repeated_without_end():
    lines = RefusalLines()
    assert len(list(lines.first_few(read(jsonl(*[{"object": "chat.completion.chunk"}] * 700))))) == MAX_ALIKE
    [rest] = lines.the_rest()
    assert rest.startswith("and 695 more: seems to be a piece of OpenAI's streamed response")


def test_a_refusal_names_the_format_and_what_is_lacking():
    nameless = [{"role": "assistant", "content": [{"toolUse": {"toolUseId": "a"}}]}]
    assert refusal_of(nameless).reason == "a tool's name is missing (read as Bedrock Converse)"


def test_a_named_format_overrides_the_detection_but_not_for_grade_rows():
    refused, row = read(jsonl(call(), ROW), format="google-adk")
    assert refused.reason == "author is missing (read as Google ADK)" and row == read_one(ROW)
    with pytest.raises(OracleError, match="must be one of anthropic, bedrock"):
        format_named("vappy")


def test_only_text_files_that_are_transcripts_are_input(tmp_path):
    (tmp_path / "call.txt").write_text("Agent: Hello.\nCaller: Hi.")
    (tmp_path / "LICENSE.txt").write_text("Copyright: all rights reserved.")
    assert [path.name for path in find_files([tmp_path])] == ["call.txt"]


@pytest.mark.parametrize("as_json", [True, False])
def test_scan_says_where_a_conversation_with_no_id_is_and_hides_a_callers_number(as_json):
    records = read(jsonl(one_call.native(), NO_ID), "in/+13125550187.jsonl")
    output = Scanner(Defaults(), {}, as_json, for_report=False).scan(records)
    assert b"in/id_" in output.printed and b"line 1" not in output.printed
    assert b"line 2" in output.printed and b"5550187" not in output.printed


def test_ingest_keeps_where_it_first_was_and_a_move_is_no_change(tmp_path):
    runtime, tally = runtime_at(tmp_path), Ingested()
    for name in ("first.jsonl", "moved.jsonl"):
        [conversation] = read(jsonl(NO_ID), name)
        Intake(runtime.store, runtime.clock, None, runtime.progress, tally).take([conversation])
    assert (tally.conversations, tally.unchanged) == (1, 1)
    assert runtime.store.conversations.get(conversation.id).origin.location == "first.jsonl: line 1"
