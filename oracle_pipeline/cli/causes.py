"""`oracle causes`"""

import json
from typing import Annotated

import typer

from oracle_pipeline.cli.options import AsJson, Config, Home, open_runtime
from oracle_pipeline.writing.plain import printable


def command(
    cause: Annotated[
        str | None, typer.Argument(help="A signature, or the start of one, to show that cause in detail.")
    ] = None,
    as_json: AsJson = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Rank the causes by turns affected and grade points lost."""
    from oracle_pipeline.workflows.reports.cause_listing import as_record, detail, overview, ranked_causes

    with open_runtime(home, config) as runtime:
        ledger, clock = runtime.ledger, runtime.clock
        ranked = ranked_causes(ledger, cause)
        if as_json:
            for one in ranked:
                print(json.dumps(as_record(ledger, clock, one, in_detail=cause is not None)))
        elif not ranked:
            print("No turn has been explained yet. Run `oracle ingest PATH`, then `oracle explain`.")
        elif cause is None:
            print(*map(printable, overview(runtime.store, clock, runtime.catalog, ranked)), sep="\n")
        else:
            print(*map(printable, detail(ledger, clock, runtime.catalog, ranked[0])), sep="\n")
