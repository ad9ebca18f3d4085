import json
from typing import Annotated

import typer

from oracle_pipeline.cli.explain import show_turn
from oracle_pipeline.cli.options import Config, ConversationId, Home, TurnOrWorst, open_runner, open_runtime


def command(
    conversation: ConversationId,
    turn: TurnOrWorst = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the id and payload, and stop.")] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Decide again under today's catalog, and edit the reply.")
    ] = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Explain one turn, or a call, on request, whatever its age."""
    from oracle_pipeline.model.payload import turn_id
    from oracle_pipeline.workflows.explain.flag import find_turn, payload_of

    with open_runtime(home, config) as runtime:
        graded, found = find_turn(runtime.store, conversation, turn, runtime.catalog)
    if dry_run:
        print(turn_id(graded.conversation_id, found.key))
        print(json.dumps(payload_of(graded, found), indent=2))
        return
    with open_runner(home, config) as runner:
        outcome, started = runner.flag(conversation, turn, again)
    print(f"{started.turn_id if started else conversation}: {outcome}")
    if started and started.state != "refused":
        show_turn(started)
