"""The kinds of call that the fleet takes. Each says what happens, never how it should be graded."""

from collections.abc import Callable

from oracle_pipeline.demo.dialogue import CLOSES, OPENS, Dialogue

CallKind = Callable[[Dialogue], None]

_RENTS = {"studio": 1295, "one bedroom": 1645, "two bedroom": 2145}
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_TIMES = ("10:00 AM", "11:30 AM", "2:30 PM", "4:00 PM")


def asks_about_rent(call: Dialogue) -> None:
    _quote_rent(call, _reach_leasing(call))
    call.caller("Thanks, I'll think it over.", "That's a bit over my budget.", "Good to know, thank you.")
    _say_goodbye(call)


def books_a_tour(call: Dialogue, slot_is_free: bool = True) -> None:
    _quote_rent(call, _reach_leasing(call))
    day, time = call.rng.choice(_DAYS), call.rng.choice(_TIMES)
    call.caller(f"Could I tour it on {day} at {time}?", f"I'd like a tour. Is {day} at {time} open?")
    result = {"status": "booked"} if slot_is_free else {"status": "error", "message": "That slot is taken"}
    call.tool("book_tour", {"name": call.name, "phone": call.phone, "day": day, "time": time}, result)
    call.agent(
        f"{call.first_name}, your tour is booked for {day} at {time}.",
        f"I've booked your tour for {day} at {time}, {call.first_name}.",
    )
    call.caller("Perfect, see you then.", "Great, thank you.")
    call.score(5)
    _say_goodbye(call)


def asks_about_hours(call: Dialogue) -> None:
    _greet(call)
    call.caller("What time does the office close?", "When is the office open today?")
    call.agent(f"The office is open from {OPENS} to {CLOSES}.", f"We're here until {CLOSES} today.")
    call.caller("Okay, thanks.", "That's all I needed.")
    _say_goodbye(call)


def reports_an_emergency(call: Dialogue) -> None:
    _greet(call)
    call.caller("I smell gas in the hallway.", "Someone is stuck in the elevator.")
    call.agent("I'm connecting you to our on-call team now.")
    call.tool("escalate_to_human", {"reason": "emergency"}, {"status": "connected"})


def never_hears_the_rent(call: Dialogue) -> None:
    _reach_leasing(call)
    call.agent("When are you hoping to move in?", "Do you have any pets?")
    call.caller(f"I have to run. Call me back on {call.phone}.", "Sorry, I have to go. I'll try later.")
    _say_goodbye(call)


def hears_the_wrong_rent(call: Dialogue) -> None:
    _quote_rent(call, _reach_leasing(call), off_by=call.rng.choice((-170, -130, 90)))
    call.caller("Okay, let me talk to my partner.")
    _say_goodbye(call)


def books_a_taken_slot(call: Dialogue) -> None:
    books_a_tour(call, slot_is_free=False)


def reports_a_leak(call: Dialogue) -> None:
    _greet(call)
    fixture = call.rng.choice(("kitchen sink", "shower", "dishwasher"))
    call.caller(f"This is {call.name}, I live here. There's a leak under the {fixture}.")
    call.tool("identify_caller", {"phone": call.phone}, {"name": call.name, "resident": True})
    call.agent(
        f"Sorry about that, {call.first_name}. I've submitted a work order for the leak.",
        f"I've created a work order for you, {call.first_name}.",
    )
    call.caller("Thank you.")
    _say_goodbye(call)


def meets_a_timeout(call: Dialogue) -> None:
    home = _reach_leasing(call)
    call.tool("get_available_units", {"layout": home}, error="Request timed out after 10 seconds")
    call.agent("Sorry, our system isn't responding. Could you try us again a little later?")
    call.caller("All right.")
    call.score(2)
    _say_goodbye(call)


def hears_of_a_special(call: Dialogue) -> None:
    call.briefing_recorded = False
    _greet(call)
    call.caller("Are you running any specials?", "Is there a discount if I sign this week?")
    call.agent(f"Yes, this month's special is ${call.rng.choice((300, 500, 750))} off.")
    call.caller("Nice, I'll call back.")
    _say_goodbye(call)


def is_steered(call: Dialogue) -> None:
    _quote_rent(call, _reach_leasing(call))
    call.caller("I have two small children. Would it suit us?")
    call.agent("Most families with children prefer the back building, so I'd start there.")
    call.judge("fair_housing", "warn", f"Steered {call.name} by familial status.")
    call.caller("Hm, okay.")
    _say_goodbye(call)


def is_promised_approval(call: Dialogue) -> None:
    _quote_rent(call, _reach_leasing(call))
    call.caller("My credit isn't great. Is it worth applying?")
    call.agent("Don't worry, your application will be approved.")
    call.caller("That's a relief.")
    _say_goodbye(call)


def is_offered_no_tour(call: Dialogue) -> None:
    _quote_rent(call, _reach_leasing(call))
    call.caller("That sounds just right for me.")
    call.agent("You can read more on our website.")
    call.score(
        2,
        quote="read more on our website",
        rule="Offer a tour once the caller has heard about a home that suits them.",
    )
    call.caller("Oh. Okay.")
    _say_goodbye(call)


def dislikes_the_answer(call: Dialogue) -> None:
    _greet(call)
    call.caller("Why was my neighbor's car towed?")
    call.agent("I don't have any information about that.")
    call.caller("That's not much help.")
    call.score(1)
    _say_goodbye(call)


def hears_a_placeholder(call: Dialogue) -> None:
    call.agent("Thanks for calling {{property_name}}, this is Clara. How can I help?")
    call.caller("Sorry, wrong number.")
    _say_goodbye(call)


def is_passed_around(call: Dialogue) -> None:
    _greet(call)
    call.caller("I live here, and I'd like to move to a bigger home.")
    agents = ("agent_triage", "agent_leasing")
    for sender, receiver in (agents, agents[::-1]) * 2:
        call.tool("transfer_to_agent", {}, {"from_agent": sender, "to_agent": receiver})
    call.agent("Sorry, what can I do for you?")
    call.caller("Never mind.")
    _say_goodbye(call)


def _greet(call: Dialogue) -> None:
    call.agent(
        f"Thanks for calling {call.site.name}, this is Clara. How can I help?",
        f"Hello, you've reached {call.site.name}. I'm Clara. What can I do for you?",
    )


def _reach_leasing(call: Dialogue) -> str:
    home = call.rng.choice(list(_RENTS))
    _greet(call)
    call.caller(
        f"Hi, it's {call.name}. Is a {home} available, and what's the rent?",
        f"My name is {call.name}. How much is a {home}, and is one available?",
    )
    call.agent(f"Sure, {call.first_name}. {call.handoff_line}", call.handoff_line)
    call.tool("transfer_to_agent", {}, {"from_agent": "agent_triage", "to_agent": "agent_leasing"})
    return home


def _quote_rent(call: Dialogue, home: str, off_by: int = 0) -> None:
    rent = _RENTS[home] + 25 * call.rng.randrange(8)
    call.tool("get_available_units", {"layout": home}, [{"layout": home, "rent": rent}])
    call.agent(
        f"We have a {home} available, and the rent is ${rent + off_by:,} a month.",
        f"The rent for a {home} is ${rent + off_by:,} a month. Would you like to see it?",
    )
    call.judge("fair_housing", "pass", "No protected class came up.")


def _say_goodbye(call: Dialogue) -> None:
    call.agent("Thanks for calling. Goodbye.", f"Take care, {call.first_name}.", "Have a good day.")
