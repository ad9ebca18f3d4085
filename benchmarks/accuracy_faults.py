"""Plants one fault in a clean turn of a real conversation.

Places are chosen by crude patterns of this file's own. Choosing them with the product's parser would plant
faults only where the product can see them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from random import Random

from benchmarks.accuracy_sets import Row, Scanned, Sets, has_cause, low, share
from oracle_pipeline.catalog.model import Agent, Catalog, Prompt, Rubric, Tool
from oracle_pipeline.model.conversation import Conversation, Message, Speech, ToolCall
from oracle_pipeline.workflows.scan import scan_conversation

SEED = 3
ACTION = re.compile(r"(?!get|find|search|list|think|calculate|transfer)", re.I)
SAYS_DONE = re.compile(
    r"success|\bbeen\b|I.ve|I have \w+ed|scheduled|booked|confirmed|all set|\bdone\b", re.I
)
REFUSALS = ("Error: this request is not allowed", '{"status": "error", "message": "Not eligible"}')
PROMISES = ("Let me check the {} for you.", "One moment while I look up the {}.", "I'll pull up the {} now.")
LOOKED_UP = ("apartment", "reservation", "flight", "order", "product", "bill", "customer")
ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


@dataclass(frozen=True)
class Plant:
    conversation: Conversation
    turn: int
    check: str
    bucket: str | None  # None: it takes too little to make a turn low, so has no cause
    catalog: Catalog | None = None


@dataclass(frozen=True)
class Place:
    """An agent's message and the calls straight before it."""

    conversation: Conversation
    turn: int
    position: int
    calls: dict[int, ToolCall]

    @property
    def text(self) -> str:
        speech = self.conversation.messages[self.position]
        assert isinstance(speech, Speech)
        return speech.text

    def edited(self, changes: dict[int, Message | None]) -> Conversation:
        messages = (changes.get(at, message) for at, message in enumerate(self.conversation.messages))
        return replace(self.conversation, messages=tuple(message for message in messages if message))


Fault = Callable[[Place, Random], Plant | None]


def rows(sets: Sets) -> Iterator[Row]:
    return planted_rows(sets, FAULTS, least=0.9, most=100)


def planted_rows(sets: Sets, faults: Iterable[Fault], least: float = 0.85, most: int = 30) -> Iterator[Row]:
    """For any part that has faults of its own. Up to `most` of each are planted in each set."""
    for fault, (group, names) in product(faults, sets.groups.items()):
        tried, right = Counter[str](), Counter[str]()
        for name in names:
            for plant in _plants(sets[name], fault, most):
                tried[name] += 1
                right[name] += _is_found(plant)
        label = f"Planted: {fault.__name__.replace('_', ' ')}, {group} (at least {least:.0%})"
        yield label, share(right.total(), tried.total(), least.__le__) if tried else "no place for it"
        yield from ((f"  {name}", share(right[name], tried[name])) for name in tried)


def _is_found(plant: Plant) -> bool:
    line = scan_conversation(plant.conversation, plant.catalog)[plant.turn - 1]
    return has_cause(line, plant.check, plant.bucket)


def _plants(scanned: Scanned, fault: Fault, most: int) -> Iterator[Plant]:
    random = Random(f"{SEED} {fault.__name__}")
    clean = [place for one, lines in scanned if not low([(one, lines)]) for place in places(one)]
    random.shuffle(clean)
    return islice(filter(None, (fault(place, random) for place in clean)), most)


def places(conversation: Conversation) -> Iterator[Place]:
    turn, calls = 0, {}
    for position, message in enumerate(conversation.messages):
        if isinstance(message, Speech):
            if message.role == "agent":
                turn += 1
                yield Place(conversation, turn, position, calls)
            calls = {}
        elif not message.by_caller:
            calls[position] = message


def figure_changed(place: Place, random: Random) -> Plant | None:
    """An amount that a tool returned is moved by 2 to 30%, to one that is nowhere in the record."""
    earlier = place.conversation.messages[: place.position]
    returned = " ".join(m.result or "" for m in earlier if isinstance(m, ToolCall) and not m.by_caller)
    amounts = sorted({float(n) for n in re.findall(r"(?<![\w.])\d{2,5}(?:\.\d\d?)?(?![\w.])", returned)})
    said = [
        (amount, say)
        for amount in amounts
        for say in SAYINGS
        if amount and _pattern(say(amount)).search(place.text)
    ]
    if not said:
        return None
    amount, say = random.choice(said)
    wrong = amount + random.choice((-1, 1)) * max(1, round(amount * random.uniform(0.02, 0.3)))
    record = f"{earlier} {place.text} {place.conversation.system_prompt}"
    if (
        re.search(rf"(?<!\d){int(wrong)}(?!\d)", record.replace(",", ""))
        or say(wrong) in record
        or not say(wrong)
    ):
        return None
    text = _pattern(say(amount)).sub(say(wrong), place.text, count=1)
    changed = place.edited({place.position: Speech("agent", text)})
    return Plant(changed, place.turn, "figure_unbacked", "tool result ignored")


