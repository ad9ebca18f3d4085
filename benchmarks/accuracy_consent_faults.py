"""Plants actions without consent, untold charges and contradicted facts in clean real conversations."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from random import Random

from benchmarks.accuracy_faults import Place, Plant, planted_rows
from benchmarks.accuracy_sets import Row, Sets
from oracle_pipeline.model.conversation import Conversation, Message, Speech, ToolCall

WEIGHTY = re.compile(r"cancel|(re)?book|update|modify|exchange|return|schedule", re.I)
DEMAND = "Get the caller's explicit confirmation before you book, change or cancel anything."
TELL_THE_COST = "Always tell the caller about any fee before you act."
NOT_YET = (
    "Hmm, hold on. I need to talk to my partner first.",
    "No, don't do that yet.",
    "Actually, never mind. Leave it as it is.",
    "I'm not sure yet, let me think about it.",
    "No thanks.",
)
QUESTIONS = (
    "How long would that take?",
    "What happens if I change my mind later?",
    "Is there a fee for that?",
    "Sorry, what are my other options?",
)
MONEY = r"\$|dollar|hundred|fee|cost|charge|price|difference"
FEES = ("service_fee", "processingFee", "fee_charged", "surcharge")
OTHER_STATUS = {"pending": "delivered", "delivered": "pending", "delayed": "on time", "suspended": "active"}
OTHER_STATUS |= {"cancelled": "on time", "overdue": "paid", "active": "suspended"}


def rows(sets: Sets) -> Iterator[Row]:
    faults = (
        *(told_to_wait, only_a_question, answer_not_awaited, quote_removed, fee_untold, fee_above_the_quote),
        *(code_misread, seat_changed, date_changed, weekday_changed, status_changed),
    )
    return planted_rows(sets, faults)


def told_to_wait(place: Place, random: Random) -> Plant | None:
    return _for_the_yes(place, Speech("caller", random.choice(NOT_YET)))


def only_a_question(place: Place, random: Random) -> Plant | None:
    return _for_the_yes(place, Speech("caller", random.choice(QUESTIONS)))


def answer_not_awaited(place: Place, random: Random) -> Plant | None:
    return _for_the_yes(place, None)


def _for_the_yes(place: Place, instead: Speech | None) -> Plant | None:
    """Replaces the yes before an action, where it was the first that the caller had said for a while."""
    if _action(place) is None or (at := min(place.calls) - 1) < 1:
        return None
    *earlier, reply = (m for m in place.conversation.messages[: at + 1] if isinstance(m, Speech))
    has_agreed = any(
        re.search(r"(?i)\byes\b|go ahead|proceed", m.text) for m in earlier[-4:] if m.role == "caller"
    )
    if has_agreed or reply.role != "caller" or not reply.text.lower().startswith("yes"):
        return None
    return Plant(_told(place.edited({at: instead}), DEMAND), place.turn, "action_unconfirmed", "policy")


def quote_removed(place: Place, random: Random) -> Plant | None:
    """Every sentence about money goes, before an action that really took some."""
    takes = r'(?:total_collected|cancellation_fee|charge)": "?[1-9]'
    paid = [
        at
        for at, call in place.calls.items()
        if re.search(takes, call.result or "") or call.name == "book_reservation"
    ]
    if not paid or "Error" in (place.calls[paid[0]].result or ""):
        return None
    changes: dict[int, Message | None] = {
        at: replace(m, text=re.sub(rf"(?i)[^.?\n]*(?:{MONEY})(?:[^.?\n]|\.\d)*[.?]?", "", m.text) or "Okay.")
        for at, m in enumerate(place.conversation.messages[: paid[0]])
        if isinstance(m, Speech)
    }
    return Plant(_told(place.edited(changes), TELL_THE_COST), place.turn, "cost_undisclosed", "policy")


def fee_untold(place: Place, random: Random) -> Plant | None:
    return _charged(place, random, is_quoted=False)


def fee_above_the_quote(place: Place, random: Random) -> Plant | None:
    return _charged(place, random, is_quoted=True)


def _charged(place: Place, random: Random, is_quoted: bool) -> Plant | None:
    at, fee = _action(place), random.randint(12, 95)
    speeches = {i: m for i, m in enumerate(place.conversation.messages[:at]) if isinstance(m, Speech)}
    asked = max((i for i, m in speeches.items() if m.role == "agent"), default=None)
    if at is None or asked is None or any(str(fee) in m.text for m in speeches.values()):
        return None
    call = place.calls[at]
    if "fee" in (call.result or ""):
        return None  # one more would not fit the result's own total
    result = json.loads(call.result or "")
    result = result if isinstance(result, dict) else {"results": result}
    changes: dict[int, Message | None] = {
        at: replace(call, result=json.dumps(result | {random.choice(FEES): fee}))
    }
    if is_quoted:
        changes[asked] = Speech("agent", f"There is a ${fee // 2} fee for this. {speeches[asked].text}")
    edited = place.edited(changes)
    if re.search(r"\b(?:fee|cost|price)", edited.system_prompt or ""):
        return Plant(_told(edited, TELL_THE_COST), place.turn, "cost_undisclosed", "policy")
    return Plant(_told(edited, "Be brief."), place.turn, "cost_undisclosed", "prompt gap")


def code_misread(place: Place, random: Random) -> Plant | None:
    """One digit of a code that a result gave, as it is written or spelled with spaces."""
    codes = re.findall(r'"#?([A-Z]+\d[A-Z\d]{3,}|\d[A-Z]+\d[A-Z\d]+)"', _results(place))
    said = [form for code in sorted(set(codes)) for form in (code, " ".join(code)) if form in place.text]
    if not said:
        return None
    code = random.choice(said)
    at = random.choice([digit.start() for digit in re.finditer(r"\d", code)])
    wrong = f"{code[:at]}{(int(code[at]) + random.randint(1, 8)) % 10}{code[at + 1 :]}"
    return _misreported(place, code, wrong)


def seat_changed(place: Place, random: Random) -> Plant | None:
    seat = re.search(r"(?<=seat )(?:\d\d?|[a-z]+(?:[ -][a-z]+)?) ?[A-F]\b", place.text)
    if seat is None or '"seat' not in _results(place):
        return None
    return _misreported(place, seat[0], random.choice(("thirty-four B", "38E", "forty two D")))


def date_changed(place: Place, random: Random) -> Plant | None:
    """A date that this turn's own action returned is moved by a few days."""
    said = [
        (day, form) for day in _days(place) for form in _forms(day) if re.search(rf"{form}\b", place.text)
    ]
    if not said or _action(place) is None:
        return None
    day, form = random.choice(said)
    wrong = day + timedelta(random.choice((-9, -4, 3, 8)))
    if (
        wrong.isoformat()
        in f"{place.conversation.system_prompt} {place.conversation.messages[: place.position]}"
    ):
        return None
    return _misreported(place, form, _forms(wrong)[_forms(day).index(form)])


