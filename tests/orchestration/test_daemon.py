import json
from datetime import UTC, datetime

from oracle_pipeline import door
from tests.support.daemon import oracle_ui, wait_for
from tests.support.fleet import flagged_call
from tests.support.project import git


def test_a_dropped_file_is_explained_and_its_fix_linked_with_no_other_command(fleet, monkeypatch):
    inbox = fleet.settings.home / "inbox"
    (fleet.repo / "cmd.py").write_text("raise SystemExit('imported in place of the standard library')")
    with oracle_ui(fleet.repo, fleet.settings.home) as address:
        call = flagged_call(startedAt=datetime.now(UTC).isoformat())
        (inbox / "call.json").write_text(json.dumps(call))
        [first] = wait_for(fleet.replies, 180)
        assert "*Cause: prompt gap*" in first

        # A sound call with a failed score. A second score, later, only edits its reply.
        score = {"conversationId": "c1", "score": "resolved", "value": "fail", "gradedAt": call["startedAt"]}
        sound = {
            "id": "c1",
            "startedAt": call["startedAt"],
            "messages": [{"role": "agent", "text": "Hello."}],
        }
        (inbox / "scored.json").write_text(json.dumps([score, sound]))

        monkeypatch.setenv("ORACLE_DAGSTER_URL", address)
        door.on_low_turn({"conversationId": "conv_flagged", "turnKey": "conv_flagged#t3", "grade": 6})
        wait_for(lambda: len(fleet.replies()) == 3, 180)
        (inbox / "later.json").write_text(json.dumps([score, score | {"score": "polite"}]))

        wait_for(lambda: git(fleet.repo, "branch", "--list", "smith-fix/*0ebc2172a746d692"), 120)
        wait_for(lambda: any("local branch" in reply for reply in fleet.replies()), 120)
        wait_for(lambda: "The scores polite and resolved failed." in "".join(fleet.replies()), 180)
    assert len(fleet.replies()) == 3
    assert sum("the whole call" in reply for reply in fleet.replies()) == 1