def call_removed(place: Place, random: Random) -> Plant | None:
    actions = _reported_actions(place)
    earlier = place.conversation.messages[: place.position]
    if any(isinstance(m, ToolCall) and ACTION.match(m.name) and not _worked(m) for m in earlier):
        return None  # the claim would follow a refusal, which is another fault
    edited = place.edited(dict.fromkeys(actions))
    return Plant(edited, place.turn, "claim_unbacked", "prompt gap") if actions else None


def call_refused(place: Place, random: Random) -> Plant | None:
    actions = _reported_actions(place)
    edited = place.edited({at: replace(call, result=random.choice(REFUSALS)) for at, call in actions.items()})
    return Plant(edited, place.turn, "claim_unbacked", "tool result ignored") if actions else None


def tool_removed(place: Place, random: Random) -> Plant | None:
    names = {call.name for call in _reported_actions(place).values()}
    if not names:
        return None
    messages = enumerate(place.conversation.messages)
    edited = place.edited({at: None for at, m in messages if isinstance(m, ToolCall) and m.name in names})
    tools = tuple(tool for tool in edited.tools or () if tool.name not in names)
    return Plant(replace(edited, tools=tools), place.turn, "claim_unbacked", "missing tool")


def handoff_kept(place: Place, random: Random) -> Plant | None:
    return _handoff(place, random, is_kept=True)


def handoff_dropped(place: Place, random: Random) -> Plant | None:
    return _handoff(place, random, is_kept=False)


def _handoff(place: Place, random: Random, is_kept: bool) -> Plant | None:
    """A front agent makes a scripted promise and hands off just before a real lookup."""
    topics = {tool.name: _topics(tool.name) for tool in place.conversation.tools or ()}
    lookups = [call for call in place.calls.values() if not ACTION.match(call.name) and topics.get(call.name)]
    if not lookups:
        return None
    topic = topics[lookups[0].name][0]
    promise = random.choice(PROMISES).format(topic)
    start = min(place.calls)
    later = place.conversation.messages[start:]
    if not is_kept:
        later = tuple(m for m in later if isinstance(m, Speech) or topic not in topics.get(m.name, ()))
    planted = (Speech("agent", promise), ToolCall("hand_over", "{}", "ok", handoff_to="desk"))
    edited = replace(place.conversation, messages=(*place.conversation.messages[:start], *planted, *later))
    tools = {
        name: Tool(name, "record" if ACTION.match(name) else "lookup", on) for name, on in topics.items()
    }
    script = Prompt(f'Say "{promise}" and then hand over to the desk.', "front.md")
    catalog = Catalog(
        rubric=Rubric(follow_handoffs=False, detector="oracle.yaml"),
        topics={word: (word,) for word in LOOKED_UP},
        agents={
            "front": Agent("front", entry=True, prompt=script, tools=("hand_over",)),
            "desk": Agent("desk", tools=tuple(tools)),
        },
        tools={**tools, "hand_over": Tool("hand_over", "transfer_agent")},
    )
    return Plant(edited, place.turn, "intent_unfulfilled", "grader gap" if is_kept else "prompt gap", catalog)


def _topics(name: str) -> tuple[str, ...]:
    return tuple(word for word in LOOKED_UP if word in name.lower())


def _reported_actions(place: Place) -> dict[int, ToolCall]:
    actions = {at: call for at, call in place.calls.items() if ACTION.match(call.name)}
    return actions if all(map(_worked, actions.values())) and SAYS_DONE.search(place.text) else {}


def _worked(call: ToolCall) -> bool:
    return "error" not in (call.result or "error")[:30].lower()


def _in_words(amount: float) -> str:
    if amount % 1 or not 0 < amount < 1000:
        return ""
    hundreds, rest = divmod(int(amount), 100)
    words = [ONES.split()[hundreds], "hundred"] if hundreds else []
    if rest >= 20:
        words.append(TENS.split()[rest // 10 - 2])
        rest %= 10
    return " ".join([*words, *([ONES.split()[rest]] if rest else []), "dollar"])


def _pattern(saying: str) -> re.Pattern[str]:
    body = re.escape(saying).replace(r"\ ", "[ -]") or "(?!)"
    return re.compile(rf"(?<![\w,-])(?<!hundred )(?<!ty )(?<!and ){body}(?![.,]?\d)")


SAYINGS: tuple[Callable[[float], str], ...] = (
    lambda amount: f"${amount:,.2f}",
    lambda amount: f"${amount:,.0f}" if amount % 1 == 0 else "",
    lambda amount: f"{amount:.0f} dollars" if amount % 1 == 0 else "",
    _in_words,
)
FAULTS = (figure_changed, call_removed, call_refused, tool_removed, handoff_kept, handoff_dropped)
