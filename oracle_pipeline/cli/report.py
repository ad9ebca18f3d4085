"""`oracle report`"""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from oracle_pipeline.cli.nightly import parse_day
from oracle_pipeline.cli.options import Config, Home, note, open_runtime


def command(
    out: Annotated[
        Path | None, typer.Option(help="The file to write. Default: report.html in the Oracle's home.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Leave out earlier days.")] = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Write one HTML file, which works offline, on grades, causes and each low turn."""
    from oracle_pipeline.workflows.reports.report import write_report

    first_day = date.min if since is None else parse_day("--since", since)
    with open_runtime(home, config) as runtime:
        path = out or runtime.settings.home / "report.html"
        note("Writing the report...")
        write_report(runtime.store, runtime.clock, runtime.pinned.catalog, path, first_day)
    print(path)
