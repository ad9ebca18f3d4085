"""The conditions of the rows that look at one finding. None that names a cause holds on an unknown fact."""

from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.kit.row import Answer, no, yes
from oracle_pipeline.model.tool_outcomes import outcome_of
from oracle_pipeline.privacy.labels import UNNAMED_TOOL

_ADD_TOPIC = "adding a topic for it to the catalog"
_NO_HANDOFF = no("No hand-off to another agent followed.")


def no_chance_to_act(case: FindingCase) -> Answer:
    if not (case.outside and case.is_promise):
        return no("It is not a promise that an outside grader flagged.")
    settled_by = "having the grader skip cut-off and final messages"
    if case.turn.speech.interrupted:
        return yes("The message was interrupted, so whether the agent meant to act is unknown.", settled_by)
    if not (
        case.transcript.anyone_speaks_after(case.turn) or case.finding.followed_by.startswith("transfer")
    ):
        return yes("The call ends on this message, so whether the agent meant to act is unknown.", settled_by)
    return no("The message was finished, and the call went on.")


def claimed_despite_failure(case: FindingCase) -> Answer:
    if case.is_promise:
        return no("It is a promise, not a claim.")
    if case.finding.tool is not None:
        return yes("The tool that does it had refused or failed.")
    return no("No tool that does it had refused or failed.")


def speaker_unknown(case: FindingCase) -> Answer:
    if case.speaker is None:
        return yes(
            "Which agent of the catalog spoke is unknown, and so are its prompt and its tools.",
            "recording the agent's id and listing it in the catalog",
        )
    return no(f"The speaker is {case.speaker.slug}.")


def delivered_after_handoff(case: FindingCase) -> Answer:
    handoff = case.handoff
    if handoff is None:
        return _NO_HANDOFF
    if not case.is_promise:
        return no("A claim is untrue when it is made, whatever the agent that takes over does.")
    if handoff.delivered:
        return yes(f"The agent that took over kept the promise at turn {handoff.at_turn}.")
    return no(
        "The agent that took over "
        + ("did not keep it." if handoff.delivered is False else "cannot be followed.")
    )


def already_forbidden(case: FindingCase) -> Answer:
    if case.rule.kind == "forbids" and case.rule_is_new:
        return yes(
            "The prompt forbids this now, but did not at the time, so whether that rule works is unknown.",
            "watching calls made under the new rule",
        )
    if case.rule.kind == "forbids":
        return yes(
            "The prompt already forbids this, and the record does not show why the agent did it anyway.",
            "testing the model against that rule",
        )
    return no("The prompt does not forbid it." if case.prompt else "No prompt is on record.")


def delivery_unknown(case: FindingCase) -> Answer:
    handoff = case.handoff
    if handoff is None:
        return _NO_HANDOFF
    kept = "kept the promise" if case.is_promise else "did what was claimed"
    if handoff.receiver is None:
        return yes(
            f"Which agent took over is unknown, and so is whether it {kept}.",
            "recording the receiving agent's id and listing it in the catalog",
        )
    if handoff.delivered is None and case.turn.number < len(case.transcript.turns):
        return yes(f"No topic matches the sentence, so whether a later call {kept} is unknown.", _ADD_TOPIC)
    if handoff.delivered is None:
        return yes(
            f"The record ends at the hand-off, so whether the next agent {kept} is unknown.",
            "recording the rest of the call",
        )
    return no("The record shows what followed the hand-off.")


def scripted_and_dropped(case: FindingCase) -> Answer:
    if case.handoff is None:
        return _NO_HANDOFF
    if case.handoff.delivered is False and case.rule.kind == "scripts":
        return yes("The prompt scripts the sentence, and the agent that took over did not deliver.")
    return no("The agent that took over delivered." if case.handoff.delivered else "It is not scripted.")


def scripted_or_able(case: FindingCase) -> Answer:
    if case.rule.kind == "scripts":
        return yes("The prompt scripts the sentence.")
    if case.speakers_tools:
        return yes("The speaker has a tool for it.")
    return no("No prompt on record scripts it, and the speaker has no known tool for it.")


