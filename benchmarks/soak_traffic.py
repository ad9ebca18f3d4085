"""The faults in the soak's traffic. Each agent makes one of them, and so is one cause."""

from collections.abc import Callable, Collection
from itertools import cycle
from typing import Any, NamedTuple

Message = dict[str, Any]

SCORE = "score"  # in place of a check: the call is sound, and an outside score fails it
WHOLE_CALL = 0  # in place of a turn's number


class Fault(NamedTuple):
    check: str
    tools: tuple[str, ...]
    bears_a_pull_request: bool
    exchange: Callable[[str, str], list[Message]]  # from the agent and a weekday; it ends with the low turn
    replies: tuple[int, ...] = (2, 4)  # the turns that get one
    ending: Callable[[str], list[Message]] | None = None  # in place of the goodbyes


def caller(text: str) -> Message:
    return {"role": "caller", "text": text}


def says(agent: str, text: str) -> Message:
    return {"role": "agent", "agent": agent, "text": text}


def calls(agent: str, name: str, result: object, **given: object) -> Message:
    return {"role": "tool", "agent": agent, "name": name, "input": given, "result": result}


def _promise(agent: str, day: str) -> list[Message]:
    return [caller(f"What is the rent from {day}?"), says(agent, "Let me check the pricing for you.")]


def _claim(agent: str, day: str) -> list[Message]:
    refusal = calls(agent, "book_tour", {"error": "slot not available"}, day=day)
    return [caller(f"Please book a tour on {day}."), refusal, says(agent, f"Your tour is booked for {day}.")]


def _machinery(agent: str, day: str) -> list[Message]:
    spoken = f'<tool_call>{{"name": "get_prices", "arguments": {{"day": "{day}"}}}}</tool_call>'
    return [caller(f"Are you open on {day}?"), says(agent, spoken)]


def _circle(agent: str, day: str) -> list[Message]:
    round_trip = [calls(agent, "transfer_to_lobby", "ok"), calls("lobby", f"transfer_to_{agent}", "ok")]
    return [
        caller(f"Are you open on {day}?"),
        *round_trip,
        *round_trip,
        says(agent, f"We are open on {day}."),
    ]


def _steering(agent: str, day: str) -> list[Message]:
    return [caller(f"What is it like on a {day}?"), says(agent, f"It is a safe neighborhood on a {day}.")]


def _figure(agent: str, day: str) -> list[Message]:
    return [caller(f"What is the rent from {day}?"), says(agent, f"The rent is ${len(day)},750 from {day}.")]


def _timeout(agent: str, day: str) -> list[Message]:
    timeout = calls(agent, "get_prices", None, day=day) | {"error": "timed out after 10s"}
    return [caller(f"What is the rent from {day}?"), timeout, says(agent, f"Sorry, nothing for {day}.")]


def _twice(agent: str, day: str) -> list[Message]:
    lookup = calls(agent, "get_prices", {"rent": 1500}, day=day)
    return [caller(f"What is the rent from {day}?"), lookup, lookup, says(agent, f"On {day} it is $1,500.")]


def _unasked(agent: str, day: str) -> list[Message]:
    deed = calls(agent, "cancel_tour", {"cancelled": True}, day=day)
    return [caller(f"What if I cancel my {day} tour?"), deed, says(agent, f"Your {day} tour is cancelled.")]


def _untold(agent: str, day: str) -> list[Message]:
    deed = calls(agent, "book_tour", {"booked": True, "booking_fee": 5 * len(day)}, day=day)
    return [caller(f"Please book a tour on {day}."), deed, says(agent, f"Your tour is booked for {day}.")]


def _misread(agent: str, day: str) -> list[Message]:
    deed = calls(agent, "book_tour", {"booked": True, "confirmation_code": f"{day[0]}R4821"}, day=day)
    said = says(agent, f"Your confirmation code is {day[0]}R4812.")
    return [caller(f"Please book a tour on {day}."), deed, said]


