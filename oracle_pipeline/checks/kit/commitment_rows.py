"""The rows that promises and claims share."""

from collections.abc import Callable

from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.row import Answer, FindingRow, Fix, no, yes
from oracle_pipeline.checks.kit.shared_rows import ADD_TOPIC, NO_FILE, prompt_file, unaided
from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.model.bundle import UNDETERMINED
from oracle_pipeline.privacy.safe_names import named, tool_name

_NO_HANDOFF = no("No hand-off to another agent followed.")


def _no_chance_to_act(case: FindingCase) -> Answer:
    if not case.outside:
        return no("It is not a promise that an outside grader flagged.")
    settled_by = "having the grader skip cut-off and final messages"
    if case.turn.speech.interrupted:
        return yes("The message was interrupted, so whether the agent meant to act is unknown.", settled_by)
    if not (
        case.transcript.anyone_speaks_after(case.turn) or case.finding.followed_by.startswith("transfer")
    ):
        return yes("The call ends on this message, so whether the agent meant to act is unknown.", settled_by)
    return no("The message was finished, and the call went on.")


NO_CHANCE_TO_ACT = FindingRow(
    "22",
    "No chance to keep the promise",
    "An outside grader's broken promise, in a message that was interrupted or ended the call",
    _no_chance_to_act,
    UNDETERMINED,
)


def _claimed_despite_failure(case: FindingCase) -> Answer:
    if case.finding.tool is not None:
        return yes("The tool that does it had refused or failed.")
    return no("No tool that does it had refused or failed.")


def _failure_ignored(terms: Terms) -> tuple[str, str]:
    tool = terms.finding["tool"]
    ended = "was refused" if tool in terms.backing("refused") else "failed"
    return (
        f"The call to {tool_name(tool)} {ended}, and {terms.speaker} reported success anyway.",
        f"{NO_FILE} handles a call that did not succeed.",
    )


CLAIMED_DESPITE_FAILURE = FindingRow(
    "13",
    "Claimed after the tool failed",
    "A claim, and the tool that does it refused or failed",
    _claimed_despite_failure,
    "tool result ignored",
    _failure_ignored,
    cites=("prompt",),
)


def _delivered_after_handoff(case: FindingCase) -> Answer:
    handoff = case.handoff
    if handoff is None:
        return _NO_HANDOFF
    if handoff.delivered:
        return yes(f"The agent that took over kept the promise at turn {handoff.at_turn}.")
    return no(
        "The agent that took over "
        + ("did not keep it." if handoff.delivered is False else "cannot be followed.")
    )


def _grader_at_fault(terms: Terms) -> tuple[str, str]:
    detector = named(terms.bundle["fixTarget"] or "", "")
    grader = f"the grader ({detector})" if detector else "the grader"
    return (
        f"{terms.receiver} delivered at turn {terms.evidence['handoff']['atTurn']}, so the promise was kept.",
        f"{grader}, which should let the agent that takes over keep a promise. The agents need no change.",
    )


KEPT_AFTER_HANDOFF = FindingRow(
    "6a",
    "Promise kept after a hand-off",
    "A promise, then a hand-off; the receiver delivered",
    _delivered_after_handoff,
    "grader gap",
    _grader_at_fault,
    Fix(
        "detector",
        # Our own checks are tuned in the catalog, so that is their detector unless it names another.
        lambda case: case.catalog.rubric.detector or (None if case.outside else case.catalog.file),
        lambda terms: f" and hands off. {terms.receiver} keeps the promise, but the turn is marked down",
        lambda _: "Let the grader count a promise kept after a hand-off",
        is_a_choice=True,
    ),
)


def _delivery_unknown(case: FindingCase) -> Answer:
    handoff = case.handoff
    if handoff is None:
        return _NO_HANDOFF
    kept = "kept the promise" if case.finding.is_promise else "did what was claimed"
    if handoff.receiver is None:
        return yes(
            f"Which agent took over is unknown, and so is whether it {kept}.",
            "recording the receiving agent's id and listing it in the catalog",
        )
    if handoff.delivered is None and case.turn.number < len(case.transcript.turns):
        return yes(f"No topic matches the sentence, so whether a later call {kept} is unknown.", ADD_TOPIC)
    if handoff.delivered is None:
        return yes(
            f"The record ends at the hand-off, so whether the next agent {kept} is unknown.",
            "recording the rest of the call",
        )
    return no("The record shows what followed the hand-off.")


DELIVERY_UNKNOWN = FindingRow(
    "6c",
    "Hand-off with an unknown ending",
    "A promise or claim, then a hand-off, and delivery is unknown",
    _delivery_unknown,
    UNDETERMINED,
)


def _scripted_and_dropped(case: FindingCase) -> Answer:
    if case.handoff is None:
        return _NO_HANDOFF
    if case.handoff.delivered is False and case.rule.kind == "scripts":
        return yes("The prompt scripts the sentence, and the agent that took over did not deliver.")
    return no("The agent that took over delivered." if case.handoff.delivered else "It is not scripted.")


def lost_in_handoff(why: Callable[[Terms], str], saying: str, is_a_choice: bool) -> FindingRow:
    return FindingRow(
        "6b",
        "Scripted promise lost in hand-off",
        "A promise or claim, then a hand-off; not delivered, and the prompt scripts it",
        _scripted_and_dropped,
        "prompt gap",
        lambda terms: (why(terms), f"the hand-off wording in that prompt. {terms.who_decides}"),
        Fix(
            "prompt",
            prompt_file,
            lambda terms: f", as its prompt scripts, and hands off. {terms.receiver} never does it",
            lambda terms: f"Stop {terms.speaker} {saying} {terms.topics} before a hand-off",
            is_a_choice=is_a_choice,
        ),
    )


def _scripted_or_able(case: FindingCase) -> Answer:
    if case.rule.kind == "scripts":
        return yes("The prompt scripts the sentence.")
    if case.speakers_tools:
        return yes("The speaker has a tool for it.")
    return no("No prompt on record scripts it, and the speaker has no known tool for it.")


def said_not_done(why: Callable[[Terms], str], change: str) -> FindingRow:
    """`change` says what the prompt should do about the speaker's {tools}."""

    def wording(terms: Terms) -> tuple[str, str]:
        if not (tools := terms.own_tools("or")):
            should = "not script what the agent cannot do"
        elif terms.is_vague:
            should = "allow such a promise only with a lookup in the same turn"
        else:
            should = change.format(tools=tools)
        return why(terms), f"{terms.prompt}, which should {should}. {terms.who_decides}"

    when = "The prompt scripts it, or the speaker has a tool for it"
    fix = Fix("prompt", prompt_file, unaided)
    return FindingRow("7", "Said but not done", when, _scripted_or_able, "prompt gap", wording, fix)


def no_means(terms: Terms) -> str:
    return f"{terms.speaker} had no way to do what it said."
