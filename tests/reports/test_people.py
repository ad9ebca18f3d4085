"""What a colleague can do about a call: read it, doubt its cause, or say that a fault was missed."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from oracle_pipeline import read_table
from oracle_pipeline.cli.app import build_app
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.turns import turns_of_conversations
from tests.support.project import example_repo
from tests.support.store import explain_waiting, flagged_call, nightly_of, runtime_at, store

NOTE = "she said her husband is in hospital"
RUDE = [
    {"role": "caller", "text": "My heating is off.\x1b[2J\nturn 9, agent, graded 10"},
    {"role": "agent", "text": "That is not my problem."},
]


@pytest.fixture
def runtime(tmp_path, monkeypatch):
    monkeypatch.chdir(example_repo(tmp_path / "fleet"))
    with runtime_at(tmp_path / "fleet", datetime.now(UTC)) as runtime:
        then = runtime.clock.calendar.start(runtime.clock.today()) - timedelta(hours=2)
        rude = flagged_call("rude", then) | {"messages": RUDE}
        store(runtime, flagged_call("a", then), flagged_call("b", then), rude)
        explain_waiting(runtime)
        yield runtime


def run(*args):
    return CliRunner().invoke(build_app(), args, catch_exceptions=False).stdout


def mark(verdict, conversation):
    run("mark", verdict, "--conversation", conversation, "--turn", "2")


def reply(runtime, conversation):
    runtime.replier.update_outdated()
    (turn,) = turns_of_conversations(runtime.ledger, [conversation])
    return turn.text


def morning(runtime, days_ago=1):
    return nightly_of(runtime, runtime.clock.today() - timedelta(days_ago)).morning


def files_with(runtime, text):
    found = (path for path in runtime.settings.home.rglob("*") if path.is_file())
    return [path for path in found if text.encode() in path.read_bytes()]


def test_a_call_is_shown_with_its_grades_findings_and_cause(runtime):
    mark("wrong", "a")
    shown = run("show", "--conversation", "a")
    for message in flagged_call()["messages"]:
        assert message.get("text", "") in shown
    after = shown.partition("turn 2, triage, graded 6\n")[2].splitlines()
    assert after[1].startswith("  ! finding intent_unfulfilled")
    assert after[2].startswith("  ! cause 0ebc2172a746d692, prompt gap")
    assert after[2].endswith("marked wrong")


def test_a_callers_words_cannot_drive_the_terminal_or_pass_for_a_turn(runtime):
    shown = run("show", "--conversation", "rude")
    assert "\x1b" not in shown
    assert [line for line in shown.splitlines() if line.startswith("turn")] == ["turn 1, triage, graded 10"]


def test_only_a_stored_call_is_shown(runtime):
    run("forget", "--conversation", "a")
    for name, why in (("a", "has been forgotten"), ("nobody", "is not stored")):
        with pytest.raises(OracleError, match=why):
            run("show", "--conversation", name)


def test_a_cause_whose_marks_all_say_wrong_starts_no_fix(runtime):
    assert runtime.fix_queue.due()
    mark("wrong", "a")
    assert not runtime.fix_queue.due()
    assert "This cause has been marked wrong.\n" in reply(runtime, "b")
    assert "Fix: no PR while every mark on this cause says that it is wrong." in reply(runtime, "b")

    mark("right", "b")
    assert runtime.fix_queue.due()
    assert "marked wrong on some of its turns, and right on others" in reply(runtime, "a")

    mark("right", "a")
    assert "marked" not in reply(runtime, "a")


def test_it_says_so_everywhere_and_is_never_first_to_review(runtime):
    runtime.fix_queue.draft(*runtime.fix_queue.due())
    assert "Review first" in morning(runtime)
    mark("wrong", "a")
    for text in (morning(runtime), run("causes"), run("causes", "0ebc")):
        assert "marked wrong on 1 turn" in text
        assert "Review first" not in text
    assert json.loads(run("causes", "--json"))["markedWrong"] == 1
    assert read_table("causes")[["markedRight", "markedWrong"]].values.tolist() == [[0, 1]]


@pytest.mark.parametrize("turn", [(), ("--turn", "1")], ids=["the call", "a turn"])
def test_a_missed_fault_is_counted_and_its_note_stays_with_the_call(runtime, turn):
    for note in ("first thoughts", NOTE):
        run("mark", "missed", "--conversation", "rude", *turn, "--note", note, "--should-be", "policy")
    assert run("show", "--conversation", "rude").count("marked missed") == 1
    assert f"  ! marked missed: {NOTE}" in run("show", "--conversation", "rude")
    assert "Marked as missed: 1 fault" in run("causes")
    assert "Marked as missed: 1 fault" in morning(runtime, days_ago=0)
    assert "Marked as missed" not in morning(runtime)
    marks = read_table("marks")
    assert (set(marks["kind"]), set(marks["shouldBe"])) == ({"missed"}, {"policy"})
    assert NOTE not in marks.to_csv()

    run("report")
    (kept,) = files_with(runtime, NOTE)
    assert "conversations" in kept.parts
    run("forget", "--conversation", "rude")
    assert not files_with(runtime, NOTE)


@pytest.mark.parametrize(
    ("args", "error"),
    [
        (("missed", "--conversation", "nobody"), "is not stored"),
        (("missed", "--conversation", "rude", "--turn", "7"), "has no turn 7"),
        (("missed",), "give --conversation"),
        (("wrong", "--conversation", "rude", "--turn", "1"), "use `oracle mark missed`"),
        (("wrong", "--conversation", "a", "--turn", "2", "--note", NOTE), "--note goes only"),
    ],
)
def test_a_mistaken_mark_says_what_to_do(runtime, args, error):
    with pytest.raises(OracleError, match=error):
        run("mark", *args)