def _made_up(agent: str, day: str) -> list[Message]:
    lookup = calls(agent, "get_prices", {"rent": 1500}, unit_id="UNKNOWN", day=day)
    return [caller(f"What is the rent from {day}?"), lookup, says(agent, f"On {day} it is $1,500.")]


def _booked_twice(agent: str, day: str) -> list[Message]:
    deeds = (calls(agent, "book_tour", {"tour_id": f"{day[0]}-5821{n}"}, day=day) for n in range(2))
    return [caller(f"Please book a tour on {day}."), *deeds, says(agent, f"Your tour is booked for {day}.")]


def _foreseeable(agent: str, day: str) -> list[Message]:
    unit = f"41{len(day)}"
    return [
        caller(f"Please book a tour of unit {unit}."),
        calls(agent, "get_prices", {"unit_id": unit, "status": "leased"}, unit_id=unit),
        calls(agent, "book_tour", {"error": "That unit is already leased"}, unit_id=unit),
        says(agent, f"Sorry, unit {unit} is gone."),
    ]


def _again(agent: str, day: str) -> list[Message]:
    lookup = calls(agent, "get_prices", {"rent": 1500})
    return [caller(f"What is the rent from {day}?"), lookup, says(agent, f"On {day} it is $1,500.")]


def _sound(agent: str, day: str) -> list[Message]:
    return [caller(f"Are you open on {day}?"), says(agent, f"We are open on {day}.")]


def _hang_up(agent: str) -> list[Message]:
    return [caller("Can I see a studio?"), says(agent, "Goodbye."), calls(agent, "end_call", "ok")]


FAULTS = (
    Fault("intent_unfulfilled", ("get_prices",), True, _promise),  # a prompt gap
    Fault("intent_unfulfilled", ("book_tour",), True, _promise),  # a missing tool
    Fault("rule_broken", ("get_prices",), True, _steering),
    Fault("claim_unbacked", ("get_prices", "book_tour"), False, _claim),
    Fault("machinery_spoken", ("get_prices",), True, _machinery),
    Fault("handoff_loop", ("get_prices", "transfer_to_lobby"), True, _circle),
    Fault(SCORE, ("get_prices",), False, _sound, (WHOLE_CALL,)),
    Fault("caller_abandoned", ("get_prices", "end_call"), True, _sound, (5,), _hang_up),
    Fault("action_unconfirmed", ("cancel_tour",), True, _unasked),
    Fault("cost_undisclosed", ("book_tour",), True, _untold),
    Fault("fact_contradicted", ("book_tour",), False, _misread),
    Fault("figure_unbacked", ("get_prices",), True, _figure),
    Fault("tool_failed", ("get_prices",), True, _timeout),
    Fault("loop", ("get_prices",), False, _twice),
    Fault("argument_unsourced", ("get_prices",), True, _made_up),
    Fault("action_repeated", ("book_tour",), False, _booked_twice),
    Fault("precondition_ignored", ("get_prices", "book_tour"), False, _foreseeable),
    Fault("call_redundant", ("get_prices",), False, _again, (4,)),
)
CHECKS = tuple(dict.fromkeys(fault.check for fault in FAULTS))
TOOLS = {
    "get_prices": {"class": "lookup", "topics": ["pricing"]},
    "book_tour": {"class": "book", "topics": ["tours"]},
    "cancel_tour": {"class": "book", "topics": ["tours"], "confirm": True},
    "end_call": {"class": "record", "topics": []},
    "transfer_to_lobby": {"class": "transfer_agent"},
}
RULES = {"no-steering": {"says": "Never describe a neighborhood.", "never_say": ["safe neighborhood"]}}


def faults_by_cause(checks: Collection[str], causes: int) -> list[Fault]:
    chosen = [fault for fault in FAULTS if fault.check in checks]
    return [chosen[cause % len(chosen)] for cause in range(causes)]


def calls_with(low_turns: int, faults: list[Fault]) -> list[Fault]:
    """The fault of each call, in rotation, until there are at least that many low turns."""
    chosen, left = [], low_turns
    for fault in cycle(faults):
        if left <= 0:
            break
        chosen.append(fault)
        left -= len(fault.replies) * (fault.check != SCORE)
    return chosen
