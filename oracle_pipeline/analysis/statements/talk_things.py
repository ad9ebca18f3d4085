"""A search, a draft or a request lives in the conversation, so changing or dropping it takes no tool."""

from oracle_pipeline.analysis.statements.caller_requests import EDITS
from oracle_pipeline.analysis.statements.commitments import Commitment
from oracle_pipeline.text.vocabulary import ACT_OF_VERB, singular, word_set

_OF_THE_TALK = word_set("request list selection summary draft proposal search filter criteria result")
_ONLY_DROPPED = word_set("change process")  # to make or apply these is a deed
_ONLY_APPLIED = word_set("preference")  # to update or save these is one


def changes_only_the_talk(commitment: Commitment, tools: tuple[str, ...]) -> bool:
    """`tools` could do the act. One that is named for the thing shows it to be a record."""
    acts = {commitment.act, ACT_OF_VERB.get(commitment.verb)}  # to submit an exchange request is a deed
    is_dropped = acts <= {"cancel", "stop"}
    if not (is_dropped or acts <= {*EDITS}) or commitment.clause[1:2] == ("you",):
        return False
    words = commitment.clause[:8]
    is_about_it = commitment.frame == "did"  # else it may follow the thing: "cancelled at your request"
    named = set(map(singular, words if is_about_it else commitment.thing))
    things = named & _OF_THE_TALK
    if is_dropped:
        things |= named & _ONLY_DROPPED
    elif commitment.verb == "apply":
        things |= named & _ONLY_APPLIED
    if commitment.act == "remove" and "options" in words:
        things.add("option")
    return any(not any(thing in name.lower() for name in tools) for thing in things)
