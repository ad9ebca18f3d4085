"""Calls that were graded before the newer checks existed, and the backfill that regrades them."""

import json
from functools import partial

from oracle_pipeline.checks import grader
from oracle_pipeline.checks.rubric import checks_in
from oracle_pipeline.storage.schemas import DECISIONS, TURN_GRADES
from tests.support.fleet import flagged_call

DAYS = ["2026-09-07", "2026-09-08", "2026-09-09", "2026-09-10", "2026-09-11"]
ASKS = {"role": "caller", "text": "Please book me a tour on Friday."}
BOOKS = {"role": "tool", "name": "book_tour", "input": {"day": "Friday"}, "result": {"ok": True}}
GUESSES = BOOKS | {"input": {"day": "Friday", "name": "John Doe"}}
ANSWERS = {"role": "agent", "agent": "agent_leasing", "text": "Is there anything else?"}


def test_a_backfill_regrades_every_call_and_posts_only_for_recent_ones(fleet, operator, monkeypatch):
    def take(name, *calls):
        fleet.ingest(flagged_call(id=name, startedAt=fleet.now.isoformat(), messages=[ASKS, *calls, ANSWERS]))

    def grades():
        return {r["conversationId"]: (r["grade"], *r["findings"]) for r in fleet.rows(TURN_GRADES)}

    def decisions():
        return {r["conversationId"]: (r["row"], r["causeSig"]) for r in fleet.rows(DECISIONS)}

    with monkeypatch.context() as first_rubric:
        first_rubric.setattr(grader, "checks_in", partial(checks_in, rubric="oracle-1"))
        first_rubric.setattr(grader, "RUBRIC_VERSION", "oracle-1")
        take("old", GUESSES)
        take("old_and_explained", BOOKS, BOOKS)
    fleet.explain()
    [started] = fleet.turns()
    assert json.loads(started.bundle_json)["evidence"]["replay"]["agrees"]
    decided = decisions()["old_and_explained"]
    assert decided[0] == "18"
    fleet.wait(days=4)
    with monkeypatch.context() as first_rubric:
        first_rubric.setattr(grader, "checks_in", partial(checks_in, rubric="oracle-1"))
        take("recent", GUESSES)
    assert grades() == {"old": (10,), "old_and_explained": (7, "loop"), "recent": (10,)}
    sent = set((fleet.settings.home / "outbox").rglob("*.md"))

    assert operator.run("ingest", DAYS, assets=["grade_rows", "turn_grades"]).success
    fleet.explain()

    guessed = (5, "argument_unsourced")
    assert grades() == {"old": guessed, "old_and_explained": (5, "action_repeated"), "recent": guessed}
    new = set((fleet.settings.home / "outbox").rglob("*.md")) - sent
    assert new
    assert all("recent" in path.read_text() for path in new)
    assert {turn.conversation_id: turn.outcome for turn in fleet.turns()}["old"] == "refused:backfill_floor"
    assert decisions()["old_and_explained"] == decided
