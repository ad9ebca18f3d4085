"""`oracle compare`"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    note,
    open_runtime,
)
from oracle_pipeline.cli.scan import PROGRESS_SECONDS
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.writing.plain import counted, printable

if TYPE_CHECKING:
    from oracle_pipeline.adapters.files.reading import Defaults
    from oracle_pipeline.catalog.model import Catalog
    from oracle_pipeline.runtime import Runtime
    from oracle_pipeline.workflows.compare.tally import Side
    from oracle_pipeline.workflows.real_calls import RealCall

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
    from oracle_pipeline.adapters.files.reading import Defaults, read_tools
    from oracle_pipeline.formats.registry import format_named
    from oracle_pipeline.workflows.compare.comparison import compare
    from oracle_pipeline.workflows.compare.output import as_record, as_text

    refused: list[str] = []
    with open_runtime(home, config) as runtime:
        catalog = read_working_tree(runtime.settings)
        listed = read_tools(tools) if tools else None
        defaults = Defaults(listed, property_id, catalog, format_named(format_name), speech_only)
        first, second = (
            _side(*one, catalog) for one in _sources(runtime, [before, after], defaults, refused)
        )
    differences = compare(first, second)
    if as_json:
        print(json.dumps(as_record(first, second, differences)))
    else:
        print(*as_text(first, second, differences), sep="\n")
    is_worse = any(one.change == "worse" for one in differences)
    raise typer.Exit(WORSE if is_worse else REFUSED_INPUT if refused else 0)


def _sources(
    runtime: "Runtime", names: list[str], defaults: "Defaults", refused: list[str]
) -> Iterator[tuple[str, Iterable["RealCall"]]]:
    from oracle_pipeline.workflows.compare.periods import apart, period_named
    from oracle_pipeline.workflows.real_calls import calls_in, stored_calls

    def refuse(line: str) -> None:
        refused.append(line)
        note(line)

    stored = [name for name in names if not os.path.exists(name)]
    periods = [period_named(name, runtime.settings.calendar, runtime.pinned) for name in stored]
    if len(periods) == len(names):
        periods = list(apart(*periods))
    for name in names:
        if name in stored:
            period = periods.pop(0)
            yield (
                f"{name} ({period})",
                stored_calls(runtime.store, defaults.catalog, period.start, period.end),
            )
        else:
            yield name, calls_in([Path(name)], defaults, refuse)


def _side(name: str, calls: Iterable["RealCall"], catalog: "Catalog | None") -> "Side":
    from oracle_pipeline.workflows.compare.tally import Side

    side, noted_at = Side(name), time.monotonic()
    for call in calls:
        side.add(call, catalog)
        if time.monotonic() - noted_at >= PROGRESS_SECONDS:
            note(f"So far {counted(side.calls, 'call')} of {printable(name)}")
            noted_at = time.monotonic()
    if not side.turns:
        raise OracleError(f"{printable(name)}: no graded turn to compare; test conversations are left out")
    return side
