"""Whether the caller has just asked for something to be done."""

import re
from collections.abc import Iterator

from oracle_pipeline.analysis.statements.commitments import Commitment
from oracle_pipeline.analysis.statements.hedges import agrees, reads_back
from oracle_pipeline.analysis.turn_context import TurnContext
from oracle_pipeline.analysis.utterance import Utterance
from oracle_pipeline.text.vocabulary import ACT_OF_NOUN, ACT_OF_VERB, ACTS

_WANTS = re.compile(
    r"(?:\b(?:please|(?:can|could|would|will) (?:you|i|we)|(?:like|want|need|love|wish)(?: you)? to|let's"
    r"|ahead and"
    r"|shall i|should i|me to)|^|[.,!] ) ?(?:(?:please|also|just|now) )?(\w+)"
)
_WANTS_A = re.compile(r"\b(?:need|want|like|get me|send(?: me)?) an? (\w+(?: \w+)?)")
_PROPOSES = re.compile(
    r"\b(?:shall|should|can|may) i\b|\bme to\b|(?:like|want|wish) to\b|\bproceed\b|go ahead"
)
_HAS_ONE = frozenset({"my", "our", "already"})
_GOES_AHEAD = re.compile(r"go ahead|proceed|please do|do it|correct|(?:'s|is) right")
_ACTIONS = frozenset().union(*(verbs for act, verbs in ACTS.items() if act != "lookup")) | {
    "take",
    "sign",
    "come",
}
_ACTIONS -= {"confirm", "note", "hold", "clear", "correct"}


def is_requested(act: str, context: TurnContext) -> bool:
    """In the last exchange, by the caller's own words or by their yes to the agent's proposal."""
    return _accepts_proposal(context) or any(
        _asks_for(act, m) for m in context.exchange[:3] if not m.by_agent
    )


def requested_acts(context: TurnContext) -> Iterator[str]:
    """What either side has lately asked or offered to have done, latest first."""
    for message in context.exchange[:4]:
        yield from (ACT_OF_VERB[verb] for verb in _WANTS.findall(message.folded) if verb in ACT_OF_VERB)


def is_requested_anew(commitment: Commitment, context: TurnContext) -> bool:
    """Whether the caller's very last words call for this act, so that no earlier call can have done it."""
    if "already" in commitment.clause or "already" in context.said.vocabulary or commitment.frame == "past":
        return False
    if _accepts_proposal(context):
        proposal = context.exchange[len(context.replies)]
        question = proposal.folded[proposal.spans[-1][0] :]
        return (
            commitment.frame != "state"
            or _names(commitment.act, proposal)
            or ("?" in question and commitment.act == "do")
        )
    again = {"another", "second", "also", "too", "other"}
    return any(
        _asks_for(commitment.act, r) and (commitment.frame != "state" or again & r.vocabulary)
        for r in context.replies
    )


def awaits_a_deed(commitment: Commitment, context: TurnContext) -> bool:
    """Whether the caller's last words leave something to do, so that even a vague phrase says it is done."""
    says_yes = any(agrees(reply.folded) and "thank" not in reply.folded for reply in context.replies)
    return (
        (says_yes and is_requested(commitment.act, context))
        or is_requested_anew(commitment._replace(frame="happened"), context)
        or _asks_for_a_thing(commitment.thing, context)
    )


def _asks_for_a_thing(thing: tuple[str, ...], context: TurnContext) -> bool:
    """With no verb for it: "I need a tow"."""
    wanted = (found for reply in context.replies for found in _WANTS_A.findall(reply.folded))
    return any(not set(words.split()).isdisjoint(thing) for words in wanted)


def _accepts_proposal(context: TurnContext) -> bool:
    count = len(context.replies)
    if not count or count >= len(context.exchange) or not agrees(context.replies[0].folded):
        return False
    proposal = context.exchange[count].folded
    return (
        _GOES_AHEAD.search(context.replies[0].folded) is not None
        or reads_back(proposal)
        or (_PROPOSES.search(proposal) is not None and "anything else" not in proposal)
    )


def _asks_for(act: str, message: Utterance) -> bool:
    verbs = _ACTIONS if act in ("do", "escalate") else ACTS[act]
    return not verbs.isdisjoint(_WANTS.findall(message.folded)) or (
        act in ("do", "book") and "booking" in message.concepts and _HAS_ONE.isdisjoint(message.vocabulary)
    )


def _names(act: str, message: Utterance) -> bool:
    return any(word in ACTS.get(act, ()) or ACT_OF_NOUN.get(word) == act for word in message.vocabulary)
