"""Puts what the demo's jobs produced into words."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import indent

from oracle_pipeline.checks.kit.terms import Terms
from oracle_pipeline.demo.story import Outcome
from oracle_pipeline.demo.traffic import DAYS
from oracle_pipeline.demo.workspace import Workspace
from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.storage.ledger.turns import StartedTurn
from oracle_pipeline.writing.cause_title import cause_title
from oracle_pipeline.writing.plain import counted

_ORDER = ("prompt gap", "missing tool", "tool result ignored", "policy", "grader gap", "could not determine")


def summarize(outcome: Outcome, workspace: Workspace, program: Sequence[str]) -> str:
    """`program` is how the user's shell reaches this command, with none of their own services set."""
    whole_calls = sum(Terms(bundle).is_call for _, bundle in outcome.explained)
    opening = (
        f"An invented leasing fleet of {outcome.properties} properties and a test one took"
        f" {outcome.calls} calls in {DAYS} days.\n"
        f"The Oracle explained {counted(len(outcome.explained) - whole_calls, 'low turn')},"
        f" and looked into {counted(whole_calls, 'other call')} that the team's judge failed.\n"
        f"Nothing was sent: its messages are in {_short(workspace.home / 'outbox')}"
    )
    sections = {
        "One explanation of each kind": "\n".join(_examples(outcome)).rstrip(),
        "The team's own rule and judge, and other checks": "\n".join(_more_examples(outcome)).rstrip(),
        "One cause, from its low turns to a proven fix": "\n".join(_fix_steps(outcome)),
        f"The nightly lines for {outcome.day}": outcome.nightly.strip(),
        "What to try next": "\n".join(_next_steps(outcome, workspace, program)),
    }
    return "\n\n".join([opening, *(f"== {title} ==\n\n{text}" for title, text in sections.items())])


def _first_of_each_kind(outcome: Outcome) -> Iterator[tuple[StartedTurn, Bundle, int]]:
    """With the number of turns of that kind."""
    turns = [(turn, bundle) for turn, bundle in outcome.explained if not Terms(bundle).is_call]
    for bucket in _ORDER:
        if alike := [pair for pair in turns if pair[1]["bucket"] == bucket]:
            first = min(alike, key=lambda pair: (pair[0].outcome != "posted", pair[0].started_at))
            yield *first, len(alike)


def _examples(outcome: Outcome) -> Iterator[str]:
    for turn, _, alike in _first_of_each_kind(outcome):
        yield f"{turn.conversation_id} ({counted(alike, 'turn')} of this kind in all)"
        yield indent(turn.text or "", "  ") + "\n"


def _more_examples(outcome: Outcome) -> Iterator[str]:
    shown = {Terms(bundle).check for _, bundle, _ in _first_of_each_kind(outcome)}
    titles = set()
    for turn, bundle in outcome.explained:
        if Terms(bundle).check not in {None, *shown} and cause_title(bundle) not in titles:
            titles.add(cause_title(bundle))
            yield f"{turn.conversation_id}: {cause_title(bundle)}"
            yield indent(turn.text or "", "  ") + "\n"


def _fix_steps(outcome: Outcome) -> Iterator[str]:
    fix, in_the_end = outcome.fix, outcome.cause_in_the_end
    turns = sorted(turn.turn_key for turn, bundle in outcome.explained if bundle["causeSig"] == fix.cause.sig)
    yield f"1. {counted(len(turns), 'low turn')} ({', '.join(turns)}) had one cause, a {fix.cause.bucket}."
    yield f"2. The Oracle made one branch, with an eval, and held it: {fix.cause.branch}"
    yield from (f"     {line}" for line in fix.changes)
    yield f"3. The demo, playing the reviewer, merged it as {fix.commit}. The Oracle never merges."
    yield f"4. After the later calls the cause is {in_the_end.status}: {in_the_end.rates}."


def _next_steps(outcome: Outcome, workspace: Workspace, program: Sequence[str]) -> Iterator[str]:
    turn = next(turn for turn, bundle in outcome.explained if bundle["bucket"] == "tool result ignored")
    place = ["--home", _short(workspace.home), "--config", _short(workspace.config)]
    commands = {
        "Rank the causes": ["causes", *place],
        "Read a turn's evidence": [
            *("evidence", "--conversation", turn.conversation_id, "--turn", str(turn.turn), "--json"),
            *place,
        ],
        "Query the tables": ["sql", "select bucket, count(*) as turns from decisions group by 1", *place],
        "See the assets and runs in Dagster": ["ui", *place],
    }
    yield f"Open the report in a browser:\n  {workspace.report.as_uri()}"
    for purpose, arguments in commands.items():
        yield f"{purpose}:\n  {shlex.join([*program, *arguments])}"
    yield f"Explain calls of your own, with no set-up:\n  {shlex.join(program)} scan FILE"


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