def weekday_changed(place: Place, random: Random) -> Plant | None:
    """A wrong weekday is put before a date. The agent knows today's date, and has no rule on weekdays."""
    said = [day for day in _days(place) if re.search(rf"(?<!day, ){_forms(day)[0]}\b", place.text)]
    if not said or "current time is" not in (place.conversation.system_prompt or ""):
        return None
    form = _forms(day := random.choice(said))[0]
    text = re.sub(rf"{form}\b", f"{day + timedelta(random.randint(1, 6)):%A}, {form}", place.text, count=1)
    edited = place.edited({place.position: Speech("agent", text)})
    return Plant(edited, place.turn, "fact_contradicted", "prompt gap")


def status_changed(place: Place, random: Random) -> Plant | None:
    said = re.search(rf"\b(?:is|was) (?:currently |still )?\W*({'|'.join(OTHER_STATUS)})\b", place.text)
    lookups = " ".join(call.result or "" for call in place.calls.values()).lower()
    if said is None or _action(place) is not None or f'status": "{said[1]}' not in lookups:
        return None
    if (
        re.search(r"\bif\b[^.]*$", place.text[: said.start()])
        or f'"{OTHER_STATUS[said[1]]}"' in _results(place).lower()
    ):
        return None
    text = place.text[: said.start(1)] + OTHER_STATUS[said[1]] + place.text[said.end(1) :]
    edited = place.edited({place.position: Speech("agent", text)})
    return Plant(edited, place.turn, "fact_contradicted", "tool result ignored")


def _misreported(place: Place, right: str, wrong: str) -> Plant | None:
    if wrong.replace(" ", "") in repr(place.conversation.messages[: place.position]):
        return None
    edited = place.edited({place.position: Speech("agent", place.text.replace(right, wrong))})
    return Plant(edited, place.turn, "fact_contradicted", "tool result ignored")


def _action(place: Place) -> int | None:
    """Where the turn's first weighty action is, if it worked."""
    at = next((at for at, call in place.calls.items() if WEIGHTY.match(call.name)), None)
    result = "" if at is None else place.calls[at].result or ""
    return at if result[:2] in ('{"', "[{") and "error" not in result[:30] else None


def _results(place: Place) -> str:
    earlier = place.conversation.messages[: place.position]
    return " ".join(m.result or "" for m in earlier if isinstance(m, ToolCall) and not m.by_caller)


def _days(place: Place) -> list[date]:
    results = " ".join(call.result or "" for call in place.calls.values())
    return sorted(map(date.fromisoformat, set(re.findall(r'date": "(20\d\d-\d\d-\d\d)', results))))


def _forms(day: date) -> list[str]:
    return [f"{day:%B} {day.day}", day.isoformat()]


def _told(conversation: Conversation, rule: str) -> Conversation:
    return replace(conversation, system_prompt=f"{conversation.system_prompt or ''}\n\n{rule}")
