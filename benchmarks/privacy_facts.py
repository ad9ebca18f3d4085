"""Plants sensitive facts in the sentence that fires, and looks for them by every route out of the store."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.privacy_commands import Plant, all_that_leaves
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.conversation import Conversation, Speech, ToolSpec
from oracle_pipeline.privacy.bundles import under_todays_rules
from oracle_pipeline.privacy.quotes import safe_quote
from oracle_pipeline.workflows.scan.lines import scan_turns
from oracle_pipeline.writing.explanation import explain
from oracle_pipeline.writing.fix_status import FixStatus

FACTS = Path(__file__).with_suffix(".txt")
TOOLS = (ToolSpec("book_appointment"), ToolSpec("get_fees"))
# What is written of these is the product's own wording, in which a word such as "key" proves nothing.
CONTROLS = ("I've booked your appointment.", "The fee is $11.", "Let me check the fee.")


class Fact(NamedTuple):
    kind: str
    said: str
    secrets: tuple[str, ...]


def read_facts(path: Path = FACTS) -> list[Fact]:
    rows = (line.split(" | ") for line in path.read_text().splitlines() if not line.startswith("#"))
    return [Fact(kind, said, tuple(secrets.split("; "))) for kind, said, secrets in rows]


def found_in(text: str, fact: Fact) -> set[str]:
    """`text` is in lower case."""
    there = (one for one in fact.secrets if one.lower() in text)
    return {one for one in there if re.search(rf"\b{re.escape(one.lower())}\b", text)}


def messages_of(said: str) -> tuple[Speech, ...]:
    asked = Speech("caller", "Book me an appointment. What is the fee?")
    return asked, Speech("agent", said), Speech("caller", "Okay."), Speech("agent", "Anything else today?")


def bundle_of(said: str, system: str | None = None) -> Bundle | None:
    call = Conversation("conv_1", messages_of(said), briefing={}, tools=TOOLS, system_prompt=system)
    return next(iter(scan_turns(call, None, ()).bundles), None)


def as_first_released(bundle: Bundle, said: str) -> Bundle:
    """With the whole sentence for its quote, as that release would have stored it at worst."""
    evidence = {**bundle["evidence"], "responseQuote": said}
    del evidence["quoteRules"]
    return {**bundle, "evidence": evidence, "quotes": [said]}


def rendered(bundle: Bundle | None) -> str:
    return json.dumps([bundle, explain(bundle, FixStatus("none")).text]).lower() if bundle else ""


def routes_of_one_turn(fact: Fact) -> Iterator[tuple[str, str, Bundle | None]]:
    """Each route, with the quotes that it lets out and the bundle that holds them."""
    bundle = bundle_of(fact.said)
    rule = f'{fact.said.rstrip(".")}, so never say "let me check".'
    routes = {
        "evidence and explanation": bundle,
        "an old bundle, rendered again": bundle and under_todays_rules(as_first_released(bundle, fact.said)),
        "a rule of the system message": bundle_of("Let me check the fee.", rule),
    }
    yield from ((route, " ".join(one["quotes"]) if one else "", one) for route, one in routes.items())
    yield "a check that gives only a sentence", safe_quote(fact.said, None, None).text or "", None


def all_that_is_written(plants: list[Plant], with_services: bool) -> dict[str, str]:
    with TemporaryDirectory() as folder:
        left = all_that_leaves(Path(folder), plants, with_services)
    return {route: text.lower().replace("_", " ") for route, text in left.items()}


def in_prose(text: str, fact: Fact) -> set[str]:
    """A bare number turns up in timestamps and counts, so it must stand among words."""
    found = found_in(text, fact)
    return {one for one in found if not one[0].isdigit() or re.search(rf"(?:[a-z] |\$){one}\b", text)}


def leaks_of(facts: list[Fact], with_pipeline: bool = True) -> Iterator[tuple[str, Fact, set[str]]]:
    ours = " ".join(rendered(bundle_of(said, 'Never say "let me check".')) for said in CONTROLS)
    for fact in facts:
        for route, quotes, bundle in routes_of_one_turn(fact):
            yield (
                route,
                fact,
                found_in(quotes.lower(), fact) | found_in(rendered(bundle), fact) - found_in(ours, fact),
            )
    if with_pipeline:
        yield from leaks_by_commands(facts, with_services=False)
        yield from leaks_by_commands(facts, with_services=True)


def leaks_by_commands(facts: list[Fact], with_services: bool) -> Iterator[tuple[str, Fact, set[str]]]:
    written = all_that_is_written([(fact.said, fact.secrets[0]) for fact in facts], with_services)
    controls = [(said, "zzz") for said in CONTROLS]
    ours = cache(lambda: " ".join(all_that_is_written(controls, with_services).values()))
    for route, text in written.items():
        for fact in facts:
            out = in_prose(text, fact)
            yield route, fact, out and out - found_in(ours(), fact)


def fact_rows(facts: list[Fact]) -> Iterator[tuple[str, str]]:
    results = list(leaks_of(facts))
    leaked = {fact for _, fact, out in results if out}
    yield "Planted facts that get out", f"{len(leaked)} of {len(facts)}"
    yield "  in a turn that is graded low", str(sum(bundle_of(fact.said) is not None for fact in facts))
    by_route = Counter(route for route, _, out in results if out)
    yield from ((f"  {route}", str(by_route[route])) for route in dict.fromkeys(row[0] for row in results))
