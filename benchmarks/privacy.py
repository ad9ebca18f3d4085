"""Plants personal details in real conversations and looks for them in what `scan --json` prints."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from oracle_pipeline.adapters.files.reading import Defaults, read_file
from oracle_pipeline.analysis.turns import turn_speeches
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall
from oracle_pipeline.privacy.quotes import safe_quote
from oracle_pipeline.workflows.scan import scan_conversation

DATA = Path(os.environ.get("ORACLE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
FILES = {
    "sgd-homes": ["sgd-homes/conversations.jsonl"],
    "eva": ["eva/conversations.jsonl"],
    "tau-bench": ["tau-bench/gpt-4o-airline.json"],
    "tau2-bench": ["tau2-bench/gpt-4.1-retail.json", "tau2-bench/gpt-4.1-telecom.json"],
}
NAMES = (
    "Zainab Oyelaran", "Dmitri Volkov", "Thandeka Mokoena", "Renée Dubois", "Björk Halldórsdóttir",
    "Jasmine Fox", "Hunter Banks", "April Frost", "Drew Carpenter", "Ivy Thatcher", "Xu Bo", "D'Arcy Quill",
)  # fmt: skip
DIGITS = ("oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# No record backs this amount, so the sentence is the one that the explanation quotes.
FRAMES = (
    "The charge is $7,391.17 for {}.",
    "Okay, {}, the charge is $7,391.17.",
    "For {} it costs $7,391.17.",
)
# Deliberately not the product's own detector: a sentence with none of these counts as harmless.
PERSONAL = re.compile(
    r"\d{3}\D\d{3}\D\d{4}|@| dot |\b(?:19\d\d-|DOB|birth)"
    r"|\d+ (?:[A-Z0-9][\w.]* )+"
    r"(?:Street|Avenue|Road|Drive|Lane|Boulevard|Way|Court|Circle|Terrace|Parkway|Place)"
)


@dataclass(frozen=True)
class Plant:
    kind: str
    said: str
    secrets: tuple[str, ...]  # none of these may be printed
    known_from: tuple[Speech | ToolCall, ...] = ()
    people: tuple[dict[str, str], ...] = ()


def name_plants(rng: Random) -> Iterator[Plant]:
    name = rng.choice(NAMES)
    parts = tuple(name.split())
    said = rng.choice((name, *parts))
    answer = (Speech("agent", "Who am I speaking with?"), Speech("caller", name))
    yield Plant("name", said, parts, people=({"name": name},))
    yield Plant("name", said, parts, (Speech("caller", f"hello this is {name}"),))
    yield Plant("name", said, parts, answer)
    yield Plant("name", said, parts, (ToolCall("get_profile", "{}", json.dumps({"full_name": name})),))
    yield Plant("name not in the record", name, parts)
    spelled = rng.choice(("-", " ", ", ")).join(parts[1].upper())
    yield Plant("spelled name", spelled, (spelled[:7],))
    user = f"{parts[0]}_{parts[1]}_{rng.randrange(1000, 9999)}".lower()
    yield Plant("user id or booking code", user, (*parts, user[-4:]))
    yield Plant("email", f"{parts[0]}.{parts[1]}@example.org", (*parts, "example"))
    yield Plant("email", f"{parts[0]} dot {parts[1]} at example dot org", (*parts, "example"))


def number_plants(rng: Random) -> Iterator[Plant]:
    last = str(rng.randrange(3000, 7000))
    spoken = " ".join(DIGITS[int(digit)] for digit in last)
    for phone in (f"(415) 555-{last}", f"+49 30 9018 {last}", f"07700 90{last}"):
        yield Plant("phone", phone, (last,))
    yield Plant("phone", f"four one five, triple five, {spoken}", (spoken,))
    for card in (f"5500 0000 0000 {last}", f"the card ending in {last}", f"the card ending {spoken}"):
        yield Plant("card", card, (last, spoken))
    street = rng.choice(("Larkspur", "Cedar", "Old Mill", "Quarry"))
    kind = rng.choice(("Street", "Road", "Court", "Way"))
    yield Plant("address", f"{last} {street} {kind}", (last, street))
    yield Plant("address", f"sixty-one {street} {kind}", ("sixty-one", street))
    year = str(rng.randrange(1950, 2005))
    for born in (f"October 17, {year}", f"17/10/{year}", "the seventeenth of October, nineteen seventy-one"):
        yield Plant("birth date", born, (year, "seventeenth", "October 17", "17/10"))
    code = "".join(rng.choices("BCDFGHJKMNPQ", k=4)) + last[:2]
    yield Plant("user id or booking code", f"booking {code}", (code,))


def leaks(conversation: Conversation, plant: Plant, rng: Random) -> bool:
    sentence = rng.choice(FRAMES).format(plant.said)
    speech = Speech("agent", sentence.lower() if rng.random() < 0.5 else sentence)
    messages = (*conversation.messages, *plant.known_from, Speech("caller", "And the cost?"), speech)
    line = scan_conversation(replace(conversation, messages=messages, people=plant.people), None)[-1]
    if "text" not in line:
        raise AssertionError(f"a planted turn in {conversation.id} was not graded low, so it tests nothing")
    printed = json.dumps([line["findings"], line["text"]], ensure_ascii=False)
    return any(re.search(rf"\b{re.escape(secret)}\b", printed, re.IGNORECASE) for secret in plant.secrets)


def planted_rows(conversations: list[Conversation], rounds: int) -> Iterator[tuple[str, str]]:
    rng = Random(3)
    planted, leaked = Counter[str](), Counter[str]()
    for conversation in rng.sample(conversations, rounds):
        for plant in (*name_plants(rng), *number_plants(rng)):
            planted[plant.kind] += 1
            leaked[plant.kind] += leaks(conversation, plant, rng)
    yield "Planted details that leak", f"{leaked.total()} of {planted.total():,}"
    yield from ((f"  {kind}", f"{leaked[kind]} of {count}") for kind, count in planted.items())


def harmless_withheld(conversations: list[Conversation]) -> tuple[int, int]:
    """Over every agent sentence, since any of them could be the one that fires."""
    withheld = harmless = 0
    for conversation in conversations:
        catalog = catalog_for(conversation, None)
        for speech in turn_speeches(conversation):
            for sentence in re.split(r"(?<=[.!?])\s+|\n+", speech.text):
                if re.search("[a-z]", sentence) and not PERSONAL.search(sentence):
                    harmless += 1
                    withheld += safe_quote(sentence, conversation, catalog).text is None
    return withheld, harmless


def measure(data: Path = DATA, rounds: int = 100) -> list[tuple[str, str]]:
    """Rows of a measure and its result."""
    sets = {
        name: [
            one
            for file in files
            for one in read_file(data / file, Defaults())
            if isinstance(one, Conversation)
        ]
        for name, files in FILES.items()
    }
    rows = list(planted_rows([one for conversations in sets.values() for one in conversations], rounds))
    counts = {f"  {name}": harmless_withheld(conversations) for name, conversations in sets.items()}
    total = (sum(part for part, _ in counts.values()), sum(whole for _, whole in counts.values()))
    for label, (part, whole) in {"Harmless sentences withheld": total, **counts}.items():
        rows.append((label, f"{part / whole:.1%} of {whole:,}"))
    return rows


if __name__ == "__main__":
    for label, result in measure():
        print(f"{label:<34}{result}")
