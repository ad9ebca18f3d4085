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
    home: Home = None,
    config: Config = None,
) -> None:
    """Remove conversations for good. Their grades and decisions are kept."""
    from oracle_pipeline.storage.ledger.conversations import entries_by_id, entries_older_than
    from oracle_pipeline.workflows.ingest.forget import forget

    with open_runtime(home, config) as runtime:
        if conversation is not None and older_than is None:
            entries = list(entries_by_id(runtime.ledger, [runtime.store.ids.of(conversation)]).values())
            if not entries:
                raise OracleError(f"conversation {runtime.store.ids.of(conversation)} is not stored")
        elif older_than is not None and conversation is None:
            entries = entries_older_than(runtime.ledger, runtime.clock.now() - _age(older_than))
        else:
            raise OracleError("give either --conversation ID or --older-than AGE")
        forget(runtime.store, entries)
    print(f"Forgot {counted(len(entries), 'conversation')}. Grades and decisions are kept.")


def _age(text: str) -> timedelta:
    match = re.fullmatch(r"([0-9]{1,5}) ?(d|days?|h|hours?)?", text.strip().lower())
    if match is None:
        raise OracleError(f"--older-than: {text!r} is not an age, such as 90d or 12h")
    return timedelta(hours=int(match[1]) * (1 if (match[2] or "d").startswith("h") else 24))
