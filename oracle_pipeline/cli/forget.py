import re
from datetime import timedelta
from typing import Annotated

import typer

from oracle_pipeline.cli.options import Config, Home, open_runtime
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.writing.plain import counted


def command(
    conversation: Annotated[str | None, typer.Option(help="The conversation to remove.")] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Remove all that began longer ago, such as 90d or 12h.")
    ] = None,
    everywhere: Annotated[
        bool,
        typer.Option("--everywhere", help="Also remove what was quoted from them, and edit the replies."),
    ] = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Remove conversations for good. Their grades and decisions are kept."""
    from oracle_pipeline.storage.ledger.conversations import forgotten_ids
    from oracle_pipeline.workflows.ingest.forget import forget_older_than, forget_one

    with open_runtime(home, config) as runtime:
        if conversation is not None and older_than is None:
            ids = [runtime.store.ids.of(conversation)]
            entries = forget_one(runtime.store, ids[0])
        elif older_than is not None and conversation is None:
            cutoff = runtime.clock.now() - _age(older_than)
            entries = forget_older_than(runtime.store, cutoff)
            ids = forgotten_ids(runtime.ledger, cutoff) if everywhere else []
        else:
            raise OracleError("give either --conversation ID or --older-than AGE")
        print(f"Forgot {counted(len(entries), 'conversation')}. Grades and decisions are kept.")
        if everywhere:
            from oracle_pipeline.orchestration.forgetting import forget_everywhere

            print(f"Removed what was quoted from {counted(forget_everywhere(runtime, ids), 'turn')}.")


def _age(text: str) -> timedelta:
    match = re.fullmatch(r"([0-9]{1,5}) ?(d|days?|h|hours?)?", text.strip().lower())
    if match is None:
        raise OracleError(f"--older-than: {text!r} is not an age, such as 90d or 12h")
    return timedelta(hours=int(match[1]) * (1 if (match[2] or "d").startswith("h") else 24))
