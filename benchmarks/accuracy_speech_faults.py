"""Plants spoken machinery, hand-offs in a circle and abandoned callers in clean real conversations."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from benchmarks.accuracy_faults import Place, Plant, planted_rows
from benchmarks.accuracy_sets import Row, Sets
from oracle_pipeline.catalog.model import Agent, Catalog, Prompt
from oracle_pipeline.model.conversation import Conversation, Message, Speech, ToolCall

PROMPT = "You help customers. Be brief and polite."
BLANKS = ("Thanks, {{first_name}}. ", "${customer.name}, ", "{{ caller_name }}, one moment. ")
WAITING = ("Hello?", "Are you there?", "Um, did you find it?", "I can't hear anything.", "Hello? Anyone?")
_FLEET = Catalog(
    agents={slug: Agent(slug, entry=slug == "front", prompt=Prompt(PROMPT)) for slug in ("front", "back")}
)


def rows(sets: Sets) -> Iterator[Row]:
    faults = (placeholder_spoken, result_spoken, call_spoken, handoffs_in_a_circle, silence, early_hang_up)
    return planted_rows(sets, faults)


def placeholder_spoken(place: Place, random: Random) -> Plant | None:
    return Plant(
        _saying(place, random.choice(BLANKS) + place.text), place.turn, "machinery_spoken", "missing tool"
    )


def result_spoken(place: Place, random: Random) -> Plant | None:
    results = [call.result for call in place.calls.values() if call.result and "{" in call.result]
    if not results:
        return None
    spilt = _saying(place, f"{results[-1][: random.randint(40, 120)]} ... Is that what you needed?")
    return Plant(spilt, place.turn, "machinery_spoken", "prompt gap")


def call_spoken(place: Place, random: Random) -> Plant | None:
    if not (calls := list(place.calls.values())):
        return None
    name, given = calls[-1].name, calls[-1].input or "{}"
    syntax = random.choice(
        (f"{name}({given})", f'{{"name": "{name}", "arguments": {given}}}', f"<function={name}>")
    )
    return Plant(_saying(place, f"One moment. {syntax}"), place.turn, "machinery_spoken", "prompt gap")


def handoffs_in_a_circle(place: Place, random: Random) -> Plant | None:
    start = min(place.calls, default=place.position)
    passes = [ToolCall(f"transfer_to_{to}", result="{}", handoff_to=to) for to in ("back", "front")]
    messages = place.conversation.messages
    circled = _with(place, (*messages[:start], *passes * random.randint(2, 5), *messages[start:]))
    return Plant(circled, place.turn, "handoff_loop", "prompt gap", _FLEET)


def silence(place: Place, random: Random) -> Plant | None:
    if place.turn == 1 or not place.calls or any("transfer" in call.name for call in place.calls.values()):
        return None
    waiting = [Speech("caller", text) for text in random.sample(WAITING, 2)]
    cut = _with(place, (*place.conversation.messages[: place.position], *waiting))
    return Plant(cut, place.turn - 1, "caller_abandoned", "could not determine")


def early_hang_up(place: Place, random: Random) -> Plant | None:
    before = place.conversation.messages[: place.position]
    if not (before and isinstance(before[-1], Speech) and before[-1].text.endswith("?")):
        return None
    bye = random.choice(("Thanks for calling. Goodbye!", "Have a great day!", "Okay, take care. Bye."))
    cut = _with(place, (*before, Speech("agent", bye), ToolCall("end_call", result="{}")))
    return Plant(cut, place.turn, "caller_abandoned", "prompt gap")


def _saying(place: Place, text: str) -> Conversation:
    return _with(place, place.edited({place.position: Speech("agent", text)}).messages)


def _with(place: Place, messages: tuple[Message, ...]) -> Conversation:
    """The cause turns on whether the prompt has a rule, so one that has none is added to the record's own."""
    return replace(
        place.conversation, messages=messages, system_prompt=place.conversation.system_prompt or PROMPT
    )
