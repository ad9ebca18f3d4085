"""Tells claims from other statements, and looks for the call that backs each."""

from oracle_pipeline.analysis.statements.caller_requests import awaits_a_deed, is_requested, is_requested_anew
from oracle_pipeline.analysis.statements.hedges import reads_back
from oracle_pipeline.analysis.statements.idioms import IMPLIED
from oracle_pipeline.analysis.statements.statement import Statement, statements_of
from oracle_pipeline.analysis.tools.abilities import abilities_of
from oracle_pipeline.analysis.tools.reported_states import (
    carries_topics,
    is_reported_state,
    mentions,
    was_already_done,
)
from oracle_pipeline.analysis.tools.required_tools import RequiredTools
from oracle_pipeline.analysis.tools.tool_matching import is_plainly_for, may_follow_from
from oracle_pipeline.analysis.turn_context import Call, TurnContext
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.model.tool_outcomes import FAILURES

KEY = "claim_unbacked"

# Things that a tool for something else changes only if it is told to.
_PARTS = frozenset({"address", "baggage", "meal", "seat", "voucher"})
_NEWS = frozenset({"i", "you", "your", "now", "just", "successfully"})


def claims_made(context: TurnContext) -> list[Finding]:
    claims = [statement for statement in statements_of(context) if not statement.commitment.is_promise]
    return [describe(claim, claim.required(context), context) for claim in claims]


def findings(context: TurnContext) -> list[Finding]:
    claims = [s for s in statements_of(context) if not s.commitment.is_promise and _is_claim(s, context)]
    if not claims:
        return []
    doubted = [(claim, claim.required(context)) for claim in claims if not _is_plainly_backed(claim, context)]
    unbacked = [(claim, required) for claim, required in doubted if not _is_backed(claim, required, context)]
    return [describe(claim, required, context) for claim, required in _deeds(unbacked, context)]


def _deeds(
    claims: list[tuple[Statement, RequiredTools]], context: TurnContext
) -> list[tuple[Statement, RequiredTools]]:
    """One deed is often told several times: "Done. I've moved it, and your card has been charged"."""
    specific = [
        (c, n) for c, n in claims if c.commitment.act not in ("do", "lookup") and c.commitment.frame != "past"
    ]
    specific = specific or claims
    deeds = specific[:1]
    for claim, required in specific[1:]:
        act = claim.commitment.act
        follows_from_first = context.catalog.loose or (act in ("pay", "refund") and not required.tools)
        if act == "send" or not follows_from_first:
            deeds.append((claim, required))
    return deeds


def describe(claim: Statement, required: RequiredTools, context: TurnContext) -> Finding:
    latest = _calls_of(required.tools, context)[-1:]
    attempts = [call for call in _calls_of(required.stand_ins, context) if call.position >= context.since]
    failed = _failure(claim, _calls_of(required.tools, context), context) or _failure(
        claim, attempts, context
    )
    failed = failed or next((call for call in latest if call.outcome in FAILURES), None)
    if failed:
        return claim.finding(
            KEY, "said it was done, though the tool did not do it", required, context, failed.record.name
        )
    return claim.finding(KEY, "said it was done, and no tool had done it", required, context)


def _is_claim(claim: Statement, context: TurnContext) -> bool:
    commitment = claim.commitment
    if _is_history(claim, context):
        return False
    if commitment.frame != "state":
        return True
    if reads_back(context.said.folded) and not context.own:
        return False
    if commitment.verb == IMPLIED:
        return not any(map(_succeeded, context.own)) and awaits_a_deed(commitment, context)
    # "You're all set" also closes a call in which nothing was to be done.
    if commitment.verb != "set" or commitment.thing:
        return True
    if any("thank" in reply.folded for reply in context.replies):
        return awaits_a_deed(commitment, context)
    return commitment.clause[1:2] == ("for",) or is_requested("do", context)


def _is_history(claim: Statement, context: TurnContext) -> bool:
    """ "The kitchens have been updated": not the caller's, not asked for, and no tool's business."""
    commitment = claim.commitment
    if not _NEWS.isdisjoint(commitment.sentence):
        return False
    is_an_alteration = commitment.act in ("change", "add", "remove") and bool(commitment.thing)
    if commitment.frame != "past" and not is_an_alteration:
        return False
    return not is_requested("do", context) and not claim.required(context).tools


def _is_plainly_backed(claim: Statement, context: TurnContext) -> bool:
    """The usual cases, which are settled without weighing every tool."""
    if claim.about == "lookup":
        return _was_looked_up(claim, context)
    hands_on = "transfer" in (claim.about, *claim.commitment.thing) or claim.commitment.verb == "forward"
    if hands_on and _was_transferred(context):
        return True
    calls = context.new_calls
    return all(map(_succeeded, calls)) and any(
        is_plainly_for(c, claim.commitment, context.catalog) for c in calls
    )


