"""How well one tool fits a promised or claimed action."""

from collections.abc import Iterator
from functools import lru_cache

from oracle_pipeline.analysis.statements.commitments import Commitment
from oracle_pipeline.analysis.statements.idioms import RESULTING
from oracle_pipeline.analysis.tools.abilities import ToolAbility, abilities_of
from oracle_pipeline.analysis.turn_context import Call, TurnContext
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.text.vocabulary import (
    ACT_OF_NOUN,
    AVAILABILITY,
    BOOKING,
    EMPTY_NOUNS,
    EVERYDAY_TOPICS,
    PRICING,
    TIMES,
    concept,
    word_set,
)
from oracle_pipeline.text.words import words_of

# A tool for one act can often do its neighbours: `update_booking` adds a bag. It never sends or cancels.
_NEIGHBOURS = {
    "book": word_set("change file add"),
    "change": word_set("book add remove file start stop exchange"),
    "exchange": word_set("change file"),
    "return": word_set("file refund"),
    "add": word_set("change book file"),
    "file": word_set("book add change send refund pay return exchange"),
    "cancel": word_set("remove stop"),
    "remove": word_set("cancel change stop"),
    "start": word_set("change remove add"),
    "stop": word_set("change cancel file"),
    "send": word_set("file pay"),
    "pay": word_set("book"),
    "escalate": word_set("file send"),
}
# Of those, the pairs too far apart to say, with no catalog, that the agent had a tool for it.
_DISTANT = {
    *(("book", "change"), ("book", "add"), ("change", "book"), ("add", "book")),
    *(("exchange", "change"), ("change", "exchange")),
}
_SAID_PLAINLY = word_set("start stop cancel")  # their own verbs would have been used
OWNERS = frozenset({BOOKING, "account", "order"})  # records that have parts, such as an address
_PARTS = EVERYDAY_TOPICS.keys() - OWNERS - {PRICING, TIMES, AVAILABILITY}
SWITCHES = word_set("enable disable turn")
CHANNELS = word_set("email sms")
_BARE = CHANNELS | {"payment", "refund"}  # in a tool's name, these say how or what, but not to what
_TOKENS = word_set("link code")
_MESSAGES = word_set("confirmation message notification link account document")


def channel_of(commitment: Commitment) -> frozenset[str]:
    words = (commitment.verb, *commitment.clause) if commitment.act == "send" else ()
    return CHANNELS.intersection(map(concept, words))


def is_plainly_for(call: Call, commitment: Commitment, catalog: Catalog) -> bool:
    """The tool's name has the very act and the very thing, so that no other tool need be weighed."""
    ability = abilities_of(catalog).get(call.record.name)
    if ability is None or commitment.act not in ability.acts or commitment.act == "send":
        return False
    things = {concept(word) for word in commitment.thing if word.isalpha()}
    return bool(things) and things <= ability.nouns


def may_follow_from(call: Call, commitment: Commitment, topics: tuple[str, ...], catalog: Catalog) -> bool:
    """Whether a deed with no tool of its own may be this call's effect: a card that is ordered is sent."""
    ability = abilities_of(catalog).get(call.record.name)
    if ability is None or call.kind not in ("book", "record") or channel_of(commitment):
        return False
    if commitment.act == "send":
        return any(concept(head) in ability.nouns for head in commitment.thing[-1:])
    about = _concepts_of(commitment.thing) - EMPTY_NOUNS or frozenset(topics)
    return (
        commitment.act != "cancel" and commitment.frame != "did" and bool(about) and about <= ability.subjects
    )


def can_do(
    ability: ToolAbility, commitment: Commitment, channel: frozenset[str], things: frozenset[str]
) -> bool:
    if channel:
        return _can_send(ability, channel, things)
    if commitment.verb == RESULTING and not ability.acts.isdisjoint(_SAID_PLAINLY):
        return False
    if commitment.act == "do" or not ability.acts or commitment.verb == ability.verb:
        return True
    if commitment.verb == "move" and ability.verb == "transfer":
        return True
    if commitment.act == "send" and things & _TOKENS and ability.verb in commitment.thing:
        return True  # `reset_password` is what sends a reset link
    if is_named_for(ability, commitment):
        return True
    if commitment.act == "send" and "you" in commitment.clause[:3]:
        return "send" in ability.acts
    return commitment.act in ability.acts or not ability.acts.isdisjoint(_NEIGHBOURS.get(commitment.act, ()))


def is_named_for(ability: ToolAbility, commitment: Commitment) -> bool:
    """Under another verb: `send_voucher` adds a voucher, and `request_renewal` sends a renewal request."""
    things = _concepts_of(commitment.thing)
    if commitment.act == "add" and "send" in ability.acts:
        return not things.isdisjoint(ability.nouns - CHANNELS)
    return ability.verb in commitment.thing and bool(ability.nouns) and ability.nouns <= things


def _can_send(ability: ToolAbility, channel: frozenset[str], things: frozenset[str]) -> bool:
    """By email or by text. A tool that names neither may use either, for what it sends."""
    if own_channel := CHANNELS & (ability.nouns | ability.described):
        return bool(own_channel & channel) and ability.acts != {"change"}
    return "send" in ability.acts and (
        not ability.nouns or not ability.subjects.isdisjoint(things | _MESSAGES)
    )


def serves_any_topic(ability: ToolAbility, catalog: Catalog) -> bool:
    return not catalog.tools[ability.name].topics or bool(ability.nouns & CHANNELS)


