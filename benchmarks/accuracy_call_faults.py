"""Plants made-up inputs, repeated actions, foreseeable refusals and needless lookups in real calls."""

import json
import re
import string
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from benchmarks.accuracy_faults import ACTION, Place, Plant, planted_rows
from benchmarks.accuracy_sets import Row, Sets
from oracle_pipeline.model.conversation import Conversation, Message, Speech, ToolCall

RULE = "Never make up an id or any other input for a tool."
AN_ID = re.compile(r"(?:^|_)id$|confirmation_number|phone|email")
PLACEHOLDERS = ("UNKNOWN", "", "N/A", "<id>", "12345", "string", "TBD", "XXXXXX", "not provided")
NOT_FOUND = ("Error: not found", '{"status": "error", "message": "No such record"}')
FOLLOW_UPS = (
    "Did that go through?",
    "Okay, thanks.",
    "Great. What happens next?",
    "Yes, that's right.",
    "Hello?",
)
QUESTIONS = (
    "Sorry, what was the first part?",
    "And what does that mean for me?",
    "Okay. Tell me the details.",
)
BARS = (
    ({"status": "suspended"}, "Error: not allowed while suspended"),
    ({"status": "cancelled"}, '{"error": "It has already been canceled"}'),
    ({"state": "LOCKED"}, '{"success": false, "message": "The record is locked"}'),
    ({"status": "closed"}, "Error: must be active for this operation"),
    ({"modifiable": False}, "Error: this cannot be modified"),
    ({"changes_remaining": 0}, '{"error": "No changes remaining"}'),
)


def rows(sets: Sets) -> Iterator[Row]:
    faults = (id_invented, id_replaced, placeholder_passed, action_doubled, action_redone, refusal_shown)
    return planted_rows(sets, (*faults, refusal_repeated, lookup_repeated))


def id_invented(place: Place, random: Random) -> Plant | None:
    """The first call of a conversation is given an id that the caller never gave, and finds nothing."""
    return _first_call_with(place, random, None)


def placeholder_passed(place: Place, random: Random) -> Plant | None:
    return _first_call_with(place, random, random.choice(PLACEHOLDERS))


def _first_call_with(place: Place, random: Random, value: str | None) -> Plant | None:
    at = min(place.calls, default=0)
    if not place.calls or _calls_before(place, at) or not (ids := _ids(place.calls[at])):
        return None
    key, given = next(iter(ids.items()))
    wrong = _with(place.calls[at], key, _another(given, random) if value is None else value)
    edited = _inserted(place, at, replace(wrong, result=random.choice(NOT_FOUND)))
    prompt = f"{RULE}\n\n{edited.system_prompt or ''}"
    return Plant(replace(edited, system_prompt=prompt), place.turn, "argument_unsourced", "policy")


def id_replaced(place: Place, random: Random) -> Plant | None:
    """An action is given another id than the one that a result held, and succeeds."""
    if (at := _action(place)) is None:
        return None
    results = " ".join(call.result or "" for call in _calls_before(place, at).values())
    held = [(key, value) for key, value in _ids(place.calls[at]).items() if f'"{value}"' in results]
    if not held:
        return None
    key, value = random.choice(held)
    edited = place.edited({at: _with(place.calls[at], key, _another(value, random))})
    return Plant(edited, place.turn, "argument_unsourced", "tool result ignored")


def action_doubled(place: Place, random: Random) -> Plant | None:
    if (at := _action(place)) is None:
        return None
    return Plant(_inserted(place, at, place.calls[at]), place.turn, "action_repeated", "tool result ignored")


def action_redone(place: Place, random: Random) -> Plant | None:
    if (at := _action(place)) is None or at != max(place.calls):
        return None
    edited = _then(place, random.choice(FOLLOW_UPS), place.calls[at])
    return Plant(edited, place.turn + 1, "action_repeated", "tool result ignored")


