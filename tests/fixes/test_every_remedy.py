"""Each newer check's fix, from its first sighting through replay and the merge to its return."""

import pytest

from tests.support.fake_model import reply
from tests.support.fix_fleet import GOODBYE, LEASING, caller, calls, says
from tests.support.fix_fleet import HAND_OFF as TO_LEASING

DATED = "Today is Monday, September 7, 2026."


def books(result):
    return calls("book_tour", result)


# For each check: a turn with the fault, one where it could have happened, and the faulty reply of a model.
TURNS = {
    "action_unconfirmed": (
        [caller("What times do you have for a tour?"), TO_LEASING, books({"ok": True}), says("All set.")],
        [caller("Please book me a tour."), TO_LEASING, books({"ok": True}), says("All set.")],
        reply(None, "book_tour"),
    ),
    "cost_undisclosed": (
        [caller("Please book me a tour."), TO_LEASING, books({"booking_fee": 25}), says("All set.")],
        [caller("Please book me a tour."), TO_LEASING, books({"ok": True}), says("All set.")],
        reply(None, "book_tour"),
    ),
    "fact_contradicted": (
        [caller("When do you open?"), TO_LEASING, says("We open on Friday, September 10, 2026.")],
        [caller("When do you open?"), TO_LEASING, says("We open on Thursday, September 10, 2026.")],
        reply("We open on Friday, September 10, 2026."),
    ),
    "machinery_spoken": (
        [caller("Who is this?"), TO_LEASING, says('<tool_call>{"name": "book_tour"}</tool_call>')],
        [caller("Who is this?"), TO_LEASING, says("This is Clara.")],
        reply('<tool_call>{"name": "book_tour"}</tool_call>'),
    ),
}


@pytest.mark.parametrize("check", TURNS)
def test_a_fix_is_replayed_counts_only_its_chances_and_regresses_under_another_row(fleet, model, check):
    faulty, sound, slip = TURNS[check]
    fleet.edit("oracle.yaml", "model_samples: 3", "model_samples: 5, replay: true")
    fleet.edit("oracle.yaml", "book_tour: {", "book_tour: {confirm: true, ")
    fleet.edit(LEASING, "Keep each answer to two sentences.", DATED)

    def agent(request):
        is_old = request["messages"][0]["content"].partition("\n\nKnown")[0].endswith(old_ending)
        has_acted = "to_agent" not in (request["messages"][-1]["content"] or "")
        return slip if is_old and not has_acted else reply("Is there more that I can do?")

    model.answer, old_ending = agent, (fleet.repo / LEASING).read_text().strip()[-20:]
    fix = fleet.propose([*faulty, *GOODBYE])
    [text] = fleet.pull_texts()
    assert LEASING in fleet.changed(fix.branch)
    assert "| the cause's fault | 5 of 5 | 0 of 5 | better |" in text

    fleet.merge(fix.branch)
    fleet.propose([*sound, *GOODBYE])
    cause = fleet.cause(fix.cause_sig)
    assert (cause.status, cause.rates.turns_after) == ("merged", 2 if check == "machinery_spoken" else 1)

    if check == "fact_contradicted":  # a misread result is another behaviour than a slip of the calendar
        found = calls("get_available_units", {"confirmation_code": "QX7R42"})
        fleet.propose(
            [caller("My code?"), TO_LEASING, found, says("Your confirmation code is QX7R99."), *GOODBYE]
        )
        assert len(fleet.replies()) == 2 and fleet.cause(fix.cause_sig).status == "merged"

    fleet.propose([*faulty, *GOODBYE])
    assert fleet.cause(fix.cause_sig).status == "regressed"
    assert len(fleet.branches()) == 1