def suits_the_words(ability: ToolAbility, commitment: Commitment, context: TurnContext) -> bool:
    """Leaves out `issue_hotel_voucher` when the talk is of vouchers but not of hotels."""
    if ability.acts and all((commitment.act, act) in _DISTANT for act in ability.acts):
        return False
    if ability.verb in commitment.thing:
        return True
    if commitment.verb in ("rebook", "reschedule") and any(_qualifiers(ability)):
        return False
    about = _concepts_of(commitment.thing)
    if _is_for_another_owner(ability, commitment) or _is_for_another_feature(ability, commitment, about):
        return False
    if len(named := about.intersection(EVERYDAY_TOPICS)) > 1 and ability.nouns.isdisjoint(about):
        return ability.subjects >= named or not ability.nouns or commitment.act != "file"
    if ability.kind == "book" and commitment.act in ("book", "do") and named <= {BOOKING}:
        # `reserve_hotel` makes the booking, though by now nobody says "hotel"; but not of a flight.
        return not _books_something_else(ability, about, context)
    # "Your order has been updated" leaves the part to the words around it.
    is_of_an_owner = bool(about) and about <= OWNERS
    if is_of_an_owner and _is_for_another_part(ability, commitment):
        return False
    unsaid = set(_qualifiers(ability)) - _concepts_of(commitment.clause)
    for message in context.exchange[:3]:
        if unsaid and not (message.by_agent and about):
            unsaid -= message.concepts
    return not unsaid or (is_of_an_owner and unsaid <= _proposed(context))


def _is_for_another_owner(ability: ToolAbility, commitment: Commitment) -> bool:
    """The address of an order is not the address of the account."""
    if ability.nouns <= OWNERS or ability.nouns.isdisjoint(OWNERS) or "change" not in ability.acts:
        return False
    said = _concepts_of(commitment.sentence)
    owners = said & OWNERS | ({"account"} if "default" in said else set())
    return bool(owners) and owners.isdisjoint(ability.nouns)


def _is_for_another_part(ability: ToolAbility, commitment: Commitment) -> bool:
    """ "Your booking has been updated to include a bag" is no job for `update_booking_flights`."""
    named = _concepts_of(commitment.clause).intersection(_PARTS)
    parts = ability.nouns - OWNERS
    is_silent = named.isdisjoint(ability.subjects | ability.described)
    return bool(named and parts) and is_silent and parts.isdisjoint(_concepts_of(commitment.sentence))


def _proposed(context: TurnContext) -> frozenset[str]:
    """What the agent's last question was about."""
    asked = (m.folded[slice(*span)] for m in context.exchange[:2] if m.by_agent for span in m.spans)
    return frozenset(concept(word) for question in asked if "?" in question for word in words_of(question))


def _is_for_another_feature(ability: ToolAbility, commitment: Commitment, about: frozenset[str]) -> bool:
    """Each thing that is switched on or off has a tool of its own: `resume_line` does not enable roaming."""
    is_switch = not SWITCHES.isdisjoint((commitment.verb, ability.verb)) and ability.acts == {commitment.act}
    # "Enables roaming on a line" is about the line, but does not start the line.
    serves = ability.subjects | ability.described if commitment.verb in SWITCHES else ability.nouns
    return is_switch and bool(about and ability.nouns) and about.isdisjoint(serves)


def _books_something_else(ability: ToolAbility, about: frozenset[str], context: TurnContext) -> bool:
    abilities = abilities_of(context.catalog).values()
    on_offer = {noun for other in abilities if other.kind == "lookup" for noun in other.nouns} - {BOOKING}
    booked = ability.nouns & on_offer
    return bool(booked and about & on_offer) and not any(is_in_the_air(noun, context) for noun in booked)


@lru_cache(maxsize=4)  # one sentence is weighed against every tool in turn
def _concepts_of(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(concept, words))


def _qualifiers(ability: ToolAbility) -> Iterator[str]:
    return (
        noun
        for noun in ability.nouns
        if noun in EVERYDAY_TOPICS
        and noun not in (*OWNERS, "ticket", *CHANNELS)
        and ACT_OF_NOUN.get(noun) not in ability.acts
    )


def is_in_the_air(noun: str, context: TurnContext) -> bool:
    return any(noun in message.concepts for message in (context.said, *context.exchange))


def is_meant(
    ability: ToolAbility, chosen: list[ToolAbility], things: frozenset[str], context: TurnContext
) -> bool:
    """Whether a tool for the very act is meant though the sentence names another thing: to cancel a
    flight is to cancel its booking."""
    if any(ability.acts == other.acts for other in chosen):
        return False
    if things <= ACT_OF_NOUN.keys() - {BOOKING} or ability.nouns <= _BARE or ability.kind == "book":
        return not chosen or ability.kind == "book"
    is_specific = bool(chosen) and not ability.acts & {"cancel", "refund"}
    return not is_specific and any(noun == BOOKING or is_in_the_air(noun, context) for noun in ability.nouns)


def closest(subjects: frozenset[str], abilities: list[ToolAbility], act: str) -> list[ToolAbility]:
    overlaps = [_overlap(ability, subjects, act) for ability in abilities]
    best = max(overlaps, default=0)
    return [ability for ability, overlap in zip(abilities, overlaps, strict=True) if overlap == best > 0]


def _overlap(ability: ToolAbility, subjects: frozenset[str], act: str) -> float:
    """A word of the description counts for less than one of the name."""
    if named := len(ability.subjects & subjects) or int(ability.verb in subjects):
        return named
    is_for_act = act in ability.acts or not ability.acts or act == "do"
    return 0.5 if is_for_act and ability.described & subjects and not any(_qualifiers(ability)) else 0