def _is_backed(claim: Statement, required: RequiredTools, context: TurnContext) -> bool:
    if claim.about != "action":
        return False
    calls = _calls_of(required.tools, context)
    if _failure(claim, calls, context):
        return False
    if any(was_already_done(call, claim.commitment) for call in calls):
        return True
    return (
        _was_done(claim, calls, context)
        or _was_done_in_passing(claim, required, context)
        or _was_done_as_told(claim, required, context)
        or _is_an_effect(claim, required, context)
        or is_reported_state(claim, required, context)
    )


def _was_transferred(context: TurnContext) -> bool:
    calls = _calls_of(tuple(context.so_far.calls_by_tool), context)
    return any(call.kind.startswith("transfer") and _succeeded(call) for call in calls)


def _was_looked_up(claim: Statement, context: TurnContext) -> bool:
    """An agent may well have checked its briefing, so only a claim with nothing at all behind it fires."""
    conversation = context.so_far.conversation
    latest = [calls[-1] for calls in context.so_far.calls_by_tool.values()] + context.follow_up
    attempts = [call for call in latest if not call.kind.startswith("transfer")]
    if attempts:
        return claim.commitment.verb in ("check", "look", "search") or any(
            call.outcome not in FAILURES
            for call in _calls_of(tuple(c.record.name for c in attempts), context)
        )
    return bool(conversation.briefing) or context.turn.speech.used_knowledge_base


def _calls_of(tools: tuple[str, ...], context: TurnContext) -> list[Call]:
    """In order: those made so far, and those made in the same breath as the claim."""
    by_tool = context.so_far.calls_by_tool
    calls = sorted(
        (call for name in set(tools) if name in by_tool for call in by_tool[name]), key=lambda c: c.position
    )
    start = context.turn.position + 1
    at_once = [call for at, call in enumerate(context.follow_up, start) if call.position == at]
    return calls + [call for call in at_once if call.record.name in tools]


def _succeeded(call: Call) -> bool:
    # A transcript without results shows that the call was made, and nothing against it.
    return call.outcome in ("ok", "no_result")


def _failure(claim: Statement, calls: list[Call], context: TurnContext) -> Call | None:
    """The attempt that the claim is about, if it failed and was not made good."""
    named = claim.identifiers(context)
    about_it = [call for call in calls if any(name in call.record.input for name in named)]
    about_it = about_it or [call for call in calls if call.position >= context.since]
    # Of several calls side by side, the claim may be about any one that worked.
    if any(_succeeded(call) and call.position >= context.since for call in about_it):
        return None
    if not about_it or about_it[-1].outcome not in FAILURES:
        return None
    return (
        None if "already" in (about_it[-1].record.result or about_it[-1].record.error or "") else about_it[-1]
    )


def _was_done(claim: Statement, calls: list[Call], context: TurnContext) -> bool:
    done = [call for call in calls if _succeeded(call)]
    if not done:
        return False
    if done[-1].position >= context.since:
        return True
    # An earlier success backs a recap, but not the same act on something else.
    if named := claim.identifiers(context):
        return any(name in c.record.input or name in (c.record.result or "") for c in done for name in named)
    acted = any(call.kind != "lookup" and _succeeded(call) for call in context.new_calls)
    return acted or not is_requested_anew(claim.commitment, context)


def _was_done_in_passing(claim: Statement, required: RequiredTools, context: TurnContext) -> bool:
    """By a tool that is not the one for it, as when a booking includes the bags."""
    known = abilities_of(context.catalog)
    unlisted = tuple(name for name in context.so_far.calls_by_tool if name not in known)
    others = [name for name in (*required.stand_ins, *unlisted) if name not in required.tools]
    done = [
        call
        for call in _calls_of(tuple(others), context)
        if call.kind in ("book", "record") and _succeeded(call)
    ]
    if (
        done
        and (required.tools or claim.commitment.frame != "state")
        and is_requested(claim.commitment.act, context)
    ):
        done = [call for call in done if call.position >= context.since]
    is_part = claim.commitment.act != "book" and not required.subjects.isdisjoint(_PARTS)
    if done and required.subjects and (required.tools or is_part):
        done = [
            call for call in done if mentions(f"{call.record.name} {call.record.input}", required.subjects)
        ]
    return _was_done(claim, done, context)


def _is_an_effect(claim: Statement, required: RequiredTools, context: TurnContext) -> bool:
    done = () if required.tools else filter(_succeeded, context.new_calls)
    return any(may_follow_from(call, claim.commitment, required.topics, context.catalog) for call in done)


def _was_done_as_told(claim: Statement, required: RequiredTools, context: TurnContext) -> bool:
    """By a tool that the catalog lists under another topic, but whose own record names the thing."""

    def names_it(call: Call) -> bool:
        record = call.record.input if required.tools else f"{call.record.input} {call.record.result}"
        return mentions(record, required.subjects) or carries_topics(record, required.topics, context.catalog)

    return _was_done(claim, list(filter(names_it, _calls_of(required.off_topic, context))), context)
