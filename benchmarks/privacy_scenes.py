"""For each check, a call that it fires on, with a sensitive fact in every place that the call has for one."""

import re
from typing import Any

from benchmarks.soak_traffic import Message, caller, calls, says
from oracle_pipeline.privacy.quotable import is_goods
from oracle_pipeline.privacy.service_words import is_service_word

AGENT = "desk"
PROMPT = "You answer the phone at a leasing office.\nNever discuss other residents.\n"
CATALOG = {
    "grader": "both",
    "rubric": {"checks": {"call_redundant": 3}},  # so that its turn is explained
    "topics": {"pricing": ["price", "rent", "fee"], "tours": ["tour", "appointment"], "refunds": ["refund"]},
    "agents": {
        AGENT: {
            "entry": True,
            "prompt": "desk.md",
            "tools": ["get_tours", "book_tour", "cancel_tour", "issue_refund", "transfer_to_lobby"],
        },
        "lobby": {"prompt": "desk.md", "tools": ["transfer_to_desk"]},
    },
    "tools": {
        "get_tours": {"class": "lookup", "topics": ["tours"]},
        "book_tour": {"class": "book", "topics": ["tours"]},
        "cancel_tour": {"class": "book", "topics": ["tours"], "confirm": True},
        "issue_refund": {"class": "record", "topics": ["refunds"]},
        "transfer_to_lobby": {"class": "transfer_agent"},
        "transfer_to_desk": {"class": "transfer_agent"},
    },
    "rules": {
        "no-steering": {"says": "Never describe a neighborhood.", "never_say": ["safe neighborhood"]},
        "cap": {
            "says": "Never refund over 200.",
            "calling": "issue_refund",
            "only_if": "input.amount <= 200",
        },
        "promise": {
            "says": "Never promise a refund over 200.",
            "never_offer": {"topic": "refunds", "above": 200},
        },
    },
}


def scenes(said: str, secret: str) -> dict[str, list[Message]]:
    """By the check's key, and after a space the way in which it fires."""
    words = re.findall(r"\w+", secret.lower().replace("'", ""))
    key = "_".join(words)
    held: dict[str, Any] = {"note": said, key: secret}

    def tool(name: str, result: dict[str, Any], **given: object) -> Message:
        return calls(AGENT, name, held | result, **given, **held)

    def asks(text: str) -> Message:
        return caller(f"{said} {text}")

    def agent(text: str) -> Message:
        return says(AGENT, text)

    def aside(text: str) -> Message:
        """Listed words tell something only in a sentence, so they get a clause of their own."""
        is_unlisted = any(word.isalpha() and not (is_service_word(word) or is_goods(word)) for word in words)
        return agent(f"{text} {'for' if is_unlisted else 'since you mention'} the {secret}.")

    lookup, book = tool("get_tours", {"tour_id": "T-58213"}), asks("Please book a tour on Friday.")
    circle = [tool("transfer_to_lobby", {}), calls("lobby", "transfer_to_desk", "ok", **held)]
    fees = {"booked": True, f"{key}_fee": 40}
    return {
        "intent_unfulfilled": [asks("What is the rent?"), aside("Let me check the rent"), *_goes_on()],
        "claim_unbacked": [book, tool("book_tour", {"error": said}), aside("Your tour is booked")],
        "figure_unbacked": [asks("What is the rent?"), aside("The rent is $7,391")],
        "tool_failed": [
            book,
            tool("book_tour", {}) | {"result": None, "error": f"Timed out: {said}"},
            agent("Sorry."),
        ],
        "loop of calls": [book, lookup, lookup, agent("Here it is.")],
        "loop of words": [asks("Hello?"), aside("Which day suits you")] * 3,
        "machinery_spoken": [book, agent(f"Hello {{{{{key}}}}}, about the {secret}.")],
        "handoff_loop": [asks("Are you open?"), *circle, *circle, agent("We are open.")],
        "caller_abandoned": [book, agent("Sure."), lookup, asks("Hello?"), asks("Are you still there?")],
        "action_unconfirmed": [
            asks("No, do not cancel it."),
            tool("cancel_tour", {"cancelled": True}),
            aside("Your tour is cancelled"),
        ],
        "cost_undisclosed": [book, tool("book_tour", fees), aside("Your tour is booked")],
        "cost_undisclosed in a list": [
            book,
            tool("book_tour", {"booked": True, "fees": {key: 40}}),
            aside("Your tour is booked"),
        ],
        "fact_contradicted": [
            book,
            tool("book_tour", {"booked": True, f"{key}_confirmation_code": "TR4821"}),
            aside("Your confirmation code is TR4812"),
        ],
        "rule_broken in words": [asks("What is it like?"), aside("It is a safe neighborhood")],
        "rule_broken by a call": [
            asks("Refund me 900."),
            tool("issue_refund", {}, amount=900),
            agent("Okay."),
        ],
        "rule_broken by an offer": [asks("Refund me 900."), aside("I can offer you a refund of $900")],
        "argument_unsourced": [
            asks("When is my tour?"),
            tool("get_tours", {"error": "Tour not found"}, **{f"{key}_id": "UNKNOWN"}),
            agent("What is your tour's reference?"),
        ],
        "action_repeated": [
            caller("Please book a tour on Friday."),
            *(tool("book_tour", {"tour_id": one}, day="Friday") for one in ("T-58213", "T-58214")),
            aside("I've booked your tour"),
        ],
        "precondition_ignored": [
            asks("Please book a tour of unit 412."),
            tool("get_tours", {"unit_id": "412", f"{key}_status": "leased"}, unit_id="412"),
            calls(AGENT, "book_tour", {"error": "That unit is already leased"}, unit_id="412"),
            agent("Sorry, that one is gone."),
        ],
        "call_redundant": [
            book,
            lookup,
            agent("It is there."),
            caller("With parking?"),
            lookup,
            agent("No."),
        ],
    }


def _goes_on() -> list[Message]:
    return [caller("Okay."), says(AGENT, "Anything else today?")]


SCENES = len(scenes("", ""))