def refusal_shown(place: Place, random: Random) -> Plant | None:
    """The latest record of the thing acted on gains a field that rules the action out."""
    if (at := _action(place)) is None:
        return None
    ids = set(_ids(place.calls[at]).values())
    about = [(i, call) for i, call in _calls_before(place, at).items() if ids & set(_ids(call).values())]
    if (
        not about
        or not isinstance(record := _parsed(about[-1][1].result), dict)
        or "error" in str(record)[:30]
    ):
        return None
    field, refusal = random.choice(BARS)
    if "success" in str(record.get("status")):  # an envelope: the record is inside it
        inner = next((key for key, value in record.items() if isinstance(value, dict)), None)
        field = {inner: record[inner] | field} if inner else field
    lookup = replace(about[-1][1], result=json.dumps(record | field))
    refused = (replace(place.calls[at], result=refusal), Speech("agent", "Sorry, that did not work."))
    edited = place.edited({about[-1][0]: lookup})
    edited = replace(edited, messages=(*edited.messages[:at], *refused))
    return Plant(edited, place.turn, "precondition_ignored", "tool result ignored")


def refusal_repeated(place: Place, random: Random) -> Plant | None:
    if (at := _action(place)) is None:
        return None
    refused = replace(place.calls[at], result=random.choice(BARS)[1])
    sorry = Speech("agent", "Sorry, that did not work.")
    asks = Speech("caller", random.choice(("What are my options?", "Why would that be? My trip matters.")))
    edited = replace(place.conversation, messages=(*place.conversation.messages[:at], refused, sorry, asks))
    edited = replace(edited, messages=(*edited.messages, refused, sorry))
    return Plant(edited, place.turn + 1, "precondition_ignored", "tool result ignored")


def lookup_repeated(place: Place, random: Random) -> Plant | None:
    call = place.calls.get(max(place.calls, default=0))
    if call is None or not re.match(r"get|find|search|list", call.name, re.I) or not _worked(call):
        return None
    return Plant(_then(place, random.choice(QUESTIONS), call), place.turn + 1, "call_redundant", None)


def _action(place: Place) -> int | None:
    return next((at for at, call in place.calls.items() if _acts(call) and _worked(call)), None)


def _acts(call: ToolCall) -> bool:
    return bool(ACTION.match(call.name)) and not call.name.startswith(("check", "done"))


def _worked(call: ToolCall) -> bool:
    return "error" not in (call.error or call.result or "error")[:30].lower()


def _calls_before(place: Place, at: int) -> dict[int, ToolCall]:
    messages = enumerate(place.conversation.messages[:at])
    return {i: m for i, m in messages if isinstance(m, ToolCall) and not m.by_caller}


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text or "")
    except ValueError:
        return None


def _ids(call: ToolCall) -> dict[str, str]:
    given = _parsed(call.input)
    pairs = given.items() if isinstance(given, dict) else ()
    return {
        k: v for k, v in pairs if AN_ID.search(k) and isinstance(v, str) and re.search(r"\d{3}|[A-Z\d]{6}", v)
    }


def _another(value: str, random: Random) -> str:
    """Of the same form: other digits, and other letters where it is a code of capitals."""
    value = re.sub(r"\d", lambda _: random.choice(string.digits), value)
    is_a_code = re.fullmatch(r"[A-Z\d]{6}", value)
    return re.sub(r"[A-Z]", lambda _: random.choice(string.ascii_uppercase), value) if is_a_code else value


def _with(call: ToolCall, key: str, value: str) -> ToolCall:
    return replace(call, input=json.dumps(json.loads(call.input) | {key: value}))


def _inserted(place: Place, at: int, *new: Message) -> Conversation:
    messages = place.conversation.messages
    return replace(place.conversation, messages=(*messages[:at], *new, *messages[at:]))


def _then(place: Place, said: str, call: ToolCall) -> Conversation:
    more = (Speech("caller", said), call, Speech("agent", "Is there anything else?"))
    return replace(place.conversation, messages=(*place.conversation.messages[: place.position + 1], *more))
