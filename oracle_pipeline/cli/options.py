"""Options and output that commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oracle_pipeline.settings import Settings, export

if TYPE_CHECKING:
    from oracle_pipeline.catalog.model import Catalog
    from oracle_pipeline.formats.defaults import Defaults
    from oracle_pipeline.local_runs import LocalRunner
    from oracle_pipeline.runtime import Runtime

WORSE = 1  # exit code
REFUSED_INPUT = 2  # exit code

Home = Annotated[
    Path | None,
    typer.Option("--home", help="Where the Oracle keeps its data. Default: ORACLE_HOME or ./.oracle"),
]
Config = Annotated[
    Path | None, typer.Option("--config", help="The catalog. Default: ORACLE_CONFIG or ./oracle.yaml")
]
ToolsFile = Annotated[
    Path | None, typer.Option("--tools", help="A JSON list of tools, for conversations that lack one.")
]
FormatName = Annotated[
    str | None,
    typer.Option("--format", help="Read conversations as this format, in place of detecting it."),
]
SpeechOnly = Annotated[
    bool,
    typer.Option("--speech-only", help="Tool calls were not recorded: do not take their absence as proof."),
]
PropertyId = Annotated[
    str | None, typer.Option("--property", help="The property of conversations that name none.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ConversationId = Annotated[str, typer.Option("--conversation", help="The conversation's id.")]
TurnOrWorst = Annotated[
    str | None, typer.Option("--turn", help="The turn's number or key. Default: the worst, or else the call.")
]


def load_settings(home: Path | None = None, config: Path | None = None) -> Settings:
    given = {"ORACLE_HOME": home and home.absolute(), "ORACLE_CONFIG": config}
    return export({name: str(path) for name, path in given.items() if path})


@contextmanager
def open_runtime(home: Path | None = None, config: Path | None = None) -> Iterator["Runtime"]:
    from oracle_pipeline.runtime import Runtime

    with Runtime(load_settings(home, config)) as runtime:
        yield runtime


def input_defaults(
    catalog: "Catalog | None",
    tools: Path | None,
    property_id: str | None = None,
    format_name: str | None = None,
    speech_only: bool = False,
) -> "Defaults":
    from oracle_pipeline.adapters.files.reading import Defaults, read_tools
    from oracle_pipeline.formats.registry import format_named

    listed = read_tools(tools) if tools else None
    return Defaults(listed, property_id, catalog, format_named(format_name), speech_only)


def note(line: str) -> None:
    """Progress and problems go to stderr, so that stdout can be piped."""
    print(line, file=sys.stderr, flush=True)


@contextmanager
def open_runner(home: Path | None, config: Path | None) -> Iterator["LocalRunner"]:
    """Reads the catalog first, so that a mistake in it is shown before Dagster has even loaded."""
    with open_runtime(home, config) as runtime:
        for warning in runtime.pinned.warnings:
            note(f"warning: {warning}")
    from oracle_pipeline.local_runs import LocalRunner

    with LocalRunner(runtime.settings, progress=note) as runner:
        yield runner
