"""`oracle compare`"""

import json
from typing import Annotated

import typer

from oracle_pipeline.cli.options import (
    REFUSED_INPUT,
    WORSE,
    AsJson,
    Config,
    FormatName,
    Home,
    PropertyId,
    SpeechOnly,
    ToolsFile,
    input_defaults,
    note,
    open_runtime,
)

Calls = Annotated[
    str, typer.Argument(help="A file or folder of calls; or, in the store, a day, FROM..TO or a commit.")
]


def command(
    before: Calls,
    after: Calls,
    as_json: AsJson = False,
    tools: ToolsFile = None,
    property_id: PropertyId = None,
    format_name: FormatName = None,
    speech_only: SpeechOnly = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Compare the rate of each check and cause in two sets of calls. Exits 1 if any is clearly worse."""
    from oracle_pipeline.adapters.catalog_source import read_working_tree
    from oracle_pipeline.workflows.compare.comparison import compare
    from oracle_pipeline.workflows.compare.output import as_record, as_text
    from oracle_pipeline.workflows.compare.sides import calls_of_sides, tally_side

    refused: list[str] = []

    def refuse(line: str) -> None:
        refused.append(line)
        note(line)

    with open_runtime(home, config) as runtime:
        catalog = read_working_tree(runtime.settings)
        defaults = input_defaults(catalog, tools, property_id, format_name, speech_only)
        calendar = runtime.settings.calendar
        sides = calls_of_sides(
            [before, after], runtime.store, calendar, lambda: runtime.pinned, defaults, refuse
        )
        first, second = (tally_side(name, calls, catalog, note) for name, calls in sides)
    differences = compare(first, second)
    if as_json:
        print(json.dumps(as_record(first, second, differences)))
    else:
        print(*as_text(first, second, differences), sep="\n")
    is_worse = any(one.change == "worse" for one in differences)
    raise typer.Exit(WORSE if is_worse else REFUSED_INPUT if refused else 0)
