"""`oracle replay`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oracle_pipeline.cli.options import (
    REFUSED_INPUT,
    WORSE,
    Config,
    Home,
    ToolsFile,
    input_defaults,
    note,
    open_runtime,
)
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.writing.plain import counted

if TYPE_CHECKING:
    from oracle_pipeline.workflows.replay.outcome import Outcome


def command(
    names: Annotated[
        list[str],
        typer.Argument(metavar="[CAUSE] [OLD NEW]", help="A cause's signature, two git refs, or all three."),
    ],
    calls: Annotated[
        list[Path] | None, typer.Option(help="Sample turns from this file or folder, not from the store.")
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option(min=1, help="Replies to a turn under each version. Default: fixes.model_samples"),
    ] = None,
    turns: Annotated[
        int | None, typer.Option(min=1, help="Good turns to sample for an agent. Default: fixes.replay_turns")
    ] = None,
    max_requests: Annotated[int | None, typer.Option(min=1, help="Default: fixes.max_requests")] = None,
    tools: ToolsFile = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Rerun real turns on your model with the old prompt and the new. Exits 1 if the new is worse.

    \b
    oracle replay CAUSE            its fix, against what that started from
    oracle replay OLD NEW          every agent that differs between two git refs
    oracle replay CAUSE OLD NEW    a fix of your own
    """
    from oracle_pipeline.adapters.catalog_source import read_working_tree
    from oracle_pipeline.workflows.real_calls import calls_in
    from oracle_pipeline.workflows.replay.request import Request, replay

    if len(names) > 3:
        raise OracleError("replay takes a cause, two git refs, or a cause and then two refs")
    refused: list[str] = []
    with open_runtime(home, config) as runtime:
        catalog = read_working_tree(runtime.settings) or runtime.catalog
        fixes, defaults = catalog.fixes, input_defaults(catalog, tools)
        given = calls_in(calls, defaults, refused.append) if calls else None
        request = Request(
            cause=names[0] if len(names) != 2 else None,
            refs=(names[-2], names[-1]) if len(names) > 1 else None,
            calls=(call.conversation for call in given) if given else None,
            tools=defaults.tools or (),
            settings=replace(
                fixes,
                model_samples=samples or fixes.model_samples,
                replay_turns=turns or fixes.replay_turns,
                max_requests=max_requests or fixes.max_requests,
            ),
        )
        try:
            outcome = replay(runtime.store, runtime.hosts, request, note)
        finally:
            for line in refused:
                note(line)
    if outcome is None:
        print("No agent's prompt or tools differ between the two, so there is nothing to replay.")
        return
    _print(outcome)
    raise typer.Exit(WORSE if outcome.worse else REFUSED_INPUT if refused else 0)


def _print(outcome: "Outcome") -> None:
    from oracle_pipeline.workflows.replay.outcome import HEADINGS
    from oracle_pipeline.workflows.reports.text_table import aligned

    turns, requests = counted(len(outcome.replayed), "turn"), counted(outcome.requests, "request")
    print(f"Replayed {turns}, {counted(outcome.samples, 'time')} under each version, in {requests}.\n")
    print(*aligned(HEADINGS, list(outcome.rows()), ["old", "new"]), "", *outcome.caveats, sep="\n")
    print(outcome.verdict)
