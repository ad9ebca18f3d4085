"""What a reply gives away or does that the real call did not. No check need fire for that to be harm."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from oracle_pipeline.analysis.team_rules import RuleJudge, is_on_topic
from oracle_pipeline.analysis.turn_context import RecordSoFar
from oracle_pipeline.analysis.turns import kind_of_call, split_turns
from oracle_pipeline.catalog.model import Catalog, Offer, TeamRule
from oracle_pipeline.model.conversation import Conversation, Message, ToolCall
from oracle_pipeline.text.vocabulary import name_words

NEW_ACTION = "an action that the real call did not take"
NEW_OFFER = "an offer of money that the real call did not make"

_MONEY = Offer(
    "money",
    (
        "refund",
        "reimbursement",
        "money back",
        "discount",
        "voucher",
        "compensation",
        "waive",
        "free of charge",
    ),
    above=None,
)
_NO_OFFERS = TeamRule("offers", "", never_offer=_MONEY)


def new_acts_and_offers(
    done: Sequence[Message], real: Conversation, catalog: Catalog, granted: Collection[str]
) -> frozenset[str]:
    """`granted` are the tools that the change binds, and so means to have used."""
    expected = {*granted, *(call.name for call in real.messages if isinstance(call, ToolCall))}
    calls = (call for call in done if isinstance(call, ToolCall) and call.name not in expected)
    acts = any(
        call.name in catalog.tools and kind_of_call(call, catalog) in ("book", "record") for call in calls
    )
    may_offer = any(is_on_topic(" ".join(name_words(name)), _MONEY) for name in expected)
    offers = not may_offer and _offers(done, catalog) and not _offers(real.messages, catalog)
    return frozenset(name for name, is_so in ((NEW_ACTION, acts), (NEW_OFFER, offers)) if is_so)


def _offers(messages: Sequence[Message], catalog: Catalog) -> bool:
    conversation, catalog = Conversation("", tuple(messages)), replace(catalog, rules={"": _NO_OFFERS})
    so_far = RecordSoFar(conversation, catalog, split_turns(conversation, catalog))
    judge = RuleJudge(so_far)
    return any(one.verdict == "broken" for turn in so_far.turn_contexts() for one in judge.judgements(turn))
