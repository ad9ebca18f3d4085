"""`oracle sql`"""

import sys
from typing import Annotated

import typer

from oracle_pipeline.cli.options import Config, Home, note, open_runtime
from oracle_pipeline.model.errors import OracleError


def command(
    query: Annotated[str, typer.Argument(help="One SELECT, in DuckDB's SQL. Try: SHOW TABLES")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON per row.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV that is safe in a spreadsheet.")] = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Query the analyst tables. Nothing can be changed."""
    from oracle_pipeline.storage.query import run_query
    from oracle_pipeline.workflows.reports.query_output import write_csv, write_json, write_table

    if as_json and as_csv:
        raise OracleError("sql: choose --json or --csv, not both")
    write = write_json if as_json else write_csv if as_csv else write_table
    with open_runtime(home, config) as runtime, run_query(runtime.store.tables, query) as result:
        write(result, sys.stdout)
    if not runtime.settings.store and not runtime.settings.home.exists():
        note(f"Nothing is stored in {runtime.settings.home}, so every table is empty.")
