from typing import Annotated

import typer

from oracle_pipeline.cli.options import Config, Home, open_runtime
from oracle_pipeline.model.errors import OracleError


def command(
    original: Annotated[str | None, typer.Argument(help="A conversation's id, as its source has it.")] = None,
    key: Annotated[
        bool, typer.Option("--key", help="Print the store's secret key, for ORACLE_ID_KEY.")
    ] = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Print the id under which a conversation is stored and shown."""
    if key == (original is not None):
        raise OracleError("give either an id or --key")
    with open_runtime(home, config) as runtime:
        ids = runtime.store.ids
        answer = ids.key if original is None else ids.of(original)
    if answer is None:
        raise OracleError(
            "this store was in use before ids had a key, so it has none: leave ORACLE_ID_KEY unset"
        )
    print(answer)
