"""Plants sensitive facts in the sentence that fires, and looks for them by every route out of the store."""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow.parquet as pq

from oracle_pipeline.demo.workspace import Workspace
from oracle_pipeline.local_runs import LocalRunner
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.model.conversation import Conversation, Speech, ToolSpec
from oracle_pipeline.privacy.bundles import under_todays_rules
from oracle_pipeline.privacy.quotes import safe_quote
from oracle_pipeline.settings import Settings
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


def all_that_is_written(sentences: list[str]) -> str:
    """By the real pipeline: ledger, tables, Dagster's storage, replies, pull requests, commits and evals."""
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        workspace.create(datetime.now(UTC) - timedelta(days=1))
        calls = (
            {"briefing": {}, "messages": [{"role": m.role, "text": m.text} for m in messages_of(said)]}
            for said in sentences
        )
        path = workspace.calls / "planted.jsonl"
        path.write_text("".join(f"{json.dumps(call)}\n" for call in calls))
        home = workspace.home / "home"
        settings = Settings(home, workspace.config)
        environment = {name: value for name, value in settings.environment.items() if name != "DAGSTER_HOME"}
        with LocalRunner(replace(settings, environment=environment)) as runner:
            runner.ingest([path])
            runner.catch_up()
        log = ["git", "-C", str(workspace.fleet), "log", "--patch", "--all", "--not", "main"]
        commits = subprocess.run(log, capture_output=True, text=True, check=True).stdout
        if "evals/" not in commits:
            raise AssertionError("no fix was drafted, so pull requests were not tested")
        return (commits + text_of(home, but="conversations")).lower()


def text_of(home: Path, but: str = "") -> str:
    files = [path for path in home.rglob("*") if path.is_file() and path.relative_to(home).parts[0] != but]
    return "\n".join(
        str(pq.ParquetFile(path).read().to_pylist())
        if path.suffix == ".parquet"
        # In a database, only runs of text: two stray bytes can spell anything.
        else " ".join(re.findall(r"[ -~]{12,}", path.read_text("latin-1")))
        for path in files
    )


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
        ours, written = all_that_is_written(list(CONTROLS)), all_that_is_written([f.said for f in facts])
        for fact in facts:
            # A bare number turns up in timestamps and counts, so it must stand in prose.
            out = {
                one
                for one in found_in(written, fact)
                if not one.isdigit() or re.search(rf"(?:[a-z] |\$){one}\b", written)
            }
            yield "the home, pull requests and commits", fact, out and out - found_in(ours, fact)


def fact_rows(facts: list[Fact]) -> Iterator[tuple[str, str]]:
    results = list(leaks_of(facts))
    leaked = {fact for _, fact, out in results if out}
    yield "Planted facts that get out", f"{len(leaked)} of {len(facts)}"
    yield "  in a turn that is graded low", str(sum(bundle_of(fact.said) is not None for fact in facts))
    by_route = Counter(route for route, _, out in results if out)
    yield from ((f"  {route}", str(by_route[route])) for route in dict.fromkeys(row[0] for row in results))
