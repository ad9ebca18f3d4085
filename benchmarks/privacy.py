"""What gets out of the details that are planted in real conversations, and what quotes still show."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from benchmarks.accuracy_sets import is_held_out_eva
from benchmarks.privacy_facts import fact_rows, read_facts
from oracle_pipeline.adapters.files.reading import Defaults, read_file
from oracle_pipeline.analysis.statements.commitments import commitments_in
from oracle_pipeline.analysis.statements.verbs import lexicon
from oracle_pipeline.analysis.turns import turn_speeches
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.model.conversation import Conversation, Speech, ToolCall
from oracle_pipeline.privacy.quotes import safe_quote
from oracle_pipeline.text.words import fold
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
MARKS = ("readable", "readable but for ids", "whole", "shown")
FIGURE = re.compile(r"\$\d(?:[\d,.]*\d)?|\b\d\d?(?::\d\d)? ?[AaPp][Mm]\b")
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
    planted = replace(conversation, messages=messages, people=plant.people)
    line = scan_conversation(planted, None)[-1]
    # A planted number can make the amount pass for arithmetic. The turn is then not low, and has no text.
    text = line.get("text") or safe_quote(speech.text, planted, None, figure="$7,391.17").text
    printed = json.dumps([line["findings"], text], ensure_ascii=False)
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


def harmless_quotes(conversations: list[Conversation]) -> Counter[str]:
    """Over every agent sentence, since any of them could be the one that fires."""
    counts = Counter[str]()
    for conversation in conversations:
        catalog = catalog_for(conversation, None)
        for speech in turn_speeches(conversation):
            for sentence in re.split(r"(?<=[.!?])\s+|\n+", speech.text):
                if re.search("[a-z]", sentence) and not PERSONAL.search(sentence):
                    said = commitments_in(fold(sentence), lexicon())
                    fired = (said[0].verb, *said[0].thing) if said else ()
                    figure = "" if said else "".join(FIGURE.findall(sentence)[:1])
                    quote = safe_quote(sentence, conversation, catalog, fired, figure).text or ""
                    for group in ("all", "firing") if said or figure else ("all",):
                        counts.update(f"{group} {mark}" for mark in ("", *marks_of(quote, sentence)))
    return counts


def marks_of(quote: str, sentence: str) -> Iterator[str]:
    """Readable: a whole clause, of four words or all that were said, with no gap or mask in it."""
    if quote:
        yield "shown"
        clause = quote.removeprefix("[...] ")
        if clause.endswith(" [...]") and clause_ends_there(clause.removesuffix(" [...]"), sentence):
            clause = clause.removesuffix(" [...]")
        if "[...]" not in clause and (clause == quote or len(clause.split()) >= 4):
            yield "readable but for ids"
            if "[" not in clause:
                yield "readable"
        if "[" not in quote:
            yield "whole"


def clause_ends_there(shown: str, sentence: str) -> bool:
    """Judged without the product's own splitter: punctuation or a conjunction must come next."""
    ending = r"\W+".join(re.findall(r"\w+", shown)[-3:])
    follows = r"\W*(?:[,;(.!?\u2014]| - |\b(?:and|but|so|or|because|since|if|once|when|which|while|as)\b)"
    return re.search(ending + follows, sentence) is not None


def harmless_rows(sets: dict[str, list[Conversation]]) -> Iterator[tuple[str, str]]:
    def shares(counts: Counter[str], group: str) -> str:
        whole = counts[f"{group} "]
        parts = (f"{counts[f'{group} {mark}'] / whole:.1%} {mark}" for mark in MARKS)
        return f"{', '.join(parts)}, of {whole:,}"

    by_set = {name: harmless_quotes(conversations) for name, conversations in sets.items()}
    total = sum(by_set.values(), Counter[str]())
    yield "Harmless sentences", shares(total, "all")
    yield from ((f"  {name}", shares(counts, "all")) for name, counts in by_set.items())
    yield "  with a statement or a figure", shares(total, "firing")


def read_sets(data: Path, share: slice, with_held_out: bool = False) -> dict[str, list[Conversation]]:
    def read(files: list[str]) -> list[Conversation]:
        records = (one for file in files for one in read_file(data / file, Defaults()))
        taken = [one for one in records if isinstance(one, Conversation)][share]
        return [one for one in taken if with_held_out or not is_held_out_eva(one.id)]

    return {name: read(files) for name, files in FILES.items()}


def measure(data: Path = DATA, rounds: int = 100, with_held_out: bool = False) -> list[tuple[str, str]]:
    """Rows of a measure and its result."""
    everything = [one for of_set in read_sets(data, slice(None), with_held_out).values() for one in of_set]
    # Every second conversation was kept from the making of the word list.
    unseen = read_sets(data, slice(1, None, 2), with_held_out)
    return [*fact_rows(read_facts()), *planted_rows(everything, rounds), *harmless_rows(unseen)]


if __name__ == "__main__":
    for label, result in measure():
        print(f"{label:<34}{result}")