def tool_not_bound(case: FindingCase) -> Answer:
    if _is_ordinary_fault(case):
        return no("The tool was known to the runtime.")
    if case.other_tools and not case.speakers_tools:
        return yes("A tool for it exists, and the speaker does not have it.")
    return no(
        "The speaker has the tool." if case.speakers_tools else "The catalog has no tool for it to bind."
    )


def no_tool_exists(case: FindingCase) -> Answer:
    if case.tools or _is_ordinary_fault(case):
        return no("A tool for it exists.")
    if not case.catalog.tools_complete:
        return no("There is no list of tools, so none is known to be missing.")
    if case.missing_topic is None:
        return no("No topic matched, so what kind of tool it needs is unknown.")
    return yes("No tool for it exists.")


def lookup_lacks_figure(case: FindingCase) -> Answer:
    outcomes = set(map(outcome_of, case.backing))
    if outcomes & {"ok", "refused"}:
        return yes("A tool for the topic had answered, without this figure.")
    # A fault says nothing of the figure, which may then have come from a source that is not on record.
    if "faulted" in outcomes and not source_unknown(case).matched:
        return yes("A tool for the topic had faulted, and nothing else could have given the figure.")
    return no("No tool for the topic had answered.")


def source_unknown(case: FindingCase) -> Answer:
    if case.transcript.briefing_source == "not_recorded":
        return yes(
            "The figure may have come from the briefing, which was not recorded.", "recording the briefing"
        )
    if case.transcript.consulted_knowledge_base(case.turn):
        return yes(
            "The figure may have come from the knowledge base, which was consulted.",
            "recording what the knowledge base returned",
        )
    return no("The briefing was recorded, and no knowledge base was consulted.")


def lookup_skipped(case: FindingCase) -> Answer:
    if not any(case.catalog.tools[name].kind == "lookup" for name in case.speakers_tools):
        return no("The speaker has no known lookup for the topic.")
    if _result_missing(case):
        return no("The speaker called the lookup, and its result was not recorded.")
    return yes("The speaker has a lookup for the topic, and did not use it.")


def briefing_should_carry(case: FindingCase) -> Answer:
    if set(case.finding.topics).isdisjoint(case.catalog.briefing_topics):
        return no("The briefing is not meant to carry the topic.")
    if _result_missing(case):
        return no("A lookup whose result was not recorded may have carried the figure.")
    return yes("The briefing is meant to carry the topic.")


def tool_faulted(case: FindingCase) -> Answer:
    if _is_made_up(case):
        return no("The tool's name was made up, so there is no code behind it.")
    return yes("The tool faulted.") if case.fault else no("The record shows no call that faulted.")


def repeated_call(case: FindingCase) -> Answer:
    if case.finding.about == "call":
        return yes("The agent repeated a call whose result it had.")
    return no("No call was repeated.")


def repeated_words(case: FindingCase) -> Answer:
    return (
        yes("The agent repeated its own words.")
        if case.finding.about == "words"
        else no("No words were repeated.")
    )


def anything_else(case: FindingCase) -> Answer:
    if _is_made_up(case):
        return yes(
            "The tool's name may hold a personal detail, so which tool was wanted is unknown.",
            "reading the conversation",
        )
    if _result_missing(case):
        return yes(
            "A tool for this was called, and what it returned was not recorded.", "recording tool results"
        )
    if not case.catalog.tools_complete:
        return yes(
            "The record has no list of tools, so whether the agent had one for this is unknown.",
            "supplying the agent's list of tools",
        )
    if not case.finding.topics:
        return yes(
            "No topic matches the sentence or the exchange around it, so which tool it needed is unknown.",
            _ADD_TOPIC,
        )
    return yes("The evidence fits none of the known causes.", "reading the conversation")


def _is_ordinary_fault(case: FindingCase) -> bool:
    return case.finding.key == "tool_failed" and (
        case.fault is None or outcome_of(case.fault) != "unknown_tool"
    )


def _is_made_up(case: FindingCase) -> bool:
    return case.fault is not None and case.fault.name == UNNAMED_TOOL


def _result_missing(case: FindingCase) -> bool:
    return any(outcome_of(call) == "no_result" for call in case.backing)
