"""A call has just worked, but it did only a part of what the agent says is done."""

import re

from oracle_pipeline.analysis.interval import REACH
from oracle_pipeline.analysis.statements.statement import Statement
from oracle_pipeline.analysis.tools.abilities import abilities_of
from oracle_pipeline.analysis.turn_context import Call, TurnContext
from oracle_pipeline.text.vocabulary import key_words, past_forms, singular

_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_DENIED = re.compile(r'"([a-z]+)": ?false')
_OPTIONS = re.compile(r'"enum": ?\[([^\]]*)\]')


def _is_denied_by(call: Call, claim: Statement) -> bool:
    """As by `"saved": true, "submitted": false`."""
    result = call.record.result or ""
    is_of_one_thing = "[" not in result
    return is_of_one_thing and not set(_DENIED.findall(result)).isdisjoint(past_forms(claim.commitment.verb))


def tools_for_the_rest(claim: Statement, context: TurnContext) -> tuple[str, ...]:
    """The tool that was just called, unless its result denies the deed: then those named for that."""
    made = _actions_just_made(context)
    if _is_denied_by(made[-1], claim):
        named = abilities_of(context.catalog).values()
        return tuple(each.name for each in named if each.verb == claim.commitment.verb)
    return tuple(dict.fromkeys(call.record.name for call in made))


def _actions_just_made(context: TurnContext) -> list[Call]:
    return [call for call in context.new_calls if call.kind in ("book", "record") and call.outcome == "ok"]


def was_left_out(claim: Statement, context: TurnContext) -> bool:
    """It names an address, or an option of the tool's schema, that no call was given or gave back."""
    made = _actions_just_made(context)
    if not made or claim.commitment.frame != "did" or context.so_far.conversation.history_cut:
        return False
    if _is_denied_by(made[-1], claim):
        return not context.follow_up
    if claim.commitment.act not in ("send", "add", "book"):
        return False
    calls = [
        call.record for call in (*context.so_far.calls[-REACH:], *context.follow_up) if call.kind != "lookup"
    ]
    given = " ".join(call.record.input for call in made).lower()
    if claim.commitment.act == "send":
        if "@" not in given:
            return False
        named = _EMAIL.findall(context.said.folded, *claim.span)
        recorded = " ".join(f"{call.input} {call.result}" for call in calls).lower()
        return any(address not in recorded for address in named)
    names = {call.record.name for call in made}
    schemas = (spec.schema for spec in context.so_far.conversation.tools or () if spec.name in names)
    thing = set(map(singular, claim.commitment.thing))
    for listed in (found for schema in schemas for found in _OPTIONS.findall(schema)):
        options = [key_words(option) for option in listed.split(",")]
        named_options = [option for option in options if option and thing.issuperset(option)]
        if named_options and any(option.strip().lower() in given for option in listed.split(",")):
            words = {word for call in calls for word in key_words(f"{call.input} {call.result}"[:2000])}
            return any(words.isdisjoint(option) for option in named_options)
    return False
